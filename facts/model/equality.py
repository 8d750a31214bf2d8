"""When two objects are equal, and the order of values."""

from __future__ import annotations

from collections.abc import Hashable
from decimal import Decimal
from functools import lru_cache
from typing import Any

from htmlql.facts.model.decimals import PLAIN_NUMBER
from htmlql.facts.model.objects import Attributed, Line, Link, List, Number, Object, text_of


def key_of(value: Object) -> Hashable:
    """The same for objects that one variable may stand for.

    A number has the key of its shortest text, so that `7` from JSON joins `7` from a page, but not `007`.
    """
    if isinstance(value, str) or value is None:
        return value
    if isinstance(value, Number):
        return _shortest(value)
    if isinstance(value, Link):
        return ("<>", key_of(value.label), value.url)
    if isinstance(value, Attributed):
        return ("=>", key_of(value.attribute), key_of(value.value))
    return frozenset(map(key_of, value))


@lru_cache(maxsize=1 << 16)
def _shortest(number: Decimal) -> str:
    digits = format(number, "f")
    if "." in digits:
        digits = digits.rstrip("0").rstrip(".")
    return "0" if digits == "-0" else digits


def same(first: Object, second: Object) -> bool:
    """The test for a repeated variable."""
    return first is second or key_of(first) == key_of(second)


def equal(left: Object, right: Object) -> bool:
    """`=`, which also reads a link or a line as its text, and plain text as a number beside a number."""
    if left is None or right is None:
        return False
    if isinstance(left, str | Number) and not isinstance(right, Number):
        left, right = right, left
    if isinstance(right, str | Number) and isinstance(left, Link | Line):
        left = text_of(left)
    if isinstance(right, Number) and isinstance(left, str):
        return _numeric_key(left) == _shortest(right)
    return key_of(left) == key_of(right)


def join_keys(value: Object) -> tuple[Hashable, ...]:
    """Objects that are `same` or `equal` share one of these, so a hash index can find them."""
    if isinstance(value, str):
        return (_numeric_key(value),)
    if isinstance(value, Link | Line):
        return (key_of(value), _numeric_key(text_of(value)))
    return (key_of(value),)


def _numeric_key(text: str) -> str:
    return _shortest(Decimal(text)) if PLAIN_NUMBER.fullmatch(text) else text


def order_key(value: Object) -> tuple[Any, ...]:
    """A total order: null, numbers, texts by code point, links, attributed objects, lists."""
    if isinstance(value, str):
        return (2, value)
    if isinstance(value, Number):
        return (1, Decimal(value), str(value))
    if isinstance(value, Link):
        return (3, order_key(value.label), value.url)
    if isinstance(value, Attributed):
        return (4, order_key(value.attribute), order_key(value.value))
    if isinstance(value, List):
        return (5, *map(order_key, value))
    return (0,)
