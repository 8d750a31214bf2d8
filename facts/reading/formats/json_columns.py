"""Some fields of the records in JSON or JSON Lines, without making an object of any other."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import filterfalse, repeat
from operator import itemgetter
from typing import Any, TypeAlias

from htmlql.facts.limits import Limits
from htmlql.facts.model.decimals import WHOLE_NUMBERS
from htmlql.facts.model.objects import Number
from htmlql.facts.model.records import Columns, TypedColumn
from htmlql.facts.reading.formats.json_data import DECODER, converted, read_number, read_text

_DEPTH_OF_A_FIELD = 3
_PIECE = 1 << 16
_MOST_REMEMBERED = 1 << 16
_MOST_SHARED = 1 << 17
_LETTERS_TO_A_SHARED_NUMBER = 16
_DIGITS_OF_AN_ID = 20

_Records: TypeAlias = Sequence[tuple[tuple[str, Any], ...]]


def json_columns(
    text: str, is_by_line: bool, names: Collection[str], absent: Any, limits: Limits
) -> Columns | None:
    """The columns of the fields in `names`.

    None unless each line or array member is a record, none has such a field twice, and all agree on
    the fields' order.
    """
    if limits.max_depth < _DEPTH_OF_A_FIELD or not (is_by_line or text.lstrip().startswith("[")):
        return None

    def read_any(value: Any) -> Any:
        return value if value is absent else converted(value, limits.max_depth - _DEPTH_OF_A_FIELD)

    # Equal values become one object, which saves memory, and which sets compare at once.
    remembered = lru_cache(_MOST_REMEMBERED)
    readers: dict[type, Any] = {bytes: remembered(read_number), str: remembered(read_text)}
    texts: dict[str, str] = {}
    columns = {name: TypedColumn() for name in names}
    orders: set[tuple[str, ...]] = set()
    try:
        for records in _lines_in_pieces(text) if is_by_line else [DECODER.decode(text)]:
            if set(map(type, records)) != {tuple}:
                return None
            if found := _of_like_records(records, names):
                orders.add(tuple(found))
            else:
                found = _of_any_records(records, names, absent, orders)
            for name, cells in found.items():
                kind, *others = set(map(type, cells))
                read = read_any if others else readers.get(kind, read_any)
                if read is readers[bytes] and b"".join(cells).isdigit():
                    columns[name] += _whole_numbers(cells, len(text) // _LETTERS_TO_A_SHARED_NUMBER)
                    columns[name].types.add(Number)
                elif read is readers[str] and _are_tidy(cells):
                    texts = texts if len(texts) < _MOST_SHARED else {}
                    columns[name] += map(texts.setdefault, cells, cells)
                    columns[name].types.add(str)
                else:
                    columns[name] += (cells := list(map(read, cells)))
                    columns[name].types.update(map(type, cells))
    except (ValueError, OverflowError, RecursionError):
        return None
    order = list(dict.fromkeys([*max(sorted(orders), key=len, default=()), *sorted(names)]))
    if not orders or any(list(each) != sorted(each, key=order.index) for each in orders):
        return None
    return {name: columns[name] for name in order}


def _whole_numbers(cells: list[bytes], most_shared: int) -> Iterator[Number]:
    """A large file may share more numbers than the table keeps by itself, since joins on ids that are equal
    but not one object call `Number.__eq__`."""
    texts = b" ".join(cells).decode().split()
    if len(WHOLE_NUMBERS) < most_shared:
        new = dict.fromkeys(filterfalse(WHOLE_NUMBERS.__contains__, texts))
        if max(map(len, new), default=0) <= _DIGITS_OF_AN_ID:
            WHOLE_NUMBERS.update(zip(new, map(Number, new), strict=True))
    return map(WHOLE_NUMBERS.__getitem__, texts)


def _are_tidy(texts: list[str]) -> bool:
    """True only if `read_text` would change none of them. It takes one call for all."""
    joined = " ".join(texts)
    return joined.isprintable() and read_text(joined) == joined


def _lines_in_pieces(text: str) -> Iterator[_Records]:
    """Raises `ValueError` at a line that is not one value."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _PIECE) + 1 or len(text)
        if lines := list(filter(None, map(str.strip, text[start:end].split("\n")))):
            yield _values_of_lines(lines)
        start = end


def _values_of_lines(lines: list[str]) -> _Records:
    joined = ",\n".join(lines)
    # If the only opening braces start the lines, an array of as many records has one from each line.
    if joined[0] == "{" and joined.count("{") == joined.count("},\n{") + 1 == len(lines):
        records: _Records = DECODER.decode(f"[{joined}]")
        if len(records) == len(lines):
            return records
    # At a line that holds no value, the scanner's StopIteration cuts this short.
    found = list(map(DECODER.scan_once, lines, repeat(0)))  # type: ignore[attr-defined]
    if list(map(itemgetter(1), found)) != list(map(len, lines)):
        raise ValueError
    return list(map(itemgetter(0), found))


def _of_like_records(records: _Records, names: Collection[str]) -> Columns | None:
    """The quick way. None unless all records have the same keys in the same order."""
    if len(set(map(len, records))) != 1:
        return None
    columns = {}
    for position in range(len(records[0])):
        fields = list(map(itemgetter(position), records))
        key, *others = set(map(itemgetter(0), fields))
        if others or read_text(key) in columns:
            return None
        if read_text(key) in names:
            columns[read_text(key)] = list(map(itemgetter(1), fields))
    return columns if len(columns) == len(names) else None


def _of_any_records(
    records: _Records, names: Collection[str], absent: Any, orders: set[tuple[str, ...]]
) -> Columns:
    """Adds each record's order of fields to `orders`. Raises `ValueError` if a record has one twice."""
    getters: dict[tuple[str, ...], Any] = {}
    rows = []
    for record in records:
        keys, values = zip(*record, (None, absent), strict=True)
        if keys not in getters:
            own = list(map(read_text, keys[:-1]))
            if any(own.count(name) > 1 for name in names):
                raise ValueError
            orders.add(tuple(name for name in own if name in names))
            getters[keys] = itemgetter(*[own.index(name) if name in own else -1 for name in names], -1)
        rows.append(getters[keys](values))
    return dict(zip(names, map(list, zip(*rows, strict=True)), strict=False))
