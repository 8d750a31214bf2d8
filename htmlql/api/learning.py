"""Learning wrappers and locators from examples."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from htmlql.api.editor import Editor
from htmlql.api.page import Source, documents_of
from htmlql.api.result import IncompleteError
from htmlql.api.session import Session, given_or_new
from htmlql.driver.garbage_collection import patient_collector
from htmlql.driver.page_work import PageJob
from htmlql.driver.run import open_pages
from htmlql.facts.errors import PageError, SourceError, UsageError
from htmlql.facts.model.objects import Attributed, Link, List, Object, text_of
from htmlql.output.whole_files import write_whole
from htmlql.sites.locating.expressions import Located, locate_text
from htmlql.sites.locating.indexed_page import Page, Pointed
from htmlql.sites.wrappers.adjusting import Adjuster
from htmlql.sites.wrappers.learner import SAMPLE, learn_wrapper
from htmlql.sites.wrappers.lessons import Lessons
from htmlql.sites.wrappers.report import Change, Report
from htmlql.translator.datalog import NO_PROGRAM


class Wrapper:
    """What `learn` or `repair` made. `text` is HTML-QL, and `report` says how it fared on the pages."""

    def __init__(self, text: str, report: Report, changes: Sequence[Change] = ()) -> None:
        self.text = text
        self.report = report
        self.changes = list(changes)
        """After a repair, what became of each field."""

    def save(self, path: str | os.PathLike[str]) -> None:
        write_whole(path, self.text)

    def preview(
        self, *sources: Source, session: Session | None = None
    ) -> Iterator[tuple[str, Object, list[str]]]:
        """Each page's address, its object as `--wrapper` would adjust it, and what did not fit."""
        adjuster = Adjuster(self.text, "the learned wrapper")
        with given_or_new(session) as opened:
            for page, value in opened._open(sources):
                adjusted, complaints = adjuster(page.address, page.parsed, value)
                yield page.address, adjusted, list(map(str, complaints))

    def __repr__(self) -> str:
        return f"<Wrapper: {str(self.report).splitlines()[0]}>"


def learn(
    examples: Mapping[Any, Any] | Iterable[tuple[Source, Any]],
    *sources: Source,
    records: bool = False,
    session: Session | None = None,
) -> Wrapper:
    """Learns a wrapper from `examples`, which pair a page with a lesson, and checks it on `sources`.

    A lesson is a dictionary of fields (a list of values makes a list field; None says that the page has
    none), a list of such dictionaries for repeated records, or the page's edited object or its `Editor`.
    With `records`, a dictionary describes one record instead of the page.
    Pages are read as they are, without the wrappers that `session` may have.
    """
    lessons = Lessons()
    problems: list[str] = []
    with patient_collector(), given_or_new(session) as opened:
        pages: dict[object, Page] = {}
        for example in list(examples.items() if isinstance(examples, Mapping) else examples):
            if not isinstance(example, tuple | list) or len(example) != 2:
                raise UsageError('examples pair a page with its values, as in {"page.html": {"price": "$5"}}')
            _teach(lessons, _example_page(opened, example[0], pages), example[1], records)
        if not lessons.pages:
            raise UsageError("there is no example to learn from")
        text, report = learn_wrapper(lessons, read_pages(opened, sources, problems))
    report.problems += problems
    return Wrapper(text, report)


def locate(source: Source, text: str, *samples: Source, session: Session | None = None) -> list[Located]:
    """OLL expressions for each place that shows `text`, the resilient one checked on `samples`."""
    problems: list[str] = []
    with given_or_new(session) as opened:
        page = _example_page(opened, source, {})
        others = [
            each for each in read_pages(opened, samples, problems, SAMPLE + 1) if each.address != page.address
        ]
    if problems:
        raise IncompleteError(problems)
    return locate_text(page, text, list(islice(others, SAMPLE)))


def read_pages(
    session: Session, sources: Sequence[Source], problems: list[str], most: int = 0
) -> Iterator[Page]:
    """The pages one at a time, an evenly spread sample first. Those that fail are added to `problems`."""
    if not sources:
        return
    with session._web.visit(documents_of(sources), (), ".") as visit:
        spread = visit.sources[:: max(1, len(visit.sources) // SAMPLE)]
        visit.sources = list(dict.fromkeys(spread + visit.sources))[: most or None]
        for opened in open_pages(visit, PageJob(NO_PROGRAM, session._settings.reading)):
            try:
                page = Page(opened.address, opened.parsed, opened.whole())
            except PageError as fault:
                visit.fail(opened.address, str(fault))
            else:
                yield page
    session._pass_on(visit.summary.diagnostics)
    problems += visit.summary.problems


def _example_page(session: Session, source: Source, pages: dict[object, Page]) -> Page:
    """The same `Page` each time that a source comes up, however it is spelled."""
    key = os.fspath(source) if isinstance(source, str | os.PathLike) else source
    key = key if isinstance(key, str) else id(key)
    if key not in pages:
        problems: list[str] = []
        found = list(read_pages(session, [source], problems, 2))
        if problems:
            raise SourceError("; ".join(problems))
        if len(found) != 1:
            raise UsageError(f"{source} is {'several pages' if found else 'no page'}, and one is needed here")
        if found[0].address.startswith("<page"):
            # Pages without a URL are numbered within one visit, so each example would be the same page.
            found[0].address = f"<example {len(pages) + 1}>"
        pages[key] = next((page for page in pages.values() if page.address == found[0].address), found[0])
    return pages[key]


def _teach(lessons: Lessons, page: Page, lesson: Any, records: bool) -> None:
    if isinstance(lesson, Editor | List | Attributed):
        lessons.add_edit(page, lesson.value if isinstance(lesson, Editor) else lesson)
    elif isinstance(lesson, Mapping):
        (lessons.add_records if records else lessons.add_values)(page, _pairs(lessons, lesson))
    elif isinstance(lesson, list | tuple) and lesson and all(isinstance(each, Mapping) for each in lesson):
        for record in lesson:
            lessons.add_records(page, _pairs(lessons, record))
    elif isinstance(lesson, list | tuple) and all(type(each) is tuple and len(each) == 2 for each in lesson):
        pairs = [(str(name), _text(name, value)) for name, value in lesson]
        (lessons.add_records if records else lessons.add_values)(page, pairs)
    else:
        raise UsageError("a lesson is a dictionary of fields, a list of them, or the page's edited object")


def _pairs(lessons: Lessons, fields: Mapping[Any, Any]) -> list[tuple[str, str]]:
    pairs = []
    for name, given in fields.items():
        if isinstance(given, list | tuple):
            lessons.lists.add(str(name))
        values = (given or [None]) if isinstance(given, list | tuple) else [given]
        pairs += [(str(name), _text(name, value)) for value in values]
    return pairs


def _text(name: object, value: object) -> str:
    if isinstance(value, Mapping | list | set | bytes):
        raise UsageError(f"the value of {name} must be text as the page shows it, or a list of such texts")
    if isinstance(value, Pointed):
        return value
    return text_of(value) if value is None or isinstance(value, Link | Attributed | List) else str(value)
