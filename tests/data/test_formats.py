import datetime
import gzip
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from htmlql.facts.errors import PageError, UsageError
from htmlql.facts.limits import Limits
from htmlql.facts.model.notation import parse, show
from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.facts.reading.formats.csv_data import from_csv
from htmlql.facts.reading.formats.json_data import from_json, from_python
from htmlql.facts.reading.read import NoStructure, decode, has_structure, read


def shown(body, name=None, content_type="", **limits):
    document = Document(body, name and f"file:///{name}", content_type)
    return show(read(document, ReadSettings(limits=Limits(**limits))))


STOCK = '{{Name => Café, Price => "6.50"}, {Name => "Jug, large", Price => ""}}'


@pytest.mark.parametrize(
    "text",
    [
        'Name,Price\nCafé,6.50\n"Jug, large",\n',
        'Name,Price\r\nCafe\u0301,6.50\r\n"Jug, large"',
        'Name,Price\rCafé,6.50\r"Jug, large",\r',
        "\ufeffName;Price\nCafé;6.50\nJug, large;\n;\n;\n",
        "Name\tPrice\nCafé\t6.50\nJug, large\t\n",
        "```csv\nName;Price\nCafé;6.50\nJug, large;\n```\n",
        "sep=|\nName|Price\nCafé|6.50\nJug, large|\n",
        'Stock report,\n,\nName,Price\nCafé,6.50\n\n"Jug, large",\n',
        "Stock report\nName;Price\nCafé;6.50\nJug, large;\n",
        "Stock, by name\nName;Price\nCafé;6.50\nJug, large;\n",
        '# Exported: today\n# Source: shop\nName,Price\nCafé,6.50\n"Jug, large",\n',
        '"Name" , "Price" \n Café , 6.50\n"Jug,\xa0large", ""\n',
        'Name,Price,\nCafé,6.50,\n"Jug, large",,\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_csv_as_people_save_it(text, encoding):
    assert shown(text.encode(encoding).replace(b"\xff\xfe\xff\xfe", b"\xff\xfe"), "a.CSV") == STOCK


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        (
            "Ware;Preis\nRegal;2,5\nHocker;8,9",
            "a.csv",
            '{{Ware => Regal, Preis => "2,5"}, {Ware => Hocker, Preis => "8,9"}}',
        ),
        ("Tags\na; b\nc; d", "a.csv", '{{Tags => "a; b"}, {Tags => "c; d"}}'),
        ("Name\nSmith, J\nDoe, J", "a.tsv", '{{Name => "Smith, J"}, {Name => "Doe, J"}}'),
        ('A\tB\n"Weird" Al\t1', "a.tsv", r'{{A => "\"Weird\" Al", B => "1"}}'),
        ('A\tB\n"x ""y"" z"\t1', "a.tsv", r'{{A => "x \"y\" z", B => "1"}}'),
        ("#,Name\n1,Ann", "a.csv", '{{"#" => "1", Name => Ann}}'),
        (",Name\n0,Ann", "a.csv", '{{column 1 => "0", Name => Ann}}'),
        ('A,B\n"x\r\ny",z', "a.csv", r'{{A => "x\ny", B => z}}'),
        ("From:,me\n\nA,B,C\nx,y,z", "a.csv", "{{A => x, B => y, C => z}}"),
        ("A,B\n", "a.csv", "{}"),
        ("", "a.csv", "{}"),
        (
            '{"a": [1.10, 1e3, -0, true, null], "a": {}}',
            "a.json",
            "{a => {1.10, 1000, 0, true, null}, a => {}}",
        ),
        ('{"a": 1}\n', "a.jsonl", "{{a => 1}}"),
        ('{"a": 1}\r\n\r\n{"a": "\\ud800"}', "a.json", '{{a => 1}, {a => "\ufffd"}}'),
        ("one\r\n\r\n two  words \n", "a.txt", "{one, two words}"),
        ('[{"a": 1}, {"a": 2}]', "a.jsonl", "{{a => 1}, {a => 2}}"),
        ("# note\r{a,\rb}", "a.cm", "{a, b}"),
        ("{a => b<c>}", "a.cm", "{a => b<c>}"),
        (
            '\n<?xml version="1.0"?><r xmlns=""><p id="1">5&nbsp;&lt;</p><d:e/><c><![CDATA[&nbsp;]]></c></r>',
            "a.xml",
            '{r => {p => {"@id" => "1", "5 <"}, "d:e" => "", c => "&nbsp;"}}',
        ),
    ],
)
def test_formats(text, name, expected):
    assert shown(text.encode(), name) == expected


