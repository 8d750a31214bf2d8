"""What `number` may have passed over that would change its value."""

from __future__ import annotations

import re

from htmlql.facts.predicates.functions.money import CURRENCY_SIGN, RAISED, amounts, plain_money, scale_at
from htmlql.facts.regexes import LazyRegex

_PRICE = "price(…) reads money as shops and accountants write it"
_THOUSANDS = "a point that may stand between thousands", f'name the locale, as in number(…, "en"); {_PRICE}'
# `19. 99`, but not a numbered line or a list of numbers.
_SPLIT_CENTS = LazyRegex(r"\d+(?:[.,] | [.,] ?)\d\d$|\d{3,}[.,] \d\d ")
_BRACKETS = (
    "brackets, which may be a minus",
    "price(…) reads them as accountants do; for a count in brackets, write abs(price(…))",
)
_SIGN_BY_HAND = "test for it with a regular expression, and take the number with matches(…)"
_SYMBOL = rf" ?(?:[A-Z]{{0,3}}{CURRENCY_SIGN}|[A-Z]{{3}})? ?"
_is_year_or_nought = LazyRegex(r"(?:19|20)\d\d|[0.,]+").fullmatch
# Spares the slow search for currencies in texts that plainly have none.
_MAY_BE_MONEY = LazyRegex(
    rf"{CURRENCY_SIGN}|\b(?:[A-Z]{{2,3}}|zł|Kč|kr|Ft|R[ps]|lei|euros?|руб|грн|лв)\b|[円元원]"
)
_AFTER = {
    rf"(?:[.,]| ?{CURRENCY_SIGN})? ?[⁻{RAISED}]": ("raised digits", f"{_PRICE}, raised cents too"),
    rf" ?[×x*] ?10(?:\^|[⁻{RAISED}])|\^-?\d": ("a power", "take its parts with matches(…)"),
    rf"(?<=\d)(?: ?{CURRENCY_SIGN})?-$": ("a minus after it", _PRICE),
    r"(?<=[.,]\d\d) ?(?:CR|DR|Cr|Dr)\.?$": ("CR or DR, which may be a minus", _SIGN_BY_HAND),
    r"·\d": ("a raised decimal point", 'put a plain one in its place with replace(…, "·", ".")'),
    r"(?i: ?(?:h|hrs?|hours?)\.?,? ?(?:and )?\d\d? ?m)": ("the minutes", "take its parts with matches(…)"),
    r"""(?: ?(?:ft|feet)\.? ?\d\d? ?in|['′] ?\d\d?["″])""": ("the inches", "take its parts with matches(…)"),
    r" (?:and|&) (?:[¼-¾⅐-⅞]|\d/\d\b)": ("a fraction", "take its parts with matches(…)"),
}
_ANY_AFTER = LazyRegex("|".join(_AFTER))


def passed_over(text: str, start: int, end: int, digits: str, has_locale: bool) -> tuple[str, str] | None:
    """What stands around the number at `text[start:end]`, and what the user can do about it."""
    if _ANY_AFTER.match(text, end):
        return next(doubt for sign, doubt in _AFTER.items() if re.compile(sign).match(text, end))
    if "(" in text and _is_bracketed(text[:start], text[end:]) and not _is_year_or_nought(digits):
        return _BRACKETS
    if start and re.fullmatch(rf"(?:[▼▽▾↓⬇△]|(?i:minus)){_SYMBOL}", text[:start]):
        return f"`{text[:start].strip()}`, which may be a minus", _SIGN_BY_HAND
    if start == 2 and text[:2] in ("- ", "– ") and re.fullmatch(" ?%?", text[end:]):
        return "a dash, which may be a minus", 'join it to the number with replace(…, " ", "")'
    if text.startswith("/", end) and _is_fraction(digits, text[end:]):
        return "the rest of a fraction", 'divide its parts, or take the first with nth(split(…, "/"), 1)'
    is_in_a_name = start and text[start - 1].isascii() and text[start - 1].isalpha()
    if not is_in_a_name and (scale := scale_at(text, end, is_money=False)):
        return f"`{scale[1]}`", _PRICE
    is_grouped = not has_locale and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits)
    # The rand, the leu and the quetzal are one letter, which elsewhere would too often be a unit.
    if is_grouped and text[:start].strip() + text[end:].strip() in ("R", "L", "Q"):
        return _THOUSANDS
    if not start and _SPLIT_CENTS.match(text):
        return "what may be its cents", _PRICE
    if re.fullmatch(rf"{CURRENCY_SIGN} ?\d+ \d\d", text):
        return "what may be its cents", 'put a point before them with replace(…, /(?<=\\d) /, ".")'
    is_alone = end == len(text) and start < 2
    if is_grouped or (not is_alone and _MAY_BE_MONEY.search(text)):
        return _in_money(plain_money(text), plain_money(digits), bool(is_grouped))
    return None


def _is_bracketed(before: str, after: str) -> bool:
    """Whether the number is in brackets. The closing one may be missing, being in a cell of its own."""
    opens = re.search(rf"(?:^|: ){_SYMBOL}\({_SYMBOL}$", before[-20:])
    return bool(opens and re.fullmatch(rf"{_SYMBOL}%?(?:\){_SYMBOL}[%*{RAISED}]*)?", after))


def _is_fraction(digits: str, after: str) -> bool:
    """True for `3/4`, but not for a date, `24/7`, or a score such as `4.5/5` and `85/100`."""
    below = re.match(r"/([1-9]\d?)(?![\d/]|[.,]\d)", after)
    return bool(below and len(digits) < 3 and digits.isdecimal() and 0 < int(digits) < int(below[1]))


def _in_money(text: str, digits: str, is_grouped: bool) -> tuple[str, str] | None:
    found = list(amounts(text[:400]))
    prices = [amount for amount in found if amount.currency]
    if not prices:
        return None
    first = found[0]
    if not first.currency or not first.digits.startswith(digits):
        return f"the price {prices[0].digits}", _PRICE
    if first.scale:
        return f"`{first.scale}`", _PRICE
    if len(first.digits) > len(digits) or re.match(r"€ ?\d\d(?!\d)", text[first.end :]):
        return "what may be its cents", _PRICE
    if is_grouped:
        return _THOUSANDS
    if any(re.sub(r"\D", "", other.digits) != re.sub(r"\D", "", digits) for other in prices):
        return "a second price", "price(…) passes over one that is struck out, and else takes the first"
    if re.search(r"(?:^|: )[-–] \S{0,4}$", text[: first.start]):
        return "a dash, which may be a minus", _PRICE
    return None
