"""The map file: its mistakes, its spellings, and its drawings."""

import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import htmlql
from htmlql.facts.errors import HtmlqlError, QueryError
from htmlql.sites.maps import Edge, PageKind, SiteMap, dump_map, load_map, parse_map, to_dot, to_svg, to_text
from htmlql.ui.command.main import main

STORED = Path(__file__).parents[1] / "stored" / "map-v1.toml"
TEXT = STORED.read_text("utf-8")
QUERY = 'out : {$X} :- parts : {{Part => "1", Unit price => $X}}.'


def test_the_stored_sample_opens():
    site = load_map(STORED)
    assert site.pages["part"].patterns[1] == "*Größe => $Size"
    assert site.edges[2] == Edge("hits", "part", link="*{Name => $Name<$To>}", cost=20)
    assert site.feeds["parts"]["Unit price"] == 'number($Price, "de")'
    assert '"Search")' in htmlql.compile(QUERY, sites=[STORED]).plan


@pytest.mark.parametrize(
    ("old", "new", "marked", "words"),
    [
        ("version = 1", "version = 2\nnovelty = 1", "2", "upgrade htmlql"),
        ("version = 1", "", "#", "needs `version`"),
        ("version = 1", 'version = "1"', '"1"', "whole number"),
        ("version = 1", "version = true", "true", "whole number"),
        ('"acme"', '"a.com"', '"a.com"', "could not read"),
        ('"acme"', "acme", "a", "not valid TOML"),
        ("version = 1", "version = 1\nversion = 1 #", " ", "stands once"),
        ('"acme"', "[acme", "a", "goes in quotes"),
        ("*Größe => $Size", "$Size, -", "'", "but the text ends"),
        ("[pages.home]", "[page.home]", "page", "did you mean `pages`"),
        ('url = "$Start"', "", "pages", "no way in"),
        ('url = "$Start"', 'url = ""', '""', "is empty"),
        ("patterns = ['*F", "pattern = ['*F", "pattern", "did you mean `patterns`"),
        ("'*Found => $Found'", "'*Found'", "'*Found'", "offers no field"),
        ("'*Found => $Found'", "3", "3", "each of `patterns`"),
        ("Größe => $Size", "Größe = $Size", "=", "write =>"),
        ("'*Größe => $Size'", r'"\"a\u00e9\" => {\t$Size ; }"', ";", "unexpected character"),
        ("'*Größe => $Size'", "'''\n*A =>\n  /(/'''", "(", "bad regular expression"),
        ("'*Größe => $Size'", '"""*A \\\n   => @"""', "@", "unexpected character"),
        ("Größe => $Size", "Größe => $Size}", "}", "too many"),
        ("Größe => $Size", "A => $B}. b : {1", "}", "closes nothing"),
        ("$Price}}", "$Price}", "'", "has no `}`"),
        ("Größe => $Size", 'css("a") => $Size', 'css("a") => $Size', "locator"),
        ("empty = 404", "empty = 500", "500", "404 or 410"),
        ('to = "part"', 'to = "parts"', '"parts"', "did you mean `part`"),
        ('to = "part"', 'to = "home"', "part", "nothing leads to `part`"),
        ('to = "part"', "", "[[edges]]", "needs `to`"),
        ("<$To>", "<$Too>", "'*{Name => $Name<$Too>}'", "does not bind $To"),
        ("'*{Name => $Name<$To>}'", "'$Fond'", "'$Fond'", "did you mean `Found`"),
        ("cost = 20", 'button = "x"', "button", "takes no `button`"),
        ("cost = 20", "cost = 0", "0", "at least 1"),
        ('button = "More"', "", "[[edges]]", "needs a `link`"),
        ('button = "More"', 'form = { n = "$N" }', "{", "turns the page"),
        ("upper(", "uper(", "uper", "did you mean `upper`"),
        ("Rows = 50", "Rows = 1979-05-27 07:32:00.5", "1979-05-27", "must be"),
        ("number($Price", "number($Prise", "$Prise", "did you mean `Price`"),
        ('number($Price, "de")', "sum($Price)", "sum($Price)", "cannot stand"),
    ],
)
def test_a_mistake_is_shown_at_its_place(old, new, marked, words):
    text = TEXT.replace(old, new)
    with pytest.raises(QueryError) as caught:
        parse_map(text, "acme.toml")
    error = caught.value
    assert str(error).startswith(f"acme.toml:{error.line}:")
    assert text.split("\n")[error.line - 1][error.column - 1 :][: max(1, error.length)] == marked
    assert words in str(error)


def test_the_right_edge_is_blamed():
    with pytest.raises(QueryError) as caught:
        parse_map(TEXT.replace('to = "part"\n', ""))
    assert TEXT.split("\n")[caught.value.line + 1] == 'to = "part"'


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("\n", "\r").encode(),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
        TEXT.replace("ö", "o\u0308").encode(),
    ],
    ids=["bom-crlf", "cr", "utf-16", "cp1252", "nfd"],
)
def test_as_editors_save_it(saved, tmp_path):
    (tmp_path / "map.toml").write_bytes(saved)
    assert load_map(tmp_path / "map.toml") == load_map(STORED)


