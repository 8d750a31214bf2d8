"""Reads a JavaScript literal without running anything.

chompjs turns a literal into JSON, but takes any code in it for a text. So the code is taken out first.
"""

from __future__ import annotations

import json
import re
from base64 import b64decode
from collections.abc import Callable
from urllib.parse import unquote

from htmlql.facts.errors import PageError
from htmlql.facts.limits import Limits
from htmlql.facts.model.objects import List, Object
from htmlql.facts.reading.formats.json_data import MalformedJson, first_json, from_json

# No string starts at an escaped mark, or one that is cut off would be scanned again from each of them.
STRING = r"""(?<!\\)(?:"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`)"""
COMMENT = r"(?<![:\\])//[^\n]*+|/\*.*?(?:\*/|\Z)"
REGEX = r"/(?![/*])(?:[^/\\\n\[]|\\.|\[(?:[^]\\\n]|\\.){0,200}+\]){1,500}+/[a-z]*+"
NUMBER = r"-?(?:0[xX][\da-fA-F]++|(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?)"
CALLED_FUNCTION = r"\(\s*+function\s*+\([\w$,\s]*+\)\s*+\{(?=\s*+(?:return\b|[\w$]++[.\[]))"
"""Nuxt 2 writes each repeated value once, as an argument: `(function(a){return {x:a,y:a}}(1))`."""

_TOKEN = re.compile(
    rf"(?s)(?:\s++|{COMMENT})*+(?:(?P<string>{STRING})|(?P<constant>{NUMBER}(?![\w$])|![01]\b|void 0\b)"
    r"|(?P<name>[\w$]++(?:\.[\w$]++)*+)|(?P<mark>=>|.|\Z))"
)
_REGEX = re.compile(REGEX)
_CONSTANTS = {
    **dict.fromkeys(("true", "!0", "True"), "true"),
    **dict.fromkeys(("false", "!1", "False"), "false"),
    **dict.fromkeys(("null", "undefined", "void 0", "NaN", "None"), "null"),
}
_DECODERS: dict[str, Callable[[str], str]] = {
    "decodeURIComponent": lambda text: unquote(text, errors="strict"),
    "atob": lambda text: b64decode(text + "==").decode(),
}
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
_AFTER_VALUE = (",", ";", "", *_CLOSING)
_IS_FUNCTION = re.compile(r"(?:async\s*)?(?:function\b|(?:[\w$]++|\([^()]*+\))\s*=>)").match
_ESCAPE = re.compile(r"(?s)\\(?:x([\da-fA-F]{2})|u\{0*(10[\da-fA-F]{4}|[\da-fA-F]{1,5})\}|(.))")
_NOT_IN_JSON = {"\n": "", "v": "\\u000b", "0": "\\u0000"}
_MOST_GROWTH = 100


