"""Rewrites a clause for data in which the language's equality is Python's.

`7` joins `"7"` and `7.0`, so a repeated variable is a `same` literal between two variables. Where both range
over texts only, or whole numbers only, they can be one variable again, and sets of its values can meet.
Likewise a `<` among numbers only, or among other texts only, cannot warn, and so may be tested early.
A sum or product of whole numbers is one too, so it can be looked up as it is.
And among texts or whole numbers, a constant in a pattern matches only itself, so it can stand in the column.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from itertools import permutations, takewhile
from types import NoneType

from htmlql.engines.census import Census, is_whole, order_of
from htmlql.engines.named_files import names_a_file
from htmlql.engines.plans import ANY, DIFFERS, is_scan, renamed
from htmlql.engines.ranges import ORDERS
from htmlql.engines.remembering import ARITHMETIC
from htmlql.facts.model.objects import Number
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.datalog import Atom, Clause, Const, Helper, Program, Term, Var, variables
from htmlql.translator.passes.order_literals import JOINS

_SIDE, _LABEL, _IS_NULL = "part_side", "part_label", "is_null"
_NEVER_NULL: list[set[type]] = [{str}, {Number}]
_OR_NULL: list[set[type]] = [{str, NoneType}, {Number, NoneType}]
_PLAIN = {str, Number, NoneType}
_TEXT: list[set[type]] = [{str, NoneType}]
_WHOLE: list[set[type]] = [{Number}]
_OPPOSITES = {
    "equal": "unequal",
    "less": "at_least",
    "at_least": "less",
    "greater": "at_most",
    "at_most": "greater",
}
"""A test under `not` is its opposite, among values that are of one kind and never null."""
_EXACT_AMONG = {"same": _OR_NULL, "equal": _NEVER_NULL, "unequal": _NEVER_NULL}
"""A test is Python's `==` or `!=` if the types on both of its sides lie within one of these sets."""


class _Comparison(NamedTuple):
    atom: Atom
    columns: list[tuple[str, int]]
    """Where its two sides come from."""
    among: Sequence[set[type]]

    def is_exact(self, census: Census) -> bool:
        if self.atom.predicate in ORDERS:
            orders = {order_of(term.value) for term in self.atom.arguments if isinstance(term, Const)}
            orders = orders.union(*(census.of(*column).orders() for column in self.columns))
            return orders in ({Decimal}, {str})
        types = frozenset[type]().union(*(census.of(*column).types() for column in self.columns))
        return any(types <= allowed for allowed in self.among)


class ExactJoins:
    def __init__(self, clause: Clause, program: Program) -> None:
        self._clause, helpers = clause, program.helpers
        self._arithmetic = [
            atom for atom in clause.body if program.functions.get(atom.predicate) in ARITHMETIC
        ]
        self._negations = {
            atom: inner for atom in clause.body if (inner := _negated_lookup(atom, helpers)) is not None
        }
        self._comparisons: list[_Comparison] = []
        self._labels: dict[Atom, tuple[Atom, ...]] = {}
        if not _tests_a_function(clause.body):
            self._labels, columns = _labelled_columns(clause), _columns(clause.body)
            self._comparisons += _comparisons(clause.body, clause.body) + _whole_keys(clause.body, program)
            self._comparisons += _tests_of_constants(clause.body)
            self._comparisons += [
                _Comparison(
                    label, [columns[label.arguments[0]]], _TEXT if last.predicate == _LABEL else _WHOLE
                )
                for label, (*_, last) in self._labels.items()
                if label.arguments[0] in columns
            ]
        self._comparisons += _tests_for_null(clause.body)
        for inner in self._negations.values():
            self._comparisons += _comparisons(inner, [*clause.body, *inner])

    def exact(self, census: Census) -> frozenset[Atom]:
        """The comparisons that are exact for what the relations hold now."""
        return frozenset(each.atom for each in self._comparisons if each.is_exact(census))

    def plain(self, census: Census) -> frozenset[Term]:
        """The terms of its arithmetic that can only be plain texts, numbers or null."""
        columns, found = _columns(self._clause.body), set[Term]()
        for atom in self._arithmetic:
            *operands, result = atom.arguments
            for term in operands:
                if isinstance(term, Const):
                    found |= {term} if type(term.value) in _PLAIN else set()
                elif (
                    term in columns
                    and census.relations[columns[term][0]].types_in(columns[term][1]) <= _PLAIN
                ):
                    found.add(term)
            if found.issuperset(operands) and result not in columns:
                found.add(result)
        return frozenset(found)

    def rewritten(self, exact: frozenset[Atom]) -> tuple[Atom, list[Atom | None]]:
        """The head, and what each atom of the body becomes: None if it is no longer needed."""
        always_true = {atom for atom in exact if atom.predicate == _IS_NULL}
        tests = {atom: _affirmed(atom) for atom in self._clause.body if atom in exact - always_true}
        names = _unified(tests.values())
        labels = exact.intersection(self._labels)
        names |= {label.arguments[0]: label.arguments[1] for label in labels}
        body: list[Atom | None] = []
        for atom in self._clause.body:
            is_a_join = atom in tests and tests[atom].predicate in JOINS
            # One variable may have been compared with two constants. That test stays.
            is_unified = is_a_join and len(set(renamed(atom, names).arguments)) == 1
            if is_unified or atom in always_true or any(atom in self._labels[label] for label in labels):
                body.append(None)
                continue
            if not is_a_join and (test := tests.get(atom)):
                # What is left is a `<` or the like, which can no longer warn, or `unequal`.
                atom = test._replace(site="") if test.site else test._replace(predicate=DIFFERS)
            elif atom in self._negations and exact.issuperset(self._negations[atom][:-1]):
                atom = _inlined(atom, self._negations[atom])
            body.append(renamed(atom, names))
        return renamed(self._clause.head, names), body


