"""A program as pyDatalog clauses. What is printed is what the `pydatalog` engine loads."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from htmlql.facts.model.notation import show
from htmlql.facts.model.objects import Number, Object
from htmlql.facts.regrouping.templates import (
    Aggregate,
    Column,
    Computed,
    ListTemplate,
    Member,
    SetTemplate,
    Summary,
)
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.datalog import (
    Atom,
    Clause,
    Const,
    Head,
    Program,
    ResultPlan,
    RoundStep,
    Stratum,
    Term,
    Var,
    variables,
)
from htmlql.translator.names import Names
from htmlql.translator.prelude import prelude_for
from htmlql.translator.syntax import Span

_WIDTH = 100
# pyDatalog reads these texts as booleans and as a variable.
_MISREAD = ("True", "False", "??")
_STEP_NOTES = {
    "page": "The driver fetches these pages, and runs the page clauses on them.",
    "status": "The driver answers these with status(Address, Code).",
    "submit": "The driver sends these forms, and answers with submitted(Page, Fields, Button, Reply).",
    "post": "The driver sends these requests, and answers with posted(Address, Data, Encoding, Reply).",
}
_VIEW_NOTES = {
    "members": "each member",
    "in_order": "each member and its rank",
    "whole": "all of it",
    "unnested": "a row for each inner member",
    "unnested_in_order": "a row for each inner member, with ranks,",
}


class Section(NamedTuple):
    text: str
    rule: Span | None = None
    """The rule that it was made from."""


def print_program(program: Program) -> str:
    return "\n\n".join(section.text for section in sections(program)) + "\n"


def sections(program: Program) -> Iterator[Section]:
    printer = _Printer(program)
    prelude = prelude_for(atom.predicate for clause in program.clauses() for atom in clause.body)
    if prelude:
        note = "# A page is node(Id, Kind), edge(Parent, Role, Child), label(Id, Text) and anchor(Id, Url)."
        yield Section("\n".join([_banner("Reading a page"), note, "", *prelude]))
    for number, stratum in enumerate(program.strata, 1):
        names = ", ".join(_comment_safe(name) for name in stratum.results)
        rounds = " (recursive: repeated until nothing is new)" if stratum.is_recursive else ""
        yield Section(_banner(f"Stratum {number}: {names}{rounds}"))
        yield from printer.stratum(stratum)


def _banner(title: str) -> str:
    return f"# ==== {title} ".ljust(_WIDTH, "=")


def _comment_safe(text: str) -> str:
    return "".join(letter for letter in text.expandtabs(4) if letter.isprintable())


class _Printer:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.page_clauses = {page.clause.head.predicate: page.clause for page in program.page_clauses}
        self.printed: set[str] = set()

    def stratum(self, stratum: Stratum) -> Iterator[Section]:
        by_rule: dict[Span, list[tuple[RoundStep, Clause]]] = {}
        for step in stratum.steps:
            for clause in step.clauses:
                by_rule.setdefault(clause.rule, []).append((step, clause))
        plans = [self.program.results[name] for name in stratum.results]
        heads = {head.predicate: head for plan in plans for head in plan.heads}
        for rule in sorted(by_rule, key=lambda span: span.start):
            lines = [f"# {_comment_safe(line)}".rstrip() for line in rule.text.split("\n")]
            lines[-1] += "."
            for step, clause in by_rule[rule]:
                lines += self._with_what_it_uses(clause, _STEP_NOTES.get(step.kind))
                if head := heads.get(step.predicate):
                    lines.append(_regrouping(head, clause))
            yield Section("\n".join(lines), rule)
        if notes := [note for plan in plans for note in _view_notes(plan)]:
            yield Section("\n".join(notes))

    def _with_what_it_uses(self, clause: Clause, note: str | None) -> Iterator[str]:
        yield from self._definitions(clause)
        yield ""
        if clause.head.predicate in self.page_clauses:
            note = "On each page alone:"
        if note:
            yield f"# {note}"
        yield print_clause(clause)

    def _definitions(self, clause: Clause) -> Iterator[str]:
        """Each page clause and helper comes just before its first use."""
        for name in (atom.predicate for atom in clause.body if atom.predicate not in self.printed):
            self.printed.add(name)
            if name in self.page_clauses:
                yield from self._with_what_it_uses(self.page_clauses[name], None)
            elif helper := self.program.helpers.get(name):
                for own in helper.clauses:
                    yield from self._definitions(own)
                yield from ["", *map(print_clause, helper.clauses)]


def _view_notes(plan: ResultPlan) -> Iterator[str]:
    name = _comment_safe(plan.name)
    if plan.nesting and not plan.heads:
        columns = [f"X{column + 1}" for column in range(plan.nesting.width)]
        head = _comment_safe(_written(plan.nesting.template(), columns))
        yield f"# After the last round, {plan.views['growing']}({', '.join(columns)}) becomes {head}."
    for view, predicate in plan.views.items():
        if view != "growing":
            yield f"# Once {name} is complete, the driver gives {_VIEW_NOTES[view]} as {predicate}."
        elif plan.heads:
            yield f"# After each round, the driver gives the new members of {name} as {predicate}."


def _regrouping(head: Head, clause: Clause) -> str:
    spelling = _variable_names(clause)[0]
    names = [spelling[var] for var in variables(clause.head.arguments)]

    order = f",\n# in the order of {', '.join(names[column] for column in head.order)}" if head.order else ""
    note = f"# Regrouped as {_comment_safe(_written(head.template, names))}{order}."
    return note if len(note) > _WIDTH else note.replace("\n#", "")


def _written(part: Member | SetTemplate | Summary, names: list[str]) -> str:
    written = partial(_written, names=names)
    if isinstance(part, Member):
        return " => ".join(map(written, (*part.attributes, part.tail)))
    if isinstance(part, SetTemplate):
        return "{" + ", ".join(map(written, part.members)) + "}"
    if isinstance(part, ListTemplate):
        each = ", ".join(names[column] for column in part.identity or ())
        return f"[{', '.join(map(written, part.members))}{each and ' for each '}{each}]"
    if isinstance(part, Aggregate):
        return f"{part.name}({written(part.over)})"
    if isinstance(part, Computed):
        return f"{part.function}({', '.join(map(written, part.arguments))})"
    return f"${names[part.number]}" if isinstance(part, Column) else show(part.value)


def _variable_names(clause: Clause) -> tuple[dict[Var, str], Names]:
    """The query's own names stay. The others are numbered afresh, since most are alone in their clause."""
    own = dict.fromkeys(var for atom in (clause.head, *clause.body) for var in variables(atom.arguments))
    names = Names(var.name for var in own if not var.stem)
    return {var: names.variable(var.stem) if var.stem else var.name for var in own}, names


