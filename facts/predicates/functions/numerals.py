"""`number`: the first number in a text, as a locale writes it."""

from __future__ import annotations

import re
from functools import lru_cache
from unicodedata import normalize

from htmlql.facts.model.decimals import as_number
from htmlql.facts.model.objects import Number, Object, text_of, unstruck_text
from htmlql.facts.predicates.functions.function import Constant, Doubtful, NotComputable
from htmlql.facts.predicates.functions.locales import locale_named
from htmlql.facts.predicates.functions.money import CURRENCY_SIGN, RAISED, SPACES, currency_in, plain_marks
from htmlql.facts.predicates.functions.number_doubts import passed_over
from htmlql.facts.predicates.functions.operators import arithmetic
from htmlql.facts.regexes import LazyRegex
from htmlql.facts.tuples import NamedTuple

_is_plain = re.compile(r"[$£€]?([0-9]{1,15}(?:\.[0-9][0-9]?)?)").fullmatch
"""Most texts are such as `£51.77`, in which there is nothing to doubt."""
_TYPESET_FRACTION = rf"[¼-¾⅐-⅞]|[{RAISED}]{{1,2}}[/⁄][₁-₉1-9][₀-₉\d]?|\d\d?⁄[1-9]\d?(?!\d)"
# After a whole number, only the fractions that measures use: `3 1/2`, but not `3 1/2024`.
_FRACTION = LazyRegex(
    rf"[{SPACES}+-]?({_TYPESET_FRACTION})|[{SPACES}-]([1-9]\d?/(?:[2-68]|1[026]|32|64))(?![\d/]|[.,]\d)"
)
_SPREADSHEET_ERROR = LazyRegex(r"#\S{1,12}/0!|\bErr:\d{3}\b")
# A hyphen after a word or a digit is no minus, unless the word is a currency.
_MINUS_AND_WORD = LazyRegex(rf"(?<![\w–-])[-–](?:([^\s\d–-][^\d–-]{{0,11}}?)[{SPACES}]?)?$")
_WORD_AND_MINUS = LazyRegex(rf"([^\s\d–-]+)[-–]([{SPACES}]?)$")


class _Style(NamedTuple):
    numeral: re.Pattern[str]
    """Takes the whole run of digits and marks, well formed or not."""
    well_formed: re.Pattern[str]
    to_plain: dict[int, str | None]
    negative_money: str
    """The locale's pattern, such as `¤-#,##0.00`."""


def number(value: Object, locale: Object = None) -> Number:
    if type(value) is Number:
        return value
    if locale is None and type(value) is str and (plain := _is_plain(value)):
        return as_number(plain[1])
    name = "en" if locale is None else text_of(locale)
    style = _style(name)
    text = plain_marks(text_of(value))
    found = style.numeral.search(text)
    if not found:
        raise NotComputable("it holds no number")
    start, end = found.span()
    if start and _SPREADSHEET_ERROR.search(text, max(0, start - 14), end + 1):
        raise NotComputable("it is a spreadsheet's error")
    fraction, digits, exponent = found.groups("")
    if not style.well_formed.fullmatch(digits):
        advice = '; name its locale, as in number($X, "de"), or use price($X)' if name == "en" else ""
        raise NotComputable(f"{digits[:40]} is not a number in the locale {name}{advice}")
    if digits.isdecimal() and not exponent and (mixed := _FRACTION.match(text, end)):
        above, below = _terms(mixed[1] or mixed[2])
        fraction, end = (mixed[1] or mixed[2], mixed.end()) if above < below else ("", end)
    has_last_minus = style.negative_money.endswith("-") and text[end:] == "-"
    is_negative = has_last_minus or (start and _follows_minus(text[max(0, start - 16) : start], digits, name))
    try:
        result = as_number((digits.translate(style.to_plain) or "0") + exponent)
    except OverflowError as error:
        raise NotComputable(str(error)) from None
    if fraction:
        result = as_number(text_of(arithmetic("+", result, arithmetic("/", *map(Number, _terms(fraction))))))
    if is_negative:
        result = as_number(result.copy_negate())
    if type(value) is not str and _is_struck_out(found[0], value, style):
        raise Doubtful(result, "the line through it", "price(…) passes over what is struck out")
    is_all = has_last_minus or (not start and end == len(text))
    if not is_all and (doubt := passed_over(text, start, end, digits, locale is not None)):
        raise Doubtful(result, *doubt)
    return result


