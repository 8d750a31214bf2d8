"""Keeps two sets in one head from multiplying each other's matches.

`{Prices => {$P}, Skus => {$S}}` has a match for each price with each sku, but shows only where each first
appears: a price beside the first sku, and a sku beside the first price. Those matches give the same answer.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, count, groupby, product
from math import prod

from htmlql.engines.plans import Branch, End, Fork
from htmlql.facts.predicates.page_view import PageView
from htmlql.facts.predicates.parts import place_key
from htmlql.facts.regrouping.dependence import columns_shown_together, takes_last
from htmlql.facts.regrouping.templates import Row
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.datalog import Atom, Clause, Helper, Program, Term, Var, reachable_atoms, variables

FEW_MATCHES = 24
"""Up to so many, every combination is kept."""


class Use(NamedTuple):
    """What is made of a predicate's rows."""

    together: list[set[int]]
    """The combinations of columns that matter."""
    order: tuple[int, ...] | None
    """The columns that put them in order. None if their order does not show."""
    needs_last: bool


def use_of(predicate: str, program: Program) -> Use | None:
    """How a rule's head uses its matches. None where every combination of them matters."""
    plans = (plan for plan in program.results.values() if "growing" not in plan.views)
    head = next((head for plan in plans for head in plan.heads if head.predicate == predicate), None)
    together = head and columns_shown_together(head.template)
    if not head or not together or len(together) < 2:
        return None
    return Use(together, head.order if head.shows_order else None, takes_last(head.template))


def use_of_page_clause(page: Clause, program: Program) -> Use | None:
    """`use_of` for a page clause that one rule reads, and that does not mix elements with objects."""
    readers = [
        (clause, atom)
        for clause in program.clauses()
        for atom in clause.body
        if atom.predicate == page.head.predicate
    ]
    if len(readers) != 1 or {"document", "page"} <= {atom.predicate for atom in page.body}:
        return None
    ((rule, read),) = readers
    if not (use := use_of(rule.head.predicate, program)):
        return None
    cells, columns = rule.head.arguments, read.arguments
    joined = _variables_of(atom for atom in rule.body if atom is not read and not atom.in_head)
    together = []
    for shown in use.together:
        needed = {*joined, *(cells[column] for column in shown)}
        for atom in reversed(rule.body):
            if atom.in_head and atom.arguments[-1] in needed:
                needed.update(atom.arguments)
        together.append({column for column, term in enumerate(columns) if term in needed})
    order = use.order and tuple(
        columns.index(cells[column]) for column in use.order if cells[column] in columns
    )
    return use._replace(together=together, order=order)


def forked(
    clause: Clause, use: Use, helpers: dict[str, Helper], delta: Atom | None = None
) -> tuple[Atom | Fork, ...] | None:
    """The body with a fork, if it has independent parts whose combinations do not matter."""
    head, body = clause.head.arguments, clause.body
    shown = [set(variables(head[column] for column in columns)) for columns in use.together]
    needs = _needs(body)
    # The atoms that every shown set needs come first. The others fall into branches that share no variable.
    common = set.intersection(*(set[int]().union(*map(needs.__getitem__, each)) for each in shown))
    bound = _variables_of(body[index] for index in common if not body[index].in_head)
    rest = [atom for index, atom in enumerate(body) if index not in common and not atom.in_head]
    computed = [atom for atom in body if atom.in_head]
    ties = [*shown, *(_variables_of([atom]) for atom in (*rest, *computed))]
    branches = []
    for part in _connected(tie - bound for tie in ties):
        atoms = tuple(atom for atom in rest if not part.isdisjoint(atom.arguments))
        if made := part & _variables_of(atoms) & (set(head) | _variables_of(computed)):
            places = tuple(var for var in variables(head[n] for n in use.order or ()) if var in made)
            branches.append(Branch(atoms, places, tuple(sorted(made.difference(places)))))
    branches.sort(key=lambda branch: body.index(branch.body[0]))
    taken = [atom for branch in branches for atom in branch.body]
    if len(branches) < 2 or delta in taken:
        return None
    trunk = [atom for atom in body if not atom.in_head and atom not in taken]
    # The trunk runs before the branches. Reordering a test that can warn would change which rows reach it.
    may_warn = {
        atom
        for atom in (*trunk, *taken)
        if any(each.site for each in reachable_atoms([clause._replace(body=(atom,))], helpers))
    }
    overtaken = [(early, late) for early in taken for late in trunk if body.index(early) < body.index(late)]
    if not all(map(may_warn.isdisjoint, overtaken)):
        return None
    if not may_warn.isdisjoint(taken):
        branches = list(_in_turns(branches, body))
    ends = () if use.order is None else (min, max) if use.needs_last else (min,)
    return (*trunk, Fork(tuple(branches), ends), *computed)


