"""Functions on text. Any other object stands for what a reader sees of it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TypeVar

from htmlql.facts.model.objects import List, Number, Object, members, text_of
from htmlql.facts.predicates.functions.function import Constant, NotComputable, Partial
from htmlql.facts.regexes import LazyRegex

_Result = TypeVar("_Result", bound=Object)

MAX_LENGTH = 20_000_000
"""The longest computed text, so that a rule that keeps doubling one stops before memory runs out."""
_looks_like_a_regex = LazyRegex(r"\\[dswb][+*{]|\(\.[*+]\??\)|\[\^?(?:0-9|a-z|A-Z|\\d)[^\]]*\]").search


def lower(value: Object) -> str:
    return text_of(value).lower()


def upper(value: Object) -> str:
    return text_of(value).upper()


def length(value: Object) -> Number:
    return Number(len(value if isinstance(value, List) else text_of(value)))


def concat(*values: Object) -> str:
    pieces = [text_of(value) for value in values]
    _check_length(sum(map(len, pieces)))
    return "".join(pieces)


def join(values: Object, separator: Object) -> str:
    pieces, between = [text_of(value) for value in members(values) if value is not None], text_of(separator)
    _check_length(sum(map(len, pieces)) + len(between) * len(pieces))
    return between.join(pieces)


def replace(value: Object, sought: Object | re.Pattern[str], replacement: Object) -> str:
    text, new = text_of(value), text_of(replacement)
    pattern = _as_pattern(sought)
    if len(text) * len(new) > MAX_LENGTH:
        _check_length(sum(len(new) for _ in pattern.finditer(text)))
    try:
        replaced = pattern.sub(new if pattern is sought else new.replace("\\", r"\\"), text)
    except (re.error, IndexError) as error:
        raise NotComputable(f"the replacement is wrong: {error}") from None
    _check_length(len(replaced) - len(text))
    return _unless_misquoted(replaced, sought, text)


def check_replacement(_: Constant, sought: Constant, replacement: Constant) -> None:
    if isinstance(sought, re.Pattern) and isinstance(replacement, str):
        replace("", sought, replacement)


def split(value: Object, separator: Object | re.Pattern[str]) -> List:
    text, pattern = text_of(value), _as_pattern(separator)
    # Python puts each group's text between the pieces.
    pieces = List([piece.strip() for piece in pattern.split(text)[:: pattern.groups + 1]] if text else ())
    return _unless_misquoted(pieces, separator, text)


def matches(value: Object, sought: Object | re.Pattern[str]) -> List:
    return _unless_misquoted(List(_matched_texts(value, sought)), sought, value)


def match(value: Object, sought: Object | re.Pattern[str]) -> str | None:
    """The first match. Finding none gives null without a warning."""
    return _unless_misquoted(next(_matched_texts(value, sought), None), sought, value)


def _matched_texts(value: Object, sought: Object | re.Pattern[str]) -> Iterator[str]:
    pattern = _as_pattern(sought)
    found = (each[min(pattern.groups, 1)] for each in pattern.finditer(text_of(value)))
    return (text for text in found if text is not None)


def _unless_misquoted(result: _Result, sought: Object | re.Pattern[str], searched: Object) -> _Result:
    """Python's regular expressions are in quotes, but here a quoted one is sought letter for letter."""
    if isinstance(sought, str) and _looks_like_a_regex(sought) and sought not in text_of(searched):
        raise Partial(result, f"sought {sought[:60]} as plain text; a regular expression is written /…/")
    return result


def _as_pattern(sought: Object | re.Pattern[str]) -> re.Pattern[str]:
    if isinstance(sought, re.Pattern):
        return sought
    if not (text := text_of(sought)):
        raise NotComputable("the text to look for is empty")
    return re.compile(re.escape(text))


def _check_length(size: int) -> None:
    if size > MAX_LENGTH:
        raise NotComputable(f"the text would have more than {MAX_LENGTH} characters")
