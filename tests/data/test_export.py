import csv
import io
import json
import os
import stat

import pytest
from data.object_strategies import objects
from hypothesis import given, settings
from rich.console import Console

from htmlql.facts.errors import SourceError, UsageError
from htmlql.facts.model.notation import parse, parse_cm, show
from htmlql.facts.model.objects import Attributed, Link, List, line
from htmlql.facts.model.plain_data import to_python
from htmlql.output import formats
from htmlql.output.data_frames import to_pandas
from htmlql.output.formats import write_batches
from htmlql.output.ordering import arrange
from htmlql.output.sink import InColumns, Sink
from htmlql.output.tables import rows, table
from htmlql.output.terminal import display
from htmlql.output.whole_files import write_whole
from htmlql.output.writers.html_page import to_html

STOCK = parse(
    '{Answer => {{N => Mug, P => "6"}, {N => Jug, P => 10.50}, {N => Tin, P => null}, {N => Cup, P => 6}}}'
)


def on_terminal(value, width=80):
    console = Console(file=io.StringIO(), width=width, color_system=None)
    display(value, console)
    return console.file.getvalue()


def render(value, format="text", **options):
    return formats.render(value, format, **options).decode()


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(objects)
def test_every_object_has_every_format(value):
    assert json.loads(render(value, "json")) == to_python(value)
    assert [json.loads(text) for text in render(value, "jsonl").splitlines()] == rows(value)
    columns, cells = table(value)
    read_back = list(csv.reader(io.StringIO(render(value, "csv"), newline="")))
    assert [len(row) for row in read_back] == [len(columns)] * (len(cells) + 1 if columns else 0)
    assert parse_cm(render(value, formats.format_of("a.cm"))) == [(None, value)]
    assert "\x1b" not in on_terminal(value)


@pytest.mark.parametrize(
    ("notation", "expected"),
    [
        ("{}", []),
        ("{a => 1, b => {x}, a => {2}}", {"a": [1, [2]], "b": ["x"]}),
        ("{a => b => null, c}", [{"a": {"b": None}}, "c"]),
        ("{a<u> => b<v>}", {"a": {"label": "b", "url": "v"}}),
    ],
)
def test_json_shapes(notation, expected):
    assert to_python(parse(notation)) == expected


@pytest.mark.parametrize("other", ["x", "1"])
def test_a_json_line_hides_nothing_and_stays_one_line(other):
    line = render(parse(r'{{a => "é\u2028\u009b\u00a0\n", b => ' + other + "}}"), "jsonl")
    assert line.startswith(r'{"a": "é\u2028\u009b\u00a0\n", "b": ')


def test_json_keeps_every_digit():
    assert render(parse("{{a => 0.10000000000000000000001, b => 6.00}}"), "jsonl") == (
        '{"a": 0.10000000000000000000001, "b": 6.00}\n'
    )


@pytest.mark.parametrize(
    ("notation", "lines"),
    [
        ("{}", []),
        ("{Answer => {a, b<u>}}", ["value,value.url", "a,", "b,u"]),
        ("{{A => x, B => {p, q}}, {A => y<u>, B => {}}}", ["A,A.url,B", "x,,p; q", "y,u,"]),
        ("{{A => null, C => 1}, {A => {p => 1, q => 2}}}", ["A.p,A.q,C", ",,1", "1,2,"]),
        ("{Fruit, {A => x, B => y}}", ["A,B,value", ",,Fruit", "x,y,"]),
        ("{{A => x, A => y}}", ["A", "x; y"]),
        ("{{Kit => {{Part => a}, {Part => b}}}}", ["Kit", "Part: a; Part: b"]),
        ("{{a, b}, {c, d}}", ["column 1,column 2", "a,b", "c,d"]),
        ("{Answer => 6, Answer => 10}", ["Answer", "6", "10"]),
        ("{urlset => {url => loc => a, url => loc => b}}", ["url.loc", "a", "b"]),
        ("{x => {A => 1, B => 2}}", ["x.A,x.B", "1,2"]),
        ('{{A => {Image => ""<f.png>, Peru<p>}}}', ["A,A.url", "Peru,p"]),
        ("{GA => 89, FL => 71}", ["name,value", "GA,89", "FL,71"]),
        ("{x => {A => 1, B => 2}, y => {A => 3, B => 4}}", ["name,A,B", "x,1,2", "y,3,4"]),
        ('{{"=h" => "=1+1", B => "-3.5", C => "@x", D => "-"}}', ["'=h,B,C,D", "'=1+1,-3.5,'@x,-"]),
    ],
)
def test_csv(notation, lines):
    assert render(parse(notation), "csv").splitlines() == lines


