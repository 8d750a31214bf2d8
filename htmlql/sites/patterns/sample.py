"""The pages on which patterns are tried, both by the engine and by the learner's ranking."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from htmlql.driver.run import RunSettings
from htmlql.explain.places import KeptPage
from htmlql.explain.replay import Replay, position
from htmlql.facts.errors import QueryError
from htmlql.facts.model.objects import Object, text_of
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.locators import oll
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.template import Template
from htmlql.sites.patterns.targets import Target
from htmlql.translator import build
from htmlql.translator.syntax import Node
from htmlql.translator.unparse import unparse

SAMPLE = 8
"""So many pages beside the example are enough to tell a site's wording from one page's data."""

Match = tuple[Object, ...]


def matches_on(page: KeptPage, pattern: str, names: Sequence[str], settings: RunSettings) -> list[Match]:
    """The values of these variables for each match. Equal values at other places are other matches."""
    replay = Replay({page.address: page}, settings._replace(progress=None))
    try:
        # From its text, so that what is tried is just what is offered.
        condition = build.condition(f"$ : {pattern}")
        rows = replay.rows([condition], [*map(build.variable, names), *map(position, names)]).rows
    except QueryError:
        # Deeper than a query may nest, or a selector that the parser does not take.
        return []
    return [row[: len(names)] for row in rows]


class Sample:
    def __init__(
        self, examples: Sequence[KeptPage], others: Sequence[KeptPage], settings: RunSettings
    ) -> None:
        """Of the `others`, only those count that are built like an example."""
        self._examples = list(dict.fromkeys(examples))
        self._settings = settings
        self._matches: dict[tuple[KeptPage, str, tuple[str, ...]], list[Match]] = {}
        self.indexed = {page: _indexed(page) for page in (*examples, *others)}

    @cached_property
    def template(self) -> Template:
        return Template([self.indexed[page] for page in self._examples], self.indexed.values())

    @cached_property
    def pages(self) -> list[KeptPage]:
        is_alone = len(self.indexed) == 1
        return [page for page, indexed in self.indexed.items() if is_alone or indexed in self.template.pages]

    def matches(self, page: KeptPage, pattern: Node, names: Sequence[str] = ("X",)) -> list[Match]:
        key = page, unparse(pattern), tuple(names)
        if key not in self._matches:
            self._matches[key] = matches_on(*key, self._settings)
        return self._matches[key]

    def texts(self, page: KeptPage, pattern: Node) -> list[str]:
        return [text for (value,) in self.matches(page, pattern) if (text := text_of(value))]

    def is_wording(self, text: str) -> bool:
        """Whether the text is the site's own, since most of the other pages have it too."""
        return len(self.pages) > 1 and self.template.is_wording(text)

    def node_of(self, page: KeptPage, element: Element | None) -> oll.Node | None:
        """The element as the learner's locators see it."""
        return None if element is None else self.indexed[page].node_of(element)

    def node_showing(self, target: Target) -> oll.Node | None:
        """The element or the run of text that shows the target and nothing else, if there is one."""
        holder = self.node_of(target.page, target.element) if target.is_text else None
        if holder is None or not (text := text_of(target.value)):
            return None
        shown = self.indexed[target.page].shown
        near = [holder, *holder.children, *holder.ancestors()[:2]]
        return next((node for node in near if shown(node) == text), None)


def _indexed(page: KeptPage) -> Page:
    value = page.view.objects[page.root]
    return Page(page.address, page.markup or value, value)