def _affirmed(test: Atom) -> Atom:
    return test._replace(predicate=_OPPOSITES[test.predicate], negated=False) if test.negated else test


def _columns(body: Sequence[Atom]) -> dict[Term, tuple[str, int]]:
    """The relation and column that each variable ranges over."""
    return {
        term: (atom.predicate, column)
        for atom in filter(is_scan, body)
        for column, term in enumerate(atom.arguments)
        if isinstance(term, Var)
    }


def _comparisons(atoms: Sequence[Atom], scope: Sequence[Atom]) -> list[_Comparison]:
    columns = _columns(scope)
    return [
        _Comparison(
            atom, [columns[term] for term in variables(atom.arguments)], _EXACT_AMONG.get(atom.predicate, ())
        )
        for atom in atoms
        if not atom.negated or atom.predicate in _OPPOSITES
        if (atom.predicate in _EXACT_AMONG and set(atom.arguments) <= columns.keys())
        or (atom.predicate in ORDERS and set(variables(atom.arguments)) <= columns.keys())
    ]


def _tests_for_null(body: Sequence[Atom]) -> list[_Comparison]:
    """Each `!= null` of a column. Where the column has no null, it can be left out."""
    columns = _columns(body)
    tests = [atom for atom in body if atom.predicate == _IS_NULL and atom.negated]
    return [
        _Comparison(atom, [columns[atom.arguments[0]]], _NEVER_NULL)
        for atom in tests
        if atom.arguments[0] in columns
    ]


def _tests_of_constants(body: Sequence[Atom]) -> list[_Comparison]:
    """Each `=` or `!=` between a column and a text or a whole number, up to the first call that may warn."""
    columns, found = _columns(body), []
    for atom in takewhile(lambda atom: not atom.site or names_a_file(atom), body):
        for own, other in permutations(atom.arguments) if atom.predicate in ("equal", "unequal") else ():
            value = other.value if own in columns and isinstance(other, Const) and not atom.negated else None
            if type(value) is str or is_whole(value):
                found.append(_Comparison(atom, [columns[own]], [{type(value)}]))
    return found


def _tests_a_function(body: Sequence[Atom]) -> bool:
    """Whether an `equal` after a function compares two known values.

    That is looked up in an index of the function, and other joins would change which rows it is called on.
    """
    bound: set[Term] = set()
    for index, atom in enumerate(body):
        is_a_test = atom.predicate == "equal" and bound.issuperset(atom.arguments)
        if is_a_test and any(each.site and not names_a_file(each) for each in body[:index]):
            return True
        bound.update(() if atom.predicate in JOINS else variables(atom.arguments))
    return False


