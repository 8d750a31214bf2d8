"""The pages and answers that the worker holds, for the browser to refer to by key."""

from __future__ import annotations

import os
import threading
from typing import Generic, NamedTuple, TypeVar

from htmlql import Page, Session
from htmlql.api.explaining import Explanation
from htmlql.facts.errors import UsageError
from htmlql.facts.model.objects import Object
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.markup import Markup
from htmlql.output import tables
from htmlql.output.ordering import arrange
from htmlql.output.tables import Table, is_tabular

T = TypeVar("T")


class Recent(Generic[T]):
    """Keeps the last few things under random keys, so that a key of an earlier worker finds nothing."""

    def __init__(self, most: int, advice: str) -> None:
        self._most = most
        self._advice = advice
        self._kept: dict[str, T] = {}
        self._lock = threading.Lock()

    def keep(self, thing: T) -> str:
        key = os.urandom(8).hex()
        with self._lock:
            self._kept[key] = thing
            if len(self._kept) > self._most:
                del self._kept[next(iter(self._kept))]
        return key

    def __getitem__(self, key: str) -> T:
        try:
            return self._kept[key]
        except KeyError:
            raise UsageError(self._advice) from None


class Shown(NamedTuple):
    address: str
    value: Object
    markup: Markup | None
    named: dict[int, Element]
    source: Page
    session: Session
    is_live: bool
    """It came from the network, and not from an archive."""


class _SortedResult(NamedTuple):
    name: str
    sort: str | None
    value: Object
    table: Table
    is_tabular: bool


class Answers:
    def __init__(self, text: str, explanation: Explanation) -> None:
        self.text = text
        self.explanation = explanation
        self.result = explanation.result
        self._view: _SortedResult | None = None

    def view(self, name: str, sort: str | None) -> _SortedResult:
        view = self._view
        if view is None or view[:2] != (name, sort):
            value = arrange(self.result[name].value, sort)
            table = tables.table(value)
            view = self._view = _SortedResult(
                name, sort, value, table, is_tabular(value) or len(table.columns) < 3
            )
        return view
