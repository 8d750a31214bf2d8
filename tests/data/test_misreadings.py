"""Files that are not what they claim, or not quite well formed: each is read rightly, or with a word."""

import pytest

import htmlql
from htmlql.facts.errors import PageError
from htmlql.facts.model.notation import parse
from htmlql.facts.model.objects import List, Repeated
from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.facts.reading.read import NoStructure, read


def reading(body, name="a", content_type=""):
    """The object, and the codes of the warnings."""
    warnings = []
    body = body.encode() if isinstance(body, str) else body
    page = read(Document(body, f"http://h.example/{name}", content_type), ReadSettings(), warnings)
    return page if isinstance(page, List) else page.convert(), [warning.code for warning in warnings]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tags\nred|blue\ngreen|pink", '{{tags => "red|blue"}, {tags => "green|pink"}}'),
        ("Our Tags\nRed;Blue\nGreen;Red", '{{Our Tags => "Red;Blue"}, {Our Tags => "Green;Red"}}'),
        ("Sizes\n1;2\n3;4", '{{Sizes => "1;2"}, {Sizes => "3;4"}}'),
        ("stock\nName;Left\nMug;4", '{{Name => Mug, Left => "4"}}'),
        ("name,\nAnn,5\nBo,6", '{{name => Ann, column 2 => "5"}, {name => Bo, column 2 => "6"}}'),
        ("Sales,\nArea,2023\nNorth,5", '{{Area => North, "2023" => "5"}}'),
        ("Our staff,\nName,Town\nAnn,Ely", "{{Name => Ann, Town => Ely}}"),
        ("a,b\nx,1\na,b\ny,2", '{{a => x, b => "1"}, {a => y, b => "2"}}'),
        ("a,b\nx,1\n\ufeffa,b\ny,2\n\x1a", '{{a => x, b => "1"}, {a => y, b => "2"}}'),
        ("a,b\n---,-----\nx,1", '{{a => x, b => "1"}}'),
        ("Account,1234\nOwner,Ann\nDay,To,Paid\nMon,Bo,5", '{{Day => Mon, To => Bo, Paid => "5"}}'),
        ("Account,1234,\nDay,To,Paid\nMon,Bo,5", '{{Day => Mon, To => Bo, Paid => "5"}}'),
        ("a,b\nx,1\ny", '{{a => x, b => "1"}, {a => y, b => ""}}'),
        ("0,1\n5,6", '{{"0" => "5", "1" => "6"}}'),
        ("age,5,10,15\nx,1,2,3", '{{age => x, "5" => "1", "10" => "2", "15" => "3"}}'),
        ("a,b\nx,none yet\ny,1\nz,2", '{{a => x, b => none yet}, {a => y, b => "1"}, {a => z, b => "2"}}'),
        ("a,b\n'@ann,'tis\n=\"007\",x\0", '{{a => "@ann", b => "\'tis"}, {a => "007", b => x}}'),
    ],
)
def test_a_csv_whose_header_can_be_told(text, expected):
    assert reading(text, "a.csv") == (parse(expected), [])


@pytest.mark.parametrize(
    "text",
    [
        "Ann,5\nBo,6",
        "1.5,2.5\n3,4",
        "Cast\nAnn;Bo\nCy;Di",
        "Our tags\nred|blue\ngreen|pink",
        "Name,\nAnn,Ely\nBo,Diss",
        "Item,Mass\n,kg\nMug,1\nJug,2",
        "Time,Speed\ns,m/s\n1,5\n2,6",
        "Item,Mass\nMug,1\nJug,2\n\nSource: our scales",
        "Item,Mass\nMug,1\nJug,2\nSource: our scales",
        "Item,Mass\nMug,1\nJug,2\n(2 rows)",
        "Item,Mass\nMug,1\nJug,2\nMass,Item\n3,Cup",
        "Item,Q1,Q1\nItem,Made,Sold\nMug,1,2\nJug,3,4",
        "Report,Stock\n\nItem,Mass\nMug,1\nJug,2",
        "Ann,Ely\nBo,Diss\nCy,Ely\nDi,Ely",
        "a,b,c\n1,x,3\n4,one line\nand another,6\n7,y,9",
        "a,b,c\n" + 11 * "1,2,3\n" + "1,2",
        "Item,Mass\nMug,1\n\nTown,People\nEly,20112",
    ],
)
def test_a_csv_row_that_may_not_be_what_it_was_taken_for(text):
    assert reading(text, "a.csv")[1] == ["header-doubtful"]


