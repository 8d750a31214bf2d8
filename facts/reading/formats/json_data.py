"""JSON, JSON Lines and Python's own values, to objects."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from decimal import Decimal
from functools import lru_cache
from numbers import Integral, Real
from operator import itemgetter
from typing import Any

from htmlql.facts.errors import PageError, UsageError
from htmlql.facts.limits import Limits
from htmlql.facts.model.decimals import as_number
from htmlql.facts.model.objects import Attributed, Link, List, Number, Object
from htmlql.facts.reading.formats.plain_text import tidy, unfenced

# An object arrives as a tuple of pairs, which keeps repeated names and differs from an array.
# A number arrives as bytes, and is read only if it is wanted.
_DECODER = json.JSONDecoder(
    object_pairs_hook=tuple,
    parse_float=str.encode,
    parse_int=str.encode,
    parse_constant=lambda name: None if name == "NaN" else name,
    strict=False,
)
_DEPTH_OF_A_FIELD = 3
_PIECE = 1 << 16
_MOST_REMEMBERED = 1 << 16
_BETWEEN_VALUES = re.compile(r"[\s;\ufeff]*")
_STRING = r'"(?:[^"\\]++|\\.)*+(?:"|\\?\Z)'
# What pages put around JSON in a script, and what people leave in it.
_REMARKS = rf"(?s)({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)|<!--|-->|<!\[CDATA\[|\]\]>"
_LAST_COMMAS = rf"(?s)({_STRING})|,(?=\s*+(?:[\]}}]|\Z))"
_ESCAPES = r"""(?s)(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\(')?"""


class MalformedJson(PageError):  # noqa: N818
    """As opposed to JSON that is past a limit, which no more lenient reading would help."""


def from_json(text: str, limits: Limits = Limits()) -> Object:
    """Several values in a row are a list of them. Raises `PageError`."""
    values = _values(text, limits, depth=0)
    if not values:
        raise MalformedJson("it holds no JSON")
    return values[0] if len(values) == 1 else values


def from_json_lines(text: str, limits: Limits = Limits()) -> Object:
    """One array of objects is the same records, saved as JSON under the wrong name."""
    values = _values(text, limits, depth=1)
    return values[0] if len(values) == 1 and re.match(r"\s*\[\s*\{", text) else values


def json_lines_columns(
    text: str, names: Collection[str], absent: Any, limits: Limits
) -> dict[str, list[Any]] | None:
    """Those fields of each line. None unless every line is one record, which has none of them twice."""
    if limits.max_depth < _DEPTH_OF_A_FIELD:
        return None
    columns: dict[str, list[Any]] = {}
    getters: dict[tuple[str, ...], Callable[[Any], Any]] = {}

    # Equal values become one object, which saves memory, and which sets compare at once.
    as_text, as_a_number = lru_cache(_MOST_REMEMBERED)(_text), lru_cache(_MOST_REMEMBERED)(_number)

    def converted(value: Any) -> Any:
        return value if value is absent else _convert(value, limits.max_depth - _DEPTH_OF_A_FIELD)

    try:
        for records in _records_in_pieces(text):
            found = []
            for record in records:
                keys, values = zip(*record, (None, absent), strict=True)
                if keys not in getters:
                    own = [_text(key) for key in keys[:-1]]
                    if any(own.count(name) > 1 for name in names):
                        return None
                    columns = columns or {name: [] for name in (*own, *names) if name in names}
                    getters[keys] = itemgetter(*[own.index(n) if n in own else -1 for n in columns], -1)
                found.append(getters[keys](values))
            for column, cells in zip(columns.values(), zip(*found, strict=True), strict=False):
                kinds = set(map(type, cells))
                read: Any = as_a_number if kinds == {bytes} else as_text if kinds == {str} else converted
                column += map(read, cells)
            if len(getters) > _MOST_REMEMBERED:
                getters.clear()
    except (ValueError, OverflowError, RecursionError):
        return None
    return columns or None


def _records_in_pieces(text: str) -> Iterator[tuple[Any, ...]]:
    """Raises `ValueError` at a line that is not one record."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _PIECE) + 1 or len(text)
        if lines := [line for each in text[start:end].split("\n") if (line := each.strip())]:
            records, ends = zip(*map(_DECODER.raw_decode, lines), strict=True)
            if set(map(type, records)) != {tuple} or list(ends) != list(map(len, lines)):
                raise ValueError
            yield records
        start = end


def first_json(text: str, start: int, limits: Limits) -> tuple[Object, int]:
    """The value at `start`, and where it ends. Raises `PageError`."""
    with _faults_named(limits):
        value, end = _DECODER.raw_decode(text, start)
        return _convert(value, limits.max_depth), end


def _values(text: str, limits: Limits, depth: int) -> List:
    with _faults_named(limits):
        try:
            values = _decode(text)
        except json.JSONDecodeError:
            values = _decode(_repaired(unfenced(text)))
        return List([_convert(value, limits.max_depth - depth) for value in values])


@contextmanager
def _faults_named(limits: Limits) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        fault = error.msg.removesuffix(" at").lower()
        raise MalformedJson(f"malformed JSON at line {error.lineno}, column {error.colno}: {fault}") from None
    except OverflowError as error:
        raise PageError(f"in this JSON, {error}") from None
    except RecursionError:
        raise PageError(f"the JSON nests more than {limits.max_depth} objects deep (--max-depth)") from None


def _decode(text: str) -> list[object]:
    values: list[object] = []
    end = 0
    while (gap := _BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        if values and gap.end() == end and text[end - 1] not in "]}":
            # Otherwise `007` would be three numbers.
            raise json.JSONDecodeError("expecting a line break after a value", text, end)
        value, end = _DECODER.raw_decode(text, gap.end())
        values.append(value)
    return values


def _repaired(text: str) -> str:
    """Marks become spaces, so that a remaining fault keeps its line and column."""
    for noise in (_REMARKS, _LAST_COMMAS):
        text = re.sub(noise, lambda found: found[1] or re.sub(".", " ", found[0]), text)
    return re.sub(_ESCAPES, lambda found: found[1] or found[2] or "\\\\", text)


def _convert(value: object, levels_left: int) -> Object:
    if levels_left < 0:
        raise RecursionError
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, tuple):
        return List([Attributed(_text(name), _convert(item, levels_left - 2)) for name, item in value])
    if isinstance(value, list):
        return List([_convert(item, levels_left - 1) for item in value])
    if isinstance(value, bytes):
        return _number(value)
    return None if value is None else "true" if value else "false"


def _number(digits: bytes) -> Number:
    return as_number(digits.decode())


def _text(text: str) -> str:
    # An escape can name half of a surrogate pair, which no output could encode.
    return tidy(text if text.isprintable() else re.sub("[\ud800-\udfff]", "\ufffd", text))


def from_python(value: object) -> Object:
    """As for JSON, but texts stay as they are, and so do objects. Raises `UsageError`."""
    try:
        return _from_python(value)
    except RecursionError:
        raise UsageError("a Python value nests too deeply, or holds itself") from None
    except OverflowError as error:
        raise UsageError(str(error)) from None


def _from_python(value: object) -> Object:
    if value is None or isinstance(value, Number | Link | Attributed | List):
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Integral):
        return as_number(int(value))
    if isinstance(value, Decimal | Real):
        exact = value if isinstance(value, Decimal) else Decimal(repr(float(value)))
        return as_number(exact) if exact.is_finite() else None
    if isinstance(value, Mapping):
        return List([Attributed(_from_python(name), _from_python(item)) for name, item in value.items()])
    if isinstance(value, Set):
        return List(sorted(map(_from_python, value), key=repr))
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if hasattr(value, "isoformat"):
        return str(value.isoformat())
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray):
        return List(map(_from_python, value))
    raise UsageError(f"a Python {type(value).__name__} has no object: use text, a number, a list or a dict")
