"""The answers of a stream's pages, kept for the stages that ask later, so that each page is read once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, MutableMapping, Sequence
from itertools import islice
from typing import Any

from htmlql.driver.page_loader import PagesRead
from htmlql.driver.page_work import PageAnswer
from htmlql.driver.places import node_columns, renumbered
from htmlql.translator.datalog import Program

_NAMED_PAGES = 200


class Shelf:
    """A `World` that loads each page once. Its other methods are those of the run's `pages`."""

    def __init__(self, program: Program, pages: PagesRead, kept: MutableMapping[str, Any]) -> None:
        self.first_numbers: dict[str, int] = {}
        """The numbers of the first few pages, so that a doubt can name the page where it began."""
        self.kept = kept
        """For each address that was asked for: its number, and its answer if it could be downloaded."""
        self.count = 0
        self.sources: Sequence[str] = []
        self._pages = pages
        self._columns = node_columns(program)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pages, name)

    def answers(self, addresses: Iterable[str]) -> Iterator[PageAnswer]:
        """As they arrive. A page's places have the number that it got when it was first asked for."""
        numbers = {}
        for address in addresses:
            if (entry := self.kept.get(address)) is None:
                numbers[address] = self.count = self.count + 1
            elif entry[1]:
                yield entry[1]
        self.first_numbers.update(islice(numbers.items(), _NAMED_PAGES - len(self.first_numbers)))
        missing = dict(numbers)
        for answer in self._pages.load(numbers) if numbers else ():
            self.kept[answer.address] = missing.pop(answer.address), answer
            yield answer
        for address, number in missing.items():
            self.kept[address] = number, None

    def load(self, numbers: Mapping[str, int]) -> Iterator[PageAnswer]:
        for answer in self.answers(numbers):
            shift = numbers[answer.address] - self.kept[answer.address][0]
            yield answer._replace(rows=renumbered(answer.rows, self._columns, shift))
