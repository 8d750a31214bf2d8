"""How often two clicks in one row of a Wikipedia table write a query that gives exactly the true rows."""

from __future__ import annotations

import random
import zlib
from pathlib import Path
from typing import NamedTuple

from htmlql.api.session import Session
from htmlql.benchmarks.reading_accuracy import Score, letters_of, true_table, wikipedia_tables
from htmlql.explain.places import KeptPage
from htmlql.facts.errors import HtmlqlError
from htmlql.facts.model.objects import Attributed, members, text_of
from htmlql.facts.reading.html.tags import ancestors, children
from htmlql.sites.patterns.candidates import as_members
from htmlql.sites.patterns.heads import field_for
from htmlql.sites.patterns.picks import Pick
from htmlql.sites.patterns.sample import Sample
from htmlql.sites.patterns.targets import Target
from htmlql.sites.patterns.writer import PatternWriter
from htmlql.translator import build
from htmlql.translator.unparse import unparse

Rows = list[tuple[str, ...]]


class Attempt(NamedTuple):
    query: str
    rows: Rows
    true_rows: Rows
    doubts: list[str]


def is_held_out(path: Path) -> bool:
    """A quarter of the tables, which are not looked at when the pattern writer is changed."""
    return zlib.crc32(path.stem.encode()) % 4 == 0


def click_accuracy(corpora: Path, seed: int = 0) -> tuple[Score, Score]:
    """For all the tables, and for the held-out ones."""
    is_right = {}
    for path in wikipedia_tables(corpora):
        made = attempt(path, seed)
        is_right[path] = made.rows == made.true_rows
    return _score(is_right), _score({path: each for path, each in is_right.items() if is_held_out(path)})


def _score(is_right: dict[Path, bool]) -> Score:
    misses = {path.name: 0.0 for path, each in is_right.items() if not each}
    return Score(1 - len(misses) / len(is_right), len(is_right), misses)


def attempt(path: Path, seed: int = 0) -> Attempt:
    """Cells are compared by their letters and digits, without footnote marks, and rows in their order."""
    truth = true_table(path)[1:]
    with Session(cache=False, jobs=1) as session:
        ((opened, value),) = session._open([path])
        page = KeptPage.holding(opened, value, session._settings.reading)
        clicks = _clicks(page, truth, random.Random(f"{path.stem} {seed}"))
        true_rows = [tuple(row[column] if column < len(row) else "" for column in clicks) for row in truth]
        if not clicks:
            return Attempt("# no row has two cells to click", [], true_rows, [])
        try:
            query = _query(PatternWriter(Sample([page], [], session._settings)), page, list(clicks.values()))
            result = session.query(query, path)
        except HtmlqlError as error:
            return Attempt(f"# {error}", [], true_rows, [])
    records = (
        [field.value for field in members(row) if isinstance(field, Attributed)]
        for row in members(result.value)
    )
    rows = [tuple(letters_of(text_of(cell)) for cell in record) for record in records]
    return Attempt(query, rows, true_rows, result.warnings)


def _clicks(page: KeptPage, truth: Rows, chance: random.Random) -> dict[int, int]:
    """A text's node for each of two random cells of a random row, by the cell's column in the truth."""
    assert page.markup
    texts: dict[int, list[int]] = {}
    for node, element in enumerate(page.origins(page.root)):
        value = page.view.objects[node]
        cell = next((each for each in (element, *ancestors(element)) if each.tag in ("td", "th")), None)
        if isinstance(value, str) and letters_of(value) and cell and value in cell.text():
            texts.setdefault(cell.mem_id, []).append(node)
    choices = []
    for row in page.markup.select(None, "tr"):
        cells = list(children(row))
        shown = [letters_of(cell.text()) for cell in cells]
        true = max(truth, key=lambda each: len({*each} & {*shown}))
        pairs = ((_true_column(at, shown, true), cell.mem_id) for at, cell in enumerate(cells))
        columns = {column: texts[cell] for column, cell in pairs if column is not None and cell in texts}
        if len(columns) > 1 and 2 * len({*true} & {*shown}) > len({*shown}):
            choices.append(columns)
    columns = chance.choice(choices) if choices else {}
    return {at: chance.choice(columns[at]) for at in chance.sample(sorted(columns), min(2, len(columns)))}


def _true_column(at: int, shown: list[str], true: tuple[str, ...]) -> int | None:
    """The truth repeats spanning cells, and leaves out columns of only colours or footnotes."""
    if len(shown) == len(true):
        return at if true[at] and true[at] in shown[at] else None
    return (
        true.index(shown[at]) if shown[at] and true.count(shown[at]) == shown.count(shown[at]) == 1 else None
    )


def _query(writer: PatternWriter, page: KeptPage, nodes: list[int]) -> str:
    """As the workbench writes it."""
    picks = [
        Pick(name, Target.at(page, node).with_whole_value()) for name, node in zip("AB", nodes, strict=False)
    ]
    groups = writer.groups(picks)
    fields = {pick.name: field_for(writer, each, pick) for each in groups for pick in each.picks}
    head = build.group(*(build.pair(pick.name, fields[pick.name].expression) for pick in picks))
    pattern = build.group(*(member for each in groups for member in as_members(each.choices[0].pattern)))
    return unparse(build.rule("picked : [$Row] :- $Page : $Pattern.", Row=head, Pattern=pattern))