@pytest.mark.parametrize(
    ("text", "name", "words"),
    [
        ("A,B\nx,y\nx,y,z\nx,y", "a.csv", "line 3 has 3 fields"),
        ("Price\n1,50\n2,50", "a.csv", "line 2 has 2 fields"),
        ('A,B\nx,"y\nx,z\n', "a.csv", "line 2"),
        ("Item,,Cost,\nName,Kind,Net,Gross\nMug,cup,5,6", "a.csv", "line 1 or line 2"),
        ('{"a": 1,\n "b": }', "a.json", "line 2, column 7"),
        ('{"a": 1}\n{"a": ', "a.jsonl", "line 2"),
        ('[{"a": 1}, {"a"', None, "malformed JSON"),
        ("007", "a.json", "malformed"),
        ("", "a.json", "no JSON"),
        ("[1e999999999999999999999]", "a.json", "digits"),
        ("[" * 100_000, "a.json", "--max-depth"),
        ("[" * 200 + "]" * 200, "a.json", "--max-depth"),
        ("<a>" * 100_000, "a.xml", "--max-depth"),
        ("<a>\n<b></a>", "a.xml", "line 2"),
        ('<!DOCTYPE a [<!ENTITY x "xx"><!ENTITY y "&x;&x;">]><a>&y;</a>', "a.xml", "&x;"),
        ('<!DOCTYPE a [<!ENTITY x SYSTEM "secret.txt">]><a>&x;</a>', "a.xml", "&x;"),
        ('<!DOCTYPE a SYSTEM "a.dtd"><a>&x;</a>', "a.xml", "&x;"),
        ("{a =>\n}", "a.cm", "line 2, column 1"),
        ("PK\x03\x04 a workbook", "a.csv", "binary"),
        ("<\0p\0>\0a\0", "a.html", "--encoding"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faults_are_named(text, name, words):
    with pytest.raises(PageError, match=words) as caught:
        shown(text.encode(), name)
    assert not isinstance(caught.value, NoStructure)


@pytest.mark.parametrize(
    "script",
    [
        '// <![CDATA[\n{"url": "http://a/*b*/"}\n// ]]>',
        '/*<![CDATA[*/{"url": "http://a/*b*/"}/*]]>*/',
        '<![CDATA[{"url": "http://a/*b*/"}]]>',
        '<!--\n{"url": "http://a/*b*/",}\n-->',
        '{"url": "\n http:\\/\\/a/*b*/"};',
    ],
)
def test_json_as_pages_carry_it(script):
    assert from_json(script) == parse('{url => "http://a/*b*/"}')


def test_unknown_escapes_in_json_keep_their_text():
    assert from_json(r'["it\'s", "C:\dir", "a\\"]') == ("it's", r"C:\dir", "a\\")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"a": 1}', "{a => 1}"),
        ("[1, 2]", "{1, 2}"),
        ("{a => b<c>}", "{a => b<c>}"),
        ("A;B\nx;y\n", "{{A => x, B => y}}"),
        ("<urlset><url><loc>u</loc></url></urlset>", "{urlset => url => loc => u}"),
    ],
)
def test_an_unnamed_document_that_is_evidently_data(text, expected):
    assert shown(text) == shown(text.encode("utf-16")) == expected


@pytest.mark.parametrize(
    "text",
    ["Hello", "", "[1] see <b>this</b>", "{{name}} <p>x", '<?xml version="1.0"?>\n<html><p>x', "a,<b>\nc,d"],
)
def test_any_other_unnamed_document_is_html(text):
    assert type(read(Document(text), ReadSettings())).__name__ == "Markup"


