"""How money is written: the amounts in a text, with their currencies, signs and scales."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from htmlql.facts.regexes import LazyRegex
from htmlql.facts.tuples import NamedTuple

CURRENCY_SIGN = "[$¢-¥֏؋৳฿៛\u20a0-\u20c1﷼￠￡]"
FORMERLY = "was|rrp|msrp|uvp|statt|antes|compare at|(?:original|list|old) price"
"""The words before a price that no longer holds."""
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
SPACES = " \xa0\u202f\u2009"

_SCALES = {
    word: power
    for power, words in {
        3: "k thousand tsd tys rb ribu тыс 千 천",
        4: "万 萬 만",
        5: "lakh lakhs lac lacs",
        6: "m mm mn mil mio mln million millions millionen millones milhões milioni miljoen jt juta млн",
        7: "crore crores",
        8: "億 亿 억",
        9: "b bn billion mrd mld md milliard milliards milliarden miliardi млрд",
        12: "t tn trillion",
    }.items()
    for word in words.split()
}
# The `T` in `$5 T-shirt` is not a scale.
_SCALE = LazyRegex(
    r"(?! [A-Za-z](?:[-&][^\W\d]|/[A-Z]\b)) ?([千万萬億亿천만억]|[A-Za-zõа-я]{1,10}(?![\w$]))\.?"
)
_COUNTED = LazyRegex(r" (?:views|followers|subscribers|likes|downloads|users|people|votes|shares|units)\b")
_PLAIN_MARKS = str.maketrans(
    "．，－￥＄（）\u2212\u2010\u2011\u2012",
    ".,-¥$()----",
    "\u200e\u200f\u061c\u202a\u202b\u202c\u2066\u2067\u2069\u200b\u2060\xad",
)
_DIGITS = LazyRegex(
    r"(?:\d{1,3}(?:[ '’]\d{3}(?!\d))++|(?:(?:(?<![\w,/])\.|(?<![^ $€(-]),)(?=\d++(?![.,]\d)))?\d++)"
    r"(?:[.,]\d++)*+"
    # Cents in an element of their own come after a space.
    r"(?:(?<![.,]\d\d)(?<![.,]\d)[.,] \d\d(?![.,]?\d|, \d))?"
)
_SPACE_BEFORE_CENTS = LazyRegex(r" (?<=\d )([.,]) ?(?=\d\d(?![\d.,]))")
_WORD_BEFORE = LazyRegex(r"([^\s\d(:=+~–-]{1,12})[ (:+–-]{0,3}$")
_WORD_AFTER = LazyRegex(rf"[{RAISED}]*(?:[.,] ?[-–—]+)?\)? ?([^\s\d(),;*–-]{{1,12}})")


class Amount(NamedTuple):
    start: int
    end: int
    """After the scale, such as `million`, if there is one."""
    digits: str
    scale: str
    currency: str


def plain_marks(text: str) -> str:
    """With ASCII's marks for their wide and typographic forms, and without marks of writing direction."""
    return text if text.isascii() else text.translate(_PLAIN_MARKS)


def power_of(scale: str) -> int:
    return _SCALES.get(scale.lower(), 0)


def scale_at(text: str, index: int, is_money: bool) -> re.Match[str] | None:
    """The `K` or `million` after a number. Where it is not money, `5m` is a length and `300 K` kelvins."""
    found = _SCALE.match(text, index)
    if not found or not power_of(word := found[1]):
        return None
    is_clear = not word.isascii() or word.lower() == "bn" or (len(word) > 2 and word.lower() != "mil")
    is_short = found[0].rstrip(".") in ("K", "k", "M", "B") or word in ("mn", "tn")
    return found if is_clear or is_money or is_short or _COUNTED.match(text, found.end()) else None


def plain_money(text: str) -> str:
    """With plain marks, single spaces, and the Latin point and comma between digits."""
    text = " ".join(plain_marks(text).split())
    # The point and the cents may each be in an element of their own.
    text = _SPACE_BEFORE_CENTS.sub(r"\1", text)
    return text if text.isascii() else re.sub("(?<=\\d)[،⹁\u066c](?=\\d)", ",", text).replace("\u066b", ".")


def amounts(text: str) -> Iterator[Amount]:
    """Each number but percentages, in a text from `plain_money`."""
    claimed = 0
    for found in _DIGITS.finditer(text):
        start, end = found.span()
        if text.startswith(("%", " %", ")%"), end):
            continue
        before = _WORD_BEFORE.search(text, max(claimed, start - 15), start)
        leading = currency_in(before[1]) if before else ""
        scale = scale_at(text, end, is_money=True)
        trailing = _currency_after(text, scale.end() if scale else end)
        if scale and not scale_at(text, end, bool(leading or trailing)):
            scale = None
        if trailing and not leading:
            claimed = trailing.end()
        currency = leading or (currency_in(trailing[1]) if trailing else "")
        yield Amount(start, scale.end() if scale else end, found[0], scale[1] if scale else "", currency)


def _currency_after(text: str, index: int) -> re.Match[str] | None:
    found = _WORD_AFTER.match(text, index)
    if not found or not currency_in(found[1]):
        return None
    # In `pack of 3 $14.85`, it belongs to the number that it touches.
    touches_next = text[found.start(1) - 1] == " " and text[found.end() : found.end() + 1].isdecimal()
    return None if touches_next else found


@lru_cache(maxsize=4096)
def currency_in(word: str) -> str:
    """The currency that a word is or holds, as it is written there, or `""`."""
    from price_parser import parse_price

    symbol = parse_price(word).currency or ""
    sign = re.search(CURRENCY_SIGN, word)
    if sign and not re.search(CURRENCY_SIGN, symbol):
        return symbol if len(symbol) == 3 and symbol.isupper() else sign[0]
    # The library also finds `eur` in `amateur`.
    is_whole = sign or re.search(rf"(?<![^\W\d]){re.escape(symbol)}(?:s|лей|ля|ль)?(?![^\W\d])", word)
    return symbol if symbol and is_whole else word[0] * (word[0] in "円元원")
