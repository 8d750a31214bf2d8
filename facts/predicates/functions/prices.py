"""`price` and `currency`: money as shops and accountants write it, with no locale given."""

from __future__ import annotations

import re
from decimal import Decimal

from htmlql.facts.model.decimals import as_number
from htmlql.facts.model.objects import Number, Object, text_of, unstruck_text
from htmlql.facts.predicates.functions.function import Doubtful, NotComputable
from htmlql.facts.predicates.functions.money import (
    CURRENCY_SIGN,
    FORMERLY,
    RAISED,
    Amount,
    amounts,
    currency_in,
    plain_money,
    power_of,
)
from htmlql.facts.predicates.functions.operators import arithmetic

_LOWERED = str.maketrans(RAISED, "0123456789")
_CENTS = re.compile(
    rf"(?:[.,]| ?[€$])? ?([{RAISED}]{{2}})(?![{RAISED}])|(?:€ ?| € )(\d\d)(?![.,]?\d| ?[€%a-z])"
)
_CENTS_APART = re.compile(rf"^({CURRENCY_SIGN} ?\d+) (\d\d)$|^(\d+) (\d\d ?{CURRENCY_SIGN})$")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
"""A digit of another script, such as a full-width or an Arabic one."""
_GROUPED = re.compile(r"\d*|[1-9]\d{0,2}(?:([ '’.,])\d{2,3}(?=\1))*+[ '’.,]\d{3}")
_FREE = re.compile(r"(?i)\W*(?:\w+: ?)?(?:free|gratis|gratuit|kostenlos)\W*")
_IN_THOUSANDTHS = frozenset(("BHD", "BD", "JOD", "KWD", "KD", "LYD", "OMR", "TND", "DT"))
_WRITTEN_BOTH_WAYS = frozenset(("", "$", "US$", "USD", "£", "GBP"))
_SCALES_IN_A_ROW = frozenset("千万萬億亿천만억")
_SCALES_AFTER_A_COMMA = frozenset(
    ("tsd", "mio", "mrd", "millionen", "milliarden", "mln", "mld", "млн", "млрд")
)
_LETTER_THEN_WORD = re.compile(r"\d [MT] [^\W\d_]$")
"""As in `$12 M size`."""
_LAKH_OR_CRORE = re.compile(r"(?i) ?(?:cr|l)\b")
_NOT_TO_PAY = re.compile(rf"(?i)\b(?:{FORMERLY}|save|regular price)\b\D{{0,8}}$")
_WORD = re.compile(r"[^\W\d]{2,}")
_LATER_NUMBER = re.compile(r"^(?! ?[-–] ?\d+$).*\d")
"""Another number after the amount, other than the end of a range such as `5-10`."""
_MEASURE = re.compile(r" ?[x×] ?\d| \d\d?/\d| ?(?:[cm]m|kg|ml|ft|lbs?|oz)\b")
_ENDS_MEASURE = re.compile(r"\d[x×]$")
_SELECT = "select the price's own element"
_SMALL_COIN = re.compile(r" ?¢|p\b")


def price(value: Object) -> Number:
    if type(value) is Number:
        return value
    text = _shown(value)
    if not (amount := _chosen(text)):
        if _FREE.fullmatch(text):
            return Number(0)
        raise NotComputable("it holds no price")
    try:
        size = _size(text, amount)
        result = as_number(size.copy_negate() if _is_negative(text, amount) else size)
    except OverflowError as error:
        raise NotComputable(str(error)) from None
    if doubt := _doubt(text, amount):
        raise Doubtful(result, *doubt)
    return result


def _doubt(text: str, amount: Amount) -> tuple[str, str] | None:
    """What else the text may mean, and what to do about it."""
    before, after = text[: amount.start], text[amount.end :]
    if _LETTER_THEN_WORD.search(text[: amount.end + 2]) and amount.currency in before:
        return "a letter that may be a scale or a size", _SELECT
    if not amount.scale and amount.currency in ("", "¢", "p") and _SMALL_COIN.match(after):
        return "a mark of cents or pence", "divide such amounts by 100"
    if amount.currency in ("₹", "Rs", "Rs.", "INR") and _LAKH_OR_CRORE.match(after):
        return "letters that may mean lakh or crore", "replace them with that word"
    if _NOT_TO_PAY.search(before[-40:]) and any(each.currency for each in amounts(after[:200])):
        return "a later price, which may be the one to pay", _SELECT
    if not _is_money(amount) and (len(_WORD.findall(text)) > 3 or _LATER_NUMBER.search(after)):
        return "the lack of any currency or cents", _SELECT
    if amount.currency in _WRITTEN_BOTH_WAYS and not amount.scale:
        if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", amount.digits):
            advice = 'number(…, "en") reads a decimal point, and number(…, "de") a point between thousands'
            return "a point that may be a decimal point", advice
        if re.fullmatch(r".*[$£]\d+ \d{3}", text[: amount.end]) and re.match(r" \w", after):
            return "a space that may end the price", _SELECT
    return None


