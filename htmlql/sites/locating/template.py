"""What the pages of one site have in common, which tells their wording from their data."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.locators.oll import Node
from htmlql.facts.reading.locators.oll.syntax import TEXT, WORDS
from htmlql.sites.locating.indexed_page import Page

LONGEST_LABEL = 45
NOT_A_LABEL = 9.0
_LOOKS = {"th": 0.2, "dt": 0.2, "label": 0.2, "caption": 0.5, "legend": 0.3, "b": 0.7, "strong": 0.7}
_LOOKS |= dict.fromkeys(("h2", "h3", "h4", "h5", "h6"), 0.9)
GENERATED = re.compile(r"\d{3}|\d[a-zA-Z]+\d|^(?:css|sc|jsx)-|^(?:odd|even|first|last|active|clear\w*)$")
"""Names that a program made up, or that depend on position or state."""
CSS_NAME = re.compile(r"-?[^\W\d][\w-]*")
ICON = re.compile(r"(?i)icon|\b(?:fa|bi|lucide)-|\.svg$")
"""In the class or the address of a small picture that stands for a label."""
_FIGURE = re.compile(r"\d[\d.,]*[kKM+]?")
_UNIT = re.compile(r"[^\W\d]\D{0,19}")
_MARKED_VALUES = ("a", "b", "strong", "time", "td")
_LABEL_CLASS = re.compile(r"label|lbl|\bkey\b", re.IGNORECASE)


class Template:
    """The example pages, and those of the other pages that are built like one of them."""

    def __init__(self, examples: Sequence[Page], others: Iterable[Page], data: Iterable[str] = ()) -> None:
        self.examples = list(dict.fromkeys(examples))
        self.pages = list(self.examples)
        self.strangers: list[Page] = []
        """The pages that are built differently."""
        builds = [_build(page) for page in self.examples]
        for page in others:
            if page not in self.examples:
                build = _build(page)
                alike = any(len(build & each) >= 0.3 * len(build | each) for each in builds)
                (self.pages if alike else self.strangers).append(page)
        self._data = set(data)
        self._counts = Counter(
            stem for page in self.pages for stem in set(map(singular, page.words.values()))
        )
        self._label_costs: dict[Node, float] = {}

    def share(self, words: str) -> float:
        """The fraction of the other pages that have these words too; 1 if there are no other pages."""
        others = len(self.pages) - 1
        return max(0, self._counts[singular(words)] - 1) / others if others else 1.0

    def is_wording(self, words: str) -> bool:
        """Whether the words are the site's own, since most pages have them, and no example's value."""
        return len(self.pages) > 1 and self.share(words) >= 0.6 and words not in self._data

    def is_data(self, words: str) -> bool:
        """Whether the words are an example's value, and so no label."""
        return words in self._data

    def has_data(self, text: str) -> bool:
        """Whether an example's value of several words stands in the text, which so fits only its page."""
        return any(" " in value and value in text for value in self._data)

    def occur_together(self, words: str, other: str) -> bool:
        """Whether some page has both."""
        indexes = (page.search.index(TEXT, WORDS) for page in self.pages)
        return any(words in index and other in index for index in indexes)

    def label_cost(self, page: Page, text: Node) -> float:
        """From 0, for what is surely a label, to `NOT_A_LABEL`."""
        if text not in self._label_costs:
            self._label_costs[text] = self._label_cost(page, text)
        return self._label_costs[text]

    def _label_cost(self, page: Page, text: Node) -> float:
        words = page.words[text]
        holders = text.ancestors()[:3]
        if len(words) > LONGEST_LABEL or words in self._data or holders[0].tag == "option":
            return NOT_A_LABEL
        if page.has_colon(text):
            return wordiness(words) + (0.0 if self.share(words) else 1.0)
        if not self.share(words):
            return NOT_A_LABEL
        own = [node for node in holders if page.size(node) == 1]
        cost = min((_look(node) for node in own), default=1.8)
        if self.is_wording(words):
            cost = min(cost, 0.9)
        elif len(self.pages) == 1 and leads_in(page, text):
            cost = min(cost, 0.6)
        cost += wordiness(words)
        return cost + 1.5 * any(map(str.isdigit, words)) + 0.4 * any(node.tag == "a" for node in own)


def leads_in(page: Page, text: Node) -> bool:
    """Whether a word or two open a line or a row with one more part: `<p>Published <time>…</time></p>`."""
    own = text.parent if text.parent and text.parent.tag == "td" and not text.parent.children[1:] else text
    first, *rest = own.parent.children if own.parent else [own]
    is_pair = first is own and len(rest) == 1 and rest[0].tag in _MARKED_VALUES
    return is_pair and bool(re.fullmatch(r"[^\W\d]+(?: [^\W\d]+)?", page.words[text]))


def is_unit(page: Page, text: Node) -> bool:
    """Whether it labels the figure before it, and not what follows, as in `<p><b>3</b> beds</p>`."""
    for figure in page.before(text, 1):
        if _FIGURE.fullmatch(page.words[figure]) and _UNIT.fullmatch(page.words[text]):
            block = next(outer for outer in text.ancestors() if outer.holds(figure))
            return page.size(block) == 2 and not page.has_colon(text)
    return False


def wordiness(label: str) -> float:
    """The cost of a label that is nearly a sentence."""
    return 0.2 * max(0, label.count(" ") - 2)


def singular(words: str) -> str:
    return words[:-3] + "y" if words.endswith("ies") else words.removesuffix("s")


def _look(node: Node) -> float:
    """The cost of the element as a label, by its class or tag."""
    if _LABEL_CLASS.search(node.attributes.get("class") or ""):
        return 0.3
    return _LOOKS.get(node.tag, 1.8)


def _build(page: Page) -> set[tuple[str, ...]]:
    """The page's labels and kinds of nesting; for a document without markup, its attributes."""
    if not page.search.nodes:
        return {(name,) for name in page.labelled}
    labels = {(words,) for text, words in page.words.items() if page.has_colon(text)}
    kinds = {node: kind_of(node) for node in page.search.nodes}
    return {*labels, *((kinds.get(node.parent or node, ""), kind) for node, kind in kinds.items())}


def kind_of(node: Node | Element) -> str:
    """The tag and the first class that no program made up: `<li class="css-1x2 card">` is `li.card`.

    It serves as a CSS selector too, so names that would need escapes are passed over.
    """
    return _kind(node.tag, node.attributes.get("class") or "")


@functools.lru_cache(maxsize=4096)
def _kind(tag: str | None, classes: str) -> str:
    tag = tag if tag and CSS_NAME.fullmatch(tag) else "*"
    names = (name for name in classes.split() if CSS_NAME.fullmatch(name) and not GENERATED.search(name))
    return next((f"{tag}.{name}" for name in names), tag)
