"""The fields that tell a result's rows apart, as `--key` names them."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Mapping, Sequence

from htmlql.facts.errors import UsageError
from htmlql.facts.model.objects import Number, show
from htmlql.output.tables import Cell, column_advice


def key_columns(key: str | Sequence[str], columns: Collection[str]) -> list[str]:
    """Each of `key` is a CSV column, or several with commas between. Raises `UsageError`."""
    names = []
    for given in key if isinstance(key, Iterable) and not isinstance(key, str) else [key]:
        if not isinstance(given, str):
            raise UsageError(f"a key is the name of a field, not {given!r}")
        names += [given] if given in columns else [part.strip() for part in given.split(",")]
    for name in names if columns else ():
        if name not in columns:
            advice = column_advice(name, columns)
            raise UsageError(f"{name!r} cannot be a key, since no row has it: {advice}")
    return list(dict.fromkeys(names))


def key_text(row: Mapping[str, Cell], key: Sequence[str]) -> str:
    """The same for the numbers 6 and 6.00, and the text "6". It is stored, so it never changes."""
    return json.dumps([_canonical(row.get(name)) for name in key])


def _canonical(cell: Cell) -> str | None:
    if not isinstance(cell, Number):
        return cell
    return str(cell).rstrip("0").rstrip(".") if "." in str(cell) else str(cell)


def repeated_key(row: Mapping[str, Cell], key: Sequence[str], result: str) -> UsageError:
    shown = ", ".join(f"{name} => {show(row.get(name))}" for name in key)
    return UsageError(f"several rows of `{result}` have the key {shown}; add a field that tells them apart")
