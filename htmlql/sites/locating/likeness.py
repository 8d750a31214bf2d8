"""How much a node on an unlabelled page looks like the one in an example."""

from __future__ import annotations

import functools
import re
from typing import NamedTuple

from htmlql.facts.reading.locators.oll import Node
from htmlql.facts.reading.locators.oll.outline import INLINE, words_of
from htmlql.facts.reading.locators.oll.syntax import TEXT
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.proposals import spellings_of
from htmlql.sites.locating.template import Template, kind_of

DOUBTFUL = 0.5
"""The likeness below which no value is better than this one."""
_PLAIN_LABEL = 0.45
ON_SALE = re.compile(r"(?i)(?:sale|special|offer|reduced|discounted)[ _-]")
"""What stands before the usual label or class of a price when the item is reduced."""
_EMPHASIS = frozenset({"b", "i", "em", "strong", "sub", "sup", "mark", "u"})


class Setting(NamedTuple):
    """The features of a node's surroundings by which nodes are compared."""

    label: str
    """The label right before it, if it has one."""
    plainly: bool
    """Whether that is a label beyond doubt."""
    before: str
    """The nearest of the site's own wording before it."""
    after: str
    tag: str
    """The tag of the element that holds its text."""
    kinds: tuple[str, ...]
    """`kind_of` each element around its text, innermost first, without bare links and emphasis."""
    classes: str
    """The tag and the whole `class` of the element that holds its text, made-up names included."""
    beside: frozenset[str]
    """The same for that element's siblings."""
    places: tuple[int, ...]
    """The number among its siblings of its text, and of each element around that."""
    size: int
    """How many texts it holds."""
    cut: bool
    """Whether it is a text that runs on into emphasis."""


class Likeness:
    """Compares nodes with the examples of one field."""

    def __init__(self, template: Template) -> None:
        self._template = template
        self._settings: dict[tuple[Node, Node], Setting] = {}
        self._examples: list[tuple[Setting, list[str]]] = []
        self._neighbours: set[str] = set()
        self._values: set[str] = set()
        self._scores: dict[Setting, float] = {}

    def add(self, page: Page, node: Node, first: Node | None = None) -> None:
        """Notes an example's place."""
        setting = self._setting(page, node, first or node)
        around = [outer for outer in node.ancestors()[:3] if page.size(outer) < 200]
        holders = {text.parent or text for outer in around for text in page.inside(outer)}
        self._neighbours |= {describe(each) for each in holders for describe in (kind_of, _classes)}
        label = page.before(first or node, 1)
        self._examples.append(
            (setting, spellings_of(self._template, page, label[0]) if setting.label else [])
        )

    def expect(self, value: str) -> None:
        """Notes an example's value."""
        self._values.add(value)

    def of(self, page: Page, node: Node | None, value: str, first: Node | None = None) -> float:
        """From 0 to 1. `first` is the first member of the list that the node is in, which has the label."""
        looks = max(resemblance(value, known) for known in self._values)
        oddness = self._wording(page, node, value) + max(0.0, 0.55 - looks)
        if node is None:
            return 0.4 + 0.28 * looks - oddness
        setting = self._setting(page, node, first or node)
        if setting not in self._scores:
            self._scores[setting] = max(
                (self._agreement(setting, *each) for each in self._examples), default=0.5
            )
        texts = page.inside(node)
        is_label = len(texts) == 1 and words_of(value) == page.words[texts[0]] and page.has_colon(texts[0])
        mistaken = is_label and not any(known.endswith(":") for known in self._values)
        return 0.72 * self._scores[setting] + 0.28 * looks - oddness - 0.4 * mistaken

    def _wording(self, page: Page, node: Node | None, value: str) -> float:
        """A penalty for a value that most pages have, and so may come from a menu."""
        template = self._template
        if len(template.pages) == 1 or template.share(words_of(value)) < 0.6:
            return 0.0
        around = [*page.before(node, 4), *page.after(node, 4)] if node else []
        in_menu = around and all(template.share(page.words[text]) >= 0.6 for text in around)
        return 0.25 if in_menu and value in self._values else 0.04

    def _agreement(self, setting: Setting, example: Setting, labels: list[str]) -> float:
        setting, example = _unwrapped(setting, example), _unwrapped(example, setting)
        setting = _off_sale(setting, example)
        # Two labels that share a page name different things. Otherwise one may stand in for the other.
        rival = example.plainly and setting.plainly and setting.label not in labels
        rival = rival and self._template.occur_together(setting.label, example.label)
        # Likewise an element of the kind that holds another text near the example.
        kind = setting.kinds[0] if setting.kinds else ""
        shifted = "." in kind and kind not in example.kinds and kind in self._neighbours
        if setting.classes != example.classes and "." in example.classes:
            # Made-up classes say little, unless the example's stands beside this, or this one beside it.
            is_made_up = "." in setting.classes and "." not in kind
            shifted |= example.classes in setting.beside
            shifted |= is_made_up and setting.classes in self._neighbours
        return _agreement(setting, example, labels) - 0.25 * rival - 0.4 * shifted

    def _setting(self, page: Page, node: Node, first: Node) -> Setting:
        key = (node, first)
        if key not in self._settings:
            self._settings[key] = self._describe(page, node, first)
        return self._settings[key]

    def _describe(self, page: Page, node: Node, first: Node) -> Setting:
        template = self._template
        between = [text for text in page.before(node, 60 * (node is not first)) if text.rank > first.end]
        labels = [text for text in between if template.label_cost(page, text) < _PLAIN_LABEL]
        earlier = labels or page.before(first, 12)
        labelled = earlier and template.label_cost(page, earlier[0]) < 1.0
        before, after = (
            next((page.words[text] for text in texts if template.is_wording(page.words[text])), "")
            for texts in (earlier, page.after(node, 12))
        )
        texts = page.inside(node)
        outers = (texts[0] if texts else node).ancestors()
        siblings = node.parent.children if node.parent and node.tag == TEXT else [node]
        following = siblings[siblings.index(node) + 1 :][:1]
        return Setting(
            page.words[earlier[0]] if labelled else "",
            bool(earlier) and template.label_cost(page, earlier[0]) < _PLAIN_LABEL,
            before,
            after,
            outers[0].tag if outers else "",
            tuple(kind for kind in map(kind_of, outers) if kind not in INLINE),
            _classes(outers[0]) if outers else "",
            frozenset(_classes(each) for outer in outers[1:2] for each in outer.children[:20]),
            tuple(page.number(outer) for outer in [texts[0] if texts else node, *outers]),
            len(texts),
            any(each.tag in _EMPHASIS for each in following),
        )


