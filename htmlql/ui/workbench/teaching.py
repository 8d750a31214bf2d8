"""The actions that learn a wrapper from the browser's lessons, or repair one, and try it on the pages."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat, zip_longest
from math import ceil
from pathlib import Path
from typing import Any, TypedDict

import htmlql
from htmlql.api import repairing
from htmlql.driver.page_work import OpenPage
from htmlql.facts.errors import SourceError, UsageError
from htmlql.facts.model.objects import Attributed, Object, members, text_of
from htmlql.output.tables import Cell, Table
from htmlql.sites.locating.indexed_page import Pointed
from htmlql.sites.wrappers.editing import chain, places
from htmlql.sites.wrappers.report import Report
from htmlql.ui.workbench.answers import table_of
from htmlql.ui.workbench.browsing import as_source, edited, read_pages
from htmlql.ui.workbench.desk import Desk, label

_PAGES_TRIED = 60
_ROWS_SHOWN = 3_000
_PAGE, _NOTE = "page ", "note "
"""The table's own columns. They end in a space, so that no field can have the same name."""


class BrowserLesson(TypedDict):
    address: str
    records: list[list[list[Any]]]
    """Each field is a name, a value, and the rank of the clicked element. A value may be empty, for none."""
    edits: list[list[Any]]


def learn(desk: Desk, lessons: Sequence[BrowserLesson], sources: Sequence[str], rows: bool) -> dict[str, Any]:
    session = desk.session()
    opened, taught, known, problems = _sample(desk, sources, [lesson["address"] for lesson in lessons])
    pages = {address: as_source(page) for address, page in opened.items()}
    examples: list[tuple[Any, Any]] = []
    for address, lesson in zip(taught, lessons, strict=True):
        records = [_fields(record) for record in lesson["records"] if record]
        if records:
            examples.append((pages[address], records if rows else records[0]))
        if lesson["edits"]:
            examples.append((pages[address], edited(opened[address].whole(), lesson["edits"])))
    wrapper = htmlql.learn(examples, *pages.values(), records=rows, session=session)
    edits = [edit for lesson in lessons for edit in lesson["edits"]]
    return _outcome(wrapper, pages, edits, session, problems) | {"known": known}


def repair(
    desk: Desk, file: str, sources: Sequence[str], lessons: Sequence[BrowserLesson] = ()
) -> dict[str, Any]:
    """As `learn`, for the wrapper in a file once it is repaired on the sources. The file stays as it is.

    The lessons settle the fields that they name, such as one that the repair leaves lost.
    """
    desk.check_option_file(file)
    if not sources:
        raise UsageError("add the redesigned pages as sources first")
    session = desk.session()
    opened, taught, known, problems = _sample(desk, sources, [lesson["address"] for lesson in lessons])
    pages = {address: as_source(page) for address, page in opened.items()}
    records = (
        zip(repeat(address), lesson["records"]) for address, lesson in zip(taught, lessons, strict=True)
    )
    examples = [(address, _pairs(record)) for own in records for address, record in own if record]
    wrapper = repairing.repair_with_examples(Path(file), examples, list(pages.values()), session)
    changes = [{"text": str(change), "isLost": change.outcome == "lost"} for change in wrapper.changes]
    return _outcome(wrapper, pages, [], session, problems) | {"known": known, "changes": changes}


def _sample(
    desk: Desk, sources: Sequence[str], examples: Sequence[str]
) -> tuple[dict[str, OpenPage], list[str], int, list[str]]:
    """The pages to try, the addresses of the examples among them, how many there are in all, and failures."""
    with desk.visit(sources) as visit:
        taught = [desk.address_in_scope(visit, address) for address in examples]
        count = len({*visit.sources, *taught})
        spread = visit.sources[:: ceil(len(visit.sources) / _PAGES_TRIED) or 1]
        opened = {page.address: page for page in read_pages(desk.session(), visit, [*taught, *spread])}
    if not opened.keys() >= set(taught):
        raise SourceError("; ".join(visit.summary.problems) or "a page that was taught is gone")
    return opened, taught, count, visit.summary.problems


