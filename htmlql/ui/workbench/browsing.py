"""Actions on pages: listing them, and opening one beside its tree."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from htmlql import Editor, Page, Session
from htmlql.driver.page_work import OpenPage, PageJob, as_markup
from htmlql.driver.run import open_pages
from htmlql.explain.places import KeptPage
from htmlql.facts.errors import SourceError, UsageError
from htmlql.facts.model.notation import pretty
from htmlql.facts.model.objects import Object
from htmlql.facts.predicates.flatten import fact_lines
from htmlql.facts.reading.read import decode
from htmlql.translator.datalog import NO_PROGRAM
from htmlql.ui.workbench.desk import Desk, label
from htmlql.ui.workbench.held import Shown
from htmlql.ui.workbench.launch import EXAMPLES, projects
from htmlql.ui.workbench.preview import Preview
from htmlql.ui.workbench.trees import nodes_of
from htmlql.web.addresses import without_reply_mark
from htmlql.web.visit import Visit

_LISTED_PAGES = 2_000
_FACTS_AT_ONCE = 2_000
_PREVIEWED_CHARACTERS = 200_000
_EDITS = ("rename", "delete")


def start(desk: Desk) -> dict[str, Any]:
    return {"projects": list(projects(desk.launch)), "examples": EXAMPLES, "folder": os.getcwd()}


def list_pages(desk: Desk, sources: Sequence[str]) -> dict[str, Any]:
    with desk.visit(sources) as visit:
        listed = [{"address": address, "label": label(address)} for address in visit.sources[:_LISTED_PAGES]]
        return {"pages": listed, "count": len(visit.sources)}


def open_page(
    desk: Desk,
    address: str,
    sources: Sequence[str],
    wrappers: Sequence[str] = (),
    edits: Sequence[Sequence[Any]] = (),
    linked_from: str = "",
    run: str | None = None,
) -> dict[str, Any]:
    """`origins` has, for each node of the tree, the number of its element in the preview.

    With `run`, the page is read with the login that this run had.
    """
    with desk.visit(sources, desk.runs[run].session if run else None) as visit:
        address = desk.address_in_scope(visit, address)
        if address.startswith("file:") and linked_from.startswith(("http:", "https:")):
            raise SourceError("a page from the network cannot lead to a local file")
        session = desk.session(wrappers)
        page = next(read_pages(session, visit, [address]), None)
        if page is None:
            reasons = visit.summary.skips | visit.summary.failures
            raise SourceError(f"{label(address)}: {reasons.get(address, 'it cannot be read as a page')}")
        value, markup = page.whole(), as_markup(page.parsed)
        value = edited(value, edits).value if edits else value
        is_live = bool(visit.summary.fetched or visit.summary.cached)
        preview = markup and Preview(markup, visit)
    kept = KeptPage.holding(page, value, desk.run_settings.reading)
    shown = Shown(kept, preview.elements if preview else {}, as_source(page), is_live, {})
    answer = {
        "key": desk.pages.keep(shown),
        "address": address,
        "label": label(address),
        "isReply": without_reply_mark(address) != address,
        "tree": nodes_of(value),
    }
    if not markup or not preview:
        return answer | {"text": _as_text(page, value, session)}
    numbers = list(map(preview.number_of, kept.origins(kept.root)))
    return answer | {
        "preview": preview.nodes,
        "links": preview.links,
        "ranked": preview.ranked,
        "origins": numbers,
    }


def read_pages(session: Session, visit: Visit, addresses: Sequence[str]) -> Iterator[OpenPage]:
    """Opens these pages within the visit's scope, leaving out those that cannot be read."""
    settings = session._settings
    job = PageJob(NO_PROGRAM, settings.reading, adjusters=[adjuster for _, adjuster in settings.wrappers])
    visit.sources = list(dict.fromkeys(addresses))
    return open_pages(visit, job)


def as_source(page: OpenPage) -> Page:
    """The page's bytes as a source. Its address may be of an archive or a form, or serve a newer page."""
    source = Page(b"", page.document.url or page.address)
    source._document = page.document._replace(url=source.url)
    return source


def edited(value: Object, edits: Sequence[Sequence[Any]]) -> Editor:
    """Each edit is a method of `Editor`, a place, and what else that takes."""
    editor = Editor(value)
    for method, place, *more in edits:
        if method not in _EDITS:
            raise UsageError(f"an edit is one of {', '.join(_EDITS)}")
        getattr(editor, method)(tuple(place), *more)
    return editor


def _as_text(page: OpenPage, value: Object, session: Session) -> str:
    is_text = page.document.converted is None and not page.address.endswith(".gz")
    text = decode(page.document, session._settings.reading)[0] if is_text else pretty(value)
    return text if len(text) <= _PREVIEWED_CHARACTERS else f"{text[:_PREVIEWED_CHARACTERS]}\n…"


def facts(desk: Desk, page: str, start: int = 0) -> dict[str, Any]:
    shown = desk.pages[page]
    lines = list(islice(fact_lines(shown.address, shown.value), start, start + _FACTS_AT_ONCE + 1))
    return {"lines": lines[:_FACTS_AT_ONCE], "more": len(lines) > _FACTS_AT_ONCE}