def test_dumping_keeps_every_text():
    assert parse_map(dump_map(load_map(STORED))) == load_map(STORED)
    odd = "a'b\"\\\n\t\x7f\x01é😀 = [x] #"
    site = SiteMap("s", {odd: PageKind("$$" + odd)}, [Edge(odd, odd, form={odd: odd}, button=odd)])
    assert parse_map(dump_map(site)) == site


def test_an_edge_can_be_added_to_a_dumped_map():
    site = SiteMap("s", {"a": PageKind("$Start")}, [Edge("a", "a", link="*Next<$To>")])
    added = parse_map(dump_map(site) + "[[edges]]\nfrom = 'a'\nto = 'a'\nlink = '*More<$To>'\n")
    assert [edge.link for edge in added.edges] == ["*Next<$To>", "*More<$To>"]


def test_damaged_maps_give_only_our_errors(tmp_path):
    chance = random.Random(6)
    words = re.findall(r"\w+|\s+|.", TEXT)
    extra = [
        "'''",
        '"""',
        "\\",
        "\0",
        "1.5",
        "[[",
        "]]",
        "$",
        "$To",
        "?",
        "not ",
        "null",
        "#",
        "[" * 3000,
        "9" * 5000,
    ]
    planned = 0
    for _ in range(800):
        damaged = words.copy()
        for _ in range(chance.choice([1, 1, 2, 3])):
            at = chance.randrange(len(damaged))
            damaged[at : at + chance.choice([0, 1, 1, 4])] = chance.choices(
                words + extra * 4, k=chance.choice([0, 1])
            )
        (tmp_path / "map.toml").write_text("".join(damaged), "utf-8")
        try:
            site = load_map(tmp_path / "map.toml")
            assert parse_map(dump_map(site)) == site
            ElementTree.fromstring(to_svg(site))
            planned += bool(to_text(site) and to_dot(site))
            if planned % 8 == 0:
                htmlql.compile(QUERY, sites=[tmp_path / "map.toml"])
        except HtmlqlError as error:
            assert "map.toml" in str(error) or "query:" in str(error)
            assert "(plan)" not in str(error)
    assert planned > 50


def test_a_large_map_with_links_everywhere_is_planned(tmp_path):
    pages = {f"p{n}": PageKind(None if n else "$Start", [f"*F => $F{n}"]) for n in range(40)}
    edges = [Edge(f"p{a}", f"p{b}", link=f"*L{b}<$To>") for a in range(40) for b in range(40) if a != b]
    (tmp_path / "map.toml").write_text(dump_map(SiteMap("big", pages, edges)))
    fields = ", ".join(f"F{n} => $V{n}" for n in range(30, 40))
    plan = htmlql.compile(f"out : {{$V30}} :- big : {{{{{fields}}}}}.", sites=[tmp_path / "map.toml"]).plan
    assert set(re.findall(r"\$Page_(p\d+) : \{\*L(\d+)", plan)) == {("p0", str(n)) for n in range(30, 40)}


def test_drawings_keep_text_as_text():
    odd = '<b>&"\\\x1b'
    site = SiteMap("s", {odd: PageKind("$Start"), "b": PageKind()}, [Edge(odd, "b", form={odd: "$X"})])
    texts = [each.text for each in ElementTree.fromstring(to_svg(site)).iter() if each.tag.endswith("text")]
    assert texts[0].startswith('<b>&"\\')
    assert "\x1b" not in to_text(site) + to_dot(site)
    assert r'label="<b>&amp;\"\\' in to_dot(site)


def test_the_picture_has_a_box_for_each_kind_and_an_arrow_for_each_edge():
    picture = ElementTree.fromstring(to_svg(load_map(STORED)))
    assert sum(bool(each.get("rx")) for each in picture) == 3
    assert sum(each.get("fill") == "none" for each in picture) == 3


@pytest.mark.parametrize(("name", "start"), [("m.svg", "<svg"), ("m.DOT", "digraph"), ("m.txt", "site acme")])
def test_the_command_draws_by_extension(name, start, tmp_path):
    assert main(["map", str(STORED), "-o", str(tmp_path / name)]) == 0
    assert (tmp_path / name).read_text("utf-8").startswith(start)


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ([], 2, "name a site map"),
        (["none.toml"], 1, "cannot read the site map none.toml"),
        (["map.toml", "-o", "map.toml"], 2, "being read"),
        (["map.toml", "-o", "map.png"], 2, "write .svg"),
        (["map.toml", "map.toml", "--format", "svg"], 2, "one map"),
        (["map.toml", "-e", QUERY, "--format", "svg"], 2, "a plan is text"),
    ],
)
def test_the_command_refuses(words, status, said, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "map.toml").write_text(TEXT, "utf-8")
    assert main(["map", *words]) == status
    assert said in capsys.readouterr().err