def _is_money(amount: Amount) -> bool:
    return bool(amount.currency or amount.scale or re.search(r"\d[.,]\d\d$", amount.digits))


def currency(value: Object) -> str:
    """The currency as written: the one beside the amount that `price` takes, or else the first."""
    text = _shown(value)
    amount = _chosen(text)
    symbol = amount.currency if amount else ""
    if amount and symbol == "$":
        # `AU $5` and `$5 NZD` say which dollar it is.
        near = text[max(0, amount.start - 6) : amount.end + 5]
        country = re.findall(r"\b(?:[A-Z]{2} |[A-Z]{1,2})\$", near)
        symbol = next(filter(currency_in, re.findall(r"\b[A-Z]{2}D\b", near)), (*country, symbol)[0])
    symbol = symbol or next(filter(None, map(currency_in, re.findall(r"[^\s\d]{1,12}", text))), "")
    if not symbol:
        raise NotComputable("it names no currency")
    return symbol


def _shown(value: Object) -> str:
    """The text without what is struck out, unless that is the only price."""
    text = unstruck_text(value)
    if text != (whole := text_of(value)) and not _chosen(text) and not _FREE.fullmatch(text):
        text = whole
    text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), plain_money(text))
    return _CENTS_APART.sub(lambda parts: ".".join(filter(None, parts.groups())), text)


def _chosen(text: str) -> Amount | None:
    """The first number with a currency, or else with cents, or else the first that is no measure."""
    bare = []
    for amount in amounts(text):
        opens_with_cents = not amount.start and re.search(r"\d[.,]\d\d$", amount.digits)
        if amount.currency or amount.scale in _SCALES_IN_A_ROW:
            return amount
        if _MEASURE.match(text, amount.end) or _ENDS_MEASURE.search(
            text, max(0, amount.start - 4), amount.start
        ):
            continue
        if opens_with_cents:
            return amount
        bare.append(amount)
    return next(filter(_is_money, bare), bare[0] if bare else None)


def _size(text: str, amount: Amount) -> Decimal:
    from price_parser import parse_price

    digits = re.sub(r"(?<=[.,]) ", "", amount.digits)
    point = _decimal_mark(digits, amount)
    whole = digits.rpartition(point)[0] if point in digits else digits
    size = parse_price("0" + re.sub("['’]", "", digits), decimal_separator=point).amount
    if size is None or not _GROUPED.fullmatch(whole) or point in whole:
        raise NotComputable(f"{digits[:40]} is not an amount")
    if amount.scale:
        scaled = arithmetic("*", as_number(size), as_number(10 ** power_of(amount.scale)))
        # In `1万2000`, the rest follows the scale.
        rest = amount.scale in _SCALES_IN_A_ROW and text[amount.end : amount.end + 2].strip()[:1].isdecimal()
        if rest and (following := next(amounts(after := text[amount.end : amount.end + 20]), None)):
            scaled = arithmetic("+", scaled, as_number(_size(after, following)))
        return Decimal(re.sub(r"\.0*$", "", text_of(scaled)))
    if point not in digits and (cents := _CENTS.match(text, amount.end)):
        return Decimal(f"{size}.{(cents[1] or cents[2]).translate(_LOWERED)}")
    return size


def _decimal_mark(digits: str, amount: Amount) -> str:
    """One mark with three digits after it is between thousands, unless something shows that it is not."""
    marks: list[str] = re.findall(r"\D", digits)
    if not marks or marks[-1] not in ".,":
        return "."
    last, other = marks[-1], ".,".replace(marks[-1], "")
    if marks.count(last) > 1:
        return other
    if not re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        return last
    if amount.scale:
        return "," if amount.scale.lower() in _SCALES_AFTER_A_COMMA else "."
    return last if amount.currency in _IN_THOUSANDTHS and last == "." else other


def _is_negative(text: str, amount: Amount) -> bool:
    before, after = text[max(0, amount.start - 40) : amount.start], text[amount.end : amount.end + 40]
    if amount.currency:
        symbol = rf" ?(?:[A-Z]{{1,3}} ?)?{re.escape(amount.currency)}(?:\.[A-Z]?)? ?"
        before = re.sub(rf"(?<=[-–(]){symbol}$|{symbol}(?=[-–(] ?$)", "", before, count=1)
        after = re.sub(rf"^(\)?){symbol}", r"\1", after)
    elif amount.end == len(text):
        # A currency that we do not know, as in `-R12,50`.
        before = re.sub(r"^-[^\s\d]{1,5} ?$", "-", before)
    # A lone dash or brackets are a minus only with no name before them: `- $5`, but not `Tea - $5`.
    if re.search(r"(?<![\w–-])[-–]$|(?:^|: ?)[-–] $", before):
        return not re.search(r"\w [-–] \W*$", text[max(0, amount.start - 8) : amount.start])
    if re.search(r"(?:^|: ?)\( ?$", before):
        return bool(re.fullmatch(r" ?(?:\)[^\d]{0,6})?", after))
    return after == "-"