def _in_turns(branches: Sequence[Branch], body: Sequence[Atom]) -> Iterator[Branch]:
    """A test may warn only if all that stands before it has a match. So wherever the body passes from one
    branch to another, the first is tried as far as it has come."""
    owners = {atom: branch for branch in branches for atom in branch.body}
    for branch, atoms in groupby(filter(owners.__contains__, body), owners.__getitem__):
        *_, last = atoms
        so_far = branch.body[: branch.body.index(last) + 1]
        yield branch if last == branch.body[-1] else Branch(so_far, (), ())


def _variables_of(atoms: Iterable[Atom]) -> set[Var]:
    return {var for atom in atoms for var in variables(atom.arguments)}


def _needs(body: Sequence[Atom]) -> dict[Term, set[int]]:
    """For each variable, the places in the body of the atoms that it takes to bind it."""
    needs: dict[Term, set[int]] = {}
    keys: set[int] = set()
    for index, atom in enumerate(body):
        own = {index, *keys}.union(*(needs.get(term, ()) for term in atom.arguments))
        # A join stands before the relation that binds its second side.
        is_key = not needs.keys() >= set(variables(atom.arguments[: atom.inputs]))
        keys = own if is_key else set()
        for var in () if is_key else variables(atom.arguments):
            needs.setdefault(var, own)
    return needs


def _connected(groups: Iterable[set[Var]]) -> list[set[Var]]:
    """Unites the groups that share a variable, directly or through others."""
    parts: list[set[Var]] = []
    for group in groups:
        touched = [part for part in parts if not part.isdisjoint(group)]
        parts = [*(part for part in parts if part.isdisjoint(group)), group.union(*touched)]
    return parts


def combined(view: PageView | None, fork: Fork, branches: Sequence[Iterable[Row]]) -> Iterator[Row]:
    """Every match of each branch, beside the first of the others, and if need be beside their last."""
    matches = []
    for rows in branches:
        matches.append(set(rows))
        if not matches[-1]:
            return iter(())
    choices: list[Sequence[Collection[Row]]] = [matches]
    if prod(map(len, matches)) > FEW_MATCHES:
        ends = [
            _at_ends(rows, len(branch.places), fork.ends, view)
            for rows, branch in zip(matches, fork.branches, strict=True)
        ]
        choices = [[*ends[:n], rows, *ends[n + 1 :]] for n, rows in enumerate(matches)]
    return (sum(parts, ()) for parts in chain.from_iterable(product(*choice) for choice in choices))


def _at_ends(rows: Collection[Row], places: int, ends: Sequence[End], view: PageView | None) -> list[Row]:
    """The first rows, and the last if `ends` has `max`. Any one row, if their order does not show."""
    if not ends:
        return [next(iter(rows))]
    # Located elements are numbered as they are found, which is not the order of the page.
    nodes = {node for row in rows for node in row[:places] if type(node) is int} if view else ()
    ranks = dict(zip(view.in_reading_order(nodes), count())) if view else {}
    keys = [[place_key(ranks.get(place, place)) for place in row[:places]] for row in rows]
    wanted = [end(keys) for end in ends]
    return [row for row, key in zip(rows, keys, strict=True) if key in wanted]
