"""The built-in predicates, with their binding modes: inputs come first and must be bound."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from typing import Any, Literal

from htmlql.facts.model import equality
from htmlql.facts.model.objects import Attributed, Line, Link, List, Object, members, text_of
from htmlql.facts.predicates.parts import PARTS
from htmlql.facts.reading.locators import LOCATORS
from htmlql.facts.tuples import NamedTuple

Yields = Literal["truth", "one", "maybe", "many", "rows"]
"""What the Python function returns: a truth value; the output; the output, or None to fail; each output;
or each tuple of outputs."""


class Mode(NamedTuple):
    yields: Yields
    inputs: int | None = None
    """None: all arguments of a test, and all but the last of anything else."""


PAGE_PREDICATES = {
    "page": Mode("rows", 0), "document": Mode("rows", 0), "content": Mode("one"),
    "holds": Mode("one"), "node": Mode("one"), "label": Mode("many"), "line": Mode("many"),
    "anchor": Mode("maybe"), "caption": Mode("maybe"), "attribute": Mode("maybe"), "value": Mode("maybe"),
    "member": Mode("many"), "member_of": Mode("many"), "next_member": Mode("maybe"), "field": Mode("many"),
    "side": Mode("many"), "link": Mode("many"), "plain": Mode("truth"), "inside": Mode("many"),
    "within": Mode("many"), "labelled": Mode("many"), "below": Mode("truth"), "whole": Mode("truth"),
}  # fmt: skip
"""Each is the method of that name on a `PageView`."""

LOCATOR_PREDICATES = {kind.predicate: kind for kind in LOCATORS.values()}
"""`PageView.locate` answers them all."""

RUN_PREDICATES = {
    "address": Mode("maybe"), "text_page": Mode("maybe"), "position": Mode("one"),
    "less": Mode("truth"), "at_most": Mode("truth"), "greater": Mode("truth"), "at_least": Mode("truth"),
}  # fmt: skip
"""Each is the method of that name on the run's `Calls`."""

FUNCTION = Mode("one")
_LONG_LIST = 32


def unequal(left: Object, right: Object) -> bool:
    return left is not None and right is not None and not equality.equal(left, right)


def is_null(value: Object) -> bool:
    return value is None


class _ByIdentity:
    """A key for a cache that would otherwise hash the whole list on every call."""

    def __init__(self, items: tuple[Object, ...]) -> None:
        self.items = items

    def __hash__(self) -> int:
        return id(self.items)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and self.items is other.items


@lru_cache(maxsize=8)
def _index_of(listed: _ByIdentity) -> dict[Hashable, list[Object]]:
    index: dict[Hashable, list[Object]] = {}
    for member in listed.items:
        for key in equality.join_keys(member):
            index.setdefault(key, []).append(member)
    return index


def contains(whole: Object, item: Object) -> bool:
    candidates = members(whole)
    if len(candidates) > _LONG_LIST:
        index = _index_of(_ByIdentity(candidates))
        candidates = tuple(member for key in equality.join_keys(item) for member in index.get(key, ()))
    if any(equality.equal(item, member) for member in candidates):
        return True
    return item is not None and isinstance(whole, str | Link | Line) and text_of(item) in text_of(whole)


def each(whole: Object) -> Iterable[tuple[int, Object]]:
    return enumerate(members(whole))


def found(text: str, pattern: str) -> bool:
    return re.search(pattern, text) is not None


def groups(text: str, pattern: str) -> list[tuple[str | None, ...]]:
    match = re.search(pattern, text)
    return [tuple(match.groupdict().values())] if match else []


def make_list(*items: Object) -> List:
    return List([item for item in items if item is not None])


def make_link(label: Object, target: Object) -> Link | None:
    if target is None:
        return None
    return Link(label, target.url if isinstance(target, Link) else text_of(target))


def assign(value: Object) -> Object:
    return value


def constant(notation: str) -> Object:
    """For the constants that pyDatalog cannot take as literals."""
    from htmlql.facts.model.notation import parse

    return parse(notation)


PURE_PREDICATES: dict[str, tuple[Callable[..., Any], Mode]] = {
    "same": (equality.same, Mode("truth")),
    "equal": (equality.equal, Mode("truth")),
    "unequal": (unequal, Mode("truth")),
    "is_null": (is_null, Mode("truth")),
    "contains": (contains, Mode("truth")),
    "each": (each, Mode("rows", 1)),
    "found": (found, Mode("truth")),
    "groups": (groups, Mode("rows", 2)),
    "regex": (re.compile, FUNCTION),
    "make_list": (make_list, FUNCTION),
    "make_pair": (Attributed, FUNCTION),
    "make_link": (make_link, FUNCTION),
    "assign": (assign, FUNCTION),
    "constant": (constant, FUNCTION),
    **{
        f"part_{name}": (getattr(PARTS, name), mode)
        for name, mode in PAGE_PREDICATES.items()
        if hasattr(PARTS, name)
    },
}

MODES = PAGE_PREDICATES | RUN_PREDICATES | {name: mode for name, (_, mode) in PURE_PREDICATES.items()}
MODES |= {
    name: Mode("maybe" if kind.is_of_element else "rows" if kind.variables else "many", kind.inputs)
    for name, kind in LOCATOR_PREDICATES.items()
}


def mode_of(predicate: str, arity: int) -> tuple[Yields, int]:
    """What a built-in yields, and how many inputs it has. One that is not listed is a function."""
    yields, inputs = MODES.get(predicate, FUNCTION)
    return yields, inputs if inputs is not None else arity - (yields != "truth")
