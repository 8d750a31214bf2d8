"""XML to objects: an element is `tag => contents`. Entities are neither fetched nor expanded."""

from __future__ import annotations

import re
from functools import partial
from html import unescape
from html.entities import html5
from xml.parsers import expat

from htmlql.facts.errors import PageError
from htmlql.facts.limits import Limits
from htmlql.facts.model.objects import Attributed, List, Object, line
from htmlql.facts.model.plain_data import is_xml_attribute
from htmlql.facts.reading.formats.plain_text import tidy

_SLIP = re.compile(
    r"(?s)<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|&(?!(?:amp|lt|gt|quot|apos);)"
    r"(?:(?P<numbered>(?:#\d{1,8};|#[xX][\da-fA-F]{1,6};)(?:&#(?:5[67]\d{3}|[xX][dD][c-fC-F][\da-fA-F]{2});)?)"
    r"|(?P<name>\w+;))?|<(?=[\s\d=$])"
)
_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def from_xml(text: str, limits: Limits = Limits()) -> List:
    """Raises `PageError`."""
    builder = _Builder(limits.max_depth)
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = builder.open
    parser.EndElementHandler = builder.close
    parser.CharacterDataHandler = builder.pieces.append
    parser.EntityDeclHandler = parser.SkippedEntityHandler = _refuse_entity
    body = text.lstrip()
    mended = _SLIP.sub(partial(_mended, has_dtd="<!DOCTYPE" in body[:4096]), body)
    try:
        parser.Parse(_FORBIDDEN.sub(" ", mended).encode(errors="replace").decode(), True)
    except expat.ExpatError as error:
        line = error.lineno + text.count("\n", 0, len(text) - len(body))
        fault = expat.errors.messages[error.code]
        raise PageError(f"malformed XML at line {line}, column {error.offset + 1}: {fault}") from None
    return List(builder.open_elements[0])


def _mended(found: re.Match[str], has_dtd: bool) -> str:
    """Feeds are written as if they were HTML: with `&nbsp;` and its like, `Q&A`, and `a < b`."""
    written, name = found[0], found["name"]
    if written.startswith("<!") or (has_dtd and name and name not in html5):
        return written
    if name in html5:
        written = html5[name]
    elif found["numbered"]:
        codes = [int(code[1:], 16) if code[0] in "xX" else int(code) for code in written[2:-1].split(";&#")]
        # Programs in Java and JavaScript write an emoji as its two halves in UTF-16.
        halves = "".join(chr(code) if code >> 11 == 0x1B else unescape(f"&#{code};") or " " for code in codes)
        written = halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return "".join(f"&#{ord(each)};" if each in "&<>\"'\t\n\r" else each for each in written)


def _refuse_entity(name: str, *_: object) -> None:
    raise PageError(f"the XML has its own entity &{name};, and htmlql expands none")


class _Builder:
    def __init__(self, max_depth: int) -> None:
        self.open_elements: list[list[Object]] = [[]]
        self.pieces: list[str] = []
        self._max_depth = max_depth

    def open(self, tag: str, attributes: dict[str, str]) -> None:
        self._end_text()
        # An element is two levels: the attributed object, and the list in it.
        if 2 * len(self.open_elements) > self._max_depth:
            raise PageError(f"the XML nests more than {self._max_depth} objects deep (--max-depth)")
        named = (name for name in attributes if name.partition(":")[0] != "xmlns")
        self.open_elements.append([Attributed(f"@{name}", tidy(attributes[name])) for name in named])

    def close(self, tag: str) -> None:
        self._end_text()
        contents = self.open_elements.pop() or [""]
        value = contents[0] if len(contents) == 1 else List(contents)
        *before, last = contents
        if before and isinstance(last, str) and all(map(is_xml_attribute, before)):
            value = line(contents, last)  # So that `<price tax="20">6</price>` reads as 6.
        self.open_elements[-1].append(Attributed(tag, value, None))

    def _end_text(self) -> None:
        if text := tidy("".join(self.pieces)):
            self.open_elements[-1].append(text)
        self.pieces.clear()