def _whole_keys(body: Sequence[Atom], program: Program) -> list[_Comparison]:
    """The joins such as `$Next = $N + 1`, in which a later relation is looked up by a computed value."""
    found, sources = [], dict[Term, list[tuple[str, int]]]()
    columns = _columns(body)
    for atom in body:
        *given, last = atom.arguments or (ANY,)
        are_whole = all(term in sources or is_whole(getattr(term, "value", None)) for term in given)
        own = [column for term in given for column in sources.get(term, ())]
        if is_scan(atom):
            sources |= {term: [columns[term]] for term in variables(atom.arguments)}
        elif are_whole and program.functions.get(atom.predicate) in ("+", "-", "*"):
            sources[last] = own
        elif atom.predicate == "equal" and not atom.negated:
            is_computed = given[0] in sources and given[0] not in columns
            if is_computed and last in columns and last not in sources:
                found.append(_Comparison(atom, [*own, columns[last]], _WHOLE))
    return found


def _labelled_columns(clause: Clause) -> dict[Atom, tuple[Atom, ...]]:
    """Each `part_side(Column, Node), part_label(Node, "x")`, under a made-up `part_label(Column, "x")`.

    A set's member has no `part_side`. For a number, the label is a variable, which a last atom tests.
    """
    uses = Counter(term for atom in (clause.head, *clause.body) for term in atom.arguments)
    numbers = {
        atom.arguments[0]: atom
        for atom in clause.body
        if atom.predicate == "equal"
        and not atom.negated
        and is_whole(getattr(atom.arguments[1], "value", None))
    }
    affirmed = [atom for atom in clause.body if not atom.negated]
    sides = {atom.arguments[1]: atom for atom in affirmed if atom.predicate == _SIDE}
    found: dict[Atom, tuple[Atom, ...]] = {}
    for label in (atom for atom in affirmed if atom.predicate == _LABEL):
        node, text = label.arguments
        atoms = (sides[node], label) if node in sides else (label,)
        column = atoms[0].arguments[0]
        if not isinstance(column, Var) or not uses[column] == uses[node] == 2:
            continue
        if isinstance(text, Const) and type(text.value) is str:
            found[label._replace(arguments=(column, text))] = atoms
        elif isinstance(text, Var) and text in numbers and uses[text] == 2:
            test = numbers[text]
            found[label._replace(arguments=(column, test.arguments[1]))] = (*atoms, test)
    return found


def _unified(comparisons: Iterable[Atom]) -> dict[Term, Term]:
    """The renaming that makes the two sides of each join one variable."""
    names: dict[Term, Term] = {}
    for atom in comparisons:
        if atom.predicate in JOINS:
            kept, dropped = sorted(renamed(atom, names).arguments, key=lambda term: isinstance(term, Var))
            if isinstance(dropped, Var):
                names = {old: kept if new == dropped else new for old, new in names.items()} | {dropped: kept}
    return names


def _negated_lookup(atom: Atom, helpers: Mapping[str, Helper]) -> list[Atom] | None:
    """The body of a negated helper that only looks its arguments up in a relation, in the caller's names."""
    if atom.kind != "helper" or not atom.negated or len(helpers[atom.predicate].clauses) != 1:
        return None
    (clause,) = helpers[atom.predicate].clauses
    if not clause.body or not is_scan(clause.body[-1]):
        return None
    own = {var for inner in clause.body for var in variables(inner.arguments)}
    names: dict[Term, Term] = {var: Var(f"{atom.predicate}_{var.name}") for var in own}
    names.update(zip(clause.head.arguments, atom.arguments, strict=True))
    *keys, lookup = body = [renamed(inner, names) for inner in clause.body]
    are_keys = all(key.predicate in JOINS and key.arguments[0] in atom.arguments for key in keys)
    are_keys = are_keys and not any(key.negated for key in keys)
    return body if are_keys and len(set(lookup.arguments)) == len(lookup.arguments) else None


def _inlined(call: Atom, body: list[Atom]) -> Atom:
    """One negated lookup in the relation, in place of the call of a `_negated_lookup`."""
    *keys, lookup = body
    names: dict[Term, Term] = {var: ANY for var in variables(lookup.arguments) if var not in call.arguments}
    names |= {key.arguments[1]: key.arguments[0] for key in keys}
    return renamed(lookup, names)._replace(inputs=len(lookup.arguments), negated=True)
