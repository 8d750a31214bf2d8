"""`number`: the first number in a text, as a locale writes it."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from htmlql.facts.model.decimals import as_number
from htmlql.facts.model.objects import Number, Object, text_of
from htmlql.facts.predicates.functions.function import Constant, NotComputable
from htmlql.facts.predicates.functions.locales import locale_named

# A hyphen after a word or a digit is no minus. A currency sign or code may stand between it and the digits.
_MINUS = r"(?<![\w-])[-\u2212\u2013](?:[A-Z]{0,3}[$¢-¥\u20a0-\u20bf] ?|[A-Z]{3} ?)?"
_FULL_WIDTH = str.maketrans("．，－￥", ".,-¥")
_SPACES = " \xa0\u202f\u2009"


class _Style(NamedTuple):
    numeral: re.Pattern[str]
    """Takes the whole run of digits and marks, well formed or not."""
    well_formed: re.Pattern[str]
    to_plain: dict[int, str | None]


def number(value: Object, locale: Object = "en") -> Number:
    if type(value) is Number:
        return value
    name = text_of(locale)
    style = _style(name)
    text = text_of(value)
    found = style.numeral.search(text if text.isascii() else text.translate(_FULL_WIDTH))
    if not found:
        raise NotComputable("it holds no number")
    minus, digits, exponent = found.groups("")
    if not style.well_formed.fullmatch(digits):
        advice = '; name its locale, as in number($X, "de")' if name == "en" else ""
        raise NotComputable(f"{digits[:40]} is not a number in the locale {name}{advice}")
    try:
        return as_number(("-" if minus else "") + digits.translate(style.to_plain) + exponent)
    except OverflowError as error:
        raise NotComputable(str(error)) from None


def check_locale(_: Constant, locale: Constant = ...) -> None:
    if locale is not ... and not isinstance(locale, re.Pattern):
        _style(text_of(locale))


@lru_cache(maxsize=64)
def _style(name: str) -> _Style:
    point, groups, last, others = (".", ",", 3, 3) if name == "en" else _symbols(name)
    group = f"[{re.escape(groups)}]"
    # Even where a locale has no such groups, `1 234` must not pass for 1.
    spaced = rf"\d{{1,3}}(?:[{_SPACES}'’]\d{{3}}(?!\d))+"
    run = rf"(?:{spaced}|(?:(?<![\w.,])[.,])?\d+)(?:[.,\u066b\u066c]\d+)*"
    numeral = rf"({_MINUS})?({run})([eE][-+]?\d+\b)?"
    grouped = rf"(?!0)\d{{1,{others}}}(?:{group}\d{{{others}}})*{group}\d{{{last}}}"
    well_formed = rf"(?:\d*|{grouped})(?:[{point}\u066b]\d+)?"
    to_plain: dict[int, str | None] = dict.fromkeys(map(ord, groups))
    return _Style(re.compile(numeral), re.compile(well_formed), to_plain | {ord(point): ".", 0x66B: "."})


def _symbols(name: str) -> tuple[str, str, int, int]:
    """The decimal mark, the marks between groups, and the sizes of the last group and of the others."""
    from babel.numbers import get_decimal_symbol, get_group_symbol

    locale = locale_named(name)
    point, groups = get_decimal_symbol(locale), get_group_symbol(locale) + "\u066c"
    if point == "," or groups[0] in _SPACES:
        groups += _SPACES
    if groups[0] in "'’":
        groups += "'’"
    last, others = locale.decimal_formats[None].grouping
    return point, groups, last, others
