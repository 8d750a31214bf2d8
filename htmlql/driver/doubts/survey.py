"""What a rule's text says about its matches: where each variable is found, and what the head groups by."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from htmlql.facts.predicates.text_pages import TEXT_READERS
from htmlql.facts.tuples import NamedTuple
from htmlql.translator import syntax
from htmlql.translator.datalog import Trace
from htmlql.translator.passes.check_safety import check_safety, rested_on
from htmlql.translator.passes.lower_heads import grouping_parts
from htmlql.translator.syntax import Group, Listing, Node, names_in, split_member

_LONGEST_QUOTE = 90

Path = tuple[Node, ...]
"""From a condition down to a variable."""


class HeadMember(NamedTuple):
    """The head, or a member or field at any depth inside it."""

    node: Node
    holder: Node | None
    """The set or list that it stands in. None for the head itself, and for a record's field."""
    own: list[Node]
    """The expressions that tell it from other members: see `grouping_parts`."""
    keys: list[int]
    """The columns in which the matches that fill it agree."""


class Survey:
    def __init__(self, trace: Trace) -> None:
        self.rule = trace.rule
        self.trace = trace
        self.bindings = check_safety(trace.rule)
        self._rests_on: dict[str, set[str]] = {}

    def found_in(self, nodes: Iterable[Node]) -> list[str]:
        """The variables that these expressions take their values from, in the order written."""
        names = set[str]().union(*map(names_in, nodes))
        if self._takes_from_values:
            for name in names - self._rests_on.keys():
                self._rests_on[name] = rested_on([name], self.rule, self.bindings, pages=False)
            names = names.union(*map(self._rests_on.__getitem__, names))
        return [name for name in self.paths if name in names]

    @cached_property
    def _takes_from_values(self) -> bool:
        has_match = any(isinstance(condition, syntax.Matches) for condition in self.rule.conditions)
        return has_match or bool(self.bindings.assignments)

    def is_on_a_page(self, name: str) -> bool:
        pages = [node for node in self.paths[name] if isinstance(node, syntax.OnPage | syntax.Follow)]
        return bool(pages) and name not in self.bindings.sources

    def with_their_texts(self, names: list[str]) -> list[str]:
        """Adds `$T` for a variable that is found in `json($T)` or `html($T)`.

        Equal texts are read as one page, so only the place of `$T` tells their matches apart.
        """
        names = list(names)
        for name in names:
            condition = self.paths[name][0]
            if isinstance(condition, syntax.OnPage) and syntax.builtin_called(condition.page) in TEXT_READERS:
                names += [each for each in self.found_in([condition.page]) if each not in names]
        return names

    def places_of(self, names: Iterable[str]) -> list[int]:
        """The columns that hold where these variables were found."""
        names = set(names)
        return [column for column, found in self.trace.places if not found.isdisjoint(names)]

    def columns_of(self, parts: Iterable[Node]) -> list[int]:
        return [self.trace.leaves[part] for part in parts if part in self.trace.leaves]

    @cached_property
    def paths(self) -> dict[str, Path]:
        """The path to each variable's first occurrence outside a `not`."""
        paths: dict[str, Path] = {}

        def visit(path: Path) -> None:
            if isinstance(node := path[-1], syntax.Variable) and node.name:
                paths.setdefault(node.name, path)
            for child in () if isinstance(node, syntax.Not) else syntax.children(node):
                visit((*path, child))

        for condition in self.bindings.conditions:
            visit((condition,))
        return paths

    @cached_property
    def members(self) -> list[HeadMember]:
        return list(self._members(self.rule.head, None, []))

    def _members(self, node: Node, holder: Node | None, keys: list[int]) -> Iterator[HeadMember]:
        own = list(grouping_parts(node, may_be_record=holder is not None))
        keys = keys + self.columns_of(own)
        yield HeadMember(node, holder, own, keys)
        if isinstance(holder, Listing):
            keys = keys + self.places_of(self.found_in(own))
        attributes, tail = split_member(node)
        is_record = isinstance(tail, Group) and holder is not None and not attributes
        for collection in _collections(tail):
            for inner in collection.members:
                yield from self._members(inner, None if is_record else collection, keys)

    @property
    def reads_only_sources(self) -> bool:
        """Whether the rule reads each source alone: no second page, no result and no link."""
        pages = [
            node
            for node in syntax.walk(self.rule)
            if isinstance(node, syntax.OnPage | syntax.Reads | syntax.Follow)
        ]
        return len(pages) == 1 and bool(self.bindings.sources)

    def branches(self, first: str, second: str) -> tuple[Node, Node] | None:
        """The two members of one set, or of two conditions' own sets, in which these variables are found."""
        paths = self.paths[first], self.paths[second]
        if paths[0][0] is not paths[1][0]:
            return own_member(paths[0]), own_member(paths[1])
        for holder, one, other in zip(paths[0], paths[0][1:], paths[1][1:], strict=False):
            if one is not other:
                return (one, other) if isinstance(holder, Group) else None
        return None

    def are_joined(self, first: Node, second: Node) -> bool:
        """Whether a shared variable or a test relates these two, so that their pairing is meant."""
        # Each other part of the rule links the variables in it. A part that holds one of the two is split up.
        links = []
        waiting = [each for each in self.rule.conditions if each not in self.bindings.assignments]
        for node in waiting:
            if node is first or node is second:
                continue
            is_opened = isinstance(node, syntax.OnPage | syntax.Reads) or node in self._own_sets
            if is_opened or any(inner is first or inner is second for inner in syntax.walk(node)):
                waiting += [node.pattern] if isinstance(node, syntax.OnPage) else syntax.children(node)
            else:
                links.append(self._related(node))
        reached = self._related(first)
        while grown := [link for link in links if link & reached and not link <= reached]:
            reached = reached.union(*grown)
        return bool(reached & self._related(second))

    @cached_property
    def _own_sets(self) -> list[Node]:
        patterns = [
            each.pattern for each in self.rule.conditions if isinstance(each, syntax.OnPage | syntax.Reads)
        ]
        return [pattern for pattern in patterns if isinstance(pattern, Group)]

    def _related(self, node: Node) -> set[str]:
        return set(self.found_in([node])) - self.bindings.sources


