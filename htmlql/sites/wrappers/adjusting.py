"""Applying a wrapper's rules to a page, before any query sees it."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from htmlql.driver.single import answer_page
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import SourceError, UsageError
from htmlql.facts.model.notation import show
from htmlql.facts.model.objects import Attributed, List, Object, members, text_of
from htmlql.facts.reading.read import decode_text
from htmlql.sites.wrappers.editing import Changes, IndexPath, chain, children, end_of, places
from htmlql.translator.datalog import Program
from htmlql.translator.translate import translate

if TYPE_CHECKING:
    from htmlql.facts.reading.html.markup import Markup

FORMAT = 2
HEADER = f"# htmlql wrapper, format {FORMAT}"
FORMAT_LINE = re.compile(r"(?im)^[ \t]*#\s*htmlql wrapper, format (\d{1,9})")
URL = "Url"
DISAGREEMENT = "ways-disagree"
_PARTS = {
    "add": ("Object",),
    "rename": ("At", "To"),
    "replace": ("At", "With"),
    "move": ("At",),
    "delete": ("At",),
}
_OPTIONS = {"add": ("Under", "Before"), "move": ("Under", "Before")}

_Record = dict[str, Object]


def read_wrapper(path: str | os.PathLike[str]) -> str:
    try:
        with open(path, "rb") as stream:
            return decode_text(stream.read())
    except OSError as error:
        raise SourceError(f"cannot read the wrapper {os.fspath(path)}: {error.strerror}") from None


def load_wrapper(path: str | os.PathLike[str]) -> Adjuster:
    return checked_wrapper(read_wrapper(path), os.fspath(path))


def checked_wrapper(text: str, file: str) -> Adjuster:
    check_format(text, file)
    adjuster = Adjuster(text, file)
    if "recognised" not in adjuster.program.results:
        raise UsageError(f"{file} is not a wrapper: no rule `recognised : {{$U}}` says which pages it is for")
    return adjuster


def check_format(text: str, file: str) -> None:
    """A file that names no format is taken to be in the first."""
    named = FORMAT_LINE.search(text)
    if named and int(named[1]) > FORMAT:
        raise UsageError(
            f"{file} is a wrapper in format {named[1]}, and this htmlql reads only up to {FORMAT}: upgrade it"
        )


@functools.lru_cache(maxsize=16)
def _program(text: str, file: str) -> Program:
    return translate(text, file=file)


class Adjuster(NamedTuple):
    """A wrapper, to be called on a page. It holds only text, so that it can be sent to worker processes."""

    text: str
    file: str

    @property
    def program(self) -> Program:
        return _program(self.text, self.file)

    def __call__(self, address: str, page: Markup | Object, value: Object) -> tuple[Object, list[Diagnostic]]:
        """The adjusted object and what did not fit; `value` itself if the page is not recognised."""
        results = answer_page(self.program, address, page, (value,))
        adjusted, misfits = adjust(results, value)
        doubts = fired(results, DISAGREEMENT) if results.get("recognised") else []
        return adjusted, [
            *(Diagnostic(Code.WRAPPER_MISFIT, each) for each in misfits),
            *(Diagnostic(Code.WAYS_DISAGREE, each) for each in doubts),
        ]


def fired(results: Mapping[str, Object], check: str) -> list[str]:
    """The messages in a result such as `warning`, without the addresses that they may have."""
    found = members(results.get(check) or List())
    return [text_of(each.attribute if isinstance(each, Attributed) else each) for each in found]


def adjust(results: dict[str, Object], value: Object) -> tuple[Object, list[str]]:
    """The page's object with a wrapper's results applied, and a message for each that did not fit."""
    if not results.get("recognised"):
        return value, []
    complaints = fired(results, "warning") + fired(results, "error")
    # What is added comes first, so that other objects can be moved under it.
    for actions in (("add",), ("rename", "replace", "move", "delete")):
        changes = Changes()
        for action in actions:
            for record in records_of(results, action):
                try:
                    _plan(changes, value, action, record)
                except _Unfit as fault:
                    complaints.append(f"cannot {action}: {fault}")
        value = changes.apply(value)
    return _with_fields(value, results), list(dict.fromkeys(complaints))


def records_of(results: Mapping[str, Object], name: str) -> Iterator[_Record]:
    for record in members(results.get(name) or List()):
        yield {
            text_of(each.attribute): each.value for each in members(record) if isinstance(each, Attributed)
        }


class _Unfit(Exception):  # noqa: N818
    """An edit cannot be made on this page."""

    pass


def _plan(changes: Changes, page: Object, action: str, record: _Record) -> None:
    """Adds one edit to the changes."""
    allowed = (*_PARTS[action], *_OPTIONS.get(action, ("Every",)))
    if not set(_PARTS[action]) <= set(record) <= set(allowed):
        raise _Unfit(
            f"each member needs {' and '.join(_PARTS[action])}, and can have only {', '.join(allowed)}"
        )
    if action == "add":
        changes.added[_destination(page, record)].append(record["Object"])
        return
    for place in _places(page, record["At"], every=record.get("Every") == "yes"):
        if action == "delete":
            changes.removed.add(place)
        elif action == "replace":
            changes.values[place] = record["With"]
        elif action == "rename":
            if not isinstance(chain(page, place)[-1], Attributed):
                raise _Unfit(f"{show(record['At'])} is not an attribute")
            changes.names[place] = record["To"]
        else:
            _move(changes, place, _destination(page, record))


def _move(changes: Changes, place: IndexPath, to: IndexPath) -> None:
    origins = {origin: target for target, moved in changes.moved.items() for origin in moved}
    outer = to[:-1]
    while outer:
        if outer == place:
            raise _Unfit("an object would end up inside itself")
        outer = origins.get(outer, outer)[:-1]
    changes.move(place, to)


def _places(page: Object, path: Object, every: bool = False) -> list[IndexPath]:
    labels, rest = [], path
    while isinstance(rest, Attributed):
        labels.append(text_of(rest.attribute))
        rest = rest.value
    found = places(page, [*labels, text_of(rest)])
    if not found or (len(found) > 1 and not every):
        raise _Unfit(f"{show(path)} " + ("matches more than once" if found else "is missing"))
    return found


def _destination(page: Object, record: _Record) -> IndexPath:
    under = _places(page, record["Under"])[0] if "Under" in record else ()
    if under and not isinstance(chain(page, under)[-1], Attributed | List):
        raise _Unfit(f"{show(record['Under'])} is not an attribute")
    end = end_of(page, under)
    before = places(
        List(children(chain(page, under)[-1])) if under else page, [text_of(record.get("Before"))]
    )
    return next(((*under, place[0]) for place in before if len(place) == 1 and "Before" in record), end)


def _with_fields(page: Object, results: dict[str, Object]) -> List:
    """Each field replaces the attribute of its name, or else is added at the top."""
    fields = next(records_of(results, "records"), {})
    rows = [
        List(Attributed(name, value, None) for name, value in row.items() if name != URL)
        for row in records_of(results, "rows")
    ]
    if rows:
        fields["Records"] = List(rows)
    changes = Changes()
    for name, value in fields.items():
        if name != URL and value is not None:
            if (place := _namesake(page, name, value)) is None:
                changes.added[0,].append(Attributed(name, value))
            else:
                changes.values[place] = value
    return changes.apply(page)


def _namesake(page: Object, name: str, value: Object) -> IndexPath | None:
    """The attribute with this name; of several, the one that the value came from."""
    found = {place: chain(page, place)[-1] for place in places(page, [name])}
    texts = {place: text_of(each.value) for place, each in found.items() if isinstance(each, Attributed)}
    if len(texts) > 1:
        texts = {
            place: text for place, text in texts.items() if all(text_of(v) in text for v in members(value))
        }
    return next(iter(texts), None)