def print_clause(clause: Clause) -> str:
    spelling, names = _variable_names(clause)
    constants: dict[str, str] = {}

    def term(argument: Term, in_builtin: bool) -> str:
        if isinstance(argument, Var):
            return spelling[argument]
        if _is_literal(argument, in_builtin):
            return str(argument.value) if isinstance(argument.value, Number) else repr(argument.value)
        value: Object = argument.value  # type: ignore[assignment]
        if (notation := show(value)) not in constants:
            constants[notation] = names.variable("Constant")
        return constants[notation]

    def literal(atom: Atom) -> str:
        arguments = [term(argument, atom.kind == "builtin") for argument in atom.arguments]
        arguments += [repr(atom.site)] if atom.site else []
        return f"{'~' if atom.negated else ''}{atom.predicate}({', '.join(arguments)})"

    head, body = literal(clause.head), list(map(literal, clause.body))
    # The space keeps a text that pyDatalog misreads from standing alone.
    body[:0] = [
        f"constant({f' {text}' if text in _MISREAD else text!r}, {name})" for text, name in constants.items()
    ]
    if not body and not spelling:
        return f"+ {head}"
    body = body or ["(Always == 1)"]
    line = f"{head} <= {' & '.join(body)}"
    if len(line) <= _WIDTH:
        return line
    return "\n".join([f"{head} <= (", f"      {body[0]}", *(f"    & {each}" for each in body[1:]), ")"])


def _is_literal(constant: Const, in_builtin: bool) -> bool:
    """Built-ins take a Python integer for the number."""
    value = constant.value
    if isinstance(value, Number):
        return in_builtin and "." not in str(value)
    return value is None or isinstance(value, int) or (isinstance(value, str) and value not in _MISREAD)
