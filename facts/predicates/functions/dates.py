"""`date`: the first date in a text, in ISO form, and never a guess."""

from __future__ import annotations

import re
from functools import lru_cache
from unicodedata import normalize

from htmlql.facts.model.objects import Object, text_of
from htmlql.facts.predicates.functions.function import Constant, NotComputable
from htmlql.facts.predicates.functions.locales import locale_named
from htmlql.facts.tuples import NamedTuple

_ENGLISH_MONTHS = "january february march april may june july august september october november december"
_NOT_A_DATE = 'it holds no date with a day, a month and a four-digit year; give a format, as in "%d.%m.%y"'
_TO = "(?: ?[-–—] ?| to | until )"
# The year before each era's first.
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
_ERA_YEAR = re.compile(rf"({'|'.join(_ERAS)}) ?(\d{{1,3}}|元) ?(?=年)")
_BUDDHIST_LEAD = 543
_BUDDHIST_YEARS = range(2400, 2700)
_BUDDHIST_LANGUAGES = ("th", "lo", "km")
_SEEMS_BUDDHIST = 'seems to be a Buddhist year; name its locale, as in date($X, "th")'
_HIJRI_YEARS = range(1300, 1500)
_HIJRI_LANGUAGES = ("ar", "fa", "ps", "ur", "ckb")


class _Style(NamedTuple):
    spellings: list[re.Pattern[str]]
    range_starts: list[re.Pattern[str]]
    months: dict[str, int]
    day_first: bool | None
    language: str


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
    if moment.year in _BUDDHIST_YEARS:
        raise NotComputable(f"{moment.year} {_SEEMS_BUDDHIST}")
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
    text = _ERA_YEAR.sub(lambda era: str(_ERAS[era[1]] + int(era[2].replace("元", "1"))), text)
    candidates = filter(None, (spelling.search(text) for spelling in style.spellings))
    found = min(candidates, key=re.Match.start, default=None)
    if not found:
        raise NotComputable(_NOT_A_DATE)
    year = _gregorian_year(found, style)
    if start := _start_of_range(text[max(0, found.start() - 30) : found.start()], found, style):
        return year - (start[0] > style.months[found["month"]]), *start
    if "month" in found.re.groupindex:
        return year, style.months.get(found["month"]) or int(found["month"]), int(found["day"])
    first, second = int(found["first"]), int(found["second"])
    if style.day_first is None and first != second and max(first, second) <= 12:
        raise NotComputable('day and month could be swapped; give a format, as in date($X, "%d/%m/%Y")')
    day_first = first > 12 if style.day_first is None else style.day_first
    return (year, second, first) if day_first else (year, first, second)


def _start_of_range(before: str, last: re.Match[str], style: _Style) -> tuple[int, int] | None:
    """The month and day where the date that was found ends a range, as in `3-5 March 2024`."""
    if last.groupdict().get("month") not in style.months:
        return None
    for spelling in style.range_starts:
        if found := spelling.search(before):
            month = found.groupdict().get("month") or last["month"]
            if month != last["month"] or int(found["day"]) < int(last["day"]):
                return style.months[month], int(found["day"])
    return None


def _gregorian_year(found: re.Match[str], style: _Style) -> int:
    year = int(found["year"])
    if year in _BUDDHIST_YEARS:
        if style.language not in _BUDDHIST_LANGUAGES:
            raise NotComputable(f"{year} {_SEEMS_BUDDHIST}")
        return year - _BUDDHIST_LEAD
    if year in _HIJRI_YEARS and (style.language in _HIJRI_LANGUAGES or re.fullmatch(r"[\d/]+", found[0])):
        raise NotComputable(f"{year} seems to be a year of the Hijri or Persian calendar, which is not read")
    return year


@lru_cache(maxsize=64)
def _style(locale: str) -> _Style:
    months, day_first = _of_locale(locale) if locale else (_english_months(), None)
    month = rf"(?P<month>{'|'.join(map(re.escape, sorted(months, key=len, reverse=True)))})\.?"
    day, year = r"(?<!\d:)(?P<day>\d\d?)(?!:\d)(?:st|nd|rd|th|er|o)?", r"(?P<year>\d{4})"
    gap = r"[-/.,\s]{0,3}(?:(?:of|de|del)\s|[พค]\.ศ\. ?)?"
    spellings = [
        rf"{year}(?:[-/.]| ?[年년]) ?(?P<month>\d\d?)(?:[-/.]| ?[月월]) ?{day}",
        rf"(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?{year}",
        rf"{day}{gap}{month}{gap}{year}",
        rf"\b{month}{gap}{day}(?:{_TO}\d\d?(?:st|nd|rd|th)?)?(?!\d){gap}{year}",
        rf"{year}{gap}{month}{gap}{day}",
    ]
    patterns = [re.compile(rf"(?<!\d){spelling}(?!\d)") for spelling in spellings]
    # With spaces around its dash, a bare number is as likely that of an issue or an episode.
    starts = [rf"{day}{gap}{month}{_TO}", rf"{month} {day}{_TO}", rf"{day}\.?(?:[-–]| to )"]
    range_starts = [re.compile(rf"(?<![\w.,/-]){start}$") for start in starts]
    return _Style(patterns, range_starts, months, day_first, re.split("[-_]", locale.lower())[0])


def _english_months() -> dict[str, int]:
    names = enumerate(_ENGLISH_MONTHS.split(), 1)
    return {spelling: number for number, name in names for spelling in (name, name[:3])} | {"sept": 9}


def _of_locale(name: str) -> tuple[dict[str, int], bool | None]:
    locale = locale_named(name)
    months = _english_months() | {
        normalize("NFKC", spelling).lower().rstrip("."): number
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for number, spelling in locale.months[context][width].items()
        if not spelling[0].isdigit()
    }
    short = locale.date_formats["short"].pattern
    # A locale that puts the year first says nothing of a date that ends in it.
    return months, None if short.find("y") < short.find("M") else short.find("d") < short.find("M")
