"""A route: the moves that the search chose, in order, with the patterns to match after each."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from htmlql.sites.maps.graph import Move, Offer, is_private
from htmlql.sites.maps.rival_routes import rivals
from htmlql.sites.maps.route_search import MoveTree, Router, way_to


class RouteStep(NamedTuple):
    action: Move | Offer
    is_optional: bool
    """A row for which it fails is kept, with null fields."""


class Route(NamedTuple):
    steps: list[RouteStep]
    inputs: list[str]
    """The fields that the query or a parameter must supply."""
    cost: int
    warnings: list[str]
    """Of edges left out that may lead to further pages, and of rows that form a cross product."""


def find_route(router: Router, required: Sequence[str], optional: Sequence[str]) -> Route | str:
    """The cheapest route to the fields, or else the name of a field that cannot be reached."""
    chooser = _PatternChooser(router, {*required, *optional})
    for wanted in [required, *([field] for field in optional)]:
        tree = router.extended(chooser.tree, wanted)
        if tree is None:
            return next((field for field in wanted if not router.extended((), [field])), wanted[-1])
        chooser.add(tree, wanted, is_optional=wanted is not required)
    file = router.graph.site.file
    warnings = [f"the plan for {file} {each}" for each in rivals(router, chooser.tree)]
    warnings += [
        f"no field ties `{branch[-1].target}` in {file} to the other pages read, "
        "so each of its rows goes with each of theirs"
        for branch, shared in router.branches(chooser.tree)
        if not shared
    ]
    return Route(chooser.steps, chooser.inputs, router.cost(chooser.tree, chooser.asked), warnings)


class _PatternChooser:
    def __init__(self, router: Router, asked: set[str]) -> None:
        self.router = router
        self.asked = asked
        self.tree: MoveTree = ()
        self.steps: list[RouteStep] = []
        self.inputs: list[str] = []
        self._offers: list[Offer] = []

    def add(self, tree: MoveTree, wanted: Sequence[str], is_optional: bool) -> None:
        """Adds steps for the tree's new moves, and for patterns that give the fields and join branches."""
        moves, taken = tree[len(self.tree) :], len(self._offers)
        for move in moves:
            self._prepare(move)
            self.tree = (*self.tree, move)
        while missing := [field for field in wanted if field not in self._bound(self.tree)]:
            self._take(missing, self.tree)
        for branch, shared in self.router.branches(tree):
            rest = [move for move in tree if move not in branch]
            if shared and not shared & self._bound(branch) & self._bound(rest):
                key = min(shared, key=lambda field: (field not in self._bound(tree), field))
                for side in (side for side in (branch, rest) if key not in self._bound(side)):
                    self._take([key], side)
        for move in moves:
            self._confirm_inputs(move.target)
        # A page's patterns come right after the move to it, so that they can rule out later fetches.
        offers, targets = self._offers[taken:], [move.target for move in moves]
        actions: list[Move | Offer] = [offer for offer in offers if offer.page not in targets]
        for move in moves:
            actions += [move, *(offer for offer in offers if offer.page == move.target)]
        for action in actions:
            self.steps.append(RouteStep(action, is_optional and bool(self.steps)))

    def _bound(self, moves: Sequence[Move]) -> set[str]:
        pages = {move.target for move in moves}
        matched = {field for offer in self._offers if offer.page in pages for field in offer.fields}
        return matched.union(*(move.needs for move in moves))

    def _prepare(self, move: Move) -> None:
        if move.offer and move.offer not in self._offers:
            self._offers.append(move.offer)
        for field in () if move.is_link else move.needs:
            if field not in self.router.given:
                if field not in self._bound(self.tree):
                    self._take([field], self.tree)
            elif field not in self.inputs:
                self.inputs.append(field)

    def _take(self, missing: Collection[str], moves: Sequence[Move]) -> None:
        """Chooses the pattern with the most `missing` fields, to keep rows whole. Later pages win ties."""

        def merit(offer: Offer) -> tuple[int, ...]:
            fields = set(offer.fields)
            has_missing, has_asked = len(fields.intersection(missing)), len(fields & self.asked)
            return has_missing, has_asked, not offer.link, pages.index(offer.page), -len(fields)

        pages = [move.target for move in moves]
        self._offers.append(
            max((offer for page in pages for offer in self.router.graph.offers[page]), key=merit)
        )

    def _confirm_inputs(self, page: str) -> None:
        """A search may return near misses, so also match a pattern in which the page states the input."""
        offers = [offer for offer in self.router.graph.offers[page] if not any(map(is_private, offer.fields))]
        way = way_to(page, self.tree)
        for field in (field for field in self.inputs if any(field in move.needs for move in way)):
            stating = [offer for offer in offers if field in offer.fields]
            if stating and not any(offer.page == page and field in offer.fields for offer in self._offers):
                self._offers.append(min(stating, key=lambda offer: len(offer.fields)))
