"""From a tree of moves to a plan's steps: which patterns to match on the way, and in what order."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from htmlql.sites.maps.graph import Move, Offer, is_private
from htmlql.sites.maps.rivals import rivals
from htmlql.sites.maps.routes import Router, Tree


class Step(NamedTuple):
    action: Move | Offer
    is_optional: bool
    """A row for which it fails is kept, with null fields."""


class Route(NamedTuple):
    steps: list[Step]
    inputs: list[str]
    """The fields that the query or a parameter must supply."""
    cost: int
    unrelated: list[str]
    """The kinds of page whose rows nothing ties to the others."""
    omissions: list[str]
    """For each way not taken that may lead to further pages, what to say of the plan."""


def find_route(router: Router, required: Sequence[str], optional: Sequence[str]) -> Route | str:
    """Or a field that cannot be reached."""
    chooser = _Chooser(router, {*required, *optional})
    for wanted in [required, *([field] for field in optional)]:
        tree = router.extended(chooser.tree, wanted)
        if tree is None:
            return next((field for field in wanted if not router.extended((), [field])), wanted[-1])
        chooser.add(tree, wanted, is_optional=wanted is not required)
    unrelated = [branch[-1].target for branch, shared in router.branches(chooser.tree) if not shared]
    cost = router.cost(chooser.tree, chooser.asked)
    return Route(chooser.steps, chooser.inputs, cost, unrelated, list(rivals(router, chooser.tree)))


class _Chooser:
    def __init__(self, router: Router, asked: set[str]) -> None:
        self.router = router
        self.asked = asked
        self.tree: Tree = ()
        self.steps: list[Step] = []
        self.inputs: list[str] = []
        self._offers: list[Offer] = []

    def add(self, tree: Tree, wanted: Sequence[str], is_optional: bool) -> None:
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
            self.steps.append(Step(action, is_optional and bool(self.steps)))

    def _bound(self, moves: Sequence[Move]) -> set[str]:
        pages = {move.target for move in moves}
        matched = {field for offer in self._offers if offer.page in pages for field in offer.fields}
        return matched.union(*(move.needs for move in moves))

    def _prepare(self, move: Move) -> None:
        if move.offer and move.offer not in self._offers:
            self._offers.append(move.offer)
        for field in () if move.is_link else move.needs:
            if field in self.router.given:
                self.inputs += [field] * (field not in self.inputs)
            elif field not in self._bound(self.tree):
                self._take([field], self.tree)

    def _take(self, missing: Collection[str], moves: Sequence[Move]) -> None:
        """The pattern with most of them, so that a row's fields stay together. A later page is more exact."""

        def merit(offer: Offer) -> tuple[int, ...]:
            fields = set(offer.fields)
            has_missing, has_asked = len(fields.intersection(missing)), len(fields & self.asked)
            return has_missing, has_asked, not offer.link, pages.index(offer.page), -len(fields)

        pages = [move.target for move in moves]
        self._offers.append(
            max((offer for page in pages for offer in self.router.graph.offers[page]), key=merit)
        )

    def _confirm_inputs(self, page: str) -> None:
        """A search may answer with near misses. A page that states the input can be held to it."""
        offers = [offer for offer in self.router.graph.offers[page] if not any(map(is_private, offer.fields))]
        arrivals = {move.target: move for move in self.tree}
        way = [arrivals[page]]
        while way[-1].source is not None:
            way.append(arrivals[way[-1].source])
        for field in (field for field in self.inputs if any(field in move.needs for move in way)):
            stating = [offer for offer in offers if field in offer.fields]
            if stating and not any(offer.page == page and field in offer.fields for offer in self._offers):
                self._offers.append(min(stating, key=lambda offer: len(offer.fields)))
