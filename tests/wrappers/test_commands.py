import json
from pathlib import Path

import pytest
from wrappers.wrapper_sites import BOOKS, book_page, write_shop

import htmlql
from htmlql.ui.command.main import main

CORPORA = Path(__file__).parents[3] / "shared" / "corpora"
needs_corpora = pytest.mark.skipif(not CORPORA.is_dir(), reason="the corpora in ../shared are absent")


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    write_shop(tmp_path / "shop")
    monkeypatch.chdir(tmp_path)

    def call(*words):
        status = main([*map(str, words), "--no-cache"])
        return status, *capsys.readouterr()

    return call


def test_learn_writes_rules_and_reports(command):
    pairs = ["author=Jane Austen", "tags=novel", "tags=romance", "price=$7.50"]
    status, out, report = command("learn", "shop", "--example", "shop/Emma.html", *pairs, "-o", "w.hql")
    assert (status, out) == (0, "")
    assert "recognised 5 of 5 pages" in report and "missing: shop/Walden.html" in report
    _, out, _ = command("run", "w.hql", "shop/Ulysses.html", "--format", "json")
    assert json.loads(out)[0]["tags"] == ["novel", "modernist", "irish"]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--example", "shop/Emma.html", "author=Jane Austin"], 2, '"Jane Austen"'),
        (["--example", "shop/Emma.html", "author=Jane", "Austen"], 2, "FIELD=VALUE"),
        (["--example", "shop/Emma.html"], 2, "no values"),
        (["--example", "shop/Emma.html", "a=Emma", "--wrapper", "old.hql"], 2, "add an --example"),
        (["--example", "shop", "a=b"], 2, "several pages"),
        (["--example", "gone.html", "a=b"], 1, "gone.html"),
        (["--example", "shop/Emma.html", "a=Emma", "-o", "shop/Emma.html"], 2, "would replace"),
    ],
)
def test_mistakes_write_nothing(command, words, status, message):
    got, out, error = command("learn", "-o", "w.hql", *words)
    assert (got, out, Path("w.hql").exists()) == (status, "", False)
    assert message in error


def test_a_page_that_cannot_be_read_makes_the_check_incomplete(command):
    Path("bad.json").write_text("{")
    status, out, error = command("learn", "shop", "bad.json", "--example", "shop/Emma.html", "title=Emma")
    assert status == 3 and "bad.json" in error and out.startswith("# htmlql wrapper")


def test_repair_reports_each_field_and_leaves_the_old_file(command):
    command("learn", "shop", "--example", "shop/Emma.html", "title=Emma", "year=1815", "-o", "w.hql")
    old = Path("w.hql").read_text()
    Path("new.html").write_text("<main class=new><h1>Ivanhoe</h1><p>A romance</p></main>")
    status, out, report = command("repair", "w.hql", "new.html")
    assert (status, Path("w.hql").read_text()) == (0, old) and out.startswith("# htmlql wrapper")
    assert "title: relearned, by markup, h1\n  Ivanhoe\nyear: lost" in report and "warning: year" in report
    assert command("repair", "w.hql", "new.html", "-o", "new.html")[0] == 2


def test_locate_prints_both_expressions(command):
    status, out, _ = command("locate", "shop/Emma.html", "$7.50", "shop")
    assert status == 0
    assert out.splitlines() == [
        "text:      $7.50",
        "rigid:     div.table.tr.td",
        "resilient: *.text[words -> 'Price'], any",
        "checked:   one match on 4 of 5 pages, and never two",
    ]


def picked(expression, html):
    query = f"out : {{{{T => text($X), P => position($X)}}}} :- $U : {{oll({json.dumps(expression)}) => $X}}."
    return [match["T"] for match in htmlql.query(query, htmlql.Page(html)).to_python()]


@pytest.mark.parametrize(
    "text", ["Emma", "Jane Austen", "$2.00", "romance", "plenty", "Offers", "Stock:", "1815"]
)
def test_both_expressions_pick_only_their_text(text):
    html = book_page(*BOOKS[0])
    for place in htmlql.locate(htmlql.Page(html), text):
        assert text in place.text
        assert picked(place.rigid, html) == picked(place.resilient, html) == [place.text]


def test_the_resilient_expression_outlives_the_rigid_one():
    html = book_page(*BOOKS[0])
    (place,) = htmlql.locate(htmlql.Page(html), "$2.00")
    html = "<div>Sale</div>" + html.replace("<table>", "<div><table><tr><th>Was<td>$9").replace("class", "x")
    assert (picked(place.rigid, html), picked(place.resilient, html)) == ([], ["$2.00"])


def test_an_expression_is_unambiguous_on_the_samples_too():
    html = "<div id=new><b>Price:</b> <i>{}</i></div>"
    sample = "<div id=old><b>Price:</b> <i>1</i></div>" + html.format(2)
    (place,) = htmlql.locate(htmlql.Page(html.format(5), "http://a/"), "5", htmlql.Page(sample, "http://b/"))
    assert picked(place.resilient, sample) == ["2"]


@needs_corpora
def test_the_papers_queries_run_on_real_pages(command):
    pages = CORPORA / "factbook-2000"
    pairs = [f"border countries={name}" for name in ("Austria", "Belgium", "Czech Republic")]
    assert command("learn", pages, "--example", pages / "gm.html", *pairs, "-o", "w.hql")[0] == 0
    rules = """
    q11 : {$N} :- $U : {Title => $N, *border countries => {Germany, France}}.
    q12 : {$N} :- $U : {Title => $N, *border countries => {Germany}, not *border countries => {France}}.
    q13 : {$N1 => $N2} :-
        $U1 : {Title => $N1, *border countries => $Cs},
        $U2 : {Title => $N2, *border countries => $Cs}, $N1 < $N2."""
    result = htmlql.query(rules, pages, wrappers=["w.hql"], jobs=1)
    assert result["q11"].to_python() == ["Belgium", "Luxembourg", "Switzerland"]
    assert result["q12"].to_python() == [
        "Austria",
        "Denmark",
        "Czech Republic",
        "France",
        "Netherlands",
        "Poland",
    ]
    assert result["q13"].to_python() == {
        "Bhutan": "Nepal",
        "Gibraltar": "Portugal",
        "Holy See (Vatican City)": "San Marino",
        "Hong Kong": "Macau",
        "United Arab Emirates": "Yemen",
    }


@needs_corpora
def test_population_survives_the_factbooks_redesign():
    accuracy = pytest.importorskip("htmlql.benchmarks.wrapper_accuracy")
    assert accuracy.redesign_accuracy(CORPORA) == (10, 0, 0)
