"""The patterns that a learned rule can use to reach a text: by label, by locator or in the head.

`pattern` is what the wrapper says. `hits` gives the same matches from the page's indexes, which makes
thousands of trials affordable; a property test holds it to the engine.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from htmlql.facts.model.notation import quote
from htmlql.facts.model.objects import Attributed, Link, List, Object, labels_of, members, text_of
from htmlql.facts.reading.locators.oll import Locator, Node
from htmlql.facts.reading.locators.oll.outline import words_of
from htmlql.facts.reading.locators.oll.syntax import CONTENTS, TEXT, WORDS
from htmlql.sites.locating.indexed_page import Labelled, Page, spans
from htmlql.sites.locating.proposals import label_of
from htmlql.sites.locating.routes import name_words
from htmlql.sites.locating.template import LONGEST_LABEL, Template, wordiness
from htmlql.translator import build, syntax

_LONGEST_TEXT = 3000

Part = Literal["whole", "first", "members", "links"]
_PARTS: tuple[tuple[Part, float], ...] = (("whole", 0.0), ("links", 0.1), ("first", 0.15), ("members", 0.2))


class Hit(NamedTuple):
    text: str
    node: Node | None = None


class FieldScope:
    """Where one value is looked for: a page, an element of it, or a row of a table in its object."""

    def __init__(self, page: Page, start: Node | None = None, row: List | None = None) -> None:
        self.page = page
        self.start = start
        self.row = row


class ByLocator(NamedTuple):
    locator: Locator
    attribute: str = ""

    def hits(self, scope: FieldScope) -> list[Hit]:
        page = scope.page
        nodes = page.find(self.locator, scope.start)
        if not self.attribute:
            return [Hit(page.shown(node), node) for node in nodes]
        elements = [node for node in nodes if self.attribute in node.attributes]
        return [Hit(page.markup.attribute(node.element, self.attribute) or "", node) for node in elements]

    def pattern(self, variable: syntax.Node) -> syntax.Node:
        inner = build.group(build.locator("@", self.attribute, variable)) if self.attribute else variable
        # OLL starts at the body, and has no expression for the body itself.
        kind, path = ("oll", str(self.locator)) if self.locator.steps else ("css", "body")
        return build.locator(kind, path, inner)

    @property
    def label(self) -> str:
        return label_of(self.locator.steps)

    @property
    def description(self) -> str:
        if not self.locator.steps:
            return "the whole of it"
        first = self.locator.steps[0]
        marked = next((step for step in self.locator.steps if step.filters), first)
        if self.label:
            return f"by the wording {quote(self.label)}"
        if is_counted(self) and not first.deep:
            return "by position"
        return "by markup, " + str(Locator((marked._replace(move=".", deep=False, pick=None),)))


class ByLabel(NamedTuple):
    """`*label => $X` in the page's object, each label anywhere in the value of the one before.

    In a row of a table, the labels are a column's stacked headings.
    """

    labels: tuple[str, ...]
    part: Part = "whole"
    is_column: bool = False

    def hits(self, scope: FieldScope) -> list[Hit]:
        if scope.row is not None:
            values: list[Object] = [scope.row]
            for label in self.labels:
                cells = (cell for value in values for cell in members(value) if isinstance(cell, Attributed))
                values = [cell.value for cell in cells if label in labels_of(cell)]
        else:
            values = _under(scope.page.labelled, self.labels)
        if self.part == "first":
            values = [next(iter(members(value)), None) for value in values]
        elif self.part != "whole":
            values = [member for value in values for member in members(value)]
        if self.part == "links":
            # A link pattern also matches an attributed object, by its attribute.
            sides = (members(each.attribute) if isinstance(each, Attributed) else [each] for each in values)
            values = [link.label for side in sides for link in side if isinstance(link, Link)]
        return [Hit(text_of(value)) for value in values]

    def pattern(self, variable: syntax.Node) -> syntax.Node:
        inner = build.pattern({"members": "{$X}", "links": "{$X<>}"}.get(self.part, "$X"), X=variable)
        return label_path(self.labels, inner, anywhere=not self.is_column)

    @property
    def label(self) -> str:
        return self.labels[-1]

    @property
    def description(self) -> str:
        return ("by the column " if self.is_column else "by the label ") + " under ".join(
            map(quote, reversed(self.labels))
        )


class InHead(NamedTuple):
    """The title, or a `meta` element's content."""

    selector: str
    label: str = ""

    def hits(self, scope: FieldScope) -> list[Hit]:
        page = scope.page
        elements = page.markup.select(None, self.selector)
        if self.selector.startswith("meta"):
            texts = (page.markup.attribute(element, "content") for element in elements)
            return [Hit(text) for text in texts if text is not None]
        return [Hit(text_of(page.markup.content(element))) for element in elements]

    def pattern(self, variable: syntax.Node) -> syntax.Node:
        inner = build.pattern("{@content => $X}" if self.selector.startswith("meta") else "$X", X=variable)
        return build.locator("css", self.selector, inner)

    @property
    def description(self) -> str:
        return f"by markup, {self.selector}"


