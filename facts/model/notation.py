"""Object notation and `.cm` files: parsing them, and the names that print them."""

from __future__ import annotations

import re

from htmlql.facts.errors import QueryError
from htmlql.facts.limits import Limits
from htmlql.facts.model.decimals import PLAIN_NUMBER, as_number
from htmlql.facts.model.objects import Attributed, Link, List, Object, pretty, show
from htmlql.facts.model.quoting import printable, quote

__all__ = ["CM_HEADER", "parse", "parse_cm", "pretty", "printable", "quote", "show", "web_object"]

CM_VERSION = 1
CM_HEADER = f"# htmlql objects, version {CM_VERSION}"

# Patterns stay text until something is parsed: most runs only print.
_VERSION = r"(?i)\s*#\s*htmlql objects, version (\d{1,9})"
_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_WORD = r"\w++(?:(?:-++|(?<=\d)\.(?=\d))\w++)*+"
_TOKEN = rf"""(?x) (?:\s++|\#[^\r\n]*+)*+ (?:
      (?P<string>{_STRING})
    | (?P<words>{_WORD}(?:[^\S\n]++{_WORD})*+ | -[0-9]+(?:\.[0-9]+)?)
    | (?P<arrow>=>|⇒)
    | (?P<anchor>[<⟨](?:{_STRING}|[^\s,<>⟨⟩"$][^\s,<>⟨⟩]*+|)[>⟩])
    | (?P<end>\Z)
    | (?P<sign>.))"""
_HINTS = {
    '"': "this quotation is not closed on its line",
    "<": 'an anchor is <url>, with no spaces or commas, or <"any text">',
    "$": "objects hold no variables; put a text that has $ in double quotes",
}


def web_object(url: str, value: Object) -> str:
    """One page of a `.cm` file."""
    return f"{quote(url)} : {pretty(value)}."


def parse(text: str, file: str = "object", limits: Limits = Limits()) -> Object:
    """Raises `QueryError`."""
    reader = _Reader(text, file, limits)
    value = reader.whole_object()
    reader.finish()
    return value


def parse_cm(text: str, file: str = "object", limits: Limits = Limits()) -> list[tuple[str | None, Object]]:
    """Each Web object with its address, or the file's one object with `None`. Raises `QueryError`."""
    declared = re.match(_VERSION, text)
    if declared and int(declared[1]) > CM_VERSION:
        message = f"this file has version {declared[1]}, and this htmlql reads up to {CM_VERSION}"
        raise QueryError(message, text, declared.start(1), len(declared[1]), "upgrade htmlql", file)
    reader = _Reader(text, file, limits)
    pages: dict[str | None, Object] = {}
    while reader.kind != "end":
        start = reader.start
        value = reader.whole_object()
        if not pages and reader.kind != ":":
            reader.finish()
            return [(None, value)]
        if not isinstance(value, str):
            raise QueryError("expected a page's address", text, start, file=file)
        if value in pages:
            raise QueryError("an earlier page has this address", text, start, len(value), file=file)
        reader.expect(":", "':' after the address")
        pages[value] = reader.whole_object()
        if reader.kind != "end":
            reader.expect(".", "a full stop after the page")
    return list(pages.items())


class _Reader:
    """Recursive descent, one token ahead. A sign is its own `kind`."""

    kind: str
    token: str
    start: int

    def __init__(self, text: str, file: str, limits: Limits) -> None:
        self._text = text
        self._file = file
        self._max_depth = limits.max_depth
        self._tokens = re.finditer(_TOKEN, text)
        self._advance()

    def _advance(self) -> None:
        found = next(self._tokens)
        kind = str(found.lastgroup)
        self.token = found[kind]
        self.start = found.start(kind)
        self.kind = self.token if kind == "sign" else kind

    def _error(self, message: str, hint: str = "") -> QueryError:
        start = len(self._text.rstrip()) if self.kind == "end" else self.start
        return QueryError(message, self._text, start, len(self.token), hint, self._file)

    def _unexpected(self, wanted: str) -> QueryError:
        if self.kind == "end":
            return self._error(f"expected {wanted}, but the text ends")
        hint = _HINTS.get(self.kind, "put a text that has punctuation in double quotes")
        known = len(self.kind) > 1 or self.kind in "{},"
        return self._error(f"expected {wanted}, not {self.token[:40]!r}", "" if known else hint)

    def expect(self, kind: str, wanted: str) -> None:
        if self.kind != kind:
            raise self._unexpected(wanted)
        self._advance()

    def finish(self) -> None:
        if self.kind == ".":
            self._advance()
        if self.kind != "end":
            raise self._unexpected("nothing after the object")

    def whole_object(self) -> Object:
        try:
            return self._object(0)
        except RecursionError:
            raise self._error("objects nest deeper than Python can follow") from None

    def _object(self, depth: int) -> Object:
        if depth > self._max_depth:
            raise self._error(f"objects nest more than {self._max_depth} deep", "raise --max-depth")
        value = self._simple_object(depth)
        if self.kind == "anchor":
            inside = self.token[1:-1]
            value = Link(value, self._unquote(inside) if inside.startswith('"') else inside)
            self._advance()
        if self.kind != "arrow":
            return value
        self._advance()
        return Attributed(value, self._object(depth + 1))

    def _simple_object(self, depth: int) -> Object:
        value: Object
        if self.kind == "{":
            self._advance()
            found = [] if self.kind == "}" else [self._object(depth + 1)]
            while self.kind == ",":
                self._advance()
                found.append(self._object(depth + 1))
            self.expect("}", "',' or '}'")
            return List(found)
        if self.kind == "(":
            self._advance()
            value = self._object(depth + 1)
            self.expect(")", "')'")
            return value
        if self.kind == "string":
            value = self._unquote(self.token)
        elif self.kind == "words":
            value = self._bare_constant()
        else:
            raise self._unexpected("an object")
        self._advance()
        return value

    def _bare_constant(self) -> Object:
        if not PLAIN_NUMBER.fullmatch(self.token) or re.match("0[0-9]", self.token):
            return None if self.token == "null" else " ".join(self.token.split())
        try:
            return as_number(self.token)
        except OverflowError as error:
            raise self._error(str(error), "put it in double quotes to keep it as text") from None

    def _unquote(self, string: str) -> str:
        if "\\" not in string:
            return string[1:-1]
        import json

        try:
            return str(json.loads(string, strict=False))
        except ValueError:
            raise self._error("this text has an unknown escape", r"write a backslash as \\") from None
