"""A place that a pattern is to reach."""

from __future__ import annotations

from typing import NamedTuple

from htmlql.explain.places import KeptPage, Place
from htmlql.facts.errors import UsageError
from htmlql.facts.model.objects import PLAIN_LISTS, Attributed, Line, Link, Object, labels_of, text_of
from htmlql.facts.predicates.tree import NO_PARENT
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.tags import ancestors, is_unseen
from htmlql.sites.patterns.candidates import VARIABLE, core_of
from htmlql.translator import build
from htmlql.translator.syntax import Node

_ADDRESS = build.pattern("<$X>")


class Target(NamedTuple):
    page: KeptPage
    node: int
    """In the page's view: a node of its object, or of the located element's."""
    core: Node
    """The innermost pattern, which matches the node and binds `$X`."""
    value: Object
    """What `$X` is to be."""
    located: Element | None = None
    """Where only a locator leads: the element, with the `attribute` if the value is in one."""
    attribute: str = ""

    @classmethod
    def at(cls, page: KeptPage, node: int) -> Target:
        return cls(page, *core_of(page.view, node), page.view.objects[node])

    @classmethod
    def whole(cls, page: KeptPage, node: int) -> Target:
        return cls(page, node, VARIABLE, page.view.objects[node])

    @classmethod
    def of_element(cls, page: KeptPage, element: Element) -> Target:
        return cls.whole(page, page.view.content(page.view.number_of(element)))._replace(located=element)

    @classmethod
    def of_address(cls, page: KeptPage, node: int) -> Target:
        """Where the link around the node leads."""
        view = page.view
        while not isinstance(link := view.objects[node], Link):
            if (node := view.parents[node]) == NO_PARENT:
                raise UsageError("this is not a link")
        return cls(page, node, _ADDRESS, link.url)

    @property
    def is_address(self) -> bool:
        """Whether the value is a link's address, and not its label."""
        link = self.page.view.objects[self.node]
        return isinstance(link, Link) and self.value == link.url != link.label

    @property
    def is_named_link(self) -> bool:
        """Whether it is the address of a link with a certain label, as `Next<$X>`, and so in no row."""
        return self.is_address and self.core != _ADDRESS

    @property
    def is_text(self) -> bool:
        """Whether the value is all that its node shows, and no more."""
        shown = text_of(self.page.view.objects[self.node])
        return not self.attribute and not self.is_address and text_of(self.value) == shown

    @property
    def is_hidden(self) -> bool:
        """Whether it is in an attribute, a script or a hidden element."""
        around = (self.located, *ancestors(self.located)) if self.located else ()
        return bool(self.attribute) or any(map(is_unseen, around))

    @property
    def element(self) -> Element | None:
        """The smallest element that holds it."""
        # A link may surround a whole card, and have only the card's heading as its label.
        is_label = (
            self.page.view.caption(self.node) is not None
            and self.value is self.page.view.objects[self.node + 1]
        )
        return Place(self.page, self.node + is_label).element

    @property
    def label(self) -> str:
        """The label or the heading of a row that it stands right after, if any."""
        view, node = self.page.view, self.node
        parent = view.parents[node]
        if parent != NO_PARENT and type(view.objects[parent]) in PLAIN_LISTS and node == parent + 1:
            node, parent = parent, view.parents[parent]
        pair = None if parent == NO_PARENT else view.objects[parent]
        if not isinstance(pair, Attributed) or pair.joint is None or view.value(parent) != node:
            return ""
        holder = Place(self.page, parent).element
        is_label = not pair.joint.isspace() or (holder is not None and holder.tag in ("tr", "dl"))
        return next(iter(labels_of(pair)), "") if is_label else ""

    def with_whole_value(self) -> Target:
        """The rest of its line, if that has a label: on other pages it may have no link, or several."""
        view, node = self.page.view, self.node
        while (parent := view.parents[node]) != NO_PARENT and isinstance(view.objects[parent], Link | Line):
            node = parent
        whole, element = Target.whole(self.page, node), self.element
        # Links with a class, such as tags, are values of their own.
        is_named = element is not None and element.tag == "a" and "class" in element.attributes
        return whole if self.is_text and whole.label and not (self.located or is_named) else self

    def inside(self, element: Element) -> Target | None:
        """The same place, where an element around it is converted alone."""
        view, alone = self.page.view, Target.of_element(self.page, element)
        if self.is_text and text_of(alone.value) == text_of(self.value):
            return alone
        own = view.objects[self.node]
        twin = next((node for node in view.inside(alone.node) if view.objects[node] == own), None)
        return None if twin is None else self._replace(node=twin, located=element)