def check_locale(_: Constant, locale: Constant = ...) -> None:
    if locale is not ... and not isinstance(locale, re.Pattern):
        _style(text_of(locale))


def _is_struck_out(numeral: str, value: Object, style: _Style) -> bool:
    standing = style.numeral.search(plain_marks(unstruck_text(value)))
    return standing is not None and standing[0] != numeral


def _terms(fraction: str) -> tuple[int, int]:
    above, below = re.split("[/⁄]", normalize("NFKC", fraction))
    return int(above), int(below)


def _follows_minus(before: str, digits: str, locale: str) -> bool:
    if "-" not in before and "–" not in before:
        return False
    if found := _MINUS_AND_WORD.search(before):
        word = found[1] or ""
        is_plain = re.fullmatch(rf"|[A-Z]{{0,3}}{CURRENCY_SIGN}|[A-Z]{{3}}", word)
        return bool(
            is_plain or currency_in(word) or word in _currencies(locale) or re.fullmatch("[A-Z]", word)
        )
    if found := _WORD_AND_MINUS.search(before):
        # `TOP-10` and `R-22` begin with currencies too, so it takes cents, or a locale that writes so.
        if "¤-" in _style(locale).negative_money:
            return found[1] in _currencies(locale)
        return bool(not found[2] and re.search(r"[.,]\d\d$", digits) and currency_in(found[1]))
    return False


@lru_cache(maxsize=64)
def _currencies(name: str) -> frozenset[str]:
    if name == "en":
        return frozenset()
    from babel.numbers import list_currencies

    return frozenset(map(plain_marks, (*locale_named(name).currency_symbols.values(), *list_currencies())))


@lru_cache(maxsize=64)
def _style(name: str) -> _Style:
    point, groups, sizes, negative_money = (".", ",", {(3, 3)}, "") if name == "en" else _symbols(name)
    group = f"[{re.escape(groups)}]"
    # Even where a locale has no such groups, `1 234` must not pass for 1.
    size = min(sizes)[0] if groups[0] in SPACES else 3
    spaced = rf"\d{{1,3}}(?:[{SPACES}'’]\d{{{size}}}(?!\d))+"
    marks = re.escape(re.sub(f"[{SPACES}'’]", "", groups))
    run = rf"(?:{spaced}|(?:(?<![\w.,/])[.,](?=\d++(?![.,]\d)))?\d+)(?:[.,\u066b\u066c{marks}]\d+)*"
    numeral = rf"({_TYPESET_FRACTION})|({run})([eE][-+]?\d+\b)?"
    grouped = "|".join(
        rf"(?!0)\d{{1,{others}}}(?:{group}\d{{{others}}})*{group}\d{{{last}}}"
        for last, others in sorted(sizes)
    )
    well_formed = rf"(?:\d*|{grouped})(?:[{point}\u066b]\d+)?"
    to_plain: dict[int, str | None] = dict.fromkeys(map(ord, groups))
    to_plain |= {ord(point): ".", 0x66B: "."}
    return _Style(re.compile(numeral), re.compile(well_formed), to_plain, negative_money)


def _symbols(name: str) -> tuple[str, str, set[tuple[int, int]], str]:
    """The decimal mark, the group marks, the sizes of the last group and the others, and negative money."""
    from babel.numbers import get_decimal_symbol, get_group_symbol

    locale = locale_named(name)
    point, groups = get_decimal_symbol(locale), get_group_symbol(locale) + "\u066c"
    if point == "," or groups[0] in SPACES:
        groups += SPACES
    if groups[0] in "'’":
        groups += "'’"
    money = locale.currency_formats["standard"]
    sizes = {locale.decimal_formats[None].grouping, money.grouping}
    return point, groups, sizes, plain_marks(money.pattern.partition(";")[2])
