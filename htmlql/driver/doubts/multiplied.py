"""`rows-multiplied`: patterns that match independently give every combination of their matches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, groupby
from operator import itemgetter

from htmlql.driver.doubts.finding import Finding, distinct, first_page, grouped, page_of
from htmlql.driver.doubts.survey import HeadMember, Survey, quoted
from htmlql.engines.plans import is_scan
from htmlql.engines.relations import Relations
from htmlql.facts.diagnostics import Code
from htmlql.facts.regrouping.aggregates import AGGREGATORS
from htmlql.facts.regrouping.templates import Row
from htmlql.translator import syntax
from htmlql.translator.build import anywhere, group, substitute
from htmlql.translator.datalog import Clause
from htmlql.translator.syntax import Anywhere, Call, Group, Listing, Locator, Maybe, Node, split_member
from htmlql.translator.unparse import unparse


class Pairing:
    """Watches one record or pair of a head for a cross product.

    In `{*Name => $N, *Price => $P}` each `*` searches alone, so every name is paired with every price.
    """

    def __init__(self, survey: Survey, member: HeadMember) -> None:
        self._survey = survey
        self._keeps_repeats = isinstance(member.holder, Listing)
        self._own = set(survey.found_in(member.own))
        self.columns: dict[str, tuple[int, int]] = {}
        """For each variable: the column of its place, and that of a value made from it."""
        leaves = survey.trace.leaves
        for part in (*member.own, *syntax.walk(member.node)) if self._own else ():
            for name in filter(survey.is_on_a_page, survey.found_in([part]) if part in leaves else ()):
                if places := survey.places_of([name]):
                    self.columns.setdefault(name, (places[-1], leaves[part]))
        self.suspects = [
            (first, second, branches)
            for first, second in combinations(self.columns, 2)
            if first in self._own and (branches := self._independent(first, second))
        ]
        """The pairs of variables that nothing in the rule relates, each with its two patterns."""

    def findings(self, rows: Sequence[Row]) -> Iterator[Finding]:
        sizes = {name: distinct([place], rows) for name, (place, _) in self.columns.items()}
        for first, second, branches in self.suspects:
            places = self.columns[first][0], self.columns[second][0]
            if not all(1 < sizes[name] < len(rows) for name in (first, second)):
                continue
            if distinct(places, rows) == max(sizes[first], sizes[second]):
                continue  # One determines the other.
            blocks = self._crossed(first, second, rows)
            in_turns = [block for block in blocks if _take_turns(places, block)]
            # If the second is in an inner set, as tags under each author, a cross product may be meant. It is
            # a doubt then only where the two alternate on the page, as payees and amounts do.
            if crossed := [row for block in (blocks if second in self._own else in_turns) for row in block]:
                message = f"paired every ${first} with every ${second}"
                hint = kept_together(*branches) or (
                    _as_neighbours(*branches) if in_turns else _set_apart(second)
                )
                page = first_page(crossed, places)
                yield Finding(Code.ROWS_MULTIPLIED, branches[0].span, message, hint, len(crossed), page)
                return

    def is_ruled_out(self, clauses: Sequence[Clause], relations: Relations) -> bool:
        """Whether the relations that the rule reads show that there is no cross product.

        They do if one has both places of each suspect pair, and only one row for each first place.
        """
        are_unique = cache(lambda name, column: relations[name].is_unique(column))

        def go_together(clause: Clause, *names: str) -> bool:
            first, second = (clause.head.arguments[self.columns[name][0]] for name in names)
            return any(
                are_unique(atom.predicate, atom.arguments.index(first))
                for atom in clause.body
                if is_scan(atom) and first in atom.arguments and second in atom.arguments
            )

        return len(clauses) == 1 and all(go_together(clauses[0], *suspect[:2]) for suspect in self.suspects)

    def _independent(self, first: str, second: str) -> tuple[Node, Node] | None:
        """The variables' patterns, unless they are joined, on different pages, or a deliberate self-join."""
        survey = self._survey
        conditions = [survey.paths[name][0] for name in (first, second)]
        pages = {unparse(each.page) for each in conditions if isinstance(each, syntax.OnPage)}
        if len(pages) > 1 or (branches := survey.branches(first, second)) is None:
            return None
        is_with_itself = _form(branches[0]) == _form(branches[1])
        return None if is_with_itself or survey.are_joined(*branches) else branches

    def _crossed(self, first: str, second: str, rows: Sequence[Row]) -> list[list[Row]]:
        """Blocks of rows in which several matches of the first all have the same several of the second."""
        (place, value), (other_place, other_value) = self.columns[first], self.columns[second]
        rows = [row for row in rows if page_of(row[place]) == page_of(row[other_place]) != 0]
        blocks: dict[frozenset[int], list[Row]] = {}
        for own in grouped([place], rows):
            blocks.setdefault(frozenset(map(itemgetter(other_place), own)), []).extend(own)
        # In a set, a field that is merely shown twice adds no row.
        telling = (place, other_place) if self._keeps_repeats else (place, other_place, value, other_value)
        return [
            block for block in blocks.values() if all(distinct([column], block) > 1 for column in telling)
        ]


def _take_turns(places: tuple[int, int], rows: list[Row]) -> bool:
    """Whether the two variables' matches alternate on the page, as the fields of rows do."""
    in_order = sorted({(row[column], column) for row in rows for column in places})
    return len(list(groupby(in_order, itemgetter(1)))) >= 4