def test_our_own_csv_reads_back(tmp_path):
    rows = [{"=name": text} for text in ("@ann", "-3%", "-3", "'@ann", "''+1", "'", '="007"', "-", "'tis")]
    (tmp_path / "a.csv").write_text(htmlql.query("out : {$R} :- $U : {$R}.", htmlql.Page(rows)).to_csv())
    assert htmlql.query("out : {$R} :- $U : {$R}.", tmp_path / "a.csv").rows() == rows


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_doubts_of_a_csv_reach_the_run(tmp_path, jobs):
    (tmp_path / "sum.csv").write_text("Item,Paid\nMug,6\nJug,9.50\nTotal,15.50\n")
    (tmp_path / "firm.csv").write_text("Firm,Paid\nShell,6\nEsso,9\nTotal,7\n")
    (tmp_path / "units.csv").write_text("Item,Paid\n,EUR\nMug,6\nJug,9\n")
    for name, codes in {
        "sum": ["totals-row"],
        "firm": [],
        "units": ["header-doubtful"],
    }.items():
        result = htmlql.query("out : {$P} :- $U : {{Paid => $P}}.", tmp_path / f"{name}.csv", jobs=jobs)
        assert [each.code for each in result.diagnostics] == codes


@pytest.mark.parametrize(
    ("rows", "is_doubted"),
    [
        ("a,,5 b,,6 c,,7 All,,18", True),
        ("Total,,18 a,,5 b,,6 c,,7", True),
        ("a,x,5 a,y,6 a-Total,,11 b,x,1 b,y,2 b-Total,,3", True),
        ("a,x,5 a,y,6 ,Subtotal,11 b,x,1", True),
        ("a,,5 b,,6 c,,7 All-Stars,,9", False),
        ("Shell,,50 BP,,60 Total,,70 Eni,,20", False),
        ("Total,,50 Shell,,45 BP,,40 Eni,,30", False),
    ],
)
def test_totals_wherever_they_stand(tmp_path, rows, is_doubted):
    (tmp_path / "a.csv").write_text("\n".join(["Name,Part,Paid", *rows.split()]))
    result = htmlql.query("out : {sum($P)} :- $U : {*Paid => $P}.", tmp_path / "a.csv")
    assert {each.code for each in result.diagnostics} == ({"totals-row"} if is_doubted else set())


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman", "cp850"])
def test_data_in_a_guessed_encoding_brings_a_warning_until_it_is_named(tmp_path, encoding):
    (tmp_path / "a.csv").write_text("a,b\nTea,£5", encoding)
    query = "out : {$B} :- $U : {{b => $B}}."
    assert [each.code for each in htmlql.query(query, tmp_path / "a.csv").diagnostics] == ["data-broken"]
    named = htmlql.query(query, tmp_path / "a.csv", encoding=encoding)
    assert (named.value, named.diagnostics) == (parse('{"£5"}'), [])


def test_utf8_that_is_cut_inside_a_letter_is_still_utf8():
    assert "Größe und Käse" in str(reading("<p>Größe und Käse é".encode()[:-1])[0])


@pytest.mark.parametrize(
    ("body", "is_cut"),
    [
        ("<p>a<p cla", True),
        ('<p>a<a href="b', True),
        ("<div><p>Half a sent", True),
        ("<table><tr><td>a</td></tr>", True),
        ("<p>a<p>b", False),
        ("<div>1 <2</div>", False),
        ("<div><p>a</body></html><img", False),
    ],
)
def test_a_page_that_stops_short(body, is_cut):
    assert reading(f"<html><head></head><body>{body}", "a.html")[1] == ["page-cut"] * is_cut


def test_a_name_that_a_csv_gives_two_columns_is_marked():
    (row,), _ = reading("Item,Paid,Paid\nMug,6,7", "a.csv")
    assert [type(field.attribute) for field in row] == [str, Repeated, Repeated]


SITEMAP = "<urlset><url><loc>u</loc></url></urlset>"


@pytest.mark.parametrize(
    ("text", "name", "content_type", "expected"),
    [
        (SITEMAP, "a", "text/html", "{urlset => url => loc => u}"),
        (SITEMAP, "a", "text/plain", "{urlset => url => loc => u}"),
        (SITEMAP, "a.txt", "text/plain", f'{{"{SITEMAP}"}}'),
        ('<?xml version="1.0"?><!-- x --><a1><b>c</b></a1>', "a.php", "text/html", "{a1 => b => c}"),
        ('<?xml version="1.0"?><center>c<br></center>', "a", "text/html", "{c}"),
        ("<table><row><id>x</id></row></table>", "a.xml", "", "{table => row => id => x}"),
        ("<table><tr><th>A<tr><td>x<tr><td>y</table><p>z", "a", "text/xml", None),
        ('{"a": "<b>x</b>"}', "a.php", "text/html", '{a => "<b>x</b>"}'),
        ('[{"a": 1}]', "a", "text/plain", "{{a => 1}}"),
        ("A,B\nx,y", "export", "application/vnd.ms-excel", "{{A => x, B => y}}"),
        ("<p><b>A:</b> x", "export", "application/vnd.ms-excel", "{A => x}"),
        ('<html><head><script src="a"/></head><body><p>x</p></body></html>', "a.xhtml", "", "{x}"),
        ('<html xmlns="http://www.w3.org/1999/xhtml"><script src="a"/><p>x</p></html>', "a.html", "", "{x}"),
        ("A,B\nx,y\n", "a.php", "text/html", "{{A => x, B => y}}"),
        ('[["a", 1]]', "a.php", "text/html", "{{a, 1}}"),
        ('{"a": 1}', "search", "text/javascript; charset=utf-8", "{a => 1}"),
        ("<html><title/><p>x</p></html>", "a", "application/xhtml+xml", "{x}"),
    ],
)
def test_a_document_under_another_type(text, name, content_type, expected):
    wanted = parse(expected) if expected else reading(text, "a.html")[0]
    assert reading(text, name, content_type) == (wanted, [])


