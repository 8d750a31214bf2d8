"""Data in a page's scripts: a JavaScript literal among code, and a block of JSON that a template spoiled."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape

from htmlql.facts.errors import PageError
from htmlql.facts.limits import Limits
from htmlql.facts.model.objects import List, Object
from htmlql.facts.reading.formats.json_data import MalformedJson, first_json, from_json

# No string starts at an escaped mark, or one that is cut off would be scanned again from each of them.
_STRING = r"""(?<!\\)(?:"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`)"""
_COMMENT = r"(?<![:\\])//[^\n]*+|/\*.*?(?:\*/|\Z)"
_REGEX = r"/(?![/*])(?:[^/\\\n\[]|\\.|\[(?:[^]\\\n]|\\.){0,200}+\]){1,500}+/[a-z]*+"
_NUMBER = r"-?(?:0[xX][\da-fA-F]++|(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?)"
_GAP = r"(?:\s++|//[^\n]{0,500}+\n|/\*.{0,500}?\*/){0,100}+"
# A brace may open a block of code, and a square bracket an index or a remark in prose.
_OBJECT = rf"\{{(?={_GAP}(?:\}}|(?:{_STRING}|[\w$]++)\s*+:))"
_ARRAY = rf"\[(?={_GAP}(?:[\[\]{{'\"]|(?:{_NUMBER}|true|false|null|![01])\s*+[,\]]))"
_PARSE_CALL = r"JSON\.parse\(\s*+(?=['\"`])"
_ANY_LITERAL = re.compile(
    rf"(?s)(?P<literal>{_OBJECT}|(?:(?<==)|(?<== ))\{{|(?<![\w$)\]]){_ARRAY}|{_PARSE_CALL})"
    rf"|(?<![\w\\])(?:{_STRING})|{_COMMENT}|(?<=[(=,:])\s*+{_REGEX}"
)
_EMPTY = re.compile(r"\{\s*\}|\[\s*\]")
# What stands between a name and its value, as in `name"] = name || Object.freeze(`.
_ASSIGNMENT = r"""(?:["']\]?)?(?:\.push)?\s*+(?:\|\|=|\?\?=|=(?![=>])|[:(,])"""
_VALUE = (
    rf"{_GAP}(?:[\w$.]++\s*+\|\|\s*+|Object\.freeze\()?"
    rf"(?P<literal>[{{\[]|{_PARSE_CALL}"
    rf"|(?:{_STRING}|{_NUMBER}|true|false|null)(?=[ \t]*+(?:[,;)}}\n]|//|\Z)))"
)

_CONSTANTS = {"!0": "true", "!1": "false", "undefined": "null", "void 0": "null"}
_CONSTANTS |= {name: name for name in _CONSTANTS.values()}
_CODE = re.compile(
    rf"(?s){_STRING}|{_COMMENT}|(?<=[:\[,])\s*+(?P<constant>{'|'.join(_CONSTANTS)})(?={_GAP}[,\]}}])"
    rf"|(?<=:)\s*+(?!(?:{_STRING}|{_NUMBER}|true|false|null|NaN){_GAP}[,}}])"
    rf"(?P<expression>{_REGEX}|(?:{_STRING}|[^][(){{}},'\"`/]|/(?![/*])){{1,200}}+)(?={_GAP}[,}}])"
)
_ESCAPE = re.compile(r"(?s)\\(?:x([\da-fA-F]{2})|u\{0*(10[\da-fA-F]{4}|[\da-fA-F]{1,5})\}|(.))")
_NOT_IN_JSON = {"\n": "", "v": "\\u000b", "0": "\\u0000"}

_WRAPPING = r"^(?:\s|//(?=\s*<!)|/\*(?=\s*<!)|\*/|<!--|<!\[CDATA\[)+"
_ENDINGS = ("//", "/*", "*/", "-->", "]]>", ";")
_ENTITY_QUOTES = r"[\s\[]*\{\s*&(?:quot|#0*34|#x22);"
# A quotation mark ends a string only if what follows could follow a string.
_AFTER_STRING = (
    r"""\s*+(?:[:\]}]|\Z|,\s*+(?:[-"\[\]{},\d]|true|false|null)|"[^"\n]*+"\s*+:)|[ \t]*+\n\s*+\""""
)
_LOOSE_TOKEN = re.compile(rf'(?s)"(?:[^"\\]++|\\.|"(?!{_AFTER_STRING}))*+"?|[][{{}}:,]|[^][{{}}:,"\s]++')


class NoData(PageError):  # noqa: N818
    """The text has no literal at all, or none under the name that was asked for."""


def from_script(text: str, name: str = "", limits: Limits = Limits()) -> Object:
    """The first literal that is not empty, or the first that is given to `name`. Raises `PageError`."""
    if not name:
        with suppress(MalformedJson):
            value, end = first_json(text, len(text) - len(text.lstrip()), limits)
            if not text[end:].strip():
                return value
        if re.match(_ENTITY_QUOTES, text):
            text = unescape(text)
    is_found = False
    for found in _named(text, name) if name else _ANY_LITERAL.finditer(text):
        if found["literal"]:
            # Scripts often make an empty container before they fill it.
            if not _EMPTY.match(text, found.start("literal")):
                return _literal(text, found, limits)
            is_found = True
    if not is_found:
        raise NoData(f"it gives no data to {name}" if name else "it holds no JSON")
    return List()


def _named(text: str, name: str) -> Iterator[re.Match[str]]:
    before = r"(?<![\w$])" if re.match(r"[\w$]", name) else ""
    assignment = "" if name.endswith(("=", ":", "(", ",")) else _ASSIGNMENT
    comments = re.finditer(rf"(?s)(?:{_STRING})|(?P<comment>{_COMMENT})", text)
    passed = None
    for found in re.finditer(rf"(?s){before}{re.escape(name)}{assignment}{_VALUE}", text):
        while (not passed or passed.end() <= found.start()) and (following := next(comments, None)):
            passed = following
        if not (passed and passed["comment"] and passed.start() < found.start() < passed.end()):
            yield found


def _literal(text: str, found: re.Match[str], limits: Limits) -> Object:
    start, opening = found.start("literal"), found["literal"]
    if opening.startswith("JSON"):
        if not (argument := re.compile(rf"(?s)({_STRING})\s*[,)]").match(text, found.end())):
            raise MalformedJson("the text that the script gives to JSON.parse is computed, or does not end")
        try:
            (written,) = json.loads(_as_json(f"[{argument[1]}]"), strict=False)
        except ValueError:
            raise MalformedJson("the text that the script gives to JSON.parse is broken") from None
        return from_json(written, limits)
    if opening not in "{[":
        return _from_javascript(f"[{opening}]", limits)[0]
    try:
        return first_json(text, start, limits)[0]
    except MalformedJson as fault:
        with suppress(MalformedJson):
            return _from_javascript(text[start:], limits)
        raise MalformedJson(f"the data that starts {text[start : start + 30]!r} is broken") from fault


def _from_javascript(text: str, limits: Limits) -> List:
    value = first_json(_as_json(text), 0, limits)[0]
    assert isinstance(value, List)
    return value


def _as_json(text: str) -> str:
    """The literal at the start of the text. An expression in it becomes its own source text."""
    from chompjs import parse_js_object

    try:
        written = parse_js_object(_CODE.sub(_plain_code, text).replace("\0", "\ufffd"), loader=str)
        written = _ESCAPE.sub(_json_escape, written)
    except ValueError:
        raise MalformedJson("it is not a JavaScript literal") from None
    return written


def _plain_code(found: re.Match[str]) -> str:
    """chompjs would take `!0` for a text, and stop at `60 * 1000` or a regular expression."""
    if found["expression"]:
        return json.dumps(found["expression"].strip())
    # It also takes the `null` of `[null,1]` for a text, unless spaces follow.
    return _CONSTANTS[found["constant"]] + "  " if found["constant"] else found[0]


def _json_escape(found: re.Match[str]) -> str:
    if digits := found[1] or found[2]:
        return json.dumps(chr(int(digits, 16)))[1:-1]
    return found[0] if found[3] in '"\\/bfnrtu' else _NOT_IN_JSON.get(found[3], found[3])


def from_json_block(text: str, limits: Limits = Limits()) -> Object:
    """A script that is meant to be JSON, such as JSON-LD. An empty one is `""`. Raises `PageError`."""
    text = re.sub(_WRAPPING, "", text).rstrip()
    while ending := next(filter(text.endswith, _ENDINGS), None):
        text = text.removesuffix(ending).rstrip()
    if not text:
        return ""
    if re.match(_ENTITY_QUOTES, text):
        text = unescape(text)
    try:
        return from_json(text, limits)
    except MalformedJson:
        with suppress(MalformedJson):
            return from_json(_mended(text), limits)
        with suppress(MalformedJson):
            # As one array, so that nothing after the first closing bracket is dropped unseen.
            *values, end = _from_javascript(f"[{text}\n, 0]", limits) or [None]
            if values and str(end) == "0" and all(isinstance(value, List) for value in values):
                return values[0] if len(values) == 1 else List(values)
        raise


def _mended(text: str) -> str:
    """With a template's slips put right: commas, a missing value, quotes in a text, a bracket too many."""
    pieces, depth = [""], 0
    for token in _LOOSE_TOKEN.findall(text):
        if pieces[-1] == ":" and token in ",}":
            pieces.append("null")
        if token == "," or (token in "]}" and not depth):
            continue
        if depth and token not in "]}:" and pieces[-1] not in "[{:":
            pieces.append(",")
        depth += (token in "[{") - (token in "]}")
        if token.startswith('"') and len(token) > 2:
            inside = re.sub(r'(?s)(\\.)|"', lambda found: found[1] or '\\"', token[1:-1])
            token = f'"{inside}{token[-1]}'
        pieces.append(token)
    return " ".join(pieces)
