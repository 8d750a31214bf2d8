"""What each type of input does to a value: the HTML standard's value sanitization."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import date
from decimal import ROUND_FLOOR, Decimal

_SPACE = " \t\n\f\r"
_NUMBER = r"-?(?:[0-9]+|[0-9]*\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?"
_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_TIME = r"(?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\.[0-9]{1,3})?)?"

FORMATS = {
    "number": (_NUMBER, "12.5"),
    "range": (_NUMBER, "12.5"),
    "date": (_DATE, "2024-12-31"),
    "month": (r"[0-9]{4}-(?:0[1-9]|1[0-2])", "2024-12"),
    "week": (r"[0-9]{4}-W(?:0[1-9]|[1-4][0-9]|5[0-3])", "2024-W52"),
    "time": (_TIME, "23:59"),
    "datetime-local": (f"{_DATE}[T ]{_TIME}", "2024-12-31T23:59"),
    "color": (r"#[0-9a-fA-F]{6}", "#ff8800"),
}
"""The types that take only one format, each with its pattern and an example."""


def is_well_formed(kind: str, value: str) -> bool:
    if kind not in FORMATS:
        return True
    try:
        return bool(
            re.fullmatch(FORMATS[kind][0], value) and ("date" not in kind or date.fromisoformat(value[:10]))
        )
    except ValueError:
        return False


def sanitized(kind: str, value: str, attributes: Mapping[str, str | None]) -> str:
    if kind in ("hidden", "textarea"):
        return value
    if kind == "file" or not is_well_formed(kind, value):
        value = ""
    if kind == "range":
        return _on_scale(value, attributes)
    if kind == "color":
        return value.lower() or "#000000"
    if kind == "datetime-local":
        return re.sub(r"(T..:..):00$", r"\1", value.replace(" ", "T"))
    value = value.replace("\r", "").replace("\n", "")
    if kind == "email" and "multiple" in attributes:
        return ",".join(address.strip(_SPACE) for address in value.split(","))
    return value.strip(_SPACE) if kind in ("url", "email") else value


def _on_scale(value: str, attributes: Mapping[str, str | None]) -> str:
    """A slider starts in the middle, and stops only at its steps."""

    def number(name: str, default: Decimal | int) -> Decimal:
        text = attributes.get(name) or ""
        return Decimal(text if re.fullmatch(_NUMBER, text) else default)

    least = number("min", 0)
    most = max(least, number("max", 100))
    at = min(max(Decimal(value), least), most) if value else (least + most) / 2
    if (attributes.get("step") or "").lower() != "any":
        step = max(number("step", 1), Decimal(0)) or Decimal(1)
        origin = number("min", number("value", 0))
        at = origin + step * ((at - origin) / step + Decimal("0.5")).to_integral_value(ROUND_FLOOR)
        at += -step if at > most else step if at < least else 0
    return format(at.normalize(), "f")
