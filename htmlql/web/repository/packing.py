"""An object as JSON, with an index from each label to the stretches of that JSON that bear it.

A query for a few labels then decodes only those stretches. An index line is a label in JSON, a tab,
and four offsets for each attributed object with that label: its own start and end, and its list's.
"""

from __future__ import annotations

import json
from decimal import Decimal
from json.encoder import encode_basestring_ascii as quoted
from typing import Any

from htmlql.facts.model.objects import (
    Attributed,
    Line,
    Link,
    List,
    Number,
    Object,
    Struck,
    Total,
    labels_of,
    line,
    struck,
)


def pack(value: Object) -> tuple[bytes, bytes]:
    """The index and the JSON."""
    pieces: list[str] = []
    places: dict[str, list[tuple[int, int, list[int]]]] = {}

    def put(text: str, at: int) -> int:
        pieces.append(text)
        return at + len(text)

    def write(value: Object, start: int, holder: list[int] | None = None) -> int:
        if isinstance(value, str):
            return put(_text(value), start)
        if isinstance(value, List):
            span = [start, start]
            at = put('{"m":[', start)
            for place, member in enumerate(value):
                at = write(member, put(",", at) if place else at, span)
            span[1] = put(f'],"t":{_text(value.text)}}}' if isinstance(value, Line) else "]}", at)
            return span[1]
        if isinstance(value, Attributed):
            at = write(value.value, put(',"v":', write(value.attribute, put('{"a":', start))))
            end = put("}" if value.joint == ": " else f',"j":{json.dumps(value.joint)}}}', at)
            for label in labels_of(value):
                places.setdefault(label, []).append((start, end, holder or [start, end]))
            return end
        if isinstance(value, Link):
            return put(f',"u":{quoted(value.url)}}}', write(value.label, put('{"l":', start)))
        return put("null" if value is None else f'{{"n":"{Decimal.__str__(value)}"}}', start)

    write(value, 0)
    index = "".join(
        f"\n{quoted(label)}\t" + " ".join(f"{start} {end} {of[0]} {of[1]}" for start, end, of in spans)
        for label, spans in places.items()
    )
    return f"{index}\n".encode(), "".join(pieces).encode()


def _text(text: str) -> str:
    if isinstance(text, Struck):
        return f'{{"s":{quoted(text)},"k":{quoted(text.standing)}}}'
    return f'{{"o":{quoted(text)}}}' if isinstance(text, Total) else quoted(text)


def unpack(packed: bytes) -> Object:
    value: Object = _DECODER.raw_decode(packed.decode())[0]
    return value


def unpack_focused(index: bytes, packed: bytes, labels: frozenset[str]) -> Object:
    """Only the parts with these labels, as `Focus(labels, together=True)` allows."""
    found: set[tuple[int, int, int, int]] = set()
    for label in labels:
        head = f"\n{quoted(label)}\t".encode()
        if (at := index.find(head)) >= 0:
            at += len(head)
            offsets = map(int, index[at : index.index(b"\n", at)].split())
            found.update(zip(offsets, offsets, offsets, offsets, strict=True))
    # The lists that are open at this point, outermost first, each with its start and end.
    holders: list[tuple[int, int, list[Object]]] = [(0, len(packed), [])]
    outermost: list[tuple[int, int, int, int]] = []
    for start, end, opens, closes in sorted(found):
        if not outermost or start >= outermost[-1][1]:
            outermost.append((start, end, opens, closes))
    if outermost and outermost[0][0] == 0:
        return unpack(packed)
    steps = {(opens, -closes, False) for _, _, opens, closes in outermost if opens}
    steps |= {(start, -end, True) for start, end, _, _ in outermost}
    for start, negated_end, is_member in [*sorted(steps), (len(packed), 0, False)]:
        while len(holders) > 1 and holders[-1][1] <= start:
            members = holders.pop()[2]
            holders[-1][2].append(List(members))
        if is_member:
            holders[-1][2].append(unpack(packed[start:-negated_end]))
        else:
            holders.append((start, -negated_end, []))
    return List(holders[0][2])


def _revived(fields: dict[str, Any]) -> Object:
    if "a" in fields:
        return Attributed(fields["a"], fields["v"], fields.get("j", ": "))
    if "m" in fields:
        return line(fields["m"], fields["t"]) if "t" in fields else List(fields["m"])
    if "s" in fields:
        return struck(fields["s"], fields["k"])
    if "o" in fields:
        return Total(fields["o"])
    return Link(fields["l"], fields["u"]) if "l" in fields else Number(fields["n"])


_DECODER = json.JSONDecoder(object_hook=_revived)