class Literal:
    """The literal that begins at `start`. A part that only running the script would give is null."""

    def __init__(self, text: str, start: int, limits: Limits, *, has_code: bool = True) -> None:
        """Without `has_code`, the text was meant to be JSON, so a bare word in it is read as a string."""
        self._text, self._limits, self._has_code = text, limits, has_code
        self.computed: list[str] = []
        """The source of each part that was made null because it is code."""
        self._arguments: dict[str, str | None] = {}
        self._fillings: dict[str, list[tuple[str, int]]] = {}
        """For an argument that the function fills in: each key, and where its value is written."""
        self._room = min(limits.max_bytes, _MOST_GROWTH * len(text))
        self.end = start
        """Where the part read so far ends."""
        self._go_to(start)

    def read(self) -> tuple[Object] | None:
        """None if all of it is computed. Raises `PageError`."""
        try:
            plain = self._called_function() if self._token == "(" else self._operand(0)
        except RecursionError:
            raise PageError(f"it nests more than {self._limits.max_depth} deep (--max-depth)") from None
        if plain is None:
            return None
        # chompjs reads only containers, so the value goes into one more.
        limits = self._limits._replace(max_depth=self._limits.max_depth + 1)
        values = first_json(_as_json(f"[{plain}]"), 0, limits)[0]
        assert isinstance(values, List)
        return (values[0],)

    def _go_to(self, offset: int) -> None:
        found = _TOKEN.match(self._text, offset)
        assert found and found.lastgroup
        self._kind, self.end = found.lastgroup, offset
        self._token = found[self._kind]
        self._start, self._token_end = found.span(self._kind)

    def _next(self) -> str:
        token = self._token
        self._go_to(self._token_end)
        return token

    def _takes(self, token: str) -> bool:
        return self._token == token and bool(self._next())

    def _value(self, depth: int) -> str:
        start = self._start
        plain = self._operand(depth)
        if plain is not None and self._token in _AFTER_VALUE:
            return plain
        self._skip_code(start)
        source = self._text[start : self.end]
        if not source:
            raise MalformedJson("a value is missing")
        if not self._has_code or _REGEX.fullmatch(source):
            return json.dumps(source)
        if not _IS_FUNCTION(source):
            self.computed.append(source[:60])
        return "null"

    def _operand(self, depth: int) -> str | None:
        """A value without its code, or None if it is code. Either way, it stops outside any bracket."""
        if depth > self._limits.max_depth:
            raise RecursionError
        token = self._token
        if token in ("{", "["):
            return self._container(depth + 1)
        if token in _CONSTANTS or self._kind == "constant":
            # chompjs takes the `null` of `[null,1]` for a text, unless spaces follow.
            return _CONSTANTS.get(self._next(), token) + "  "
        if token in self._arguments:
            return self._argument(self._next(), depth)
        if token not in ("JSON.parse", "Object.freeze"):
            return self._string(depth)
        self._next()
        if not self._takes("("):
            return None
        inner = self._string(depth + 1) if token == "JSON.parse" else self._operand(depth + 1)
        if not self._closes_call() or inner is None:
            return None
        if token == "Object.freeze":
            return inner
        from_json(written := _text_of(inner), self._limits)
        return Literal(written, 0, self._limits, has_code=False)._value(depth)

    def _string(self, depth: int) -> str | None:
        """A string, a sum such as `"a" + "b"`, or a decoded one such as `atob("…")`. Else None."""
        parts = []
        while depth <= self._limits.max_depth:
            if self._kind == "string" and not (self._token[0] == "`" and "${" in self._token):
                parts.append(self._next())
            elif (decode := _DECODERS.get(self._token)) and self._next() and self._takes("("):
                inner = self._string(depth + 1)
                if not self._closes_call() or inner is None:
                    return None
                try:
                    parts.append(json.dumps(decode(_text_of(inner))))
                except ValueError:
                    raise MalformedJson("a text in it cannot be decoded") from None
            else:
                return None
            if not self._takes("+"):
                return parts[0] if len(parts) == 1 else json.dumps("".join(map(_text_of, parts)))
        raise RecursionError

    def _closes_call(self) -> bool:
        """Goes past the call's end, and tells whether it stood there already."""
        is_at_end = self._token == ")"
        self._skip_code(self._start, until=(")",))
        self._next()
        return is_at_end

    def _container(self, depth: int) -> str:
        opening, members = self._next(), []
        closing = _CLOSING[_OPENING.index(opening)]
        while not self._takes(closing):
            if self._text.startswith("...", self._start):
                raise MalformedJson("a part of it is spread from elsewhere")
            if opening == "{":
                members.append(self._field(depth))
            else:
                members.append("null  " if self._token == "," else self._value(depth))
            if not self._takes(",") and self._token != closing:
                raise MalformedJson("it is not a JavaScript literal")
        return "{" + ",".join(members) + "}" if opening == "{" else "[" + ",".join(members) + "]"

    def _field(self, depth: int) -> str:
        start, kind, name = self._start, self._kind, self._next()
        key = name if kind == "string" else json.dumps(name)
        if kind != "mark" and self._takes(":"):
            return f"{key}:{self._value(depth)}"
        if kind == "name" and self._token in (",", "}"):
            self._go_to(start)
            return f"{key}:{self._value(depth)}"
        if kind != "name" or self._token != "(" or not self._has_code:
            raise MalformedJson("it is not a JavaScript literal")
        self._skip_code(self._start)  # A method.
        return f"{key}:null  "

    def _skip_code(self, start: int, until: tuple[str, ...] = _AFTER_VALUE) -> None:
        """Goes to the end of the expression that began at `start`."""
        depth, follows_value = 0, self._start != start
        while depth or self._token not in until:
            if self._token in ("", '"', "'", "`") or (self._token in _CLOSING and not depth):
                raise MalformedJson("it does not end")
            if self._kind == "string" and follows_value and not depth and self._token[0] != "`":
                raise MalformedJson("a comma is missing")
            depth += (self._token in _OPENING) - (self._token in _CLOSING)
            regex = self._token == "/" and not follows_value and _REGEX.match(self._text, self._start)
            is_keyword = self._token in ("return", "typeof", "case", "in", "void")
            follows_value = bool(regex) or self._token in _CLOSING or not (self._kind == "mark" or is_keyword)
            self._go_to(regex.end() if regex else self._token_end)

    def _called_function(self) -> str | None:
        """The value of a `CALLED_FUNCTION`. None if it does more than fill in its arguments and return."""
        body = self._text.index("{", self._start)
        names = re.findall(r"[\w$]+", self._text[self._start : body])[1:]
        self._go_to(body + 1)
        while self._token != "return":
            name, _, key = self._next().partition(".")
            if not key and self._takes("["):
                key = self._next()
                key = key if self._takes("]") else ""
            if not key or ("." in key and key[0] not in "'\"") or not self._takes("="):
                return None
            self._fillings.setdefault(name, []).append((key, self._start))
            self._skip_code(self._start)
            if not self._takes(";"):
                return None
        returned = self._token_end
        self._skip_code(self._start, until=("}",))
        self._next()
        self._takes(")")
        if not self._takes("(") or not self._fillings.keys() <= set(names):
            return None
        given: list[str | None] = []
        while not self._takes(")"):
            is_array = self._token == "Array"
            given.append("[]" if is_array else self._value(1))
            self._skip_code(self._start)
            self._takes(",")
        self._arguments = dict(zip(names, given + ["null  "] * len(names), strict=False))
        self._go_to(returned)
        plain = self._operand(0)
        return plain if self._token in (";", "}") else None

    def _argument(self, name: str, depth: int) -> str | None:
        """An argument's value, with what the function fills in. None where it refers to itself."""
        if fillings := self._fillings.pop(name, None):
            empty, self._arguments[name], after = self._arguments[name], None, self.end
            values = {}
            for key, start in fillings:
                self._go_to(start)
                values[key] = self._value(depth + 1)
            self._go_to(after)
            if empty == "[]" and list(values) == list(map(str, range(len(values)))):
                self._arguments[name] = f"[{','.join(values.values())}]"
            elif empty == "{}":
                self._arguments[name] = "{" + ",".join(map(":".join, values.items())) + "}"
        plain = self._arguments[name]
        self._room -= len(plain or "")
        if self._room < 0:
            raise PageError("its repeated values would make it too large")
        return plain


def _text_of(string: str) -> str:
    try:
        (text,) = json.loads(_as_json(f"[{string}]"), strict=False)
    except ValueError:
        raise MalformedJson("a text in it is broken") from None
    return str(text)


def _as_json(literal: str) -> str:
    from chompjs import parse_js_object

    try:
        return _ESCAPE.sub(_json_escape, parse_js_object(literal.replace("\0", "\ufffd"), loader=str))
    except ValueError:
        raise MalformedJson("it is not a JavaScript literal") from None


def _json_escape(found: re.Match[str]) -> str:
    if digits := found[1] or found[2]:
        return json.dumps(chr(int(digits, 16)))[1:-1]
    return found[0] if found[3] in '"\\/bfnrtu' else _NOT_IN_JSON.get(found[3], found[3])
