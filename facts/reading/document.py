"""A document before it is read, and the settings for reading it."""

from __future__ import annotations

from operator import or_
from typing import Protocol

from htmlql.facts.diagnostics import Diagnostic
from htmlql.facts.limits import Limits
from htmlql.facts.model.objects import Object
from htmlql.facts.tuples import NamedTuple


class Document(NamedTuple):
    body: bytes | str
    url: str | None = None
    """The address reached after redirects. Without one, anchors stay as written."""
    content_type: str = ""
    """The HTTP header, if there was one. Otherwise the address's extension tells the format."""
    converted: tuple[Object] | None = None
    """The page's object, where it came as one: from a `.cm` file or from Python."""
    warnings: tuple[Diagnostic, ...] = ()
    """What was noticed in making `converted`."""

    def load(self, limits: Limits) -> Document:
        return self


class Loadable(Protocol):
    """A small, picklable way to a document, so that a worker reads the bytes itself."""

    def load(self, limits: Limits) -> Document:
        """Raises `PageError`."""


class ReadSettings(NamedTuple):
    parser: str = "lexbor"
    encoding: str | None = None
    limits: Limits = Limits()


class PartialTable(NamedTuple):
    """A converted table that has more rows than it shows."""

    rows: list[Object]
    doubts: list[Diagnostic]


class Focus(NamedTuple):
    """A promise that the caller only looks, at any depth, for attributed objects with these labels.

    A page converted with a focus may lack or misplace anything else. It keeps each attributed object
    that has one of `labels` among its `labels_of`: whole, once, and in order. With `together`, two of
    them also share a list exactly when they do in the fully converted page. That list may take the place
    of the page's top list, or the reverse, only if no other list inside it has any of them.
    """

    labels: frozenset[str]
    together: bool = False
    title: bool = False
    """Whether the caller also looks for `Title` among the members of the page's top list."""
    words: frozenset[str] = frozenset()
    """In small ASCII letters. A label that contains one, in any case, counts as one of `labels`."""

    def union(self, other: Focus) -> Focus:
        return Focus._make(map(or_, self, other))
