"""Arithmetic on exact decimals, and ordering."""

from __future__ import annotations

import operator
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal, DecimalException, Inexact, InvalidOperation

from htmlql.facts.model.decimals import MAX_DIGITS, as_number, plain_number
from htmlql.facts.model.objects import Number, Object, text_of
from htmlql.facts.predicates.functions.function import Doubtful, NotComputable
from htmlql.facts.predicates.functions.lists import intersection, union
from htmlql.facts.predicates.functions.texts import concat
from htmlql.facts.regexes import LazyRegex

QUOTIENT_DIGITS = 28

# Contexts of our own, so that answers do not depend on the caller's.
_EXACT = Context(prec=2 * MAX_DIGITS, traps=[Inexact, InvalidOperation])
_ROUNDING = Context(prec=2 * MAX_DIGITS, rounding=ROUND_HALF_UP, traps=[InvalidOperation])
_QUOTIENT = Context(prec=QUOTIENT_DIGITS, rounding=ROUND_HALF_UP, traps=[InvalidOperation])

_ON_NUMBERS = {"+": _EXACT.add, "-": _EXACT.subtract, "*": _EXACT.multiply, "/": _QUOTIENT.divide}
_ON_LISTS: dict[str, Callable[[Object, Object], Object]] = {"∪": union, "∩": intersection}
_is_amount = LazyRegex(r"-?(?:[$€£¥₹] ?)?(?:\d+(?:,\d{3})*(?:\.\d+)?|[\d.]+,\d\d)(?: ?[€%])?").fullmatch
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def arithmetic(op: str, left: Object, right: Object) -> Object:
    """One of `+ - * / ∪ ∩`. Null gives null. Raises `NotComputable` and `Doubtful`."""
    if left is None or right is None:
        return None
    if op in _ON_LISTS:
        return _ON_LISTS[op](left, right)
    first, second = _numeric(left), _numeric(right)
    if first is None or second is None:
        if op == "+" and type(left) is not Number and type(right) is not Number:
            joined = concat(left, " ", right)
            if _is_amount(text_of(left)) and _is_amount(text_of(right)):
                raise Doubtful(
                    joined, "its value, since `+` joins texts", "add number(…) or price(…) of each"
                )
            return joined
        raise _not_a_number(left if first is None else right)
    if op == "/" and not second:
        raise NotComputable("division by zero")
    return _bounded(_ON_NUMBERS[op], first, second)


def compare(op: str, left: Object, right: Object) -> bool:
    """One of `< <= > >=`. Null gives false. Raises `NotComputable` for a number against other text."""
    if left is None or right is None:
        return False
    first, second = _numeric(left), _numeric(right)
    if first is None and second is None:
        return bool(_ORDERS[op](text_of(left), text_of(right)))
    if first is None or second is None:
        raise _not_a_number(left if first is None else right)
    return bool(_ORDERS[op](first, second))


def rounded(value: Object, places: Object = "0") -> Number:
    """Halves go away from zero, as in a spreadsheet."""
    count = _required(places)
    if int(count) != count or abs(count) >= MAX_DIGITS:
        raise NotComputable(f"the number of places must be whole, and under {MAX_DIGITS}")
    return _bounded(_ROUNDING.quantize, _required(value), Decimal(f"1e{-int(count)}"))


def absolute(value: Object) -> Number:
    return Number(_required(value).copy_abs())


def _numeric(value: Object) -> Number | None:
    return value if type(value) is Number else plain_number(text_of(value))


def _required(value: Object) -> Number:
    if (number := _numeric(value)) is None:
        raise _not_a_number(value)
    return number


def _not_a_number(value: Object) -> NotComputable:
    text = text_of(value)
    advice = "; number() reads one out of a text" if any(map(str.isdigit, text)) else ""
    return NotComputable(f"{text[:40]!r} is not a number{advice}")


def _bounded(compute: Callable[[Decimal, Decimal], Decimal], first: Decimal, second: Decimal) -> Number:
    try:
        return as_number(compute(first, second))
    except (DecimalException, OverflowError):
        raise NotComputable(f"the number would have more than {MAX_DIGITS} digits") from None
