"""A sample of a run's pages, and the search among their labels for one like a label that they lack."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from htmlql.driver.page_work import OpenPage, PageJob, PageTask, PageWorker, as_markup
from htmlql.facts.errors import PageError, nearest
from htmlql.facts.model.objects import Attributed, Link, Object, labels_of
from htmlql.facts.predicates.parts import objects_inside
from htmlql.facts.reading.locators import LOCATORS
from htmlql.facts.reading.locators.kind import SearchedPage

if TYPE_CHECKING:
    from htmlql.facts.reading.html.markup import Markup

_Read = TypeVar("_Read")

_LONGEST_LABEL = 80
_BYTES_TO_SEARCH = 3_000_000


def texts_in(values: Iterable[Object]) -> set[str]:
    return {text for value in values for text in objects_inside(value) if isinstance(text, str)}


def near_labels(label: str, texts: Iterable[str], most: int = 1) -> list[str]:
    short = sorted(text for text in texts if len(text) <= max(_LONGEST_LABEL, 2 * len(label)))
    containing = sorted(
        (text for text in short if label.casefold() in text.casefold() and text != label), key=len
    )
    found = nearest(label, short, most, cutoff=0.75) + (containing if len(label) > 2 else [])
    return list(dict.fromkeys(found))[:most]


class Sample:
    """A few of a run's pages. They are parsed again, and converted whole, only when that is needed."""

    def __init__(self, tasks: Iterable[PageTask], job: PageJob) -> None:
        self._tasks = tasks
        self._job = job._replace(store=None)

    @cached_property
    def _pages(self) -> list[OpenPage]:
        pages, bytes_left = [], _BYTES_TO_SEARCH
        for task in self._tasks:
            with suppress(PageError):
                document = task.content.load(self._job.settings.limits)
                if len(document.body) <= bytes_left:
                    bytes_left -= len(document.body)
                    pages.append(OpenPage(task.address, document, self._job, False))
        return pages

    def _from_each(self, read: Callable[[OpenPage], _Read]) -> list[_Read]:
        """Passes over the pages that cannot be read."""
        found = []
        for page in self._pages:
            with suppress(PageError):
                found.append(read(page))
        return found

    def has_in_markup(self, text: str) -> bool:
        """Whether a page's source has these very letters. It needs no conversion, but misses `&amp;`."""
        for task in self._tasks:
            with suppress(PageError):
                body = task.content.load(self._job.settings.limits).body
                if text in body if isinstance(body, str) else text.encode(errors="replace") in body:
                    return True
        return False

    def twins(self) -> tuple[str, str] | None:
        """The addresses of the first and the last page, if they are the same bytes."""
        tasks = list(self._tasks)
        if len(tasks) < 2:
            return None
        with suppress(PageError):
            first, last = (
                task.content.load(self._job.settings.limits).body for task in (tasks[0], tasks[-1])
            )
            return (tasks[0].address, tasks[-1].address) if first == last else None
        return None

    @cached_property
    def values(self) -> list[Object]:
        return self._from_each(OpenPage.whole)

    @cached_property
    def fields(self) -> set[str]:
        """The labels before a `=>`."""
        return set(self._labels(Attributed))

    @cached_property
    def links(self) -> set[str]:
        return set(self._labels(Link))

    def _labels(self, kind: type) -> Iterator[str]:
        for part in (part for value in self.values for part in objects_inside(value)):
            yield from labels_of(part) if isinstance(part, kind) else ()

    @property
    def addresses(self) -> set[str]:
        return {task.address for task in self._tasks}

    def all_match(self, clauses: tuple[int, ...]) -> bool:
        """Whether one of these page clauses matches on each page."""
        worker = PageWorker(self._job)
        return all(worker.answer(task._replace(clauses=clauses)).rows for task in self._tasks)

    def first(self, count: int) -> Sample:
        return Sample(list(self._tasks)[:count], self._job)

    def only(self, addresses: Collection[str]) -> Sample:
        return Sample([task for task in self._tasks if task.address in addresses], self._job)

    @property
    def markups(self) -> list[Markup]:
        """Those of the pages that are HTML."""
        return list(filter(None, self._from_each(lambda page: as_markup(page.parsed))))

    def located(self, locator: str, *arguments: str) -> list[Object]:
        """What a locator finds on these pages."""
        found: list[Object] = []
        for markup in self.markups:
            for element, value, _, _ in LOCATORS[locator].find(
                SearchedPage(markup, {}, []), None, *arguments
            ):
                found += value or ([] if element is None else [markup.content(element)])
        return found
