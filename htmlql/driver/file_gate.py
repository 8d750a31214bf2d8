"""Keeps pages from the network from leading to local files, even to those in scope."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from htmlql.facts.model.objects import Link
from htmlql.facts.predicates.parts import objects_inside
from htmlql.facts.regrouping.templates import Row

REFUSAL = "a page from the network cannot lead to a local file"


class FileGate:
    """Once any remote page has been read, a file is opened only if the user or a local page mentioned it.

    The rule is this broad because a value does not say which page it came from.
    """

    def __init__(self, named: Iterable[str], address: Callable[[str], str | None]) -> None:
        self.has_heard_network = False
        self._address = address
        self._mentioned = set(map(address, named))
        self._unsearched: list[Sequence[Row]] = []

    def note_local(self, rows: Sequence[Row]) -> None:
        self._unsearched.append(rows)

    def refuses(self, address: str) -> bool:
        if not self.has_heard_network or not address.startswith("file:"):
            return False
        rows = chain.from_iterable(self._unsearched)
        cells = [cell for row in rows for cell in row if not isinstance(cell, int)]
        self._unsearched = []
        for value in (value for cell in cells for value in objects_inside(cell)):
            if isinstance(value, str | Link):
                self._mentioned.add(self._address(value if isinstance(value, str) else value.url))
        return address not in self._mentioned
