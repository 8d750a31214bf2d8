"""Patterns for the values that a user clicked on a page.

`find` reaches one value. Two such patterns that each match in every row of a table would pair every row
with every other, so values that were clicked in one row get one pattern for the row.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from htmlql.driver.single import answer_page
from htmlql.facts.errors import QueryError, UsageError
from htmlql.facts.model.objects import Attributed, Link, List, Object, members
from htmlql.facts.predicates.tree import NO_PARENT, Tree
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.html.origins import origins
from htmlql.facts.reading.html.tags import ancestors
from htmlql.sites.patterns.candidates import as_members, by_path, core_of
from htmlql.sites.patterns.finding import Pattern
from htmlql.sites.patterns.selectors import is_row, named_selectors, path_from, selectors_of_its_kind
from htmlql.translator import build, syntax
from htmlql.translator.build import NOWHERE, anywhere, constant, group, locator, pair, variable
from htmlql.translator.syntax import Node
from htmlql.translator.translate import translate
from htmlql.translator.unparse import unparse

_MOST_CHOICES = 3


class Pick(NamedTuple):
    node: int
    name: str
    element: int | None = None
    """Where only a part of the node's text is wanted, the element in the preview that holds that part."""
    takes_address: bool = False
    """The node is a link, and what is wanted is where it leads."""


class Choice(NamedTuple):
    text: str
    """A member of the page's set."""
    matches: int
    by_label: bool
    """Not by a neighbour or a selector."""

    @classmethod
    def of(cls, parts: Sequence[Node], matches: int) -> Choice:
        first = parts[0].inner if isinstance(parts[0], syntax.Anywhere) else parts[0]
        is_css = isinstance(first, syntax.Locator) and first.kind == "css"
        return cls(
            ", ".join(map(unparse, parts)), matches, not (is_css or isinstance(first, syntax.Neighbours))
        )


class PickGroup(NamedTuple):
    picks: list[Pick]
    choices: list[Choice]

    @property
    def matches(self) -> int:
        return self.choices[0].matches

    @property
    def may_repeat(self) -> bool:
        """A value that this page has once may still be one for each row, unless a label names it."""
        return self.matches > 1 or not self.choices[0].by_label


