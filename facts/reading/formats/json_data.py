"""JSON, JSON Lines and Python's own values, to objects."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from decimal import Decimal
from numbers import Integral, Real

from htmlql.facts.errors import PageError, UsageError
from htmlql.facts.limits import Limits
from htmlql.facts.model.decimals import as_number
from htmlql.facts.model.objects import Attributed, Link, List, Number, Object
from htmlql.facts.reading.formats.plain_text import tidy, unfenced

# An object arrives as a tuple of pairs, which keeps repeated names and differs from an array.
# A number arrives as bytes, and is read only if it is wanted.
DECODER = json.JSONDecoder(
    object_pairs_hook=tuple,
    parse_float=str.encode,
    parse_int=str.encode,
    parse_constant=lambda name: None if name == "NaN" else name,
    strict=False,
)
_BETWEEN_VALUES = re.compile(r"[\s;\ufeff]*")
_STRING = r'"(?:[^"\\]++|\\.)*+(?:"|\\?\Z)'
# What pages put around JSON in a script, and what people leave in it.
_REMARKS = rf"(?s)({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)|<!--|-->|<!\[CDATA\[|\]\]>"
_LAST_COMMAS = rf"(?s)({_STRING})|,(?=\s*+(?:[\]}}]|\Z))"
_ESCAPES = r"""(?s)(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\(')?"""


class MalformedJson(PageError):  # noqa: N818
    """A fault of syntax, which a more lenient reader may get past. A limit is a plain `PageError`."""


def from_json(text: str, limits: Limits = Limits()) -> Object:
    """Several values in a row are a list of them. Raises `PageError`."""
    values = _values(text, limits, depth=0)
    if not values:
        raise MalformedJson("it holds no JSON")
    return values[0] if len(values) == 1 else values


def from_json_lines(text: str, limits: Limits = Limits()) -> Object:
    """A list of the lines' values. A file that is one JSON array of records gives those records."""
    values = _values(text, limits, depth=1)
    return values[0] if len(values) == 1 and re.match(r"\s*\[\s*\{", text) else values


def first_json(text: str, start: int, limits: Limits) -> tuple[Object, int]:
    """The value at `start`, and where it ends. Raises `PageError`."""
    with _faults_named(limits):
        value, end = DECODER.raw_decode(text, start)
        return converted(value, limits.max_depth), end


def _values(text: str, limits: Limits, depth: int) -> List:
    with _faults_named(limits):
        try:
            values = _decode(text)
        except json.JSONDecodeError:
            values = _decode(_repaired(unfenced(text)))
        return List([converted(value, limits.max_depth - depth) for value in values])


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
        value, end = DECODER.raw_decode(text, gap.end())
        values.append(value)
    return values


def _repaired(text: str) -> str:
    """Comments and last commas become spaces, so that a remaining fault keeps its line and column."""
    for noise in (_REMARKS, _LAST_COMMAS):
        text = re.sub(noise, lambda found: found[1] or re.sub(".", " ", found[0]), text)
    return re.sub(_ESCAPES, lambda found: found[1] or found[2] or "\\\\", text)


def converted(value: object, levels_left: int) -> Object:
    if levels_left < 0:
        raise RecursionError
    if isinstance(value, str):
        return read_text(value)
    if isinstance(value, tuple):
        return List([Attributed(read_text(name), converted(item, levels_left - 2)) for name, item in value])
    if isinstance(value, list):
        return List([converted(item, levels_left - 1) for item in value])
    if isinstance(value, bytes):
        return read_number(value)
    return None if value is None else "true" if value else "false"


def read_number(digits: bytes) -> Number:
    return as_number(digits.decode())


def read_text(text: str) -> str:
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
        return str(value.isoformat()) if value == value else None  # pandas' NaT differs from itself.
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray):
        return List(map(_from_python, value))
    raise UsageError(f"a Python {type(value).__name__} has no object: use text, a number, a list or a dict")
