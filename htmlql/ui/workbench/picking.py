"""The action that turns clicks into patterns.

`find` reaches one value. Two such patterns that each match in every row of a table would pair every row
with every other, so values that were clicked in one row get one pattern for the row.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import htmlql
from htmlql.driver.explaining.finding import Pattern
from htmlql.driver.explaining.routes import VARIABLE, by_path, core_of
from htmlql.driver.explaining.selectors import named_selectors
from htmlql.driver.single import answer_page
from htmlql.facts.errors import QueryError, UsageError
from htmlql.facts.html.element import Element
from htmlql.facts.html.nodes import ancestors
from htmlql.facts.html.origins import origins
from htmlql.facts.notation import quote
from htmlql.facts.objects import Attributed, Link, List, Object, members
from htmlql.facts.tree import NO_PARENT, Tree
from htmlql.translator.translate import translate
from htmlql.ui.workbench.desk import Desk
from htmlql.ui.workbench.pages import Shown


class Pick(NamedTuple):
    node: int
    name: str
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
        for group in (each for each in groups if each.matches > 1 and new.matches > 1):
            picks = group.picks + new.picks
            tried = (self.tried(text, picks) for text in (*self._by_labels(picks), *self._by_markup(picks)))
            if choices := [
                each for each in tried if each and each.matches <= max(group.matches, new.matches)
            ]:
                return [*(each for each in groups if each is not group), Group(picks, choices[:3])]
        return [*groups, new]

    def _alone(self, pick: Pick) -> list[Choice]:
        (finding,) = htmlql.find(self.page.source, pick.node, session=self.page.session).found
        if not finding.patterns:
            raise UsageError("no pattern reaches this; try a value next to it")
        return [Choice(each.as_member(pick.name), each.matches) for each in finding.patterns]

    def tried(self, member: str, picks: Sequence[Pick]) -> Choice | None:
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
        value = self.tree.objects[pick.node]
        return value.url if pick.takes_address and isinstance(value, Link) else value

    def _by_labels(self, picks: Sequence[Pick]) -> Iterator[str]:
        tree, row = self.tree, picks[0].node
        while not isinstance(tree.objects[row], List) or any(p.node not in tree.inside(row) for p in picks):
            if (row := tree.parents[row]) == NO_PARENT:
                return
        inner = [_way(tree.objects[row], pick.node - row, pick) for pick in picks]
        # A bare variable would match every member of the row.
        if row and all(text != f"${pick.name}" for text, pick in zip(inner, picks, strict=True)):
            yield f"*{{{', '.join(inner)}}}"

    def _by_markup(self, picks: Sequence[Pick]) -> Iterator[str]:
        if not (markup := self.page.markup):
            return
        elements = [self.elements[pick.node] for pick in picks]
        around = [{outer.mem_id for outer in ancestors(element)} for element in elements]
        row = next((e for e in ancestors(elements[0]) if all(e.mem_id in each for each in around)), None)
        if row is None:
            return
        inner = []
        for pick, element in zip(picks, elements, strict=True):
            selectors = (*named_selectors(element), element.tag or "*", _steps(row, element))
            only = next((css for css in selectors if len(markup.select(row, css)) == 1), selectors[-1])
            inner.append(f"css({quote(only)}) => {self.within(element, pick)}")
        yield from (f"css({quote(css)}) => {{{', ?'.join(inner)}}}" for css in selectors_of_its_kind(row))

    def within(self, element: Element, pick: Pick) -> str:
        """The pattern for the pick in its element, converted alone."""
        assert self.page.markup
        if pick.takes_address:
            return f"{{@href => ${pick.name}}}"
        content = Tree()
        content.add(self.page.markup.content(element))
        wanted = self.tree.objects[pick.node]
        twin = content.objects.index(wanted) if wanted in content.objects else 0
        return _way(List([content.objects[0]]), twin + 1, pick)


def selectors_of_its_kind(element: Element) -> Iterator[str]:
    """For the element and others like it: by the author's names, then by the tags around it."""
    yield from named_selectors(element)
    yield " > ".join(reversed([each.tag or "*" for each in (element, *ancestors(element))][:4]))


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
    return " > ".join(reversed(steps))
