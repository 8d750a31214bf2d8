"""Formulas to plain clauses: each negation and choice becomes a helper predicate, made only once."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

from htmlql.facts.predicates.builtins import LOCATOR_PREDICATES, mode_of
from htmlql.translator.datalog import Atom, Clause, Const, Helper, PageClause, RoundStep, Term, Var, variables
from htmlql.translator.formula import Choice, Goal, Item, Negation, Reading, free, inputs
from htmlql.translator.names import Names
from htmlql.translator.passes.order_literals import Circular, order_literals
from htmlql.translator.syntax import Rule

_Alternative = tuple[tuple[Term, ...], tuple[Atom, ...]]
# The predicates whose constant makes a good name for a clause.
_NAMING: tuple[str, ...] = ("field", "labelled", "label", "part_field", "part_label")
_NAMING += tuple(name for name, kind in LOCATOR_PREDICATES.items() if not kind.variables)


class ClauseMaker:
    def __init__(self, names: Names, rule: Rule) -> None:
        self.names = names
        self.helpers: dict[str, Helper] = {}
        self.page_clauses: dict[str, PageClause] = {}
        self.rule = rule
        """The rule that new clauses belong to."""
        self.headings: frozenset[str] = frozenset()
        """The table headings by which that rule picks a cell."""
        self.growing: set[str] = set()
        """The relations that change from round to round in its stratum."""
        self.reads: list[RoundStep] = []
        self._made: dict[Hashable, str] = {}

    def clause(self, predicate: str, arguments: tuple[Term, ...], items: list[Item]) -> Clause:
        return Clause(Atom(predicate, arguments, 0, "stored"), self._body(items, arguments), self.rule.span)

    def store(self, reading: Reading, items: list[Item], columns: tuple[Var, ...]) -> str:
        # In a clause of its own, a reading starts at the page at hand instead of asking for one.
        items = [Goal(i.atom._replace(inputs=0)) if isinstance(i, Goal) and i.opens else i for i in items]
        body = self._body(items, columns)
        if reading.url is None:
            name = self.names.predicate(reading.result, "with", _subject(body, columns))
            self.reads.append(
                RoundStep("read", name, (Clause(Atom(name, columns, 0, "stored"), body, self.rule.span),))
            )
            if any(atom.predicate in self.growing for atom in body):
                self.growing.add(name)
            return name
        name, is_new = self._name([(columns, body)], -1, _subject(body, columns[1:]))
        if is_new:
            reads_object = any(atom.predicate == "page" for atom in body)
            clause = Clause(Atom(name, columns, 0, "stored"), body, self.rule.span)
            self.page_clauses[name] = PageClause(
                clause, reading.origins, reads_object, reading.focus, self.headings
            )
        else:
            earlier = self.page_clauses[name]
            # A clause that serves two readings keeps its focus only if they agree on it.
            self.page_clauses[name] = earlier._replace(
                origins=earlier.origins.union(reading.origins),
                focus=earlier.focus if earlier.focus == reading.focus else None,
                headings=earlier.headings | self.headings,
            )
        return name

    def _body(self, items: list[Item], head: Iterable[Term], given: Sequence[Var] = ()) -> tuple[Atom, ...]:
        atoms = _without_dead_atoms([self._literal(item) for item in items], variables(head))
        first = next((atom for atom in atoms if atom.predicate in self.growing), None)
        try:
            return order_literals(atoms, given, first)
        except Circular:
            hint = "a variable that a `?` or an alternative binds cannot also decide what that one matches"
            raise self.rule.span.error("the conditions of this rule wait for each other", hint) from None

    def _literal(self, item: Item) -> Atom:
        if isinstance(item, Goal):
            # All sources are read before any rule runs, so a join may start at their page clauses.
            is_complete = item.reading and item.reading.origins.sources and item.atom.kind == "stored"
            return item.atom._replace(inputs=0) if is_complete and item.atom.inputs == 1 else item.atom
        if isinstance(item, Negation):
            return self._negation(item.items)
        return self._choice(item)

    def _negation(self, items: list[Item]) -> Atom:
        given = free(items)
        if len(items) == 1 and isinstance(items[0], Goal):
            atom = items[0].atom
            if atom.inputs == len(atom.arguments):
                return atom._replace(negated=True)
        body = self._body(items, (), given)
        name = self._helper([(tuple(given), body)], len(given), "has", _subject(body, given))
        return Atom(name, tuple(given), len(given), "helper", negated=True)

    def _choice(self, choice: Choice) -> Atom:
        given = inputs(choice)
        options = [((*given, *terms), self._body(items, terms, given)) for items, terms in choice.options]
        subject = _subject(options[0][1], choice.outputs)
        if choice.is_optional:
            options.append(
                ((*given, *[Const(None)] * len(choice.outputs)), (self._negation(choice.options[0][0]),))
            )
        name = self._helper(options, len(given), "maybe" if choice.is_optional else "either", subject)
        return Atom(name, (*given, *choice.outputs), len(given), "helper")

    def _helper(self, options: list[_Alternative], given: int, *words: str) -> str:
        name, is_new = self._name(options, given, *words)
        if is_new:
            clauses = [
                Clause(Atom(name, head, given, "helper"), body, self.rule.span) for head, body in options
            ]
            self.helpers[name] = Helper(given, tuple(clauses))
        return name

    def _name(self, options: list[_Alternative], given: int, *words: str) -> tuple[str, bool]:
        key = (given, *(_canonical(head, body) for head, body in options))
        is_new = key not in self._made
        if is_new:
            own = Names().predicate(self.rule.name) + "_"
            shortened = [word.removeprefix(own) for word in words]
            self._made[key] = self.names.predicate(self.rule.name, *shortened)
        return self._made[key], is_new


def _canonical(head: tuple[Term, ...], body: tuple[Atom, ...]) -> Hashable:
    numbers: dict[Var, int] = {}

    def renamed(terms: tuple[Term, ...]) -> Hashable:
        return tuple(
            numbers.setdefault(term, len(numbers)) if isinstance(term, Var) else repr(term) for term in terms
        )

    return renamed(head), *(
        (atom.predicate, atom.negated, atom.site, renamed(atom.arguments)) for atom in body
    )


def _subject(body: Sequence[Atom], columns: Iterable[Var]) -> str:
    """A word or two for what a clause is about."""
    for atom in body:
        for term in atom.arguments:
            if atom.predicate in _NAMING and isinstance(term, Const) and isinstance(term.value, str):
                return term.value[:28]
    stored = [atom.predicate for atom in body if atom.kind == "stored"]
    if stored and not any(atom.predicate.startswith("part_") for atom in body):
        return stored[0][:36]
    return " ".join([var.name for var in columns if not var.is_node][:2]) or "match"


def _without_dead_atoms(atoms: list[Atom], head: list[Var]) -> list[Atom]:
    """Drops function calls whose output is unused. Functions are total, so they filter nothing."""
    while True:
        used = set(head).union(*(variables(atom.arguments[: atom.inputs]) for atom in atoms))
        alive = [
            atom
            for atom in atoms
            if atom.kind != "builtin"
            or atom.inputs == len(atom.arguments)
            or mode_of(atom.predicate, len(atom.arguments))[0] != "one"
            or atom.arguments[-1] in used
        ]
        if len(alive) == len(atoms):
            return atoms
        atoms = alive
