"""The patterns that a learned rule can use to reach a text: by label, by locator or in the head.

`pattern` is what the wrapper says. `hits` gives the same matches from the page's indexes, which makes
thousands of trials affordable; a property test holds it to the engine.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from htmlql.facts.model.notation import quote
from htmlql.facts.model.objects import Attributed, Link, List, Object, labels_of, members, text_of
from htmlql.facts.predicates.functions.embedded import html
from htmlql.facts.reading.locators.oll import Locator, Node
from htmlql.facts.reading.locators.oll.syntax import CONTENTS, PathStep
from htmlql.sites.locating.indexed_page import Labelled, Page, marked_text
from htmlql.sites.locating.proposals import label_of
from htmlql.translator import build, syntax

Part = Literal["whole", "first", "members", "links", "addresses"]
"""What to take of a label's value: all, the first member, each member, or each link's label or address."""
_PART_PATTERNS = {"members": "{$X}", "links": "{$X<>}", "addresses": "{<$X>}"}
ITEMS = Locator((PathStep(".", True, "li"),))


class Hit(NamedTuple):
    """A text that a reading reached. One from the page's object or its metadata has no node."""

    text: str
    node: Node | None = None


class FieldScope:
    """Where one value is looked for: a page, an element of it, or a row of a table in its object."""

    def __init__(self, page: Page, start: Node | None = None, row: List | None = None) -> None:
        self.page = page
        self.start = start
        self.row = row


Wanted = Mapping[FieldScope, Sequence[str]]
"""A field's values where they are known. No values mean that there are none."""


class ByLocator(NamedTuple):
    """An OLL path to a node, whose text or `attribute` is read."""

    locator: Locator
    attribute: str = ""
    is_plain: bool = False
    """Whether pictures and controls are left out of the text."""
    joint: str = " "
    """What stands between the lines of a plain text."""
    is_innermost: bool = False
    """Whether it passes over the items that hold a list of their own."""

    def hits(self, scope: FieldScope) -> list[Hit]:
        page = scope.page
        nodes = page.find(self.locator, scope.start)
        if self.is_innermost:
            nodes = [node for node in nodes if not page.find(ITEMS, node)]
        if self.is_plain:
            return [Hit(page.plain(node, self.joint), node) for node in nodes]
        if not self.attribute:
            return [Hit(page.shown(node), node) for node in nodes]
        elements = [node for node in nodes if self.attribute in node.attributes]
        return [Hit(page.markup.attribute(node.element, self.attribute) or "", node) for node in elements]

    def pattern(self, variable: syntax.Node) -> syntax.Node:
        inner = build.group(build.locator("@", self.attribute, variable)) if self.attribute else variable
        if self.is_innermost:
            inner = build.pattern(
                "($X ~ {not $Item})", X=inner, Item=ByLocator(ITEMS).pattern(build.ANYTHING)
            )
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
        if is_by_shape(self):
            return "by its form"
        if is_counted(self) and not first.deep:
            return "by position"
        later = self.locator.steps[self.locator.steps.index(marked) + 1 :]
        after = "after " * any(step.move == "," for step in later)
        return f"by markup, {after}" + str(Locator((marked._replace(move=".", deep=False, pick=None),)))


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
        if self.part in ("links", "addresses"):
            # A link pattern also matches an attributed object, by its attribute.
            sides = (members(each.attribute) if isinstance(each, Attributed) else [each] for each in values)
            links = (link for side in sides for link in side if isinstance(link, Link))
            values = [link.label if self.part == "links" else link.url for link in links]
        return [Hit(marked_text(value)) for value in values]

    def pattern(self, variable: syntax.Node) -> syntax.Node:
        inner = build.pattern(_PART_PATTERNS.get(self.part, "$X"), X=variable)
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

    @property
    def is_meta(self) -> bool:
        return self.selector.startswith("meta")

    def hits(self, scope: FieldScope) -> list[Hit]:
        page = scope.page
        elements = page.markup.select(None, self.selector)
        if self.is_meta:
            texts = (page.markup.attribute(element, "content") for element in elements)
            return [Hit(text) for text in texts if text is not None]
        return [Hit(text_of(page.markup.content(element))) for element in elements]

    def pattern(self, variable: syntax.Node) -> syntax.Node:
        inner = build.pattern("{@content => $X}" if self.is_meta else "$X", X=variable)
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