def test_csv_keeps_the_wording_of_a_line_and_can_leave_formulas():
    value = List([List([Attributed("A", line(["=See", Link("map", "m"), "."], "=See map."))])])
    assert render(value, "csv", guard_formulas=False) == "A\n=See map.\n"


@pytest.mark.parametrize(
    ("sort", "limit", "names"),
    [
        ("P", None, "Mug Cup Jug Tin"),
        ("-P", None, "Jug Mug Cup Tin"),
        ("P,N", 2, "Cup Mug"),
        (["-P", "N"], 3, "Jug Cup Mug"),
        (None, 1, "Mug"),
    ],
)
def test_arrange(sort, limit, names):
    assert [row["N"] for row in to_python(arrange(STOCK, sort, limit))["Answer"]] == names.split()


def test_arrange_by_value_and_by_a_wrong_field():
    assert show(arrange(parse("{a => 2, b => 10}"), "-value")) == "{b => 10, a => 2}"
    with pytest.raises(UsageError, match="did you mean 'P'"):
        arrange(STOCK, "p")


@pytest.mark.parametrize("cells", ["0 3.9.2 3.14 3.40.1", "1.25 1.5 n/a", "$9.99 $12.40", "a2 A3 a10"])
def test_digits_in_texts_are_sorted_by_value(cells):
    backwards = parse("{" + ", ".join(f'"{cell}"' for cell in reversed(cells.split())) + "}")
    assert list(arrange(backwards, "value")) == cells.split()


def test_data_frame():
    pytest.importorskip("pandas")
    frame = to_pandas(parse('{{Code => "007", P => 1.5}, {Code => "008", P => null}}'))
    assert list(frame["Code"]) == ["007", "008"]
    assert frame["P"].sum() == 1.5


@pytest.mark.parametrize("notation", ["{{%s => %s}}", "{%s => {%s, b}, c}"])
def test_markup_in_a_page_stays_text(notation):
    value = parse(notation % ('"<b id=x>[red]"', r'"<script>\u001b"<"javascript:x\"">'))
    html = to_html(value)
    assert "&lt;script&gt;" in html and "<script" not in html and "<b id" not in html and "href" not in html
    assert "[red]" in on_terminal(value) and r"\u001b" in on_terminal(value)


def test_a_shortened_view_says_so():
    assert "The first 2 of 4 rows" in to_html(STOCK, most=2)
    assert "and 1 more" in to_html(parse("{a, b, c}"), most=2)


def test_records_are_a_table_on_a_terminal_that_has_room():
    assert ["Jug", "10.50"] in [text.split() for text in on_terminal(STOCK).splitlines()]
    assert parse(on_terminal(STOCK, width=20)) == STOCK


def test_writing_keeps_links_and_permissions(tmp_path):
    target = tmp_path / "target"
    target.write_text("old")
    target.chmod(0o600)
    (tmp_path / "link").symlink_to(target)
    write_whole(tmp_path / "link", "né")
    assert target.read_bytes() == "né".encode() and stat.S_IMODE(target.stat().st_mode) == 0o600
    assert sorted(os.listdir(tmp_path)) == ["link", "target"]
    with pytest.raises(SourceError, match="cannot write .*nowhere"):
        write_whole(tmp_path / "nowhere" / "a", "x")


@pytest.mark.parametrize("count", [0, 1, 2000, 4001])
def test_json_that_is_written_in_pieces_is_one_array(count):
    names, stream = [f"Mug {number}" for number in range(count)], io.BytesIO()
    write_batches([InColumns("out", {"Name": names, "Price": [None] * count})], "json", Sink(stream))
    whole = json.dumps([{"Name": name, "Price": None} for name in names], indent=2)
    assert stream.getvalue().decode().split("\n") == [*whole.split("\n"), ""]
