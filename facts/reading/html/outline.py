"""From a flat run of items to nested objects: what each label and heading holds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from htmlql.facts.model.objects import Attributed, Line, Link, List, Object
from htmlql.facts.reading.html.tags import BOLD, IN_ROW, ITALIC

LABELLED = 0
"""`label => value`, complete."""
DOUBTFUL = 1
"""Plain `label: value`, which is labelled only beside another labelled line."""
LONE = 2
"""A label alone on its line, waiting for the lines that it heads."""
LEAD = 3
"""The line of a list item that stands before its sub-list."""
OPEN_HEADING = 4
CLOSED_HEADING = 5
"""A heading with all that it holds. It still ends the open headings around it."""
RECORD = 6
"""A list that stays a list of one when it is a whole value. It may start with a heading."""
LABEL_LINES = (LABELLED, DOUBTFUL)

NO_RANK = 7


class Mark:
    """A label, heading or record that `fold` has yet to combine with the items around it."""

    __slots__ = ("emphasis", "icons", "joint", "kind", "labelled", "may_be_empty", "rank", "reach", "value")

    def __init__(
        self, kind: int, value: Object, emphasis: int = 0, joint: str = " ", rank: int = NO_RANK
    ) -> None:
        self.kind = kind
        self.value = value
        """The object, if nothing changes it."""
        self.emphasis = emphasis
        self.joint = joint
        self.rank = rank
        self.labelled: Object = None
        """The other reading of a doubtful line."""
        self.icons: Sequence[Object] = ()
        """Pictures beside a lone label."""
        self.may_be_empty = False
        """Whether a lone label had a place for its value: an empty cell, or an icon."""
        self.reach: int | None = None
        """The most items that a lone label may hold, if the text around it tells."""


Item: TypeAlias = Object | Mark


def is_icon(value: Item) -> bool:
    """A picture or a link that shows no text."""
    if type(value) is Link:
        return value.label == "" or is_icon(value.label)
    return type(value) is Attributed and value.joint is None and value.attribute == "Image"


def objects_of(items: Sequence[Item]) -> list[Object]:
    return [item.value if isinstance(item, Mark) else item for item in items]


def value_of(items: Sequence[Item]) -> Object:
    """Folded items as one value. One row is still a list of rows."""
    if len(items) != 1:
        return List(objects_of(items)) if items else ""
    item = items[0]
    if not isinstance(item, Mark):
        return item
    return List((item.value,)) if item.kind == RECORD else item.value


def folded_value(items: list[Item]) -> Object:
    if len(items) == 1 and not isinstance(only := items[0], Mark):
        return only
    return value_of(fold(items))


def under(name: Object, items: Sequence[Item], joint: str) -> Object:
    return Attributed(name, value_of(items), joint) if items else name


def fold(items: list[Item]) -> list[Item]:
    """Settle every label and heading, at the end of an element that they cannot reach past."""
    kinds = {item.kind for item in items if isinstance(item, Mark)}
    if not kinds:
        return items
    if LONE in kinds:
        items = fold_labels(items)
    elif DOUBTFUL in kinds:
        _settle_doubts(items)
    return _fold_headings(items) if OPEN_HEADING in kinds else items


def is_line(item: Item) -> bool:
    return isinstance(item, (str, Link, Line))


def as_lead(item: Item) -> list[Item]:
    """What a list item's first line becomes when a list follows it."""
    if not isinstance(item, Mark):
        return [Mark(LEAD, item) if is_line(item) else item]
    if item.kind == DOUBTFUL or (item.kind == LONE and not item.icons):
        return [Mark(LEAD, item.value, joint=item.joint)]
    if item.kind == LABELLED and isinstance(item.value, Attributed):
        return [Mark(LEAD, item.value.attribute, joint=item.value.joint or " "), item.value.value]
    return [item]


def as_record(items: list[Item]) -> list[Item]:
    """The one item, if any, that a list item, an article or a card becomes."""
    first = items[0] if items else None
    if isinstance(first, Mark) and first.kind == LEAD:
        return [under(first.value, fold(items[1:]), first.joint)]
    if len(items) > 1:
        items = fold(items)
    if len(items) > 1:
        first = items[0]
        rank = first.rank if isinstance(first, Mark) else NO_RANK
        return [Mark(RECORD, List(objects_of(items)), rank=rank)]
    if items and isinstance(items[0], Line):
        return [Mark(RECORD, items[0])]
    return items


def fold_labels(items: list[Item]) -> list[Item]:
    """Give each lone label the items that follow it."""
    _settle_doubts(items)
    folded: list[Item] = []
    label: Mark | None = None
    held: list[Item] = []
    for item in items:
        if label is not None:
            if len(held) != label.reach and not (isinstance(item, Mark) and _ends(label, held, item)):
                held.append(item)
                continue
            folded += _close_label(label, held)
            label = None
        if isinstance(item, Mark) and item.kind == LONE:
            label, held = item, []
        else:
            folded.append(item)
    if label is not None:
        folded += _close_label(label, held)
    return folded


def _ends(label: Mark, held: list[Item], item: Mark) -> bool:
    if item.kind == LONE:
        # A bold line straight after `Price:` is the price.
        return bool(held or item.icons) or label.joint == " " or item.joint != " "
    if item.kind != LABELLED:
        return item.rank != NO_RANK
    # A label with the same emphasis ends this one, unless the first item under it was such a label.
    if item.emphasis != label.emphasis or label.joint == " ":
        return False
    if not held:
        return label.may_be_empty
    first = held[0]
    nests = isinstance(first, Mark) and first.kind == LABELLED and first.emphasis == label.emphasis
    return not nests and bool(label.emphasis & (BOLD | ITALIC | IN_ROW))


def _close_label(label: Mark, held: list[Item]) -> list[Item]:
    if held:
        return [*label.icons, Mark(LABELLED, under(label.value, held, label.joint))]
    if label.icons and label.may_be_empty and label.joint != " ":
        return [Mark(LABELLED, under(label.value, label.icons, label.joint))]
    return [*label.icons, label.value]


def _settle_doubts(items: list[Item]) -> None:
    before: Mark | None = None
    for item in items:
        if not isinstance(item, Mark) or item.kind not in LABEL_LINES:
            before = None
            continue
        if before is not None:
            for mark in (before, item):
                if mark.kind == DOUBTFUL:
                    mark.kind, mark.value = LABELLED, mark.labelled
        before = item


def _fold_headings(items: list[Item]) -> list[Item]:
    held: list[Item] = []
    opened: list[tuple[Mark, list[Item]]] = []
    for item in [*items, Mark(CLOSED_HEADING, None, rank=0)]:
        if isinstance(item, Mark):
            while opened and opened[-1][0].rank >= item.rank:
                heading, outer = opened.pop()
                outer.append(
                    Mark(CLOSED_HEADING, under(heading.value, held, heading.joint), rank=heading.rank)
                )
                held = outer
            if item.kind == OPEN_HEADING:
                opened.append((item, held))
                held = []
                continue
        held.append(item)
    return held[:-1]