def _outcome(
    wrapper: htmlql.Wrapper,
    pages: Mapping[str, htmlql.Page],
    edits: list[list[Any]],
    session: htmlql.Session,
    problems: Sequence[str],
) -> dict[str, Any]:
    report = wrapper.report
    every = [
        (address, row) for address, page in pages.items() for row in _rows(wrapper, page, edits, session)
    ]
    # Where not all rows can be shown, those with gaps are preferred. The order stays.
    shown = sorted(sorted(range(len(every)), key=lambda at: not every[at][1][_NOTE])[:_ROWS_SHOWN])
    outcomes = [every[at] for at in shown]
    warnings = [*report.warnings, *report.problems, *problems]
    if len(shown) < len(every):
        warnings.append(f"{len(shown):,} of {len(every):,} rows are shown; the saved wrapper gives them all")
    columns = dict.fromkeys(name for _, row in outcomes for name in row if name != _NOTE)
    notes = [_NOTE] if any(row[_NOTE] for _, row in outcomes) else []
    table = Table([_PAGE, *columns, *notes], [{_PAGE: label(address), **row} for address, row in outcomes])
    return {
        "text": wrapper.text,
        "table": table_of(table, slice(None)),
        "addresses": [address for address, _ in outcomes],
        "doubtful": [bool(row[_NOTE]) for _, row in outcomes],
        "ways": {name: field.way for name, field in report.fields.items()},
        "warnings": warnings,
        "fitting": sum(not any(_notes(report, page.url or "")) for page in pages.values()),
        "tried": report.pages,
        "records": report.records,
    }


def _pairs(record: Sequence[Sequence[Any]]) -> list[tuple[str, str]]:
    return [(name, Pointed(value, *ranks) if any(ranks) else value) for name, value, *ranks in record]


def _fields(pairs: Sequence[Sequence[Any]]) -> dict[str, Any]:
    """A name that is given several values is a list."""
    values: dict[str, list[str]] = {}
    for name, value in _pairs(pairs):
        values.setdefault(name, []).append(value)
    return {name: given if len(given) > 1 else given[0] or None for name, given in values.items()}


def _rows(
    wrapper: htmlql.Wrapper, page: htmlql.Page, edits: list[list[Any]], session: htmlql.Session
) -> list[dict[str, Cell]]:
    rows = wrapper.report.records > 0
    report, address = wrapper.report, page.url or ""
    renamed: dict[str, Cell] = {}
    notes = list(_notes(report, address))
    if edits and address not in report.unrecognised:
        ((_, adjusted, _),) = wrapper.preview(page, session=session)
        renamed = {edit[2]: _cell(_value_named(adjusted, edit[2])) for edit in edits if edit[0] == "rename"}
        renamed["edits "] = (
            "not all made" if any(address in each for each in report.unfit.values()) else "made"
        )
    found = [field.found.get(address) for field in report.fields.values()]
    records = list(zip_longest(*map(members, found))) if rows and found else [tuple(found)]
    made = []
    for record in records:
        cells = dict(zip(report.fields, map(_cell, record), strict=True))
        gaps = [f"no {name}" for name, cell in cells.items() if cell is None and rows]
        made.append({**cells, **renamed, _NOTE: "; ".join(notes or gaps)})
    return made


def _notes(report: Report, address: str) -> Iterator[str]:
    if address in report.unrecognised:
        yield "not recognised"
    for name, field in report.fields.items():
        if address in field.missing:
            yield f"no {name}"
        if address in field.ambiguous:
            yield f"{name} matches several values"
    yield from (reason for reason, addresses in report.unfit.items() if address in addresses)


def _value_named(page: Object, name: str) -> Object:
    found = (chain(page, place)[-1] for place in places(page, [name]))
    return next((each.value for each in found if isinstance(each, Attributed)), None)


def _cell(value: Object) -> Cell:
    return None if value is None else "; ".join(map(text_of, members(value)))
