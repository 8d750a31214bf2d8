"""`date`: the first date in a text, in ISO form, and never a guess."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from htmlql.facts.model.objects import Object, text_of
from htmlql.facts.predicates.functions.function import Constant, NotComputable
from htmlql.facts.predicates.functions.locales import locale_named

_ENGLISH_MONTHS = "january february march april may june july august september october november december"
_NOT_A_DATE = 'it holds no date with a day, a month and a four-digit year; give a format, as in "%d.%m.%y"'


class _Style(NamedTuple):
    spellings: list[re.Pattern[str]]
    months: dict[str, int]
    day_first: bool | None


def date(value: Object, style: Object = "") -> str:
    """`style` is a format for `strptime`, or a locale."""
    import datetime

    text, name = text_of(value).strip(), text_of(style)
    try:
        if "%" not in name:
            return datetime.date(*_first_date(normalize("NFKC", text).lower(), _style(name))).isoformat()
        moment = datetime.datetime.strptime(text, name)
    except (ValueError, re.error) as error:
        raise NotComputable(str(error)) from None
    return moment.isoformat() if re.search("%[HIXc]", name) else moment.date().isoformat()


def check_style(_: Constant, style: Constant = ...) -> None:
    if style is ... or isinstance(style, re.Pattern):
        return
    name = text_of(style)
    if "%" not in name:
        try:
            _style(name)
        except NotComputable as fault:
            raise NotComputable(f'{fault}, or a format such as "%d.%m.%Y"') from None
        return
    directives = re.findall("%(.?)", name)
    if unknown := set(directives) - set("aAbBcdfGHIjmMpSuUVwWxXyYzZ%"):
        raise NotComputable(f"%{min(unknown)} has no meaning in a date format")
    if not set(directives) & set("cGxyY"):
        raise NotComputable("the date format has no year (%Y or %y)")


def _first_date(text: str, style: _Style) -> tuple[int, int, int]:
    candidates = filter(None, (spelling.search(text) for spelling in style.spellings))
    found = min(candidates, key=re.Match.start, default=None)
    if not found:
        raise NotComputable(_NOT_A_DATE)
    year = int(found["year"])
    if "month" in found.re.groupindex:
        return year, style.months.get(found["month"]) or int(found["month"]), int(found["day"])
    first, second = int(found["first"]), int(found["second"])
    if style.day_first is None and first != second and max(first, second) <= 12:
        raise NotComputable('day and month could be swapped; give a format, as in date($X, "%d/%m/%Y")')
    day_first = first > 12 if style.day_first is None else style.day_first
    return (year, second, first) if day_first else (year, first, second)


@lru_cache(maxsize=64)
def _style(locale: str) -> _Style:
    months, day_first = _of_locale(locale) if locale else (_english_months(), None)
    month = rf"(?P<month>{'|'.join(map(re.escape, sorted(months, key=len, reverse=True)))})\.?"
    day, year = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|o)?", r"(?P<year>\d{4})"
    gap = r"[-/.,\s]{0,3}(?:(?:of|de|del)\s)?"
    spellings = [
        rf"{year}(?:[-/.]|[年년]) ?(?P<month>\d\d?)(?:[-/.]|[月월]) ?{day}",
        rf"(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?{year}",
        rf"{day}{gap}{month}{gap}{year}",
        rf"\b{month}{gap}{day}(?!\d){gap}{year}",
        rf"{year}{gap}{month}{gap}{day}",
    ]
    return _Style([re.compile(rf"(?<!\d){spelling}(?!\d)") for spelling in spellings], months, day_first)


def _english_months() -> dict[str, int]:
    names = enumerate(_ENGLISH_MONTHS.split(), 1)
    return {spelling: number for number, name in names for spelling in (name, name[:3])} | {"sept": 9}


def _of_locale(name: str) -> tuple[dict[str, int], bool]:
    locale = locale_named(name)
    months = _english_months() | {
        normalize("NFKC", spelling).lower().rstrip("."): number
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, spelling in locale.months[context][width].items()
        if not spelling[0].isdigit()
    }
    short = locale.date_formats["short"].pattern
    return months, short.find("d") < short.find("M")