def summed_results(rules: Iterable[syntax.Rule]) -> set[str]:
    """The results that these rules add up. Counting one is the usual way to count distinct records."""
    return {
        condition.result
        for rule in rules
        for call in syntax.walk(rule.head)
        if syntax.builtin_called(call) in ("sum", "avg")
        for condition in rule.conditions
        if isinstance(condition, syntax.Reads) and names_in(condition) & names_in(call)
    }


def listed_results(rules: Iterable[syntax.Rule]) -> set[str]:
    """The results that these rules only copy into a list, which is expected to keep repeats."""
    return {
        rule.conditions[0].result
        for rule in rules
        if isinstance(rule.head, Listing)
        and sum(isinstance(each, syntax.Reads | syntax.OnPage) for each in rule.conditions) == 1
        and isinstance(rule.conditions[0], syntax.Reads)
    }


def _collections(tail: Node) -> Iterator[Group | Listing]:
    if isinstance(tail, Group | Listing):
        yield tail
    elif isinstance(tail, syntax.Call):
        yield from (node for node in syntax.walk(tail) if isinstance(node, Listing))


def own_member(path: Path) -> Node:
    """The member of its condition's own set that a path goes through. Without such a set, the pattern."""
    return path[2] if isinstance(path[1], Group) and len(path) > 2 else path[1]


def quoted(text: str) -> str:
    """A piece of the query, for a message."""
    text = " ".join(text.split())
    half = _LONGEST_QUOTE // 2
    return f"`{text if len(text) <= _LONGEST_QUOTE else f'{text[:half]} … {text[-half:]}'}`"
