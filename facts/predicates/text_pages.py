"""`json(…)` and `html(…)` used as a page, as in `json($Script) : {*price => $P}`.

Such a page's address holds the whole call, so a worker can read and match it like any other page.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Protocol

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import PageError
from htmlql.facts.limits import Limits
from htmlql.facts.model.objects import Attributed, Line, Link, List, Number, Object, line, text_of
from htmlql.facts.predicates.functions import FUNCTIONS, NotComputable
from htmlql.facts.predicates.functions.addresses import base_address
from htmlql.facts.predicates.functions.embedded import as_page
from htmlql.facts.predicates.functions.function import Partial
from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.facts.tuples import NamedTuple

TEXT_READERS = ("json", "html")
_SCHEME = "text:"


@lru_cache(maxsize=4)
def text_page(site: str, function: str, *arguments: Object) -> str | None:
    """The address. Cached, since each match beside the text asks for it."""
    if None in arguments:
        return None
    return _SCHEME + json.dumps([site, function, *map(_encoded, arguments)], ensure_ascii=False)


def is_text_page(address: str) -> bool:
    return address.startswith(_SCHEME)


class TextPage(NamedTuple):
    """The `Loadable` of such an address."""

    address: str

    def call(self) -> tuple[str, str, list[Object]]:
        """Its site, its function and its arguments."""
        site, function, *arguments = json.loads(self.address.removeprefix(_SCHEME))
        return site, function, list(map(_decoded, arguments))

    def load(self, limits: Limits) -> Document:
        _, function, (text, *rest) = self.call()
        try:
            if function == "html":
                return Document(as_page(text_of(text)), base_address(rest[0]) if rest else None, "text/html")
            return Document(
                b"", converted=(FUNCTIONS[function].call(ReadSettings(limits=limits), text, *rest),)
            )
        except Partial as part:
            return Document(
                b"",
                converted=(part.value,),
                warnings=(Diagnostic(Code.DATA_BROKEN, f"{function}() {part.gap}"),),
            )
        except NotComputable as fault:
            raise PageError(str(fault)) from None

    def __str__(self) -> str:
        site, function, _ = self.call()
        return f"{function}() at {site}"


class _Calls(Protocol):
    answered: set[str]

    def function(self, name: str) -> Callable[..., Object]: ...

    def warn(self, site: str, message: str, example: Object) -> None: ...


def note_text_page(calls: _Calls, address: str, failure: str | None) -> None:
    """A text that cannot be read is no failed page. It gets the warning that the function would give."""
    if failure is None:
        calls.answered.add(json.JSONDecoder().raw_decode(address, len(_SCHEME) + 1)[0])
        return
    site, function, arguments = TextPage(address).call()
    if calls.function(function)(site, *arguments) is not None:
        calls.warn(site, f"{function}() gave no page: {failure}", arguments[0])


def _encoded(value: Object) -> Any:
    if isinstance(value, Attributed):
        return ["=>", _encoded(value.attribute), _encoded(value.value), value.joint]
    if isinstance(value, Link):
        return ["<>", _encoded(value.label), value.url]
    if isinstance(value, List):
        return ["{}", list(map(_encoded, value)), value.text if isinstance(value, Line) else None]
    return ["0", str(value)] if isinstance(value, Number) else value


def _decoded(value: Any) -> Object:
    match value:
        case ["=>", attribute, held, joint]:
            return Attributed(_decoded(attribute), _decoded(held), joint)
        case ["<>", label, url]:
            return Link(_decoded(label), url)
        case ["{}", members, text]:
            parts = list(map(_decoded, members))
            return List(parts) if text is None else line(parts, text)
        case ["0", digits]:
            return Number(digits)
    plain: str | None = value
    return plain
