"""Chooses how to evaluate a clause, from the sizes of its relations.

Three things are chosen together, by estimating the work of each combination: the order of the joins; whether
to stop after a join, to drop the variables that are no longer needed or to close a cycle; and which variable
to gather into sets.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations, takewhile
from typing import TypeAlias

from htmlql.engines.census import Census
from htmlql.engines.costs import SORTING_A_ROW, cost_as_written, estimate, size_of, unread_in
from htmlql.engines.plans import ANY, DIFFERS, Plan, Stage, has_computed_key, is_scan, is_sure_order, renamed
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.datalog import Atom, Term, Var, variables
from htmlql.translator.passes.order_literals import JOINS, order_literals

WORTH_SEARCHING = 50_000
"""A clause that takes fewer turns of a loop than this is done before a better plan could be found."""
_EARLIER_STAGE = "earlier"
_MOST_PERMUTED = 4
_MOST_ATOMS = 14
"""A longer body stays as it is, since its loops may not fit in one Python function."""
_ROUNDS = 4
"""How many rounds of a recursion one plan is expected to serve."""
_Parts: TypeAlias = tuple[tuple[Atom, ...], ...]


class Costed(NamedTuple):
    cost: float
    plan: Plan


class Planner:
    def __init__(
        self,
        head: tuple[Term, ...],
        body: Sequence[Atom],
        delta: Atom | None,
        census: Census,
        in_order: bool,
        plain: frozenset[Term],
    ):
        """`in_order` allows only the plans that find rows in the order in which the body's loops would."""
        self._in_order = in_order
        self._plain = plain
        self._head = head
        self._delta = delta
        self.has_places = any(var.is_node for var in variables(head))
        """Then the rows may have to be sorted, unless the loops find them in order."""
        uses = Counter(var for atom in body for var in variables(atom.arguments))
        scans = list(filter(is_scan, body))
        self._sizes = {atom: size_of(atom, uses, census) for atom in scans}
        self.is_large = cost_as_written(head, body, self._sizes) >= WORTH_SEARCHING
        by_size = sorted(scans, key=lambda atom: self._sizes[atom].rows)
        self._orders = list(dict.fromkeys(_orders(body, delta, by_size))) if self.is_large else [tuple(body)]
        if in_order:
            self._orders = [each for each in self._orders if list(filter(is_scan, each)) == scans]
        self._cheapest: dict[tuple[int | None, bool], Costed] = {}
        self._projections: dict[Atom, Atom] = {}
        """The scan that each was made from."""

    def cheapest(self, column: int | None, in_stages: bool = True) -> Costed:
        """The cheapest plan whose rows are `Groups` by this column, or plain rows for None."""
        if not self.is_large:
            stage = Stage(self._head, self._orders[0], self._delta, None, column, self._plain)
            return Costed(0, (_without_unread_columns(stage, self._orders[0]),))
        if (column, in_stages) not in self._cheapest:
            options = (
                self._cheapest_with(parts, column)
                for body in self._orders
                for parts in dict.fromkeys(self._cuts(body) if in_stages else [(body,)])
            )
            self._cheapest[column, in_stages] = min(options, key=lambda each: each.cost)
        return self._cheapest[column, in_stages]

    def _cuts(self, body: tuple[Atom, ...]) -> Iterator[_Parts]:
        yield (body,)
        yield _stages(body, self._head)
        if not self._in_order and not has_computed_key(body):
            yield self._intersecting(body, set())

    def _intersecting(self, body: tuple[Atom, ...], known: set[Term]) -> _Parts:
        """The body, cut where a variable closes a cycle, as in a generic join.

        The first part finds the values that all of the variable's relations allow, by intersecting sets. Only
        for those does the next part look up the relations' other columns.
        """
        joins = list(takewhile(lambda atom: not _may_warn(atom) and atom.predicate not in JOINS, body))
        for index, atom in enumerate(joins):
            for var in variables(atom.arguments):
                users = [] if var in known else _meeting_at(var, joins[index:], known)
                if len(users) < 2 or users[0] is not atom:
                    continue
                known.add(var)
                probes = [self._projected(each, known) for each in users]
                if rest := tuple(each for each in body[index:] if each not in probes):
                    return ((*body[:index], *probes), *self._intersecting(rest, known))
            known.update(variables(atom.arguments))
        return (body,)

    def _projected(self, atom: Atom, kept: set[Term]) -> Atom:
        """A scan that reads only these variables, since its others have names that nothing else uses."""
        own = f"{list(self._sizes).index(atom)}_{len(kept)}"
        names: dict[Term, Term] = {
            var: Var(f"{var.name}_unread_{own}") for var in variables(atom.arguments) if var not in kept
        }
        projected = renamed(atom, names)
        self._sizes[projected] = self._sizes[atom]
        self._projections[projected] = atom
        return projected

    def _cheapest_with(self, parts: _Parts, column: int | None) -> Costed:
        """Makes a stage of each part of a body, and chooses the variable that each gathers."""
        total, stages, delta = 0.0, [], self._delta
        sizes = self._sizes.copy()
        if delta:
            sizes = {atom: size._replace(rounds=_ROUNDS) for atom, size in sizes.items()}
            sizes[delta] = self._sizes[delta]._replace(rows=sizes[delta].rows / _ROUNDS)
        for number, part in enumerate(parts, 1):
            body = part if number == 1 or not delta else (delta, *part)
            is_last = number == len(parts)
            later = [atom for rest in parts[number:] for atom in rest]
            head = self._head if is_last else _still_needed(body, later, self._head)
            options = []
            for gathered in (None, *(() if self._in_order else _gatherable(head, body))):
                place = head.index(gathered) if gathered in head else None
                if not is_last or place in (None, column):
                    stage = Stage(head, body, delta, gathered, column if is_last else place, self._plain)
                    options.append((*estimate(stage, body, sizes), stage))
            cost, size, stage = min(options, key=lambda option: option[0])
            total += cost
            stages.append(_without_unread_columns(stage, body))
            delta = Atom(_EARLIER_STAGE, head, 0, "stored")
            sizes[delta] = size
            for atom in filter(None, map(self._projections.get, part)):
                sizes[atom] = sizes[atom]._replace(least_matches=1)
        is_by_rows = column is None and not any(stage.gathered for stage in stages)
        if self.has_places and not (is_by_rows and _follows_places(sum(parts, ()), self._head)):
            total += size.rows * SORTING_A_ROW
        return Costed(total, tuple(stages))


