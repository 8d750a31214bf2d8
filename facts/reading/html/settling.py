"""Whether a region that was converted alone gives some labels what the whole page would give them."""

from __future__ import annotations

from collections.abc import Sequence

from htmlql.facts.model.objects import Attributed, Link, List, Object, labels_of
from htmlql.facts.reading.document import Focus
from htmlql.facts.reading.html.outline import (
    CLOSED_HEADING,
    DOUBTFUL,
    LABEL_LINES,
    LABELLED,
    LONE,
    NO_RANK,
    OPEN_HEADING,
    Item,
    Mark,
    fold,
)


def with_headings_closed(items: list[Item], labels: frozenset[str]) -> tuple[list[Item], int | None]:
    """Folds each wanted heading that something in the region ends, since it holds the same as in the page.

    Also returns the rank of a wanted heading that nothing ends, if there is one.
    """
    closed: list[Item] = []
    opened: list[Item] = []
    rank = NO_RANK
    for item in items:
        if opened and type(item) is Mark and item.rank <= rank:
            closed += fold(opened)
            opened = []
        if opened:
            opened.append(item)
        elif (
            type(item) is Mark
            and item.kind == OPEN_HEADING
            and _is_wanted(Attributed(item.value, ""), labels)
        ):
            opened, rank = [item], item.rank
        else:
            closed.append(item)
    return closed + opened, rank if opened else None


def is_settled(items: list[Item], focus: Focus) -> bool:
    """Whether nothing outside the region could change a wanted object, or with `together` part them."""
    labels = focus.labels
    found = []
    nested = []
    for index, item in enumerate(items):
        value = item.value if isinstance(item, Mark) else item
        if isinstance(item, Mark) and item.kind in (DOUBTFUL, LONE, OPEN_HEADING):
            if _is_wanted(item.labelled if item.kind == DOUBTFUL else Attributed(value, ""), labels):
                return False
        elif type(value) is Attributed and type(value.attribute) is type(value.value) is str:
            if value.attribute in labels:
                found.append(index)
            continue
        elif _is_wanted(value, labels):
            found.append(index)
        nested.append(value)
    if not focus.together or not found:
        return True
    # The page's own list matches only if none inside it does, and this may be part of the page's own.
    if any(_holds_wanted(value, labels) for value in nested):
        return False
    span = items[found[0] : found[-1] + 1]
    return _stay_together(span) or _are_peer_headings([items[index] for index in found], span)


def _is_wanted(value: Object, labels: frozenset[str]) -> bool:
    if type(value) is not Attributed:
        return False
    name = value.attribute
    return name in labels if type(name) is str else not labels.isdisjoint(labels_of(value))


def _holds_wanted(value: Object, labels: frozenset[str]) -> bool:
    if isinstance(value, Attributed):
        if type(value.attribute) is type(value.value) is str:
            return False
        parts: Sequence[Object] = (value.attribute, value.value)
    else:
        parts = (value.label,) if isinstance(value, Link) else value if isinstance(value, List) else ()
    return any(
        _is_wanted(part, labels) or _holds_wanted(part, labels) for part in parts if type(part) is not str
    )


def _stay_together(items: list[Item]) -> bool:
    """Whether no heading or label from outside can hold some of these items and not the rest."""
    first = items[0]
    emphasis = first.emphasis if isinstance(first, Mark) and first.kind == LABELLED else None
    return all(
        item.rank == NO_RANK
        and item.kind != LONE
        and (item.kind not in LABEL_LINES or item.emphasis == emphasis)
        for item in items[1:]
        if isinstance(item, Mark)
    )


def _are_peer_headings(found: list[Item], span: list[Item]) -> bool:
    """Headings of one rank stay together too, unless a higher one stands between them."""
    highest = min((item.rank for item in span if isinstance(item, Mark)), default=NO_RANK)
    return all(
        isinstance(item, Mark) and item.kind == CLOSED_HEADING and item.rank == highest for item in found
    )
