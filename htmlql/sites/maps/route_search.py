"""The cheapest tree of moves through a map that reaches the fields asked for."""

from __future__ import annotations

import heapq
import math
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import TypeAlias

from htmlql.facts.errors import UsageError
from htmlql.sites.maps.graph import PAGES_BEHIND_ROWS, Graph, Move, is_private

MoveTree: TypeAlias = tuple[Move, ...]
"""Each move starts from an entry URL or from the target of an earlier one. No kind of page comes twice."""

_PAGES_IN_A_SERIES = 10
_MOST_TRIES = 100_000
_MOST_TRIES_TO_RELATE = 10_000


def way_to(page: str | None, tree: MoveTree) -> list[Move]:
    """The moves that lead to a kind of page, from the last back to the entry URL."""
    arrival = next((move for move in tree if move.target == page), None)
    return [arrival, *way_to(arrival.source, tree)] if arrival else []


class Router:
    def __init__(self, graph: Graph, given: Collection[str]) -> None:
        self.graph = graph
        self.given = given
        self._parameters = set(graph.parameters)
        self._leaving: dict[str | None, list[Move]] = {}
        for move in graph.moves:
            self._leaving.setdefault(move.source, []).append(move)
        self._needed = {field for move in graph.moves for field in move.needs}

    def fields(self, moves: Sequence[Move]) -> set[str]:
        """The fields that these moves reach. A form's inputs count as fields of the pages behind it."""
        return {field for move in moves for field in (*move.needs, *self.graph.offered[move.target])}

    def lacking(self, move: Move, known: Collection[str]) -> list[str]:
        return [f for f in move.needs if not (is_private(f) or f in self.given or f in known)]

    def usable(self) -> list[Move]:
        """The moves that some tree could hold."""
        moves: list[Move] = []
        size = -1
        while size != len(moves):
            size, known, reached = len(moves), self.fields(moves), {None, *(move.target for move in moves)}
            moves = [m for m in self.graph.moves if m.source in reached and not self.lacking(m, known)]
        return moves

    def extended(self, start: MoveTree, wanted: Sequence[str]) -> MoveTree | None:
        """Grows `start` by A* until it has the fields. Branches that share no field are a last resort."""
        if not self.fields(self.usable()).issuperset(wanted):
            return None
        waiting: list[tuple[int, int, int, MoveTree, bool]] = [(0, 0, 0, start, True)]
        seen: set[object] = set()
        fallback, tries, last_try = None, 0, _MOST_TRIES
        while waiting and tries < last_try:
            *_, tree, may_branch = heapq.heappop(waiting)
            known, visited = self.fields(tree), [move.target for move in tree]
            missing = next((field for field in wanted if field not in known), None)
            if missing is None and all(shared for _, shared in self.branches(tree)):
                return tree
            if missing is None and fallback is None:
                fallback, last_try = tree, tries + _MOST_TRIES_TO_RELATE
            state = frozenset(visited), frozenset(known), may_branch or visited[-1]
            if missing is None or state in seen:
                continue
            seen.add(state)
            # Branch only after gaining a field, so that a tree is not built once in every order.
            for source in [*reversed(visited), None] if may_branch else visited[-1:]:
                for move in self._leaving.get(source, ()):
                    if move.target not in visited and not self.lacking(move, known):
                        gained, grown, tries = self.fields([move]) - known, (*tree, move), tries + 1
                        gains = missing in gained or any(map(self._opens_a_form, gained))
                        rest = self._least_cost([f for f in wanted if f not in known and f not in gained])
                        heapq.heappush(waiting, (self.cost(grown, wanted) + rest, rest, tries, grown, gains))
        if waiting and fallback is None:
            raise UsageError(
                f"{self.graph.site.file}: there are too many ways to {', '.join(wanted)} to compare; "
                "ask for fewer fields in one read, or remove edges that no query needs"
            )
        return fallback

    def _least_cost(self, missing: list[str]) -> int:
        """The A* heuristic, a lower bound: fields that share no kind of page each need their own."""
        total, counted = 0, set[str]()
        for kinds in (self._fewest[field] for field in missing):
            if counted.isdisjoint(kinds):
                total += min(kinds.values())
                counted.update(kinds)
        return total

    @cached_property
    def _fewest(self) -> dict[str, dict[str, int]]:
        """For each field, the kinds of page that have it, with the fewest pages that each could take."""
        moves, pages = self.usable(), dict[str | None, int]({None: 1})
        while better := [
            (pages[move.source] * move.cost, move.target)
            for move in moves
            if move.source in pages and pages[move.source] * move.cost < pages.get(move.target, math.inf)
        ]:
            pages |= {target: count for count, target in sorted(better, reverse=True)}
        fewest: dict[str, dict[str, int]] = {}
        for move in moves:
            for field in self.fields([move]):
                fewest.setdefault(field, {})[move.target] = pages[move.target]
        return fewest

    def _opens_a_form(self, field: str) -> bool:
        return field in self._needed and field not in self.given and not is_private(field)

    def cost(self, tree: MoveTree, wanted: Collection[str]) -> int:
        """An estimate of the pages fetched."""
        pages: dict[str | None, int] = {None: 1}
        by_row = [move for move in tree if move.is_form and self.lacking(move, ())]
        read = {move.source for move in tree if move.is_link or move in by_row}
        for move in tree:
            pages[move.target] = pages[move.source] * move.cost
            if move in by_row:
                # Sent once for each row that fills it, and dearer than that row's own link.
                pages[move.target] *= PAGES_BEHIND_ROWS + 1
            is_read = move.target in read or any(f in wanted for f in self.graph.offered[move.target])
            if is_read and (paging := self.graph.paging.get(move.target)):
                pages[move.target] *= max(m.edge and m.edge.cost or _PAGES_IN_A_SERIES for m in paging)
        return sum(pages.values()) - 1

    def branches(self, tree: MoveTree) -> Iterator[tuple[list[Move], set[str]]]:
        """Where the tree forks at a page with no fields, such as a home page: each branch after the first.

        With it come the fields that it shares with the rest. Without any, the rows form a cross product.
        """
        blank: set[str | None] = {None}
        for index, move in enumerate(tree):
            if move.source not in blank:
                continue
            if not self._named([move]):
                blank.add(move.target)
            if any(earlier.source == move.source for earlier in tree[:index]):
                branch = [each for each in tree if move in way_to(each.target, tree)]
                yield branch, self._named(branch) & self._named([m for m in tree if m not in branch])

    def _named(self, moves: Sequence[Move]) -> set[str]:
        return {field for field in self.fields(moves) - self._parameters if not is_private(field)}
