"""Data in a page's scripts: a JavaScript literal among code, and a block of JSON that a template spoiled."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape

from htmlql.facts.errors import PageError
from htmlql.facts.limits import Limits
from htmlql.facts.model.objects import Attributed, List, Object, members
from htmlql.facts.reading.formats.javascript import CALLED_FUNCTION, COMMENT, NUMBER, REGEX, STRING, Literal
from htmlql.facts.reading.formats.json_data import MalformedJson, first_json, from_json
from htmlql.facts.reading.formats.next_data import CUT, STREAM, streamed_data
from htmlql.facts.reading.formats.nuxt_data import FLAT_START, NUXT_DATA, is_flattened, unflattened

_GAP = r"(?:\s++|//[^\n]{0,500}+\n|/\*.{0,500}?\*/){0,100}+"
# A brace may open a block of code, and a square bracket an index or a remark in prose.
_OBJECT = rf"\{{(?={_GAP}(?:\}}|(?:{STRING}|[\w$]++)\s*+:))"
_ARRAY = rf"\[(?={_GAP}(?:[\[\]{{'\"]|(?:{NUMBER}|true|false|null|![01])\s*+[,\]]))"
_PARSE_CALL = r"JSON\.parse\(\s*+(?=(?:(?:decodeURIComponent|atob)\(\s*+)*+['\"`])"
_ANY_LITERAL = re.compile(
    rf"(?s)(?P<literal>{_OBJECT}|(?:(?<==)|(?<== ))\{{|(?<![\w$)\]]){_ARRAY}|{_PARSE_CALL})"
    rf"|(?<![\w\\])(?:{STRING})|{COMMENT}|(?<=[(=,:])\s*+{REGEX}"
)
_EMPTY = re.compile(r"\{\s*\}|\[\s*\]")
# What stands between a name and its value, as in `name"] = name || Object.freeze(`.
_ASSIGNMENT = r"""(?:["']\]?)?(?:\.push)?\s*+(?:\|\|=|\?\?=|=(?![=>])|[:(,])"""
_VALUE = (
    rf"{_GAP}(?:[\w$.]++\s*+\|\|\s*+|Object\.freeze\()?"
    rf"(?P<literal>[{{\[]|{_PARSE_CALL}|{CALLED_FUNCTION}"
    rf"|(?:{STRING}(?:\s*+\+\s*+{STRING})*+|{NUMBER}|true|false|null)(?=[ \t]*+(?:[,;)}}\n]|//|\Z)))"
)
_ONLY_A_CALL = re.compile(rf"\s*+([\w$][\w$. ]{{0,80}}+)=\s*+(?={CALLED_FUNCTION})")
_METHOD_CALL = re.compile(r"\.[\w$]++\(")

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


def from_script(
    text: str, name: str = "", limits: Limits = Limits(), gaps: list[str] | None = None
) -> Object:
    """The first literal that is not empty, or the first that is assigned to `name`. Raises `PageError`.

    Adds to `gaps` what the value lacks.
    """
    gaps = [] if gaps is None else gaps
    if not name:
        with suppress(MalformedJson):
            value, end = first_json(text, len(text) - len(text.lstrip()), limits)
            if not text[end:].strip():
                return unflattened(value, limits) if is_flattened(value) else value
        if re.match(_ENTITY_QUOTES, text):
            text = unescape(text)
    noticed: list[str] = []
    if packed := _packed_data(text, limits, noticed):
        holder, data = packed
        is_holder = not name or re.findall(r"[\w$]+", holder)[-1] in re.findall(r"[\w$]+", name)
        for value in [data] if is_holder else values_named(data, name):
            gaps += noticed
            return value
        if CUT in noticed and f'\\"{name}\\":' in text:
            raise MalformedJson(f"it {CUT}")
    is_found = False
    for found in _named(text, name) if name else _ANY_LITERAL.finditer(text):
        # Scripts often make an empty container before they fill it.
        if found["literal"] and not _EMPTY.match(text, found.start("literal")):
            return _literal(text, found.start("literal"), limits, gaps)
        is_found = is_found or bool(found["literal"])
    if is_found:
        if name and re.search(rf"{re.escape(name)}(?:\.[\w$]++|\[[^][]*+\])\s*+=(?!=)", text):
            gaps.append(f"passed over what the script adds to {name} later: name that part")
        return List()
    if name and re.search(rf"(?<![\w$]){re.escape(name)}\s*+=(?![=>])", text):
        raise NoData(f"only running the script would give {name}")
    raise NoData(f"it gives no data to {name}" if name else "it holds no JSON")


def _packed_data(text: str, limits: Limits, gaps: list[str]) -> tuple[str, Object] | None:
    """What Next.js and Nuxt write can be searched only once it is unpacked. Gives (variable, data)."""
    if (streamed := streamed_data(text, limits, gaps)) is not None:
        return STREAM, streamed
    if 'Reactive"' in text and (flat := re.search(FLAT_START, text)):
        return NUXT_DATA, unflattened(first_json(text, flat.start(), limits)[0], limits)
    if call := _ONLY_A_CALL.match(text):
        with suppress(NoData, MalformedJson):
            return call[1].strip(), _literal(text, call.end(), limits, gaps)
    return None


def values_named(value: Object, name: str) -> Iterator[Object]:
    if isinstance(value, Attributed):
        yield from [value.value] if value.attribute == name else values_named(value.value, name)
    elif isinstance(value, List):
        for member in value:
            yield from values_named(member, name)


def _named(text: str, name: str) -> Iterator[re.Match[str]]:
    before = r"(?<![\w$])" if re.match(r"[\w$]", name) else ""
    assignment = "" if name.endswith(("=", ":", "(", ",")) else _ASSIGNMENT
    comments = re.finditer(rf"(?s)(?:{STRING})|(?P<comment>{COMMENT})", text)
    passed = None
    for found in re.finditer(rf"(?s){before}{re.escape(name)}{assignment}{_VALUE}", text):
        while (not passed or passed.end() <= found.start()) and (following := next(comments, None)):
            passed = following
        if not (passed and passed["comment"] and passed.start() < found.start() < passed.end()):
            yield found


def _literal(text: str, start: int, limits: Limits, gaps: list[str]) -> Object:
    opening = text[start : start + 30]
    with suppress(MalformedJson):
        if opening[0] in "{[":
            value, end = first_json(text, start, limits)
            if not _METHOD_CALL.match(text, end):
                return value
    literal = Literal(text, start, limits)
    try:
        read = literal.read()
    except MalformedJson as fault:
        raise MalformedJson(f"the data that starts {opening!r} is broken: {fault}") from None
    if read is None:
        raise (NoData if opening[0] == "(" else MalformedJson)(
            f"only running {opening!r} would give its data"
        )
    if call := _METHOD_CALL.match(text, literal.end):
        gaps.append(f"gave a literal as it is before {call[0]}…)")
    gaps += [
        f"gave null for parts that only running the script would give, such as {each!r}"
        for each in literal.computed[:1]
    ]
    return read[0]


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
            (read,) = Literal(f"[{text}\n, 0]", 0, limits, has_code=False).read() or (None,)
            *values, end = members(read) or [None]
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