@pytest.mark.parametrize(
    ("content_type", "url", "expected"),
    [
        ("text/html; charset=utf-8", "http://h/a.png", True),
        ("image/png", "http://h/a.html", False),
        ("image/svg+xml", "http://h/a", False),
        ("application/ld+json", "http://h/a", True),
        ("application/vnd.ms-excel", "http://h/a.csv?x=1.pdf", True),
        ("application/gzip", "http://h/sitemap.xml.gz", True),
        ("application/gzip", "http://h/a.tar.gz", False),
        ("application/zip", "http://h/a", False),
        ("", "file:///a.PDF", False),
        ("", None, True),
    ],
)
def test_structure_is_known_before_the_body(content_type, url, expected):
    assert has_structure(content_type, url) is expected


@pytest.mark.parametrize("body", [b"%PDF-1.7 ...", b"\x89PNG\r\n", b"\x7fELF\x02\x01\x01\0\0\0\0\0"])
def test_binary_bodies_have_no_structure(body):
    with pytest.raises(NoStructure):
        shown(body)


def test_gzip():
    assert shown(gzip.compress(b"A,B\nx,y"), "a.csv.gz") == "{{A => x, B => y}}"
    with pytest.raises(PageError, match="--max-bytes"):
        shown(gzip.compress(b" " * 5_000_000), "a.txt.gz", max_bytes=100_000)
    with pytest.raises(PageError, match="damaged"):
        shown(gzip.compress(b"one\ntwo\n" * 99)[:-12], "a.txt.gz")


def test_encodings():
    page = Document('<meta charset="iso-8859-1">“€”'.encode("cp1252"))
    assert decode(page, ReadSettings()) == ('<meta charset="iso-8859-1">“€”', "cp1252")
    assert decode(Document("Дом".encode("koi8-r")), ReadSettings(encoding="koi8-r"))[0] == "Дом"
    assert decode(Document("\ufeffДом".encode("utf-16-be")), ReadSettings(encoding="utf-16"))[0] == "Дом"
    assert "Größe" in shown('{"page": "<meta charset=latin1>", "name": "Größe"}'.encode())
    assert "Größe" in shown("Name;Größe\nKäse;groß\n".encode("cp1252"), "a.csv")
    with pytest.raises(UsageError, match="unknown encoding"):
        decode(page, ReadSettings(encoding="base64"))


def test_python_values():
    value = {
        "a": (1, 0.1, Decimal("2.50"), True, None, float("nan")),
        "b": {"y", "x"},
        3: datetime.date(2020, 1, 2),
    }
    assert (
        show(from_python(value)) == '{a => {1, 0.1, 2.50, true, null, null}, b => {x, y}, 3 => "2020-01-02"}'
    )
    with pytest.raises(UsageError, match="bytes"):
        from_python(b"x")


PIECES = [*'{}[]<>"\\,;:\t\n\r #/&=1a\0é\ud800', "<a>", "</a>", "&amp;", "sep=", "/*", "1e9", "null", "```"]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_is_an_object_or_a_page_error(text):
    for extension in ("json", "jsonl", "csv", "tsv", "xml", "txt", "cm"):
        try:
            written = shown(text, f"a.{extension}")
        except PageError as error:
            assert str(error)
        else:
            assert show(parse(written)) == written


@pytest.mark.parametrize(
    "text",
    [
        'Notes\nRead this\nand this\nFirst, look.\n"So" it says, here\n',
        "Notes\nRead this\nand this\nYours, Ann\nBye, all\n",
        "Fixed by Ann <ann@example.org>\nsee <https://example.org> and <file>\n" * 3,
    ],
)
def test_prose_without_a_name_is_text(text):
    assert shown(text) == shown(text, "a.txt")


def test_without_a_name_tables_and_markup_stay_what_they_are():
    assert shown("Stock\n\na,b\nx,<y>\n") == '{{a => x, b => "<y>"}}'
    assert read(Document("Notice\nin a.php<p>a<p>b"), ReadSettings()).select(None, "p")
    assert "a & b" in show(read(Document("a &amp; b\nc"), ReadSettings()).convert())
    with pytest.raises(PageError, match="line 3"):
        shown('a,b\n1,2\n"3,4\n')


def test_no_row_of_a_csv_is_taken_for_units_or_totals():
    """Only its author knows: `Total` is also an oil company, and `kg` a country code."""
    from_file = from_csv("name,code\nunit,kg\nShell,1\nTotal,1\n")
    assert [row[0].value for row in from_file] == ["unit", "Shell", "Total"]
