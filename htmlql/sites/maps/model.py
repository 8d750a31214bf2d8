"""A site map as its file states it. Patterns and expressions are kept as text."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeAlias

VERSION = 1

FormValue: TypeAlias = str | int | bool | list[str] | dict[str, str]
"""A text may hold `$Field`. A table is `{compute = "expression"}`."""


@dataclass
class PageKind:
    url: str | None = None
    patterns: list[str] = field(default_factory=list)
    empty: str | int | None = None
    """How such a page says that it has nothing: a pattern, or an HTTP status."""


@dataclass
class Edge:
    """Has a `link` or a `form`."""

    source: str
    target: str
    link: str | None = None
    form: dict[str, FormValue] | None = None
    button: str | None = None
    when: str | None = None
    """A pattern that the page must match for the form to be sent."""
    cost: int | None = None
    """How many pages it leads to from one page."""

    @property
    def is_paging(self) -> bool:
        return self.source == self.target


@dataclass
class SiteMap:
    name: str
    pages: dict[str, PageKind] = field(default_factory=dict)
    edges: list[Edge] = field(default_factory=list)
    feeds: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each shared name, an expression for each of its fields."""
    file: str = field(default="map.toml", compare=False)
