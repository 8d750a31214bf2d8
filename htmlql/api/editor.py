"""Editing a page's object, so that a wrapper can be learned from the result."""

from __future__ import annotations

from collections.abc import Sequence

from htmlql.facts.errors import UsageError, did_you_mean, nearest
from htmlql.facts.model.objects import Attributed, List, Object, labels_of
from htmlql.facts.reading.formats.json_data import from_python
from htmlql.sites.wrappers.editing import Changes, IndexPath, chain, children, end_of, places

At = str | Sequence[str] | Sequence[int]
"""A label; labels, each anywhere inside the one before; or the numbers of members, from 0, downwards."""


class Editor:
    """`value` is the object as edited so far. Each method returns the editor."""

    def __init__(self, value: Object) -> None:
        if not isinstance(value, List):
            raise UsageError("an Editor takes a page's object, as htmlql.convert and Session.read give it")
        self.value: Object = value

    def add(self, name: str, value: object, under: At = ()) -> Editor:
        changes = Changes()
        changes.added[self._end(under)].append(Attributed(name, from_python(value)))
        return self._apply(changes)

    def rename(self, at: At, name: str) -> Editor:
        changes, place = Changes(), self._place(at)
        if not isinstance(chain(self.value, place)[-1], Attributed):
            raise UsageError(f"{at!r} is not an attribute, so it has no name: replace it instead")
        changes.names[place] = name
        return self._apply(changes)

    def replace(self, at: At, value: object) -> Editor:
        """An attribute keeps its name and gets the new value."""
        changes = Changes()
        changes.values[self._place(at)] = from_python(value)
        return self._apply(changes)

    def move(self, at: At, under: At = ()) -> Editor:
        changes, place, end = Changes(), self._place(at), self._end(under)
        if end[:-1][: len(place)] == place:
            raise UsageError(f"{at!r} cannot be moved inside itself")
        changes.move(place, end)
        return self._apply(changes)

    def delete(self, at: At) -> Editor:
        changes = Changes()
        changes.removed.add(self._place(at))
        return self._apply(changes)

    def _apply(self, changes: Changes) -> Editor:
        self.value = changes.apply(self.value)
        return self

    def _end(self, under: At) -> IndexPath:
        place = self._place(under) if under else ()
        if place and not isinstance(chain(self.value, place)[-1], Attributed | List):
            raise UsageError(f"nothing can go under {under!r}: it is not an attribute or a list")
        return end_of(self.value, place)

    def _place(self, at: At) -> IndexPath:
        steps: Sequence[str | int] = [at] if isinstance(at, str) else at
        numbers = tuple(step for step in steps if isinstance(step, int) and step >= 0)
        if steps and len(numbers) == len(steps):
            try:
                chain(self.value, numbers)
            except IndexError:
                raise UsageError(f"the object has no member at {at!r}") from None
            return numbers
        found = places(self.value, [str(step) for step in steps]) if steps else []
        if len(found) > 1:
            raise UsageError(f"{at!r} stands in {len(found)} places: put an outer label before it")
        if not found:
            near = nearest(str(steps[-1]), _labels(self.value)) if steps else []
            raise UsageError(f"the object has no {at!r}" + did_you_mean(near, repr, lead="; "))
        return found[0]


def _labels(value: Object) -> list[str]:
    return [*labels_of(value), *(label for child in children(value) for label in _labels(child))]