class InLinkedData(NamedTuple):
    """A property in a JSON-LD block, each name anywhere in the value of the one before."""

    names: tuple[str, ...]
    label: str = ""

    def hits(self, scope: FieldScope) -> list[Hit]:
        return [Hit(text_of(value)) for value in _under(scope.page.linked_data, self.names)]

    def pattern(self, variable: syntax.Node) -> syntax.Node:
        return build.pattern("jsonld() => $Path", Path=label_path(self.names, variable, anywhere=True))

    @property
    def description(self) -> str:
        return f"by JSON-LD, {'.'.join(self.names)}"


Reading = ByLocator | ByLabel | InHead | InLinkedData


def label_path(labels: Sequence[str], inner: syntax.Node, anywhere: bool = False) -> syntax.Node:
    """`a => b => inner`, or with `anywhere`, `*a => *b => inner`."""
    for label in reversed(labels):
        inner = build.anywhere(build.pair(label, inner)) if anywhere else build.pair(label, inner)
    return inner


def _under(index: Labelled, labels: Sequence[str]) -> list[Object]:
    return [each.value for each, outer in index.get(labels[-1], []) if set(labels[:-1]) <= set(outer)]


def is_counted(reading: Reading) -> bool:
    """Whether it is a locator that goes by positions alone."""
    return isinstance(reading, ByLocator) and not any(step.filters for step in reading.locator.steps)


def is_named(reading: Reading) -> bool:
    """Whether it selects the value itself by a name, such as a column or a class, and not by a neighbour."""
    if isinstance(reading, ByLocator):
        return any(
            each.name not in (WORDS, CONTENTS) for step in reading.locator.steps[-1:] for each in step.filters
        )
    return not isinstance(reading, ByLabel) or reading.is_column


def text_expression(reading: Reading, variable: syntax.Node) -> syntax.Node:
    first = isinstance(reading, ByLabel) and reading.part == "first"
    return build.term("text(nth($X, 1))" if first else "text($X)", X=variable)


def cells_of(row: Object, above: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Object]]:
    """What stands under each column heading of a row, and under each stack of headings."""
    for member in members(row):
        if isinstance(member, Attributed) and member.attribute != "Image":
            for heading in labels_of(member)[:1]:
                yield (*above, heading), member.value
                yield from cells_of(member.value, (*above, heading))


def by_columns(row: List, value: str) -> Iterator[tuple[Reading, float]]:
    for headings, cell in cells_of(row):
        if spans(value, text_of(cell)):
            for part, cost in _PARTS:
                yield ByLabel(headings, part, True), cost + 0.5 * any(cells_of(cell))


def by_labels(template: Template, page: Page, name: str, value: str) -> Iterator[tuple[Reading, float]]:
    """Readings of each attributed object that holds the value, with their costs."""
    others = [other.labelled for other in template.pages if other is not page]
    for label, found in page.labelled.items():
        if len(label) > LONGEST_LABEL or label == value or (label == "Title" and page.search.nodes):
            continue
        for each, outer in found:
            text = text_of(each.value)
            if len(text) > _LONGEST_TEXT or not spans(value, text):
                continue
            shared = any(label in index for index in others)
            written = page.search.index(TEXT, WORDS).get(words_of(label), ())[:5]
            look = min((template.label_cost(page, text) for text in written), default=0.3 if shared else 1.8)
            cost = -0.2 + wordiness(label) if each.joint != " " else min(look, 2.0) - 0.25
            cost += 2.0 * (label == "Image" or bool(others and not shared))
            cost += 0.8 * any(isinstance(member, Attributed) for member in members(each.value))
            cost -= 1.2 * bool(name_words(name) & name_words(label))
            paths: list[tuple[tuple[str, ...], float]] = [((label,), cost)]
            if len(found) > 1 or any(len(index.get(label, ())) > 1 for index in others):
                paths += [((above, label), cost + 0.2 + 1.0 * (not others)) for above in outer[:-4:-1]]
            for labels, price in paths:
                yield from ((ByLabel(labels, part), price + more) for part, more in _PARTS)


def in_head(page: Page) -> Iterator[tuple[Reading, float]]:
    """The page's metadata, which people seldom mean when the body shows the same."""
    yield InHead("head > title"), 2.0
    for key, found in list(page.linked_data.items())[:200]:
        paths = ((*outer[-1:], key) for each, outer in found[:5] if not isinstance(each.value, List))
        yield from ((InLinkedData(names), 1.6) for names in dict.fromkeys(paths))
    for element in page.markup.select(None, "meta[content]"):
        for kind in ("property", "name", "itemprop"):
            if (name := element.attributes.get(kind)) and name.replace(":", "").replace("_", "").isalnum():
                yield InHead(f"meta[{kind}='{name}']"), 1.6 if name.lower() != "keywords" else 3.0


def attribute_holders(page: Page, value: str, start: Node | None = None) -> list[tuple[Node, str]]:
    """The elements that have the value in an attribute, with its name."""
    found = []
    for node, name, text in page.attributes:
        if value in text and (start is None or start.holds(node)) and spans(value, text):
            found.append((node, name))
    return found
