"""Spares a function from reading a large value again for each row that the value stands in."""

from __future__ import annotations

from collections.abc import Callable
from types import NoneType
from typing import Any

from htmlql.facts.model.objects import Link, Number

LONG_TEXT = 200
_SMALL = frozenset([Number, NoneType, Link])
_MOST_REMEMBERED = 256


def remembering(function: Callable[..., Any]) -> Callable[..., Any]:
    """Arguments are known by their identity, since comparing or hashing them would read them too."""
    known: dict[tuple[int, ...], tuple[Any, tuple[Any, ...]]] = {}

    def call(*arguments: Any) -> Any:
        for argument in arguments:
            if len(argument) > LONG_TEXT if type(argument) is str else type(argument) not in _SMALL:
                break
        else:
            return function(*arguments)
        key = tuple(map(id, arguments))
        if key not in known:
            if len(known) == _MOST_REMEMBERED:
                known.clear()
            # Holding the arguments keeps their identities from being used again.
            known[key] = (function(*arguments), arguments)
        return known[key][0]

    return call
