"""The browser's clicks as places on held pages, and the other pages on which their patterns are tried."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NotRequired, TypedDict

from htmlql.driver.page_work import OpenPage
from htmlql.explain.places import KeptPage
from htmlql.facts.errors import HtmlqlError, PageError, UsageError
from htmlql.sites.patterns import links
from htmlql.sites.patterns.picks import Pick
from htmlql.sites.patterns.sample import SAMPLE, Sample
from htmlql.sites.patterns.targets import Target
from htmlql.sites.patterns.writer import PatternWriter
from htmlql.ui.workbench.browsing import open_page, read_pages
from htmlql.ui.workbench.desk import Desk, label
from htmlql.ui.workbench.held import Shown
from htmlql.ui.workbench.trees import own_text
from htmlql.web.addresses import is_remote

_MOST_FETCHED = 4
"""A click waits for its sample, and pages on the web come at a polite pace."""


class Click(TypedDict):
    node: int
    name: str
    element: NotRequired[int | None]
    """Where only a part of the node's text is wanted, the element in the preview that holds that part."""
    takes_address: NotRequired[bool]
    """What is wanted is where the link around the node leads."""
    by_label: NotRequired[bool]
    """The link is wanted alone, and not with the others of its list."""
    page: NotRequired[str]
    address: NotRequired[str | None]
    text: NotRequired[str]
    """The node's own, by which a click is found again on a page that had to be read anew."""


class Surroundings(TypedDict):
    sources: list[str]
    wrappers: NotRequired[list[str]]
    alike: NotRequired[list[str] | None]
    """The addresses of pages of this kind, where those are not the sources."""
    expects_rows: NotRequired[bool]


class Pointing:
    """Clicks as picks, with their pattern writer. The page keeps it, as its sample is slow to read."""

    def __init__(self, desk: Desk, page: str, clicks: Sequence[Click], around: Surroundings | None) -> None:
        around = around or Surroundings(sources=[])
        held = [_held(desk, click.get("page", page), click.get("address"), around) for click in clicks]
        if not held:
            raise UsageError("nothing was clicked")
        self.picks = [
            Pick(click["name"], _target(shown, click)) for shown, click in zip(held, clicks, strict=True)
        ]
        examples = list(dict.fromkeys(shown.kept for shown in held))
        key = (*examples, repr(around))
        if key not in held[0].writers:
            addresses = {each.address for each in examples}
            with other_pages(desk, held[0], around, SAMPLE + 1, _MOST_FETCHED, addresses) as (pages, _):
                sample = Sample(examples, list(_readable(pages)), desk.run_settings)
            held[0].writers.clear()
            held[0].writers[key] = PatternWriter(sample, around.get("expects_rows", False))
        self.writer = held[0].writers[key]


@contextmanager
def other_pages(
    desk: Desk,
    example: Shown,
    around: Surroundings,
    most: int,
    most_fetched: int,
    without: Collection[str] = (),
) -> Iterator[tuple[Iterator[KeptPage], int]]:
    """Some pages that are spread over all of the example's kind, and how many there are."""
    session = desk.session(around.get("wrappers", ()))
    with desk.visit(around["sources"]) as visit:
        known = list(visit.sources)
        if (alike := around.get("alike")) is not None:
            known = []
            for reference in (each for each in alike if is_remote(each) or not is_remote(example.address)):
                with suppress(HtmlqlError):
                    known.append(desk.address_in_scope(visit, reference))
        wanted = [address for address in dict.fromkeys(known) if address not in without]
        most = most_fetched if example.is_live or any(map(is_remote, around["sources"])) else most
        pages = read_pages(session, visit, _spread(wanted)[:most])
        yield (_kept(each, desk) for each in pages), len(set(known))


def _kept(page: OpenPage, desk: Desk) -> KeptPage:
    return KeptPage(page.address, lambda: page, desk.run_settings.reading)


def _spread(addresses: Sequence[str]) -> list[str]:
    """Ordered so that any first few sample the whole list: of eight, 0 4 2 6 1 5 3 7."""
    return [addresses[at] for at in sorted(range(len(addresses)), key=lambda at: f"{at:032b}"[::-1])]


def _readable(pages: Iterator[KeptPage]) -> Iterator[KeptPage]:
    for page in pages:
        with suppress(PageError):
            page.view.page()
            yield page


def _held(desk: Desk, key: str, address: str | None, around: Surroundings) -> Shown:
    """A click may be older than the pages that are held, or than the worker itself."""
    if address is None or key in desk.pages:
        return desk.pages[key]
    desk.pages.rename(open_page(desk, address, around["sources"], around.get("wrappers", ()))["key"], key)
    return desk.pages[key]


def _target(shown: Shown, click: Click) -> Target:
    page, node = shown.kept, click["node"]
    nodes = page.view.inside(page.root)
    if "text" in click and (node not in nodes or own_text(page.view.objects[node]) != click["text"]):
        same = (each for each in nodes if own_text(page.view.objects[each]) == click["text"])
        if click.get("element") is not None or not click["text"] or (node := next(same, -1)) < 0:
            raise UsageError(
                f"{label(shown.address)} has changed since ${click['name']} was clicked: start anew"
            )
    if node not in nodes:
        raise UsageError(f"the page has no node {node}")
    if click.get("takes_address"):
        link = Target.of_address(page, node)
        return links.by_label(link) if click.get("by_label") else link
    if (element := click.get("element")) is not None:
        return Target.of_element(page, shown.elements[element])
    return Target.at(page, node).with_whole_value()
