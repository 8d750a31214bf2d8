"""The Datalog program: all that the engines and the driver see of a query."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

from htmlql.facts.diagnostics import Diagnostic
from htmlql.facts.model.objects import Object
from htmlql.facts.reading.document import Focus
from htmlql.facts.regrouping.templates import Member, Nesting, Shape
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.syntax import Node, Rule, Span


class Var(NamedTuple):
    name: str
    is_node: bool = False
    stem: str = ""
    """Of a generated variable: its name without the number, as `Node` is of `Node2`."""


class Const(NamedTuple):
    value: Object | int


Term: TypeAlias = Var | Const


class Atom(NamedTuple):
    predicate: str
    arguments: tuple[Term, ...]
    inputs: int
    """How many leading arguments must be bound first."""
    kind: Literal["builtin", "stored", "helper"] = "builtin"
    negated: bool = False
    site: str = ""
    """`line:column` of the expression, for warnings. It is the built-in's first argument in Python."""
    in_head: bool = False
    """Computes a value of the head, so it waits until all conditions hold."""


class Clause(NamedTuple):
    head: Atom
    body: tuple[Atom, ...]
    rule: Span


class Helper(NamedTuple):
    """A predicate that is never stored: it is called, with its first `inputs` arguments bound."""

    inputs: int
    clauses: tuple[Clause, ...]


class Origins(NamedTuple):
    """The pages that a page clause runs on: the run's sources, linked pages, those named in the query, or
    texts that are read as pages."""

    sources: bool = False
    linked: bool = False
    named: frozenset[str] = frozenset()
    texts: bool = False

    def union(self, other: Origins) -> Origins:
        return Origins(
            self.sources or other.sources,
            self.linked or other.linked,
            self.named | other.named,
            self.texts or other.texts,
        )


class PageClause(NamedTuple):
    """Needs one page only, whose address is its first column."""

    clause: Clause
    origins: Origins
    reads_object: bool
    focus: Focus | None
    headings: frozenset[str] = frozenset()
    """The labels by which it picks one cell of a row, so that a row which has one twice is a doubt."""


StepKind: TypeAlias = Literal["read", "page", "status", "submit", "post", "match", "in order"]


class RoundStep(NamedTuple):
    """The clauses of one stored predicate. `read` matches inside a result's members, `match` derives a rule's
    head, and `page`, `status`, `submit` and `post` derive what to fetch.

    Only the driver makes a step `in order`. Its heads end in the place of each relation's row. Its rows are
    the other columns, each where it first comes in the order of those places.
    """

    kind: StepKind
    predicate: str
    clauses: tuple[Clause, ...]


class Stratum(NamedTuple):
    """A round runs the steps in order. Only a recursive stratum has more than one round."""

    results: tuple[str, ...]
    is_recursive: bool
    steps: tuple[RoundStep, ...]


class Trace(NamedTuple):
    """Where the parts of a rule are in the columns of its matches, for noticing doubts."""

    rule: Rule
    leaves: dict[Node, int]
    """The column of each expression in the head."""
    places: tuple[tuple[int, frozenset[str]], ...]
    """Each column that tells matches apart by place, with the variables that were found there."""
    holders: dict[str, int]
    """For a variable that takes each member of a list on a page: the column of that list's place."""
    lists_of_all_matches: tuple[Node, ...]
    analyses: dict[type, Any]
    """A cache for the driver's analyses of this rule, each under its class."""


class Head(NamedTuple):
    """How one rule's matches become members."""

    predicate: str
    template: Member
    order: tuple[int, ...]
    """The columns that hold places, the one that counts most first."""
    identity: tuple[int, ...] | None
    """With aggregates: the columns that tell one match from another, where that is not all of them."""
    shows_order: bool
    """False where the head has only aggregates and constants, so that matches need not be sorted."""
    rule: Span
    trace: Trace | None = None


View: TypeAlias = Literal["growing", "members", "in_order", "whole", "unnested", "unnested_in_order"]


class ResultPlan(NamedTuple):
    name: str
    kind: Literal["result", "file", "copy", "hidden"]
    shape: Shape
    heads: tuple[Head, ...]
    """Empty where recursive clauses derive the `growing` relation directly."""
    views: dict[View, str]
    """The relations that other rules read it through."""
    merges_while_growing: bool = False
    """A rule in its cycle looks at several members of one inner set together."""
    is_keyed_by_file: bool = False
    """Its head is `file(name)`, so its members are `name => content`."""
    is_flat: bool = False
    """Its members are values, records or single pairs of one `shape`, with no aggregate or list."""
    nesting: Nesting | None = None
    """Of a head such as `{$A => {$B}}`, if rules read it as flat rows."""

    @property
    def layout(self) -> Shape | Nesting:
        """Of the flat rows that its rules can derive."""
        return self.nesting or self.shape


class Program(NamedTuple):
    page_clauses: tuple[PageClause, ...]
    helpers: dict[str, Helper]
    strata: tuple[Stratum, ...]
    results: dict[str, ResultPlan]
    shown: str
    functions: dict[str, str]
    """For each function's predicate, the function's name in the language."""
    sites: dict[str, Span]
    source_variable: Span | None
    """The first variable that ranges over the sources."""
    named: tuple[str, ...]
    """Quoted texts and parameters that may be addresses, which put their host or folder in scope."""
    labels: tuple[tuple[str, Span], ...]
    """The constants that patterns look for in pages."""
    warnings: tuple[Diagnostic, ...]

    def clauses(self) -> Iterable[Clause]:
        yield from (page.clause for page in self.page_clauses)
        yield from (clause for helper in self.helpers.values() for clause in helper.clauses)
        yield from (clause for stratum in self.strata for step in stratum.steps for clause in step.clauses)


NO_PROGRAM = Program((), {}, (), {}, "", {}, {}, None, (), (), ())
"""For reading pages without asking them anything."""

SOURCE = "source"
READABLE = "readable"
DOWNLOADED = "downloaded"
STATUS = "status"
SUBMITTED = "submitted"
POSTED = "posted"
DRIVER_RELATIONS = (SOURCE, READABLE, DOWNLOADED, STATUS, SUBMITTED, POSTED)


def variables(terms: Iterable[Term]) -> list[Var]:
    return [term for term in terms if isinstance(term, Var)]


def reachable_atoms(clauses: Iterable[Clause], helpers: dict[str, Helper]) -> list[Atom]:
    """The atoms of these clauses, and of each helper that they come to call."""
    atoms = [atom for clause in clauses for atom in clause.body]
    seen = set()
    for atom in atoms:
        if atom.kind == "helper" and atom.predicate not in seen:
            seen.add(atom.predicate)
            atoms += [inner for clause in helpers[atom.predicate].clauses for inner in clause.body]
    return atoms
