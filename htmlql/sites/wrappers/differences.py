"""The edits that turn a page's object into the one that the user made of it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from htmlql.facts.model.objects import Attributed, List, Object, members
from htmlql.sites.wrappers.editing import IndexPath, children


class Slot(NamedTuple):
    """Where something goes, in terms of the original object."""

    under: IndexPath
    before: Object = None
    """The member that it precedes; None for the end."""
    group: Object = None
    """The name of a new attribute, under that place, that it goes into."""


class Edit(NamedTuple):
    action: str
    at: IndexPath | None = None
    value: Object = None
    """The new name, the new value or the new object."""
    to: Slot | None = None


def differences(old: Object, new: Object) -> list[Edit]:
    comparison = _Comparison()
    comparison.lists(members(old), members(new), ())
    return comparison.finish()


class _Comparison:
    def __init__(self) -> None:
        self._edits: list[Edit] = []
        self._gone: dict[IndexPath, Object] = {}
        self._new: list[tuple[Object, Slot]] = []

    def lists(self, old: Sequence[Object], new: Sequence[Object], place: IndexPath) -> None:
        for kind, low, high, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if kind == "equal":
                continue
            left = dict(enumerate(old[low:high], low))
            partners: dict[int, int] = {}
            for test in (_same_name, _same_value, _overlap):
                for at in set(range(first, last)) - set(partners):
                    index = next((index for index in left if test(left[index], new[at])), None)
                    if index is not None and new[at] not in old:
                        partners[at] = index
                        self._pair(left.pop(index), new[at], (*place, index))
            swapped = high - low == last - first == 1 and not partners
            if swapped and not isinstance(old[low], Attributed) and not isinstance(new[first], Attributed):
                self._edits.append(Edit("replace", (*place, low), new[first]))
                continue
            self._gone |= {(*place, index): member for index, member in left.items()}
            for at in sorted(set(range(first, last)) - set(partners)):
                following = min((index for later, index in partners.items() if later > at), default=high)
                self._new.append((new[at], Slot(place, old[following] if following < len(old) else None)))

    def _pair(self, old: Object, new: Object, place: IndexPath) -> None:
        if isinstance(old, Attributed) and isinstance(new, Attributed):
            if old.attribute != new.attribute:
                self._edits.append(Edit("rename", place, new.attribute))
            if old.value != new.value and children(new) and not _overlap(old, new):
                self._edits.append(Edit("replace", place, new.value))
                return
        self.lists(children(old), children(new), place)

    def finish(self) -> list[Edit]:
        """Something that left one place and appeared in another was moved."""
        while self._new:
            value, slot = self._new.pop(0)
            if self._move(value, slot):
                continue
            if isinstance(value, Attributed) and any(self._origin(each, True) for each in children(value)):
                inner = Slot(slot.under, None, value.attribute)
                kept = [each for each in children(value) if not self._move(each, inner)]
                value = Attributed(value.attribute, List(kept))
            self._edits.append(Edit("add", None, value, slot))
        return self._edits + [Edit("delete", place) for place in self._gone]

    def _move(self, value: Object, slot: Slot) -> bool:
        origin = self._origin(value, True) or self._origin(value, False)
        if origin:
            place, old = origin
            self._gone.pop(place, None)
            self._edits.append(Edit("move", place, None, slot))
            self._pair(old, value, place)
        return bool(origin)

    def _origin(self, value: Object, identical: bool) -> tuple[IndexPath, Object] | None:
        if not identical:
            alike = (
                pair
                for pair in self._gone.items()
                if _same_value(pair[1], value) or _same_name(pair[1], value)
            )
            return next(alike, None)
        inside = (pair for place, gone in self._gone.items() for pair in _within(gone, place))
        # A text inside a deleted attribute is that attribute's data, to be learned and not named.
        return next(
            (p for p in inside if p[1] == value and (p[0] in self._gone or not isinstance(value, str))), None
        )


def _within(value: Object, place: IndexPath) -> Iterator[tuple[IndexPath, Object]]:
    yield place, value
    for index, child in enumerate(children(value)):
        yield from _within(child, (*place, index))


def _same_name(old: Object, new: Object) -> bool:
    return isinstance(old, Attributed) and isinstance(new, Attributed) and old.attribute == new.attribute


def _same_value(old: Object, new: Object) -> bool:
    return isinstance(old, Attributed) and isinstance(new, Attributed) and old.value == new.value


def _overlap(old: Object, new: Object) -> bool:
    """Whether the two have a member in common, be it renamed or changed inside."""
    if isinstance(old, Attributed) != isinstance(new, Attributed):
        return False
    return any(
        ours == theirs or _same_name(ours, theirs) or _same_value(ours, theirs) or _overlap(ours, theirs)
        for ours in children(old)[:50]
        for theirs in children(new)[:50]
    )
