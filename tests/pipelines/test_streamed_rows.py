"""A stream gives the rows of the plain run, or is refused. HTMLQL_SEEDS sets how many programs are tried."""

import os
import warnings
from collections import Counter

import pytest
from random_programs import random_case

import htmlql
from htmlql.driver.streaming import increments, stage
from htmlql.facts.model.objects import Attributed, List, show
from htmlql.output.tables import row_objects

SEEDS = int(os.environ.get("HTMLQL_SEEDS", 160))


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def spelled(row):
    """Lists that merge under one name do so in the order of their arrival."""
    if isinstance(row, Attributed):
        return show(row.attribute), spelled(row.value)
    return tuple(sorted(map(show, row))) if isinstance(row, List) else show(row)


def streamed(query, sources, **options):
    rows = [row for batch in query.stream(sources, **options)._batches for row in batch]
    return Counter(map(spelled, rows))


def forget_everything(monkeypatch):
    """As in a long run, where no two rows need be matched together."""
    monkeypatch.setattr(stage, "MOST_ROWS", 1)
    monkeypatch.setattr(stage.Stage, "_is_full", lambda self: True)
    monkeypatch.setattr(increments.Pace, "has_time", False)


def plain(query, sources, **options):
    return Counter(map(spelled, row_objects(query.run(sources, partial=True, **options).value)))


@pytest.mark.parametrize("forgetful", [False, True])
@pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])
def test_random_programs(engine, forgetful, monkeypatch):
    if forgetful:
        forget_everything(monkeypatch)
    seeds = range(forgetful, SEEDS, 2 if engine == "seminaive" else 8)
    with_rows = 0
    for seed in seeds:
        pages, text = random_case(seed, everything=True)
        sources = [htmlql.Page(value, url) for url, value in pages.items()]
        try:
            query = htmlql.compile(text)
        except htmlql.QueryError:
            continue
        for name in ("r", "out") if text.startswith("r") else ("out",):
            try:
                found = streamed(query, sources, result=name, engine=engine)
            except htmlql.QueryError as refusal:
                assert "cannot stream" in str(refusal)
                continue
            assert found == plain(query, sources, result=name, engine="seminaive"), f"seed {seed}\n{text}"
            with_rows += bool(found)
    assert with_rows > len(seeds) / 12


@pytest.fixture
def shop(tmp_path):
    for number in range(1, 13):
        links = "".join(f'<li><a href="item-{each % 15}.html">Item</a>' for each in range(number, number + 4))
        onward = f'<a href="list-{number % 12 + 1}.html">Next</a>'
        (tmp_path / f"list-{number}.html").write_text(
            f"<p><b>Shelf:</b> {number % 5}<ul>{links}</ul>{onward}"
        )
    for number in range(14):
        tags = "".join(f"<p><b>Tag:</b> t{each}" for each in range(number % 3))
        (tmp_path / f"item-{number}.html").write_text(
            f"<p><b>Name:</b> n{number % 9}<p><b>Price:</b> {number}{tags}"
        )
    (tmp_path / "sold.csv").write_text("Name,Day\nn1,1\nn2,2\n")
    return sorted(tmp_path.glob("list-*.html"))


PAGING = 'p : {page("list-1.html")}. p : {$N} :- p : {$P}, $P : {*Next<$N>}. '
ITEMS = PAGING + "items : {$I} :- p : {$P}, $P : {*Item<$I>}. "
SOLD = 'sold : {$N} :- "sold.csv" : {{Name => $N}}. '


@pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])
@pytest.mark.parametrize(
    "text",
    [
        PAGING
        + "out : {{Name => $N, Tag => $T}} :- p : {$P}, $P : {*Item<$I>}, $I : {*Name => $N, ?*Tag => $T}.",
        PAGING + "out : {{Item => $I, Tags => {$T}}} :- p : {$P}, $P : {*Item<$I>}, $I : {*Tag => $T}.",
        PAGING + "out : {$P => {$N}} :- p : {$P}, $P : {*Item<$I>}, $I : {*Name => $N}.",
        PAGING + "out : {Answer => {$I}} :- p : {$P}, $P : {*Item<$I>}, not $I : {*Tag => $}.",
        ITEMS
        + "out : {{A => $A, B => $B}} :- items : {$A, $B}, $A : {*Name => $N}, $B : {*Name => $N}, $A < $B.",
        ITEMS + SOLD + "out : {$N} :- items : {$I}, $I : {*Name => $N}, not sold : {$N}.",
        ITEMS + "out : {$I} :- items : {$I}, status($I) = 404.",
        "out : {{I => $I, T => $T}} :- $U : {*{Item<$I>, ?(Item<$I> : {*Tag => $T})}}.",
        "out : {{Page => $U, Sum => sum($P)}} :- $U : {*Item<$I>}, $I : {*Price => $P}.",
        "out : {{Item => $I, At => position($I)}} :- $U : {*Item<$I>}.",
        "out : [$S] :- $U : {*Shelf => $S}. out : [none].",
        "out : [{Shelf => $S, Items => [$I]}] :- $U : {*Shelf => $S, *Item<$I>}.",
        PAGING + "out : [{Name => $N}] :- p : {$P}, $P : {*Item<$I>}, $I : {*Name => $N}.",
        PAGING
        + "out : [{Name => $N, Tags => [$T]}] :- p : {$P}, $P : {*Item<$I>}, $I : {*Name => $N, *Tag => $T}.",
        "s : [$S] :- $U : {*Shelf => $S}. out : {Answer => [number($S)]} :- s : {$S}.",
        'out : [$B] :- $U : {*Shelf => $S}, html("<b>" + $S) : {css("b") => $B}.',
        "out : {$S => $L} :- $U : {*Shelf => $S, *Item<$I>}, $L = {$I}.",
    ],
)
def test_programs_that_people_write(shop, text, engine, monkeypatch):
    if engine == "seminaive":
        forget_everything(monkeypatch)
    query = htmlql.compile(text, engine=engine)
    assert streamed(query, shop) == plain(query, shop, engine="seminaive") != Counter()


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("out : {Total => sum($P)} :- $U : {*Price => $P}.", r"1:17: .*sum\(\) needs the whole run"),
        (
            "n : {N => count($S)} :- $U : {*Shelf => $S}. out : {$N} :- n : {N => $N}.",
            "`n` cannot stream: count",
        ),
        (ITEMS + "out : {$P} :- p : {$P}, not items : {$P}.", "needs all of `items`"),
        ("out : {$U} :- $U : {*Next<$N>}, not $V : {*Item<$N>}.", "needs all of the sources"),
        ("out : {{Shelf => $S, Items => {$I}}} :- $U : {*Shelf => $S, *Item<$I>}.", "a later page may add"),
        (PAGING + "out : {position($I)} :- p : {$P}, $P : {*Item<$I>}.", "position"),
        (PAGING + "out : {$All} :- p : $All.", "matches all of `p`"),
        ('"a.csv" : {$S} :- $U : {*Shelf => $S}.', "quoted head"),
    ],
)
def test_what_needs_the_whole_run_is_named_before_any_page_is_read(text, named):
    with pytest.raises(htmlql.QueryError, match=named):
        htmlql.compile(text).stream("missing.html")


@pytest.mark.parametrize("forgetful", [False, True])
@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("out : {{Name => $N, Price => $P}} :- $U : {*{Name => $N, Price => $P}}.", "rows-merged"),
        ("out : {{Name => $N, Price => $P}} :- $U : {*Name => $N, *Price => $P}.", "rows-multiplied"),
        ("out : [{Name => $N, Price => $P}] :- $U : {*{Name => $N, ?Prices => $P}}.", "field-never-found"),
        ("out : [{Name => $N, Size => $S}] :- $U : {*{Name => $N, Size => $S}}.", "column-repeated"),
        ('p : {page("1.html")}. p : {$N} :- p : {$P}, $P : {*Next<$N>}.', "chain-broken"),
    ],
)
def test_a_stream_has_the_doubts_of_the_plain_run(tmp_path, monkeypatch, text, code, forgetful):
    for number in range(1, 4):
        rows = f"<tr><td>Mug<td>6<td>S<td>M<tr><td>Jug {number}<td>{number}<td>L<td>XL"
        table = f"<table><tr><th>Name<th>Price<th>Size<th>Size{rows}</table>"
        (tmp_path / f"{number}.html").write_text(f'{table}<a href="{number + 1}.html">Next</a>')
    if forgetful:
        forget_everything(monkeypatch)
    query = htmlql.compile(text, engine="seminaive")
    with pytest.warns(UserWarning) as warned:
        list(query.stream(tmp_path))
    assert any(f"[{code}]" in str(each.message) for each in warned)
    expected = {each.code for each in query.run(tmp_path).diagnostics}
    assert {str(each.message).rpartition("[")[2][:-1] for each in warned} == expected