def _classes(node: Node) -> str:
    return ".".join([node.tag, *(node.attributes.get("class") or "").split()])


def _unwrapped(setting: Setting, other: Setting) -> Setting:
    """Ignores a link around the text, where the other node has the same element without one."""
    is_extra = setting.tag == "a" and setting.kinds[1:4] == other.kinds[:3] != setting.kinds[:3]
    return setting._replace(kinds=setting.kinds[1:]) if is_extra else setting


def _off_sale(setting: Setting, example: Setting) -> Setting:
    """Takes `Sale price` for the example's `Price`, as a label or as a class."""

    def usual(ours: str, theirs: str) -> str:
        return theirs if ON_SALE.sub("", ours).casefold() == theirs.casefold() else ours

    kinds = (*map(usual, setting.kinds[:1], example.kinds[:1] or [""]), *setting.kinds[1:])
    label, before = usual(setting.label, example.label), usual(setting.before, example.before)
    return setting._replace(label=label, before=before, kinds=kinds)


def _agreement(setting: Setting, example: Setting, labels: list[str]) -> float:
    """From 0 to 1: a weighted vote of the features that the two share. `labels` spell the example's."""
    tags = [[kind.partition(".")[0] for kind in each.kinds] for each in (setting, example)]
    near = [ours == theirs for ours, theirs in zip(setting.kinds[:4], example.kinds[:4], strict=False)]
    votes: list[tuple[float, float]] = [
        (2.0, sum(weight * same for weight, same in zip((0.4, 0.25, 0.2, 0.15), near, strict=False))),
        (1.0, tags[0] == tags[1]),
        (0.6, setting.tag == example.tag),
        (0.5, setting.places[:3] == example.places[:3]),
        (0.4, setting.places == example.places),
        (0.8, setting.size == example.size and setting.cut <= example.cut),
        (1.0, setting.before == example.before or setting.before in labels),
        (0.6, setting.after == example.after),
    ]
    if labels:
        votes.append((5.0 if example.plainly else 1.5, setting.label in labels))
    return sum(weight * vote for weight, vote in votes) / sum(weight for weight, _ in votes)


@functools.lru_cache(maxsize=4096)
def _traits(text: str) -> tuple[float, str, str, frozenset[str]]:
    """The share of digits; the first, last and all characters, a digit as `9` and a letter as `a`."""
    kinds = ["9" if sign.isdigit() else "a" if sign.isalpha() else sign for sign in text[:200]] or [""]
    digits = kinds.count("9")
    return digits / max(1, digits + kinds.count("a")), kinds[0], kinds[-1], frozenset(kinds)


def resemblance(text: str, known: str) -> float:
    """From 0 to 1: whether two texts look like values of one field."""
    (digits, first, last, signs), (known_digits, known_first, known_last, known_signs) = map(
        _traits, (text, known)
    )
    lengths = sorted((len(text) + 5, len(known) + 5))
    return (
        0.3 * (1 - abs(digits - known_digits))
        + 0.2 * (first == known_first)
        + 0.1 * (last == known_last)
        + 0.2 * len(signs & known_signs) / len(signs | known_signs)
        + 0.2 * min(1.0, 1.5 * lengths[0] / lengths[1])
    )
