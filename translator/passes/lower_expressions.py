"""Expressions to calls of built-ins."""

from __future__ import annotations

from htmlql.translator import syntax
from htmlql.translator.datalog import POSTED, STATUS, SUBMITTED, Atom, Const, StepKind, Term, Var
from htmlql.translator.formula import Goal
from htmlql.translator.names import Names
from htmlql.translator.passes.body import Body
from htmlql.translator.passes.pattern_shapes import regex_text
from htmlql.translator.syntax import Call, Node, Source, Span

_OPERATORS = {
    "+": ("add", "Sum"), "-": ("subtract", "Difference"), "*": ("multiply", "Product"),
    "/": ("divide", "Quotient"), "∪": ("unite", "Union"), "∩": ("intersect", "Intersection"),
}  # fmt: skip
_SENDING: dict[str, tuple[str, StepKind]] = {"submit": (SUBMITTED, "submit"), "post": (POSTED, "post")}
_CONSTRUCTORS = {syntax.Group: "list", syntax.Pair: "pair", syntax.Anchored: "link"}


class Callables:
    """The functions that a program calls, and the places in the query that it calls them from."""

    def __init__(self, names: Names, source: Source) -> None:
        self.predicates: dict[str, str] = {}
        self.sites: dict[str, Span] = {}
        self._names = names
        self._source = source

    def predicate(self, function: str) -> str:
        if function not in self.predicates:
            words = _OPERATORS[function][:1] if function in _OPERATORS else (function, "of")
            self.predicates[function] = self._names.predicate(*words)
        return self.predicates[function]

    def site(self, span: Span) -> str:
        site = span.place if span.source == self._source else f"{span.source.file}:{span.place}"
        self.sites.setdefault(site, span)
        return site


class ExpressionLowering:
    def __init__(self, body: Body, callables: Callables) -> None:
        self.body = body
        self.callables = callables
        self.in_head = False

    def call(self, predicate: str, inputs: list[Term], *outputs: Var, at: Node | None = None) -> None:
        site = self.callables.site(at.span) if at else ""
        atom = Atom(predicate, (*inputs, *outputs), len(inputs), site=site, in_head=self.in_head)
        self.body.scope.items.append(Goal(atom))

    def value(self, node: Node, into: Var | None = None) -> Term:
        if isinstance(node, syntax.Variable | syntax.Constant):
            term = self.body.variable(node.name) if isinstance(node, syntax.Variable) else Const(node.value)
            if into:
                self.call("assign", [term], into)
            return term
        if isinstance(node, Call):
            return self._function(node, into)
        if isinstance(node, syntax.Regex):
            regex = self.body.fresh("Regex")
            self.call("regex", [Const(regex_text(node))], regex)
            return regex
        kind = _CONSTRUCTORS[type(node)]
        parts = [self.value(child) for child in syntax.children(node)]
        made = into or self.body.fresh(kind)
        self.call(f"make_{kind}", parts, made)
        return made

    def _function(self, node: Call, into: Var | None) -> Var:
        arguments = [self._place(node)] if node.name == "position" else list(map(self.value, node.arguments))
        result = into or self.body.fresh(_OPERATORS[node.name][1] if node.name in _OPERATORS else node.name)
        if node.name == "status":
            atom = Atom(STATUS, (*arguments, result), 1, "stored")
            self.body.scope.items.append(Goal(atom, demand="status"))
        elif sending := _SENDING.get(syntax.builtin_called(node)):
            atom = Atom(sending[0], (*[*arguments, Const(None)][:3], result), 3, "stored")
            self.body.scope.items.append(Goal(atom, demand=sending[1]))
        elif node.name == "position":
            self.call("position", arguments, result)
        else:
            self.call(self.callables.predicate(node.name), arguments, result, at=node)
        return result

    def _place(self, node: Call) -> Term:
        name = syntax.variables_in(node)[0].name
        if (place := self.body.positions.get(name)) is None:
            raise node.span.error(
                f"${name} has no position", "take position() in the rule that binds the variable in a page"
            )
        return place
