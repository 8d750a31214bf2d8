"""A condition's pattern, grown one part at a time, so that the first part to fail can be named."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from htmlql.translator import syntax
from htmlql.translator.build import ANYTHING
from htmlql.translator.passes.check_safety import (
    bound_by,
    check_safety,
    local_source,
    page_variable,
    without_not,
)
from htmlql.translator.syntax import Group, Maybe, Neighbours, Node, Not, Rule, names_in, replace

WITH_PATTERN = (syntax.OnPage, syntax.Reads, syntax.Matches)
_OPENED_BY = {syntax.Pair: "value", syntax.Locator: "inner", syntax.Follow: "page"}


class Stage(NamedTuple):
    """A prefix of a pattern. Those of `{a => b, c}` are `{a => $}`, `{a => b}` and the whole."""

    path: tuple[Node, ...]
    """From the condition down to the part that this stage adds."""
    added: Node
    """That part, with `$` in place of its value."""
    put: Callable[[Node], Node]
    """Makes the condition of this stage, with the given node in place of the part."""

    @property
    def part(self) -> Node:
        return self.path[-1]

    @property
    def condition(self) -> Node:
        return self.put(self.added)


def stages(condition: Node, required: Collection[int] = ()) -> list[Stage]:
    """`required` numbers the `?` patterns, in the order written, that should match all the same."""
    if not isinstance(condition, WITH_PATTERN):
        return [Stage((condition,), condition, lambda node: node)]
    needed = [maybe for number, maybe in enumerate(optional_parts(condition)) if number in required]
    start = Stage((condition,), ANYTHING, lambda node: replace(condition, pattern=node))
    return [start, *_grow(condition.pattern, start.path, start.put, needed)]


def alternatives(stage: Stage) -> list[Stage]:
    """The stage itself, or for `(P | Q)` the stages of each, as if it stood there alone."""
    if not isinstance(stage.part, syntax.Either):
        return [stage]
    return [each for option in stage.part.options for each in _grow(option, stage.path, stage.put, [])]


def optional_parts(condition: Node) -> list[Maybe]:
    return [node for node in syntax.walk(condition) if isinstance(node, Maybe)]


def _grow(
    node: Node, above: tuple[Node, ...], put: Callable[[Node], Node], needed: list[Maybe]
) -> Iterator[Stage]:
    path = (*above, node)

    def within(field: str) -> Iterator[Stage]:
        return _grow(getattr(node, field), path, lambda inner: put(replace(node, **{field: inner})), needed)

    def among(before: Sequence[Node]) -> Callable[[Node], Node]:
        return lambda member: put(type(node)(node.span, (*before, member)))  # type: ignore[call-arg]

    if isinstance(node, Group | Neighbours):
        # What `not` and `?` test may be bound by the members after them.
        members = sorted(node.members, key=lambda member: isinstance(member, Not | Maybe))
        for index, member in enumerate(members):
            yield from _grow(member, path, among(members[:index]), needed)
    elif isinstance(node, syntax.Anywhere | syntax.Binding):
        yield from within("inner")
    elif isinstance(node, Maybe) and node in needed:
        yield from _grow(node.inner, path, put, needed)
    elif isinstance(node, syntax.Follow):
        yield Stage(path, node.link, put)
        yield Stage(path, replace(node, page=ANYTHING), put)
        yield from within("page")
    elif field := _OPENED_BY.get(type(node)):
        yield Stage(path, replace(node, **{field: ANYTHING}), put)
        yield from within(field)
    elif not isinstance(node, syntax.Variable) or node.name:
        yield Stage(path, node, put)


class Conditions:
    """A rule's conditions, ordered so that every prefix is a safe body with the same meaning."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._bindings = check_safety(rule)
        self._shared = set().union(*map(self._gives, rule.conditions))
        self.ordered: list[Node] = []
        waiting, bound = list(self._bindings.conditions), set[str]()
        while waiting:
            ready = [each for each in waiting if self._needs(each) <= bound] or waiting
            # As in a run, a link is followed only after the tests that need no page.
            self.ordered.append(min(ready, key=self._fetches))
            waiting.remove(self.ordered[-1])
            bound |= self._gives(self.ordered[-1])

    def _gives(self, condition: Node) -> set[str]:
        assigned, page = self._bindings.assignments.get(condition), page_variable(condition)
        return (
            bound_by(condition)
            | ({assigned.name} if assigned else set())
            | ({page.name} & self._bindings.sources if page else set())
        )

    def _needs(self, condition: Node) -> set[str]:
        if isinstance(condition, syntax.OnPage):
            return names_in(condition.page) - self._bindings.sources
        if isinstance(condition, syntax.Matches):
            return names_in(condition.subject)
        return (names_in(condition) & self._shared) - self._gives(condition)

    def _fetches(self, condition: Node) -> bool:
        inner = without_not(condition)
        return isinstance(inner, syntax.OnPage) and bool(names_in(inner.page) - self._bindings.sources)

    def bound_before(self, index: int) -> set[str]:
        return set().union(*map(self._gives, self.ordered[:index]))

    def up_to(self, index: int, last: Node) -> list[Node]:
        """The conditions before this one, then `last` in its place."""
        original = self.ordered[index]
        later = (
            self._shared - self.bound_before(index) - bound_by(last) - self._gives(asking_nothing(original))
        )

        def without_early_negations(node: Node) -> Node:
            if isinstance(node, Group):
                kept = (
                    each for each in node.members if not (isinstance(each, Not) and names_in(each) & later)
                )
                node = replace(node, members=tuple(kept))
            return syntax.with_children(node, without_early_negations)

        conditions = [*self.ordered[:index], last]
        # If the head was the only other use of $U, `not $U : …` would now mean that no source matches.
        # `$U : $` keeps it a test of each source.
        pages = [
            asking_nothing(without_not(each))
            for each in self.ordered[: index + 1]
            if isinstance(each, Not) and page_variable(each) and not local_source(self._rule, each)
        ]
        return [*map(without_early_negations, conditions), *pages]


def asking_nothing(condition: Node) -> Node:
    """The condition with `$` for its pattern, so that only a missing page can fail it."""
    return replace(condition, pattern=ANYTHING) if isinstance(condition, WITH_PATTERN) else condition
