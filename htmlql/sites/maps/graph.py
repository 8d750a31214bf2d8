"""A map as the planner sees it: what each kind of page offers, and the moves between kinds."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple, TypeVar

from htmlql.sites.maps.fragments import TO, Fragment, computed, expression, form_value, pattern, template
from htmlql.sites.maps.model import Edge, SiteMap
from htmlql.translator.build import call, constant, group, variable
from htmlql.translator.passes.check_safety import bound_by
from htmlql.translator.syntax import Node
from htmlql.web.addresses import is_url

T = TypeVar("T")

_PAGES_BEHIND_A_LINK = 2
PAGES_BEHIND_ROWS = 10


class Offer(NamedTuple):
    """A pattern on a kind of page, which offers its variables as fields."""

    page: str
    fragment: Fragment
    link: str | None = None
    """For a link's pattern, the private field that stands for its `$To`."""

    @property
    def fields(self) -> tuple[str, ...]:
        return tuple(map(self.field, self.fragment.fields))

    @property
    def certain(self) -> set[str]:
        """The fields that a match never leaves null."""
        return set(map(self.field, bound_by(self.fragment.node, or_null=False)))

    def field(self, variable: str) -> str:
        return self.link if self.link and variable == TO else variable


class Move(NamedTuple):
    """A way to a kind of page: a link, a form or, with no `source`, its entry URL."""

    source: str | None
    target: str
    needs: tuple[str, ...]
    cost: int
    offer: Offer | None = None
    """What the source page must match first."""
    address: Node | None = None
    edge: Edge | None = None

    @property
    def is_link(self) -> bool:
        return self.edge is not None and self.edge.link is not None

    @property
    def is_form(self) -> bool:
        return self.edge is not None and self.edge.link is None


def is_private(field: str) -> bool:
    """The planner's own columns have a space in their names, which no variable of a map can have."""
    return " " in field


def reachable(starts: Iterable[T], pairs: Collection[tuple[T, T]]) -> set[T]:
    """The `starts`, and all that a chain of (from, to) pairs leads to from them."""
    found = set(starts)
    while new := {target for source, target in pairs if source in found} - found:
        found |= new
    return found


class Graph:
    def __init__(self, site: SiteMap) -> None:
        self.site = site
        self.offers = {
            name: [Offer(name, pattern(text)) for text in kind.patterns] for name, kind in site.pages.items()
        }
        self.moves = [self._entry(name, kind.url) for name, kind in site.pages.items() if kind.url]
        self.paging: dict[str, list[Move]] = {}
        for number, edge in enumerate(site.edges):
            move = _move(edge, f"{TO} {number}", self.offers[edge.source])
            if edge.is_paging:
                self.paging.setdefault(edge.source, []).append(move)
                continue
            self.moves.append(move)
            if move.offer and move.offer not in self.offers[edge.source]:
                self.offers[edge.source].append(move.offer)
        self.offered = {
            name: list(dict.fromkeys(f for offer in offers for f in offer.fields if not is_private(f)))
            for name, offers in self.offers.items()
        }
        self.inputs = list(
            dict.fromkeys(
                field
                for move in self.moves
                for field in move.needs
                if move.source is None or field not in self.offered[move.source]
                if not is_private(field)
            )
        )
        self.fields = list(dict.fromkeys([*self.inputs, *(f for own in self.offered.values() for f in own)]))

    @property
    def parameters(self) -> list[str]:
        """The variables that entry URLs start with."""
        starts = (re.match(r"\$\{?([^\W\d]\w*)", kind.url or "") for kind in self.site.pages.values())
        return [start[1] for start in starts if start]

    def views(self) -> dict[str, dict[str, Fragment]]:
        """Each name that the map answers to, with the expression for each field."""
        views = {self.site.name: {field: computed(variable(field)) for field in self.fields}}
        for name, feed in self.site.feeds.items():
            views[name] = {field: expression(text) for field, text in feed.items()}
        return views

    def _entry(self, name: str, url: str) -> Move:
        if is_url(url) or url.startswith("$"):
            address = template(url, is_url=True)
        else:
            # The folder is a text of its own, which puts it in the run's scope.
            start = url[: url.partition("$")[0].rfind("/") + 1]
            folder = os.path.join(os.path.dirname(os.path.abspath(self.site.file)), start)
            address = call("concat", constant(folder, bare=False), template(url.removeprefix(start)))
        return Move(None, name, computed(address).fields, 1, address=address)


def _move(edge: Edge, private: str, offers: list[Offer]) -> Move:
    if edge.link is None:
        needs = computed(group(*map(form_value, (edge.form or {}).values()))).fields
        guard = Offer(edge.source, pattern(edge.when)) if edge.when else None
        return Move(edge.source, edge.target, needs, edge.cost or 1, guard, edge=edge)
    link = pattern(edge.link)
    cost = edge.cost or (_PAGES_BEHIND_A_LINK if link.fields == (TO,) else PAGES_BEHIND_ROWS)
    if link.variable:
        binder = next((offer for offer in offers if link.variable in offer.fields), None)
        return Move(edge.source, edge.target, link.fields, cost, binder, edge=edge)
    return Move(edge.source, edge.target, (private,), cost, Offer(edge.source, link, private), edge=edge)