class InSchema(NamedTuple):
    """A property of the page's schema.org items of one type."""

    type: str
    path: tuple[str, ...]
    inner: Literal["", "name", "text"] = ""
    """Sites give an author or a step either as a text, or as an item that has the text under this name."""
    label: str = ""

    def hits(self, scope: FieldScope) -> list[Hit]:
        values = scope.page.items(self.type)
        for name in self.path:
            values = [each for value in values for each in _property(value, name)]
        texts = [text for value in values for text in self._texts(value)]
        if self.may_have_tags:
            texts = [html(scope.page.markup.settings, text) for text in texts]
        return [Hit(text_of(text)) for text in texts]

    @property
    def may_have_tags(self) -> bool:
        return self.path in (("description",), ("recipeIngredient",), ("recipeInstructions",))

    def _texts(self, value: Object) -> list[Object]:
        if not self.inner:
            return list(members(value))
        texts = (each for each in members(value) if not isinstance(each, Attributed))
        return [*texts, *_property(value, self.inner, deep=self.inner == "text")]

    def pattern(self, variable: syntax.Node) -> syntax.Node:
        plain = "{($X ~ {not $ => $})}"
        forms = {"": "{$X}", "name": f"({{name => $X}} | {plain})", "text": f"(*text => $X | {plain})"}
        inner = build.pattern(forms[self.inner], X=variable)
        for name in reversed(self.path):
            inner = build.group(build.pair(name, inner))
        return build.locator("schema", self.type, inner)

    @property
    def description(self) -> str:
        return f"by published data, {'.'.join((self.type, *self.path))}"


class ByWording(NamedTuple):
    """`near("Sold by")`."""

    label: str

    def hits(self, scope: FieldScope) -> list[Hit]:
        return [Hit(marked_text(value)) for value in scope.page.near(self.label, scope.start)]

    def pattern(self, variable: syntax.Node) -> syntax.Node:
        return build.locator("near", self.label, variable)

    @property
    def description(self) -> str:
        return f"near the wording {quote(self.label)}"


class BeforeNamed(NamedTuple):
    """The element with this tag that stands right before the first one of a kind, such as `p.title`."""

    tag: str
    named: str
    label: str = ""

    @property
    def selector(self) -> str:
        return f"{self.tag}:has(+ {self.named}):not({self.named}, {self.named} ~ *)"

    def hits(self, scope: FieldScope) -> list[Hit]:
        page = scope.page
        inside = scope.start.element if scope.start else None
        nodes = map(page.node_of, page.markup.select(inside, self.selector))
        return [Hit(page.shown(node), node) for node in nodes if node]

    def pattern(self, variable: syntax.Node) -> syntax.Node:
        return build.locator("css", self.selector, variable)

    @property
    def description(self) -> str:
        return f"by markup, before {self.named}"


Reading = BeforeNamed | ByLocator | ByLabel | ByWording | InHead | InLinkedData | InSchema
H1 = ByLocator(Locator((PathStep(".", True, "h1"),)))


def _property(item: Object, name: str, deep: bool = False) -> list[Object]:
    found: list[Object] = []
    for each in members(item):
        if isinstance(each, Attributed):
            found += [each.value] if each.attribute == name else []
            found += _property(each.value, name, True) if deep else []
    return found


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


def is_by_shape(reading: Reading) -> bool:
    """Whether it takes the first text that has the signs of the value, such as `£*`."""
    steps = reading.locator.steps if isinstance(reading, ByLocator) and not reading.label else ()
    return len(steps) == 1 and [each.name for each in steps[0].filters] == [CONTENTS]