def _orders(body: Sequence[Atom], delta: Atom | None, by_size: list[Atom]) -> Iterator[tuple[Atom, ...]]:
    """The order given, and others of its first joins. What can warn stays last, to see the same rows."""
    yield tuple(body)
    end = _end_of_joins(body)
    if has_computed_key(body):
        return
    scans = [atom for atom in by_size if any(atom is each for each in body[:end])]
    others = [atom for atom in body[:end] if not is_scan(atom)]
    few = len(scans) <= _MOST_PERMUTED
    for order in permutations(scans) if few else ([*scans[n:], *scans[:n]] for n in range(len(scans))):
        if order and (order[0] is delta or (not delta and not order[0].inputs)):
            yield (*order_literals([*order, *others], first=order[0]), *body[end:])


def _follows_places(body: Sequence[Atom], head: tuple[Term, ...]) -> bool:
    """Whether its relations come in the order that their places have in the head."""
    places = [var for var in variables(head) if var.is_node]
    found = [[n for n, var in enumerate(places) if var in atom.arguments] for atom in filter(is_scan, body)]
    return found[:1] != [[]] and sum(found, []) == sorted(sum(found, []))


def _may_warn(atom: Atom) -> bool:
    return bool(atom.site) or atom.in_head or atom.kind == "helper"


def _end_of_joins(body: Sequence[Atom]) -> int:
    """Where the body first has something that could warn, or a relation that is joined to none before."""
    seen: set[Term] = set()
    end, is_started = 0, False
    for index, atom in enumerate(body):
        if _may_warn(atom):
            break
        if is_scan(atom):
            if is_started and seen.isdisjoint(atom.arguments):
                break
            is_started = True
        end = index + 1
        seen.update(variables(atom.arguments))
    return end


def _stages(body: tuple[Atom, ...], head: tuple[Term, ...]) -> _Parts:
    """The body, cut before each relation at which a variable that was joined on has served its purpose."""
    cuts = [0]
    scans = [] if has_computed_key(body) else [index for index, atom in enumerate(body) if is_scan(atom)]
    for start in scans[2:]:
        atom = body[start]
        while start and body[start - 1].predicate in JOINS and body[start - 1].arguments[1] in atom.arguments:
            start -= 1
        needed = _still_needed(body[:start], body[start:], head)
        if not _joined(body[cuts[-1] : start], body[:start]).issubset(needed):
            cuts.append(start)
    return tuple(body[start:end] for start, end in pairwise([*cuts, len(body)]))


def _meeting_at(var: Var, atoms: Sequence[Atom], known: set[Term]) -> list[Atom]:
    """The relations that reach a variable from different sides: no other has all of one's known variables."""
    keys = {
        atom: known.intersection(atom.arguments) for atom in filter(is_scan, atoms) if var in atom.arguments
    }
    return [atom for atom, own in keys.items() if sum(map(own.issubset, keys.values())) == 1]


def _joined(part: Sequence[Atom], so_far: Sequence[Atom]) -> set[Var]:
    uses = Counter(var for atom in so_far for var in variables(atom.arguments))
    return {var for atom in part for var in variables(atom.arguments) if uses[var] > 1}


def _still_needed(done: Sequence[Atom], later: Sequence[Atom], head: tuple[Term, ...]) -> tuple[Term, ...]:
    needed = set(head).union(*(atom.arguments for atom in later))
    return tuple(dict.fromkeys(var for atom in done for var in variables(atom.arguments) if var in needed))


def _gatherable(head: tuple[Term, ...], body: Sequence[Atom]) -> Iterator[Var]:
    """The variables that are only joined or compared, which can be done to a whole set at once."""
    for var in dict.fromkeys(var for atom in filter(is_scan, body) for var in variables(atom.arguments)):
        users = [atom for atom in body if var in atom.arguments]
        are_on_sets = all(
            atom.kind == "stored" or atom.predicate == DIFFERS or is_sure_order(atom) for atom in users
        )
        is_once = all(terms.count(var) <= 1 for terms in (head, *(atom.arguments for atom in users)))
        if are_on_sets and is_once and len(users) + (var in head) > 1 and len(body) <= _MOST_ATOMS:
            yield var


def _without_unread_columns(stage: Stage, body: Sequence[Atom]) -> Stage:
    names: dict[Term, Term] = dict.fromkeys(unread_in(stage, body), ANY)
    atoms = [renamed(atom, names) if is_scan(atom) else atom for atom in body]
    delta = next((new for new, old in zip(atoms, body, strict=True) if old is stage.delta), None)
    return stage._replace(body=tuple(atoms), delta=delta)
