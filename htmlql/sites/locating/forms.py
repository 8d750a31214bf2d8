"""The form that a field's values share, as prices or docket numbers do. A value without it is suspect."""

from __future__ import annotations

import re
from collections.abc import Collection

from htmlql.facts.predicates.functions.money import CURRENCY_SIGN
from htmlql.sites.locating.routes import name_words
from htmlql.sites.locating.trimming import is_numeric, literal

ONE_AMOUNT = r"^\D*\d[\d.,'\s]*(?:\D{0,4}(?:[-–—]|to)\D{0,5}\d[\d.,'\s]*)?\D*$"
"""One sum or one range, such as `£5.00` or `£5 - £9`, and not `£9.00 £5.00`."""
_LETTER = r"[^\W\d]"
_LONGEST_UNIT = 5
_TELLING = 5
"""A form is trusted only if there are so many different values for it."""


def are_amounts(name: str, values: Collection[str]) -> bool:
    """Whether these values of a field are sums of money."""
    is_price = bool(name_words(name) & {"price", "cost"})
    return bool(values) and all(
        re.match(ONE_AMOUNT, value)
        and sum(map(str.isalpha, value)) <= _LONGEST_UNIT
        and (is_price or re.search(CURRENCY_SIGN, value))
        for value in values
    )


def common_form(values: Collection[str]) -> str:
    """A regular expression that finds a match in each of these codes or dates; empty for other values.

    If they have too many forms for their number, it asks only for a digit, or for nothing.
    """
    if not values or not all(map(is_numeric, values)):
        return ""
    forms = sorted(set(map(_form, values)), key=lambda form: (len(form), form))
    needed: list[str] = []
    for form in forms:
        own = (value for value in values if _form(value) == form)
        if not needed or not all(re.search("|".join(needed), value) for value in own):
            needed.append(form)
    return (
        "|".join(needed) if len(set(values)) >= _TELLING * len(needed) else r"\d" * (len(values) > _TELLING)
    )


def _form(value: str) -> str:
    """A pattern from the first digit to the last, or to a letter: `No. 21-CV-104` and `7-A` have the same."""
    runs = re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?|.", re.sub(r"^\D+|\D+$", "", value))
    signs = [r"\d[\d,.]*" if run[0].isdigit() else _LETTER if run.isalpha() else literal(run) for run in runs]
    return "".join(signs[: signs.index(_LETTER) + 1] if _LETTER in signs else signs)
