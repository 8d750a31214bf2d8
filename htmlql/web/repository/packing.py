"""Objects as JSON, with all that equality ignores: a line's text, a pair's joint and a text's marks."""

from __future__ import annotations

import json
from decimal import Decimal
from typing import Any

from htmlql.facts.model.objects import (
    Attributed,
    Line,
    Link,
    List,
    Number,
    Repeated,
    Struck,
    Total,
    line,
    struck,
)

_AS_THEY_ARE = frozenset({str, int, type(None)})


def pack(value: Any) -> bytes:
    """An object, or Python's lists and tuples of objects and integers, which come back as lists."""
    return _ENCODER.encode(_plain(value)).encode()


def unpack(packed: bytes) -> Any:
    return _DECODER.raw_decode(packed.decode())[0]


def _plain(value: Any) -> Any:
    kind = type(value)
    if kind in _AS_THEY_ARE:
        return value
    if kind is Attributed:
        pair = {"a": _plain(value.attribute), "v": _plain(value.value)}
        return pair if value.joint == ": " else pair | {"j": value.joint}
    if isinstance(value, (list, tuple)):
        members = [each if type(each) in _AS_THEY_ARE else _plain(each) for each in value]
        if isinstance(value, Line):
            return {"m": members, "t": _plain(value.text)}
        return {"m": members} if isinstance(value, List) else members
    if kind is Link:
        return {"l": _plain(value.label), "u": value.url}
    if kind is Number:
        return {"n": Decimal.__str__(value)}
    if kind is Struck:
        return {"s": value, "k": value.standing}
    if kind is Total or kind is Repeated:
        return {"o" if kind is Total else "r": value}
    raise TypeError(f"{kind.__name__} cannot be stored")


def _revived(fields: dict[str, Any]) -> Any:
    if "a" in fields:
        return Attributed(fields["a"], fields["v"], fields.get("j", ": "))
    if "m" in fields:
        return line(fields["m"], fields["t"]) if "t" in fields else List(fields["m"])
    if "l" in fields:
        return Link(fields["l"], fields["u"])
    if "s" in fields:
        return struck(fields["s"], fields["k"])
    if "n" in fields:
        return Number(fields["n"])
    return Total(fields["o"]) if "o" in fields else Repeated(fields["r"])


_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)
_DECODER = json.JSONDecoder(object_hook=_revived)
