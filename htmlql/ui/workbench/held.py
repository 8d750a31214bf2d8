"""The pages and answers that the worker holds, for the browser to refer to by key."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping
from typing import Generic, NamedTuple, TypeVar

from htmlql import Page, Session
from htmlql.api.explaining import Explanation
from htmlql.explain.places import KeptPage
from htmlql.facts.errors import UsageError
from htmlql.facts.model.objects import Object
from htmlql.facts.reading.html.element import Element
from htmlql.output import tables
from htmlql.output.ordering import arrange
from htmlql.output.tables import Table, is_tabular
from htmlql.sites.patterns.writer import PatternWriter

T = TypeVar("T")


class Recent(Generic[T]):
    """Keeps the last few things under random keys, so that a key of an earlier worker finds nothing."""

    def __init__(self, most: int, advice: str) -> None:
        """`advice` is the message for a key that is no longer kept."""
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

    def rename(self, key: str, new: str) -> None:
        with self._lock:
            self._kept[new] = self._kept.pop(key)

    def __contains__(self, key: str) -> bool:
        return key in self._kept

    def __getitem__(self, key: str) -> T:
        try:
            return self._kept[key]
        except KeyError:
            raise UsageError(self._advice) from None


class Shown(NamedTuple):
    kept: KeptPage
    elements: dict[int, Element]
    """By their numbers in the preview, for a click on one that holds only a part of a text."""
    source: Page
    is_live: bool
    """It came from the network, and not from an archive."""
    writers: dict[object, PatternWriter]

    @property
    def address(self) -> str:
        return self.kept.address

    @property
    def value(self) -> Object:
        return self.kept.view.objects[self.kept.root]


class _SortedResult(NamedTuple):
    name: str
    sort: str | None
    value: Object
    table: Table
    is_tabular: bool


class Answers:
    def __init__(
        self, text: str, explanation: Explanation, session: Session, params: Mapping[str, str]
    ) -> None:
        self.params = params
        self.text = text
        self.session = session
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
