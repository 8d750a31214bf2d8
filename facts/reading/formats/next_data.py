"""The data that Next.js streams into a page, as `self.__next_f.push([1, "…"])`.

The pushed texts are one stream in React's Flight format, cut anywhere: rows `id:JSON` and `id:T<size>,text`.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from htmlql.facts.limits import Limits
from htmlql.facts.model.objects import Attributed, List, Object
from htmlql.facts.reading.formats.json_data import MalformedJson, first_json
from htmlql.facts.reading.formats.plain_text import tidy

STREAM = "self.__next_f"
CUT = "passed over data that goes on in another script: give it the page's markup(), which has them all"

_PUSH = re.compile(r'self\.__next_f\.push\(\[\s*1,\s*("(?:[^"\\]++|\\.)*+")')
_ROW = re.compile(rb"([\da-f]*+):(?:T([\da-f]{1,8}),|([A-Z]*+))")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+(?:":?|\\?\Z)')


def streamed_data(text: str, limits: Limits, gaps: list[str]) -> List | None:
    """`{id => data, …}`, or None if the text pushes nothing. Raises `PageError`."""
    if not (pushed := _PUSH.findall(text)):
        return None
    try:
        stream = "".join(json.loads(each, strict=False) for each in pushed)
    except ValueError:
        raise MalformedJson(f"a text that is given to {STREAM} is broken") from None
    # A cut may also fall between the two halves of an emoji.
    stream = stream.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    rows: list[Object] = []
    for name, row, is_text in _rows(stream.encode(), gaps):
        value = (tidy(row),) if is_text else _data(row, limits)
        rows += [Attributed(name, each) for each in value]
        gaps += [] if value else [CUT]
    return List(rows)


def _rows(stream: bytes, gaps: list[str]) -> Iterator[tuple[str, str, bool]]:
    """Each row as (id, content, is a text). Rows that only name code or styles are left out."""
    start = 0
    while start < len(stream):
        row = _ROW.match(stream, start)
        if row and row[2]:
            end = row.end() + int(row[2], 16)
            is_whole = end == len(stream) or _ROW.match(stream, end) is not None
        else:
            end = stream.find(b"\n", start) + 1 or len(stream)
            is_whole = stream[end - 1 : end] == b"\n"
        if not (row and is_whole):
            gaps.append(CUT)
        elif not row[3]:
            yield row[1].decode(), stream[row.end() : end].decode(errors="replace"), bool(row[2])
        start = end


def _data(row: str, limits: Limits) -> tuple[Object, ...]:
    written = _STRING.sub(_unmarked, row.strip() or "null")
    with suppress(MalformedJson):
        value, end = first_json(written, 0, limits)
        return (value,) if end == len(written) else ()
    return ()


def _unmarked(found: re.Match[str]) -> str:
    """A text that begins with `$` is a code. `$12` stands for the row 12, and must not pass for a price."""
    string = found[0]
    if not string.startswith('"$') or string == '"$"' or not string.endswith('"'):
        return string
    if string == '"$undefined"':
        return "null"
    if string[2] == "$":
        return f'"{string[2:]}'
    is_date_or_long_integer = string[2] in "Dn"
    return f'"{string[3:]}' if is_date_or_long_integer else f'{{"$ref":"{string[2:].lstrip("L@")}}}'