def test_an_archive_s_repeated_and_mended_captures(tmp_path):
    def record(path, body, more=""):
        head = f"WARC/1.0\r\nWARC-Type: resource\r\nWARC-Target-URI: http://x.test/{path}\r\n{more}"
        return f"{head}Content-Type: text/html\r\nContent-Length: {len(body)}\r\n\r\n{body}\r\n\r\n"

    first = [record("cut", "<title>Ha", "WARC-Truncated: time\r\n"), record("twice", "<title>Old")]
    (tmp_path / "1.warc").write_text(
        "".join(first + [record(n, "<title>More") for n in range(30)]), newline=""
    )
    (tmp_path / "2.warc").write_text(record("cut", "<title>Half") + record("twice", "<title>New"), newline="")
    query = htmlql.compile("out : {$U => $T} :- $U : {Title => $T}.")
    assert streamed(query, "*.warc") == plain(query, "*.warc")
    assert streamed(query, "*.warc")[('"http://x.test/cut"', "Half")] == 1


@pytest.mark.parametrize("mark", ["WARC-Payload-Digest: sha1:A", "WARC-Truncated: time"])
def test_an_archive_that_only_repeats_or_mends_an_earlier_one(tmp_path, mark):
    for name, more in [("1.warc", mark), ("2.warc", "WARC-Payload-Digest: sha1:A")]:
        head = f"WARC/1.0\r\nWARC-Type: resource\r\nWARC-Target-URI: http://x.test/\r\n{more}\r\n"
        record = f"{head}Content-Type: text/html\r\nContent-Length: 10\r\n\r\n<title>Tea\r\n\r\n"
        (tmp_path / name).write_text(record, newline="")
    query = htmlql.compile("out : [$T] :- $U : {Title => $T}.")
    assert list(query.stream("*.warc")) == query.run("*.warc").rows() == ["Tea"]


@pytest.mark.parametrize("forgetful", [False, True])
@pytest.mark.parametrize(("shared", "merged"), [("<tr><td>Mug<td>6", [2]), ("", [])])
def test_records_that_merge_across_a_crawl_are_a_doubt(tmp_path, monkeypatch, shared, merged, forgetful):
    """Every page links to the same cells of `all.html` too, which is no merging."""
    table = "<table><tr><th>Name<th>Price{}<tr><td>Jug {}<td>9</table>"
    (tmp_path / "all.html").write_text(table.format("", "of all"))
    for number in range(1, 4):
        links = f'<p><a href="all.html">More</a><p><a href="{number}.html">More</a>'
        onward = f'<p><a href="{number % 3 + 1}.html">Next</a>'
        (tmp_path / f"{number}.html").write_text(table.format(shared, number) + links + onward)
    if forgetful:
        forget_everything(monkeypatch)
    query = htmlql.compile("""p : {page("1.html")}. p : {$N} :- p : {$P}, $P : {*Next<$N>}.
        out : {{N => $N, V => $V}} :- p : {$P}, $P : {*More<$L>}, $L : {*{Name => $N, Price => $V}}.""")
    with warnings.catch_warnings(action="ignore"), query.stream() as rows:
        assert len(list(rows)) == 4 + len(merged)
    for run in (rows, query.run()):
        assert [each.occurrences for each in run.diagnostics if each.code == "rows-merged"] == merged
