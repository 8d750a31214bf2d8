"""Exact decimals of bounded size, and the texts that count as numbers."""

from __future__ import annotations

import re
from decimal import Decimal, InvalidOperation

from htmlql.facts.model.objects import Number, Object

MAX_DIGITS = 1000
"""On either side of the point. Numbers are written in full, so `1e999999999` must not become one."""

PLAIN_NUMBER = re.compile(r"[-+]?[0-9]+(?:\.[0-9]+)?")
_DIGITS = re.compile(rf"([0-9]{{1,{MAX_DIGITS}}})")
_MOST_SHARED = 1 << 16
_MOST_SHARED_DIGITS = 20


class _WholeNumbers(dict[str, Number]):
    """Digits to their `Number`. Equal ones are one object, which a set or an index finds by identity."""

    def __missing__(self, digits: str) -> Number:
        if len(digits) > _MOST_SHARED_DIGITS:
            return as_number(digits)
        if len(self) >= _MOST_SHARED:
            self.clear()
        number = self[digits] = Number(digits)
        return number


WHOLE_NUMBERS = _WholeNumbers()


def as_number(value: Decimal | int | str) -> Number:
    """The number that prints and parses back as itself. Raises `OverflowError` past `MAX_DIGITS`."""
    digits = str(value) if type(value) is Decimal else value
    if type(digits) is str and digits.isdecimal() and len(digits) <= _MOST_SHARED_DIGITS:
        return WHOLE_NUMBERS[digits]
    try:
        number = Number(value)
    except InvalidOperation:
        number = Number("Infinity")
    if not number.is_finite() or abs(number.adjusted()) >= MAX_DIGITS:
        raise OverflowError(f"a number has more than {MAX_DIGITS} digits")
    if not number:
        number = Number(number.copy_abs())
    text = Decimal.__str__(number)
    if text.isdecimal() and len(text) <= _MOST_SHARED_DIGITS:
        return WHOLE_NUMBERS[text]
    return Number(str(number)) if "E" in text else number


def plain_number(value: Object) -> Number | None:
    """A number, or a text that is wholly one, such as `12` or `-3.5`."""
    if type(value) is Number:
        return value
    if type(value) is str and value.isdecimal() and value.isascii() and len(value) <= _MOST_SHARED_DIGITS:
        return WHOLE_NUMBERS[value]
    if isinstance(value, str) and len(value) <= MAX_DIGITS and PLAIN_NUMBER.fullmatch(value):
        return as_number(value)
    return None


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Orders `2` before `10`."""
    pieces = _DIGITS.split(name.casefold())
    return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)], name
