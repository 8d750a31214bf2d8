"""Finds the edges that a route leaves out although they may lead to other pages, to warn of them."""

from __future__ import annotations

from collections.abc import Iterator

from htmlql.sites.maps.drawing import edge_text
from htmlql.sites.maps.graph import Move, reachable
from htmlql.sites.maps.route_search import MoveTree, Router, way_to


def rivals(router: Router, tree: MoveTree) -> Iterator[str]:
    """A warning for each other move that reaches one of the tree's kinds of page with the same inputs.

    A search form is trusted to find every match, so a plain link beside it is no rival.
    """
    usable, parameters = router.usable(), set(router.graph.parameters)

    def inputs(move: Move) -> set[str]:
        return set() if move.is_link else set(move.needs) - parameters

    for move in tree:
        way = way_to(move.target, tree)
        # Another way may branch off anywhere since the last search, but not come back to this one.
        steps = next((index for index, step in enumerate(way) if index and inputs(step)), len(way))
        onward = [m for m in usable if not inputs(m) and all(m.target != step.target for step in way)]
        reached = reachable((step.source for step in way[:steps]), [(m.source, m.target) for m in onward])
        for other in usable:
            is_rival = other.target == move.target and other != move and inputs(other) == inputs(move)
            if is_rival and other.source in reached and not (_is_priced(move) and _is_priced(other)):
                yield (
                    f"reaches `{move.target}` {_described(move)}, and misses any page that is only reached "
                    f"{_described(other)}; make them one edge, or give each a `cost` if either leads to all"
                )


def _is_priced(move: Move) -> bool:
    return move.edge is None or move.edge.cost is not None


def _described(move: Move) -> str:
    return f"from `{move.source}` by {edge_text(move.edge)}" if move.edge else "by its url"
