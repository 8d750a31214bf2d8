"""XML to objects: an element is `tag => contents`. Entities are neither fetched nor expanded."""

from __future__ import annotations

import re
from html.entities import name2codepoint
from xml.parsers import expat

from htmlql.facts.errors import PageError
from htmlql.facts.limits import Limits
from htmlql.facts.model.objects import Attributed, List, Object
from htmlql.facts.reading.formats.plain_text import tidy

_ENTITY = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(\w+);", re.DOTALL)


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
    try:
        parser.Parse(_ENTITY.sub(_html_character, body).encode(errors="replace").decode(), True)
    except expat.ExpatError as error:
        line = error.lineno + text.count("\n", 0, len(text) - len(body))
        fault = expat.errors.messages[error.code]
        raise PageError(f"malformed XML at line {line}, column {error.offset + 1}: {fault}") from None
    return List(builder.open_elements[0])


def _html_character(found: re.Match[str]) -> str:
    """Feeds use `&nbsp;` and its like without declaring them."""
    return f"&#{name2codepoint[found[1]]};" if found[1] in name2codepoint else found[0]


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
        self.open_elements[-1].append(Attributed(tag, value, None))

    def _end_text(self) -> None:
        if text := tidy("".join(self.pieces)):
            self.open_elements[-1].append(text)
        self.pieces.clear()