class Counting:
    """Watches a sum, mean, count or list for a value that comes once per match of another variable."""

    def __init__(self, survey: Survey, node: Node, keys: list[int], taken: list[Node]) -> None:
        self._survey = survey
        self._node = node
        self._keys = keys
        self._values = survey.columns_of(taken)
        self._names = survey.found_in(taken)
        self.places = survey.places_of(survey.with_their_texts(self._names))
        self.others = [(column, names) for column, names in survey.trace.places if column not in self.places]
        self.free = {column: names for column, names in self.others if not self._is_joined_to(names)}
        """The places of variables that nothing joins to the counted ones. Matches that differ only in these
        give the same value again."""

    def findings(self, rows: Sequence[Row]) -> Iterator[Finding]:
        if distinct(self.places, rows) == len(rows):
            return
        free = self.free
        fixed = [
            *self._keys,
            *self._values,
            *self.places,
            *(column for column, _ in self.others if column not in free),
        ]
        if len(set(map(hash, map(itemgetter(*fixed), rows)))) == len(rows):
            return
        repeated = [
            alike
            for alike in grouped(fixed, rows)
            if len(alike) > 1
            and distinct(list(free), alike) > 1
            and any(alike[0][column] is not None for column in self._values)
        ]
        for column, names in free.items():
            if any(distinct([column], alike) > 1 for alike in repeated):
                count = sum(distinct(list(free), alike) - 1 for alike in repeated)
                page = first_page((alike[0] for alike in repeated), self.places)
                # The columns of one row share a place. One that the head groups by is not what differs.
                unshown = names - syntax.names_in(self._survey.rule.head)
                yield self._finding(min(unshown or names), count, page)
                return

    def _is_joined_to(self, others: frozenset[str]) -> bool:
        pairs = (self._survey.branches(own, other) for own in self._names for other in others)
        return any(self._survey.are_joined(*pair) for pair in pairs if pair)

    def _finding(self, other: str, count: int, page: int) -> Finding:
        node, branches = self._node, self._survey.branches(self._names[0], other)
        message = f"gave {quoted(unparse(node))} the same ${self._names[0]} again, for another ${other}"
        hint = f"if ${other} is not needed here, write $ for it, or bind it in a rule of its own"
        pages = [getattr(self._survey.paths[name][0], "page", None) for name in self._names]
        if any(page and other in syntax.names_in(page) for page in pages):
            hint = f"they lead to one page: gather `{{page(${other})}}` in a result of its own, and read that"
        elif branches and other in syntax.names_in(self._survey.rule.head):
            hint = kept_together(*branches) or hint
        return Finding(Code.ROWS_MULTIPLIED, node.span, message, hint, count, page)


def multiplications(survey: Survey) -> Iterator[Pairing | Counting]:
    for member in survey.members:
        if (pairing := Pairing(survey, member)).suspects:
            yield pairing
    for member in survey.members:
        for call in _counting_calls(split_member(member.node)[1]):
            # `{$Tag => count($Tag)}` counts the group's own key, so it is meant to count every match.
            if not set(survey.columns_of(call.arguments)) <= set(member.keys):
                yield from _if_possible(Counting(survey, call, member.keys, list(call.arguments)))
    for listing in survey.trace.lists_of_all_matches:
        own = [member for member in survey.members if member.holder is listing]
        if parts := [part for member in own for part in member.own]:
            yield from _if_possible(Counting(survey, listing, own[0].keys, parts))


def _if_possible(counting: Counting) -> list[Counting]:
    return [counting] if counting.places and counting.free else []


def _counting_calls(tail: Node) -> Iterator[Call]:
    for node in syntax.walk(tail) if isinstance(tail, Call) else ():
        aggregator = AGGREGATORS.get(syntax.builtin_called(node))
        if isinstance(node, Call) and aggregator and aggregator.counts_repeats:
            yield node


def _form(pattern: Node) -> str:
    """Its text with `$` for every variable."""
    blank = syntax.Variable(pattern.span, "")
    return unparse(substitute(pattern, dict.fromkeys(syntax.names_in(pattern), blank)))


def _required(member: Node) -> Node:
    return member.inner if isinstance(member, Maybe) else member


def kept_together(first: Node, second: Node) -> str:
    """A hint with the pattern that takes both from one row. Empty if there is no such pattern."""
    if all(isinstance(_required(each), Locator) for each in (first, second)):
        inside = quoted(f'css("…") => {unparse(group(first, second))}')
        return f"to keep each one's own together, locate the element that holds one of each: {inside}"
    fields: list[Node] = []
    for member in (first, second):
        if not isinstance(star := _required(member), Anywhere):
            return ""
        own = star.inner.members if isinstance(star.inner, Group) else [star.inner]
        fields += own if member is star else [Maybe(each.span, each) for each in own]
    return f"to keep each row's fields together, write {quoted(unparse(anywhere(group(*fields))))}"


def _as_neighbours(first: Node, second: Node) -> str:
    neighbours = syntax.Neighbours(first.span, (_required(first), _required(second)))
    return (
        f"they take turns in one list, so match them as neighbours: {quoted(unparse(anywhere(neighbours)))}"
    )


def _set_apart(name: str) -> str:
    return f"to gather them, put one in a set or list of its own in the head: `{{${name}}}` or `[${name}]`"
