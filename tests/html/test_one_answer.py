"""A query has one answer, however it is run. `HTMLQL_FUZZ=2000` tries that many pages instead of a few dozen.

The plain path converts whole pages with html5lib, in one process and with no repository.
"""

import os
import random
from itertools import zip_longest

import pytest
from html_pages import corpus_pages, needs_corpora, random_page

import htmlql
from htmlql.facts.model.objects import Attributed, List, labels_of, show
from htmlql.facts.reading.html.origins import preorder

PAGES = int(os.environ.get("HTMLQL_FUZZ", 40))
PAGES_PER_RUN = 20
UNRELATED_RULE = "other : {$X} :- $U : {*$X => Nowhere}."
BODIES = [
    "*{a} => $A, *{b} => $B",
    "*{{{a} => $A, {b} => $B}}",
    "*{{{a} => $A, ?{b} => $B}}",
    "*{a} => $A, ?*{{{b} => $B, {a} => $C}}",
    '*{a} => $A, ?css("h2, td") => $B',
]
HEAD = "out : [{Page => $U, A => $A, B => $B, Text => text($A), Price => price($A)}]"


def shop_page(seed):
    """Labels at the top and in records, with the texts that the model marks."""
    pick = random.Random(seed)
    prices = ["$19", "<del>$30</del> $19", "$30 $19", "$30 <s>$19</s>", "$19<sup>99</sup>"]

    def lines():
        names = pick.sample(["Area", "Net", "total"], pick.randint(1, 3))
        return "".join(f"<p><b>{name}:</b> {pick.choice(prices)}</p>" for name in names)

    table = "<table><tr><th>Area<th>Net<th>Net<tr><td>a<td>1<td>5<tr><td>b<td>2<td>5<tr><td>Total<td>3<td>10"
    shapes = ["{}", "<div>{}</div>", "<ul><li>{}</ul>", "<h2>Area</h2>{}", "<nav><h3>More</h3>{}</nav>"]
    shapes.append(table + "</table>")
    return "<div>" + "".join(pick.choice(shapes).format(lines()) for _ in range(pick.randint(1, 3)))


def label_pairs(markup):
    """Labels that stand in one list."""
    for value in preorder(markup.convert()):
        if isinstance(value, List):
            names = [labels_of(member) for member in value if isinstance(member, Attributed)]
            names = [name[0] for name in names if name and name[0] not in ("", "Image", "Title")]
            yield from zip(names, names[1:], strict=False)


def answer(query, files, **options):
    with htmlql.Session(**{"jobs": 1, "engine": "seminaive", **options}) as session:
        result = session.query(query, *files)
    doubts = sorted(each.code for each in result.diagnostics if each.severity == "doubt")
    return list(map(show, result.value)), doubts


def check_ways(files, labels, body, repository, jobs):
    """Returns the number of rows that all ways agreed on."""
    a, b = map(show, labels)
    query = f"{HEAD} :- $U : {{{body.format(a=a, b=b)}}}."
    expected = answer(query, files, parser="html5lib")
    ways = {
        "the label shortcut": lambda: answer(query, files, jobs=jobs),
        "pyDatalog": lambda: answer(query, files, engine="pydatalog"),
        "an unrelated rule": lambda: answer(f"{UNRELATED_RULE} {query}", files),
        "a cold repository": lambda: answer(query, files, cache=repository),
        "a warm repository": lambda: answer(query, files, cache=repository, jobs=jobs),
        "a repository and pyDatalog": lambda: answer(query, files, cache=repository, engine="pydatalog"),
    }
    for way, run in ways.items():
        rows, doubts = run()
        assert [pair for pair in zip_longest(rows, expected[0]) if pair[0] != pair[1]][:1] == [], (way, query)
        assert doubts == expected[1], (way, query, files[0])
    return len(expected[0])


def written(folder, pages):
    folder.mkdir()
    for number, page in enumerate(pages):
        (folder / f"{number:03}.html").write_text(f"\ufeff{page}", "utf-8")
    return sorted(map(str, folder.iterdir()))


@pytest.mark.parametrize("start", range(0, PAGES, PAGES_PER_RUN))
def test_generated_pages(start, tmp_path):
    seeds = range(start, start + PAGES_PER_RUN)
    files = written(tmp_path / "pages", [(random_page if seed % 2 else shop_page)(seed) for seed in seeds])
    pick = random.Random(start)
    rows = 0
    for number, body in enumerate(BODIES):
        labels = pick.sample(["Area", "Net", "total"], 2)
        jobs = 2 if (start, number) == (0, 1) else 1
        rows += check_ways(files, labels, body, tmp_path / f"repository{number}", jobs)
    assert rows > PAGES_PER_RUN


@needs_corpora
def test_real_pages(tmp_path):
    rows = 0
    for number, (path, markup) in enumerate(corpus_pages(max(1, 40_000 // PAGES))):
        pick = random.Random(path.name)
        if pairs := sorted(set(label_pairs(markup))):
            files = written(tmp_path / str(number), [markup.text])
            body = pick.choice(BODIES[1:3])
            rows += check_ways(files, pick.choice(pairs), body, tmp_path / f"repository{number}", 1)
    assert rows
