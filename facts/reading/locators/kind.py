"""What a locator declares, what it is given, and what it gives."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any, Literal

from htmlql.facts.diagnostics import Diagnostic
from htmlql.facts.model.objects import Object
from htmlql.facts.tuples import NamedTuple

if TYPE_CHECKING:
    from htmlql.facts.reading.html.element import Element
    from htmlql.facts.reading.html.markup import Markup


class SearchedPage(NamedTuple):
    markup: Markup
    cache: dict[Hashable, Any]
    """For work that a locator's searches of one page share."""
    warnings: list[Diagnostic]
    """The run reports each once, with the pages that gave it."""


class Found(NamedTuple):
    element: Element | None
    """Gives its place in reading order. None is the whole page, which needs a `value`."""
    value: tuple[Object] | None = None
    """What the pattern after `=>` is matched with, if not the element's content. No locator nests in it."""
    key: str = ""
    """Orders several values of one element, and tells equal ones apart."""
    numbers: tuple[int, ...] = ()
    """One for each of the locator's `variables`."""


class LocatorKind(NamedTuple):
    predicate: str
    """Its name in the generated Datalog, and in standalone scripts."""
    find: Callable[..., Sequence[Found]]
    """From a `SearchedPage`, the enclosing element or None, and any argument. Gives reading order."""
    argument: Literal["text", "text or regular expression"] | None = None
    check: Callable[[str], str | None] | None = None
    """What is wrong with a text as its argument, if anything."""
    variables: Callable[[str], Sequence[str]] | None = None
    """The names that its argument binds. May raise `QueryError`, with a place in that text."""
    encloses: bool = True
    """It can find elements, so other locators may stand in the set after its `=>`."""
    is_of_element: bool = False
    """It gives at most one value, of the enclosing element itself, and so needs one."""

    @property
    def inputs(self) -> int:
        """How many inputs its predicate has: the enclosing element, any argument, and that one's type."""
        return {None: 1, "text": 2, "text or regular expression": 3}[self.argument]
