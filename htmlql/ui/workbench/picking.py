"""The action that turns clicks into patterns.

`find` reaches one value. Two such patterns that each match in every row of a table would pair every row
with every other, so values that were clicked in one row get one pattern for the row.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import htmlql
from htmlql.driver.single import answer_page
from htmlql.facts.errors import QueryError, UsageError
from htmlql.facts.model.notation import quote
from htmlql.facts.model.objects import Attributed, Link, List, Object, members
from htmlql.facts.predicates.tree import NO_PARENT, Tree
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.nodes import ancestors, is_card
from htmlql.facts.reading.html.origins import origins
from htmlql.sites.patterns.candidates import VARIABLE, by_path, core_of
from htmlql.sites.patterns.finding import Pattern
from htmlql.sites.patterns.selectors import named_selectors
from htmlql.translator.translate import translate
from htmlql.ui.workbench.browsing import Shown
from htmlql.ui.workbench.desk import Desk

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


class Group(NamedTuple):
    picks: list[Pick]
    choices: list[Choice]

    @property
    def matches(self) -> int:
        return self.choices[0].matches

    @property
    def may_repeat(self) -> bool:
        """Only a label tells that a value which this page has once is not one for each row."""
        return self.matches > 1 or self.choices[0].text.lstrip("*").startswith(("[", "css("))


def patterns(desk: Desk, page: str, picks: Sequence[dict[str, Any]]) -> dict[str, Any]:
    groups = Picker(desk.pages[page]).groups([Pick(**pick) for pick in picks])
    return {
        "patterns": [
            {
                "names": [pick.name for pick in group.picks],
                "choices": [each._asdict() for each in group.choices],
            }
            for group in groups
        ],
        "warning": pairing_warning(groups),
    }


def pairing_warning(groups: Sequence[Group]) -> str | None:
    names = [group.picks[0].name for group in groups if group.matches > 1]
    if len(names) < 2:
        return None
    return (
        f"Every ${names[0]} will be paired with every ${names[1]}. "
        "For one record a row, click values in the same row, or use Teach."
    )


class Picker:
    def __init__(self, page: Shown) -> None:
        self.page = page
        self.tree = Tree()
        self.tree.add(page.value)

    @cached_property
    def elements(self) -> list[Element]:
        return origins(self.page.markup, self.page.value) if self.page.markup else []

    def groups(self, picks: Sequence[Pick]) -> list[Group]:
        groups: list[Group] = []
        for pick in picks:
            groups = self.adding(groups, Group([pick], self._alone(pick)))
        return groups

    def adding(self, groups: list[Group], new: Group) -> list[Group]:
        """The new one, or the group that it has joined, comes last."""
        for group in groups:
            if choices := self._together(group, new)[:_MOST_CHOICES]:
                return [
                    *(each for each in groups if each is not group),
                    Group(group.picks + new.picks, choices),
                ]
        return [*groups, new]

    def _together(self, *pair: Group) -> list[Choice]:
        picks = pair[0].picks + pair[1].picks
        row = self._element_around(picks)
        is_one_row = row is not None and is_row(row) and any(group.may_repeat for group in pair)
        if not is_one_row and not all(group.matches > 1 for group in pair):
            return []
        # More matches than either has alone would be pairs that the page does not have.
        most = max(group.matches for group in pair)
        labelled = [each for each in self.working(self._by_labels(picks), picks) if each.matches <= most]
        # In markup all but the first may be missing, so the one that more rows have goes first.
        orders = (picks, pair[1].picks + pair[0].picks)
        ways = (self.working(self._by_markup(row, order), order) if row else [] for order in orders)
        located = max(ways, key=lambda way: way[0].matches if way else 0)
        choices = [each for each in labelled + located if each.matches > 1]
        return sorted(choices, key=lambda each: each.matches < most)

    def _alone(self, pick: Pick) -> list[Choice]:
        """What `find` gives, and then the same place in every row."""
        if pick.element is not None:
            return self.like_its_element(pick)[:_MOST_CHOICES] or self._alone(pick._replace(element=None))
        (finding,) = htmlql.find(self.page.source, pick.node, session=self.page.session).found
        choices = [Choice(each.as_member(pick.name), each.matches) for each in finding.patterns]
        if self.elements and all(each.matches == 1 for each in choices):
            row = next(filter(is_row, ancestors(self.element_of(pick))), None)
            choices += self.working(self._by_markup(row, [pick]), [pick])[:1] if row else []
        if not choices:
            raise UsageError("no pattern reaches this; try a value next to it")
        return choices

    def like_its_element(self, pick: Pick) -> list[Choice]:
        element = self.element_of(pick)
        inner = self._within(element, pick)
        return self.working(
            (f"css({quote(css)}) => {inner}" for css in _selectors_of_its_kind(element)), [pick]
        )

    def element_of(self, pick: Pick) -> Element:
        return self.elements[pick.node] if pick.element is None else self.page.named[pick.element]

    def working(self, members: Iterable[str], picks: Sequence[Pick]) -> list[Choice]:
        return [choice for member in members if (choice := self._tried(member, picks))]

    def _tried(self, member: str, picks: Sequence[Pick]) -> Choice | None:
        """None unless one of its matches has just the values that were clicked."""
        head = ", ".join(f"F{number} => ${pick.name}" for number, pick in enumerate(picks))
        try:
            program = translate(f"found : {{{{{head}}}}} :- $ : {{{member}}}.")
        except QueryError:
            return None
        page = self.page
        found = members(answer_page(program, page.address, page.markup or page.value, (page.value,))["found"])
        rows = [[field.value for field in members(row) if isinstance(field, Attributed)] for row in found]
        return Choice(member, len(rows)) if list(map(self._wanted, picks)) in rows else None

    def _wanted(self, pick: Pick) -> Object:
        if pick.element is not None and self.page.markup:
            return self.page.markup.content(self.element_of(pick))
        value = self.tree.objects[pick.node]
        return value.url if pick.takes_address and isinstance(value, Link) else value

    def _by_labels(self, picks: Sequence[Pick]) -> Iterator[str]:
        if any(pick.element is not None for pick in picks):
            return
        tree, row = self.tree, picks[0].node
        while not isinstance(tree.objects[row], List) or any(p.node not in tree.inside(row) for p in picks):
            if (row := tree.parents[row]) == NO_PARENT:
                return
        inner = [_way(tree.objects[row], pick.node - row, pick) for pick in picks]
        # A bare variable would match every member of the row.
        if row and all(text != f"${pick.name}" for text, pick in zip(inner, picks, strict=True)):
            yield f"*{{{', '.join(inner)}}}"

    def _element_around(self, picks: Sequence[Pick]) -> Element | None:
        if not self.elements:
            return None
        first, *others = (list(ancestors(self.element_of(pick))) for pick in picks)
        shared = [{outer.mem_id for outer in around} for around in others]
        return next((outer for outer in first if all(outer.mem_id in each for each in shared)), None)

    def _by_markup(self, row: Element, picks: Sequence[Pick]) -> Iterator[str]:
        markup, elements = self.page.markup, list(map(self.element_of, picks))
        assert markup
        around = {outer.mem_id for element in elements for outer in ancestors(element)}
        if any(element.mem_id in around for element in elements):
            return
        inner = []
        for pick, element in zip(picks, elements, strict=True):
            named = sorted([*named_selectors(element), element.tag or "*"], key=lambda css: " " in css)
            selectors = [*named, _steps(row, element)]
            only = next((css for css in selectors if _is_one_field(markup.select(row, css))), selectors[-1])
            inner.append(f"css({quote(only)}) => {self._within(element, pick)}")
        repeated = (css for css in _selectors_of_its_kind(row) if len(markup.select(None, css)) > 1)
        yield from (f"css({quote(css)}) => {{{', ?'.join(inner)}}}" for css in repeated)

    def _within(self, element: Element, pick: Pick) -> str:
        """The pattern for the pick in its element, converted alone."""
        assert self.page.markup
        if pick.takes_address:
            return f"{{@href => ${pick.name}}}"
        content = Tree()
        content.add(self.page.markup.content(element))
        wanted = self._wanted(pick)
        twin = content.objects.index(wanted) if wanted in content.objects else 0
        return _way(List([content.objects[0]]), twin + 1, pick)


def is_row(element: Element) -> bool:
    return element.tag in ("tr", "li", "article") or (
        element.tag == "div" and is_card(element, element.attributes)
    )


def _selectors_of_its_kind(element: Element) -> Iterator[str]:
    """For the element and others like it: by the author's names, then by the tags around it."""
    yield from named_selectors(element)
    yield " > ".join(reversed([each.tag or "*" for each in (element, *ancestors(element))][:4]))


def _is_one_field(elements: list[Element]) -> bool:
    """One element, or a run of links or items such as a card's tags."""
    parents = {element.parent and element.parent.mem_id for element in elements}
    return len(elements) == 1 or (
        len(parents) == 1 and elements[0].tag in ("a", "li") and "class" in elements[0].attributes
    )


def _way(row: Object, node: int, pick: Pick) -> str:
    """The member of the row's set that leads to the node."""
    tree = Tree()
    tree.add(row)
    core = (node, f"<{VARIABLE}>") if pick.takes_address else core_of(tree, node)
    return Pattern(by_path(tree, *core), 0).as_member(pick.name)


def _steps(row: Element, element: Element) -> str:
    steps = []
    for step in (element, *ancestors(element)):
        if step.mem_id == row.mem_id:
            break
        number, sibling = 1, step.prev
        while sibling is not None:
            number, sibling = number + (sibling.tag == step.tag), sibling.prev
        steps.append(f"{step.tag}:nth-of-type({number})")
    return "> " + " > ".join(reversed(steps))