@dataclass
class Picker:
    address: str
    value: Object
    markup: Markup | None
    named: Mapping[int, Element]
    """The elements that `Pick.element` refers to."""
    find: Callable[[int], list[Pattern]]
    """The patterns that `htmlql find` has for a node."""

    def __post_init__(self) -> None:
        self.tree = Tree()
        self.tree.add(self.value)

    @cached_property
    def elements(self) -> list[Element]:
        return origins(self.markup, self.value) if self.markup else []

    def groups(self, picks: Sequence[Pick]) -> list[PickGroup]:
        groups: list[PickGroup] = []
        for pick in picks:
            groups = self.adding(groups, PickGroup([pick], self._alone(pick)))
        return groups

    def adding(self, groups: list[PickGroup], new: PickGroup) -> list[PickGroup]:
        """Merges `new` into a group of the same row, or else appends it. Either way it ends up last."""
        for old in groups:
            if choices := self._together(old, new)[:_MOST_CHOICES]:
                return [
                    *(each for each in groups if each is not old),
                    PickGroup(old.picks + new.picks, choices),
                ]
        return [*groups, new]

    def _together(self, *both: PickGroup) -> list[Choice]:
        picks = both[0].picks + both[1].picks
        row = self._element_around(picks)
        is_one_row = row is not None and is_row(row) and any(old.may_repeat for old in both)
        if not is_one_row and not all(old.matches > 1 for old in both):
            return []
        # More matches than either has alone would be pairs that the page does not have.
        most = max(old.matches for old in both)
        labelled = [each for each in self.working(self._by_labels(picks), picks) if each.matches <= most]
        # In markup all but the first may be missing, so the one that more rows have goes first.
        orders = (picks, both[1].picks + both[0].picks)
        ways = (self.working(self._by_markup(row, order), order) if row else [] for order in orders)
        located = max(ways, key=lambda way: way[0].matches if way else 0)
        choices = [each for each in labelled + located if each.matches > 1]
        return sorted(choices, key=lambda each: each.matches < most)

    def _alone(self, pick: Pick) -> list[Choice]:
        """What `find` gives, and then the same place in every row."""
        if pick.element is not None:
            return self.like_its_element(pick)[:_MOST_CHOICES] or self._alone(pick._replace(element=None))
        found = self.find(pick.node)
        choices = [Choice.of(as_members(build.pattern(each.text), pick.name), each.matches) for each in found]
        if self.elements and all(each.matches == 1 for each in choices):
            row = next(filter(is_row, ancestors(self.element_of(pick))), None)
            choices += self.working(self._by_markup(row, [pick]), [pick])[:1] if row else []
        if not choices:
            raise UsageError("no pattern reaches this; try a value next to it")
        return choices

    def like_its_element(self, pick: Pick) -> list[Choice]:
        element = self.element_of(pick)
        inner = self._within(element, pick)
        return self.working((locator("css", css, inner) for css in selectors_of_its_kind(element)), [pick])

    def by_link_label(self, label: str, pick: Pick) -> list[Choice]:
        return self.working(
            [build.pattern("*$Label<$To>", Label=constant(label), To=variable(pick.name))], [pick]
        )

    def element_of(self, pick: Pick) -> Element:
        return self.elements[pick.node] if pick.element is None else self.named[pick.element]

    def working(self, members: Iterable[Node], picks: Sequence[Pick]) -> list[Choice]:
        return [choice for member in members if (choice := self._tried(member, picks))]

    def _tried(self, member: Node, picks: Sequence[Pick]) -> Choice | None:
        """None unless one of its matches has just the values that were clicked."""
        head = group(*(pair(f"F{number}", variable(pick.name)) for number, pick in enumerate(picks)))
        try:
            program = translate(
                unparse(build.rule("found : {$Row} :- $ : {$Member}.", Row=head, Member=member))
            )
        except QueryError:
            return None
        found = members(answer_page(program, self.address, self.markup or self.value, (self.value,))["found"])
        rows = [[field.value for field in members(row) if isinstance(field, Attributed)] for row in found]
        return Choice.of([member], len(rows)) if list(map(self._wanted, picks)) in rows else None

    def _wanted(self, pick: Pick) -> Object:
        if pick.element is not None and self.markup:
            return self.markup.content(self.element_of(pick))
        value = self.tree.objects[pick.node]
        return value.url if pick.takes_address and isinstance(value, Link) else value

    def _by_labels(self, picks: Sequence[Pick]) -> Iterator[Node]:
        if any(pick.element is not None for pick in picks):
            return
        tree, row = self.tree, picks[0].node
        while not isinstance(tree.objects[row], List) or any(p.node not in tree.inside(row) for p in picks):
            if (row := tree.parents[row]) == NO_PARENT:
                return
        inner = [_way(tree.objects[row], pick.node - row, pick) for pick in picks]
        # A bare variable would match every member of the row.
        if row and not any(isinstance(each, syntax.Variable) for each in inner):
            yield anywhere(group(*inner))

    def _element_around(self, picks: Sequence[Pick]) -> Element | None:
        if not self.elements:
            return None
        first, *others = (list(ancestors(self.element_of(pick))) for pick in picks)
        shared = [{outer.mem_id for outer in around} for around in others]
        return next((outer for outer in first if all(outer.mem_id in each for each in shared)), None)

    def _by_markup(self, row: Element, picks: Sequence[Pick]) -> Iterator[Node]:
        markup, elements = self.markup, list(map(self.element_of, picks))
        assert markup
        around = {outer.mem_id for element in elements for outer in ancestors(element)}
        if any(element.mem_id in around for element in elements):
            return
        inner: list[Node] = []
        for pick, element in zip(picks, elements, strict=True):
            named = sorted([*named_selectors(element), element.tag or "*"], key=lambda css: " " in css)
            selectors = [*named, path_from(row, element)]
            only = next((css for css in selectors if _is_one_field(markup.select(row, css))), selectors[-1])
            field = locator("css", only, self._within(element, pick))
            inner.append(syntax.Maybe(NOWHERE, field) if inner else field)
        repeated = (css for css in selectors_of_its_kind(row) if len(markup.select(None, css)) > 1)
        yield from (locator("css", css, group(*inner)) for css in repeated)

    def _within(self, element: Element, pick: Pick) -> Node:
        """The pattern for the pick in its element, converted alone."""
        assert self.markup
        if pick.takes_address:
            return group(locator("@", "href", variable(pick.name)))
        content = Tree()
        content.add(self.markup.content(element))
        wanted = self._wanted(pick)
        twin = content.objects.index(wanted) if wanted in content.objects else 0
        return _way(List([content.objects[0]]), twin + 1, pick)


def _is_one_field(elements: list[Element]) -> bool:
    """One element, or a run of links or items such as a card's tags."""
    parents = {element.parent and element.parent.mem_id for element in elements}
    return len(elements) == 1 or (
        len(parents) == 1 and elements[0].tag in ("a", "li") and "class" in elements[0].attributes
    )


def _way(row: Object, node: int, pick: Pick) -> Node:
    """The member of the row's set that leads to the node."""
    tree = Tree()
    tree.add(row)
    core = (node, build.pattern("<$X>")) if pick.takes_address else core_of(tree, node)
    return as_members(by_path(tree, *core), pick.name)[0]
