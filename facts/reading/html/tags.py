"""What each tag means to a reader, and small questions about nodes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import TypeAlias

from htmlql.facts.reading.html.element import COMMENT, TEXT, Element

Attributes: TypeAlias = Mapping[str, str | None]

(
    INLINE, EMPHASIS, BLOCK, LIST, LIST_ITEM, ARTICLE, SECTION,
    HEADING, TABLE, DEFINITIONS, CAPTIONED, FORM, PREFORMATTED, FRAMESET,
    BREAK, ANCHOR, MEDIA, CONTROL, BUTTON, UNSEEN,
) = range(20)  # fmt: skip

WRAPPER_KINDS = frozenset({INLINE, EMPHASIS, BLOCK})
"""Elements that give their contents no structure."""
GROUP_KINDS = frozenset({LIST_ITEM, ARTICLE, SECTION})
ENTERED_KINDS = WRAPPER_KINDS | GROUP_KINDS | {LIST}
"""The walk steps into these. Each other kind has a function that reads it."""
BLOCK_KINDS = frozenset(range(BLOCK, FRAMESET + 1))
IN_LINE_KINDS = frozenset({BREAK, ANCHOR, MEDIA, CONTROL, BUTTON})

_TAGS = {
    EMPHASIS: "b strong i em",
    BLOCK: "address blockquote body caption center dd dialog div dt figcaption header hgroup hr html legend "
    "marquee optgroup option p search summary tbody td tfoot th thead tr",
    LIST: "dir menu ol ul",
    LIST_ITEM: "li",
    ARTICLE: "article",
    SECTION: "aside footer main nav section",
    HEADING: "h1 h2 h3 h4 h5 h6",
    TABLE: "table",
    DEFINITIONS: "dl",
    CAPTIONED: "details fieldset figure",
    FORM: "form",
    PREFORMATTED: "listing plaintext pre xmp",
    FRAMESET: "frameset",
    BREAK: "br",
    ANCHOR: "a area",
    MEDIA: "applet audio embed frame iframe img object video",
    CONTROL: "input select textarea",
    BUTTON: "button",
    UNSEEN: f"{COMMENT} annotation annotation-xml base datalist head link meta noembed noframes noscript "
    "param rp script source style svg template title track",
}
KINDS: dict[str | None, int] = {tag: kind for kind, tags in _TAGS.items() for tag in tags.split()}
KINDS[None] = UNSEEN

BOLD, ITALIC, LINKED, IN_ROW = 1, 2, 4, 8
"""The bits of an *emphasis*: how a text or a label is set off from its surroundings."""
_EMPHASES: dict[str | None, int] = {"b": BOLD, "strong": BOLD, "i": ITALIC, "em": ITALIC}
_ROLES = {"label": "label", "key": "label", "term": "label", "value": "value", "val": "value"}
_ROLE_WORDS = (*_ROLES, "head", "header")


@lru_cache(maxsize=1024)
def _is_hiding_style(style: str | None) -> bool:
    displays = re.findall(r"(?i)(?:^|;)\s*display\s*:\s*(\w+)", style or "")
    return bool(displays) and displays[-1].lower() == "none"


@lru_cache(maxsize=1024)
def _is_bold_style(style: str | None) -> bool:
    return re.search(r"(?i)font-weight\s*:\s*(?:bold|[6-9]00)", style or "") is not None


def emphasis_of(tag: str | None, attributes: Attributes) -> int:
    if "style" in attributes and _is_bold_style(attributes["style"]):
        return BOLD
    return _EMPHASES.get(tag, 0)


def is_hidden(attributes: Attributes) -> bool:
    if "hidden" in attributes:
        # React sends the late parts of a page hidden, at its end, and a script then puts them in place.
        name = attributes.get("id") or ""
        return not (name.startswith("S:") and name[2:].isalnum())
    return "style" in attributes and _is_hiding_style(attributes["style"])


def is_unseen(element: Element) -> bool:
    return KINDS.get(element.tag) == UNSEEN or is_hidden(element.attributes)


def breaks_lines(tag: str | None) -> bool:
    return tag == "br" or KINDS.get(tag) in BLOCK_KINDS


def children(element: Element) -> Iterator[Element]:
    """The child elements that a reader sees."""
    node = element.first_child
    while node is not None:
        if node.tag != TEXT and not is_unseen(node):
            yield node
        node = node.next


def ancestors(node: Element) -> Iterator[Element]:
    """From the parent up to `html`."""
    while node.tag != "html" and (parent := node.parent) is not None:
        yield parent
        node = parent


class Nearest:
    """Finds a node's nearest ancestor that passes a test, and tests no element twice."""

    def __init__(self, test: Callable[[Element], bool]) -> None:
        self._test = test
        self._found: dict[int, Element | None] = {}

    def __call__(self, node: Element) -> Element | None:
        passed = []
        nearest = None
        for above in ancestors(node):
            if (key := above.mem_id) in self._found:
                nearest = self._found[key]
                break
            passed.append(key)
            if self._test(above):
                nearest = above
                break
        self._found.update(dict.fromkeys(passed, nearest))
        return nearest


def descendants(element: Element, *, seen_only: bool = True) -> Iterator[Element]:
    """The elements and text nodes inside, in document order."""
    waiting = [element.first_child]
    while waiting:
        node = waiting.pop()
        if node is None:
            continue
        waiting.append(node.next)
        if node.tag == TEXT:
            yield node
        elif not (seen_only and is_unseen(node)):
            yield node
            waiting.append(node.first_child)


def neighbour(element: Element, *, forward: bool) -> Element | None:
    """The nearest node on one side that is not blank."""
    node = element.next if forward else element.prev
    while node is not None and _is_gap(node):
        node = node.next if forward else node.prev
    return node


def neighbours(element: Element) -> Iterator[Element]:
    for forward in (True, False):
        if (node := neighbour(element, forward=forward)) is not None:
            yield node


def is_card(element: Element, attributes: Attributes) -> bool:
    """Whether the block before or after has the same tag and first class."""
    name = _first_class(attributes)
    for node in neighbours(element) if name else ():
        if node.tag == element.tag and _first_class(node.attributes) == name:
            return True
    return False


@lru_cache(maxsize=4096)
def class_role(classes: str | None) -> str | None:
    """`label`, `value` or `head`, where the author's own name for an element ends in such a word."""
    for name in (classes or "").split():
        if name.lower().endswith(_ROLE_WORDS):
            last = re.sub(r".*(?:[-_]|[a-z](?=[A-Z]))", "", name).lower()
            if role := "head" if last.endswith(("head", "header")) else _ROLES.get(last):
                return role
    return None


def precedes_value(element: Element) -> bool:
    """Whether it holds only text, and the next element's class calls that a value."""
    text = element.first_child
    if text is None or text.tag != TEXT or text.next is not None:
        return False
    node = neighbour(element, forward=True)
    return node is not None and node.tag != TEXT and class_role(node.attributes.get("class")) == "value"


def _first_class(attributes: Attributes) -> list[str]:
    return (attributes.get("class") or "").split(None, 1)[:1]


def _is_gap(node: Element) -> bool:
    tag = node.tag
    if tag == TEXT:
        return not (node.text_content or "").strip()
    return tag in ("br", "hr") or KINDS.get(tag) == UNSEEN