def test_a_script_is_no_broken_json():
    with pytest.raises(NoStructure):
        reading("var a = 1;", "loader", "text/javascript")


@pytest.mark.parametrize("name", ["a.csv", "a.json"])
def test_a_page_to_log_in_is_not_data(name):
    with pytest.raises(PageError, match="it is a web page"):
        reading("<!DOCTYPE html>\n<html>\n<p>Please log in\n", name)


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("Q&A &amp; R&D; &check; &LT;", "Q&A & R&D; ✓ <"),
        ("?a=1&copy=2", "?a=1&copy=2"),
        ("a < b <3", "a < b <3"),
        ("it&#146;s&#11;\x0cok &#38;#60;", "it’s ok &#60;"),
        ("&#55357;&#56832;&#xD83D;&#xDE00;&#x1F600;", "😀😀😀"),
        ("<![CDATA[a & &amp;]]><!-- & <![CDATA[ -->&", "a & &amp;&"),
    ],
)
def test_a_feed_written_as_if_it_were_html(written, text):
    assert reading(f"<rss>{written}</rss>")[0][0].value == text


@pytest.mark.parametrize(
    ("text", "encoding", "name", "content_type"),
    [
        ("<rss><![CDATA[<meta charset=koi8-r>]]>Größe</rss>", "utf-8", "a", ""),
        ("<rss><![CDATA[<meta charset=koi8-r>]]>Größe</rss>", "utf-8", "a.rss", ""),
        ("a,b\nx,Größe", "cp1252", "a.csv", "text/csv; charset=latin1"),
        ('<?xml version="1.0" encoding="macintosh"?><a>Größe</a>', "mac-roman", "a.xml", ""),
        ('<?xml version="1.0" encoding="us-ascii"?><a>Größe</a>', "utf-8", "a.xml", ""),
        ("\ufeff<p>Größe", "utf-8", "a", "text/html; charset=cp1251"),
        ("<p>Größe", "mac-roman", "a", "text/html;Charset='macintosh'"),
    ],
)
def test_the_encoding_is_found(text, encoding, name, content_type):
    page, codes = reading(text.encode(encoding), name, content_type)
    assert "Größe" in str(page) and not codes


@pytest.mark.parametrize(
    ("body", "content_type", "is_told"),
    [
        ("<meta charset=latin1><p>Größe".encode("cp1252"), "text/html", True),
        ("a,b\nx,Größe".encode("cp1252"), "text/csv", True),
        ("<!-- © --><p>Size".encode("cp1252"), "text/html", False),
        ("<p>Größe".encode() + b"\xa0", "text/html", False),
        ("a,b\nx,\ufffd".encode(), "text/csv", False),
    ],
)
def test_letters_that_the_stated_encoding_loses_are_told(body, content_type, is_told):
    assert reading(body, "a", f"{content_type}; charset=utf-8")[1] == ["data-broken"] * is_told


def test_a_page_may_end_anywhere():
    page = b'<?xml version="1.0" encoding="latin1"?><!-- x -->'
    page += b'<meta a=b http-equiv="Content-Type" content="t; charset=x">'
    for start in (0, page.index(b"<!--"), page.index(b"<meta")):
        for end in range(start, len(page)):
            assert reading(b"<p>6</p>"[: start * 8] + page[start:end], "a.html")[1] == []


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_csv_that_needs_no_tidying_reads_like_one_that_does(separator):
    text = "a,b,c\nx,,1\n,,\ny,'@z,\nw,2".replace(",", separator)
    for written in (text, text.replace("'@", "")):
        assert reading(written, "a.csv") == reading(written.replace("\n", " \n"), "a.csv")


@pytest.mark.parametrize(
    ("name", "text"), [("a.html", "<p><b>Price:</b> £5"), ("a.csv", "Item,Price\nMug,£5\nJug,£9\n")]
)
def test_a_pound_sign_with_no_declared_encoding_is_not_taken_for_a_letter(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode("cp1252"))
    assert htmlql.query("out : {$P} :- $U : {*Price => $P}.", tmp_path / name).to_python()[0] == "£5"
