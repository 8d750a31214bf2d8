"""The rows that were added, removed or changed since the last run, and the state file that knows them."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal

from htmlql.facts.errors import SourceError, UsageError
from htmlql.facts.limits import Limits
from htmlql.facts.model.notation import parse
from htmlql.facts.model.objects import Attributed, List, Object, members, show, text_of
from htmlql.facts.model.plain_data import fields_of, plain_data
from htmlql.output.database import transaction
from htmlql.output.keys import key_columns, key_text, repeated_key
from htmlql.output.tables import Cell, row_objects, table

STATE_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"HTQC")
_OWN_FIELDS = ("Change", "Was")
_ANY_DEPTH = Limits(max_depth=10_000)


@contextmanager
def changes_since(
    state: str | os.PathLike[str],
    value: Object,
    key: str | Sequence[str],
    name: str,
    is_whole: bool,
    commit: bool,
) -> Iterator[List]:
    """With `commit`, the state moves on when the block ends without an exception.

    Unless the answer `is_whole`, a row that it lacks may be on a page that failed, so it is not reported as
    removed. Nor is a field reported as changed that has only become null or lost members.
    """
    columns, cells = table(value)
    names = sorted(key_columns(key, columns))
    if not names:
        raise UsageError("changes need a key: the field, or the fields, that tell one row from another")
    records: dict[str, List] = {}
    for row, row_cells in zip(row_objects(value), cells, strict=True):
        if (text := key_text(row_cells, names)) in records:
            raise repeated_key(row_cells, names, name)
        records[text] = _record(row, row_cells)
    with transaction(state) as database:
        _open_state(database, os.fspath(state), names if records else None)
        stored: dict[str, str] = dict(database.execute("SELECT key, record FROM rows ORDER BY rowid"))
        changes = []
        for text, record in records.items():
            old = stored.pop(text, None)
            if old is not None and not is_whole:
                record = _with_lost_fields(_parsed(old), record)
            new = show(record)
            if old is None:
                changes.append(_change("added", record))
            elif old != new and (was := _differences(_parsed(old), record)):
                changes.append(_change("changed", record, was))
            if old != new:
                database.execute("INSERT OR REPLACE INTO rows VALUES (?, ?)", (text, new))
        if is_whole:
            changes += [_change("removed", _parsed(old)) for old in stored.values()]
            database.executemany("DELETE FROM rows WHERE key = ?", ((text,) for text in stored))
        yield List(changes)
        if not commit:
            database.rollback()


def _open_state(database: sqlite3.Connection, path: str, key: list[str] | None) -> None:
    """Makes the tables of a new state, and refuses a file that is something else."""
    (application,) = database.execute("PRAGMA application_id").fetchone()
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if not application and not database.execute("SELECT 1 FROM sqlite_master").fetchone():
        database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {STATE_VERSION}")
        database.execute("CREATE TABLE key (fields TEXT)")
        database.execute("CREATE TABLE rows (key TEXT PRIMARY KEY, record TEXT)")
    elif application != _APPLICATION_ID:
        raise SourceError(f"{path} is some other database; give --changes a file of its own")
    elif version > STATE_VERSION:
        raise SourceError(f"{path} has version {version}, and this htmlql reads up to {STATE_VERSION}")
    known = database.execute("SELECT fields FROM key").fetchone()
    if key and not known:
        database.execute("INSERT INTO key VALUES (?)", (json.dumps(key),))
    elif key and (earlier := json.loads(known[0])) != key:
        raise UsageError(f"{path} knows its rows by {', '.join(earlier)}; keep that key, or start a new file")


def _record(row: Object, cells: dict[str, Cell]) -> List:
    """A row that is no record, such as a lone text, gets the fields that it has in CSV."""
    fields = fields_of(row) if isinstance(row, List) else ()
    record = fields or [Attributed(*cell) for cell in cells.items()]
    for field in record:
        if field.attribute in _OWN_FIELDS:
            raise UsageError(f"changes have a field {field.attribute} of their own; give yours another name")
    return List(record)


def _parsed(stored: str) -> List:
    return List(members(parse(stored, limits=_ANY_DEPTH)))


def _change(kind: str, record: List, was: List | None = None) -> List:
    return List([Attributed("Change", kind), *record, Attributed("Was", was)])


def _differences(old: List, new: List) -> List:
    """The old value of each field that differs. A missing field is null, and 6 is 6.00."""
    before, now = _by_name(old), _by_name(new)
    return List(
        Attributed(name, before.get(name))
        for name in now | before
        if plain_data(before.get(name), Decimal) != plain_data(now.get(name), Decimal)
    )


def _with_lost_fields(old: List, new: List) -> List:
    """`new`, with the old value of each field that a failed page may have taken something from."""
    before, now = _by_name(old), _by_name(new)
    lost = {name for name, value in before.items() if _is_less(now.get(name), value)}
    if not lost:
        return new
    return List(
        field
        for name in before | now
        for field in fields_of(old if name in lost else new)
        if text_of(field.attribute) == name
    )


def _is_less(part: Object, whole: Object) -> bool:
    """Whether `part` is `whole`, but for nulls and missing members at any depth."""
    if part is None or part == whole:
        return True
    if isinstance(part, Attributed) and isinstance(whole, Attributed):
        return part.attribute == whole.attribute and _is_less(part.value, whole.value)
    if not isinstance(whole, List):
        return False
    known = set(whole)
    return all(each in known or any(_is_less(each, other) for other in whole) for each in members(part))


def _by_name(record: List) -> dict[str, Object]:
    found: dict[str, list[Object]] = {}
    for field in fields_of(record):
        found.setdefault(text_of(field.attribute), []).append(field.value)
    return {name: values[0] if len(values) == 1 else List(values) for name, values in found.items()}
