"""A rule's conditions and head to one formula."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from htmlql.facts.predicates.text_pages import TEXT_READERS
from htmlql.facts.regrouping.aggregates import AGGREGATORS
from htmlql.facts.regrouping.templates import Member
from htmlql.facts.tuples import NamedTuple
from htmlql.translator import syntax
from htmlql.translator.datalog import DOWNLOADED, SOURCE, Atom, Const, Origins, Term, Trace, Var
from htmlql.translator.formula import Goal, Item, Negation
from htmlql.translator.passes.body import Body
from htmlql.translator.passes.check_safety import Bindings, local_source, without_not
from htmlql.translator.passes.lower_expressions import Callables, ExpressionLowering
from htmlql.translator.passes.lower_heads import HeadLowering, set_members
from htmlql.translator.passes.lower_patterns import PatternLowering
from htmlql.translator.passes.plan_results import ResultRelations
from htmlql.translator.passes.spots import SIDE, Spot
from htmlql.translator.syntax import Comparison, Node, OnPage, Pair, Rule, Variable

_TESTS = {"=": "equal", "!=": "unequal"}
_ORDERS = {"<": "less", "<=": "at_most", ">": "greater", ">=": "at_least"}


class LoweredRule(NamedTuple):
    items: list[Item]
    heads: list[tuple[Term, ...]]
    """The arguments of what the rule derives: its match, or each member of a flat recursive result."""
    template: Member | None = None
    order: tuple[int, ...] = ()
    identity: tuple[int, ...] | None = None
    shows_order: bool = False
    trace: Trace | None = None


def file_content(rule: Rule) -> Node:
    if rule.is_keyed_by_file:
        (entry,) = syntax.children(rule.head)
        assert isinstance(entry, Pair)
        return entry.value
    return rule.head


def copied_page(rule: Rule) -> Node | None:
    """The condition of `"file" : $X :- PAGE : $X`, which stands for a document's bytes."""
    content = file_content(rule)
    if not rule.is_file or not isinstance(content, Variable):
        return None
    uses = [each for each in syntax.variables_in(rule) if each.name == content.name]
    found = [each for each in rule.conditions if isinstance(each, OnPage) and each.pattern is uses[-1]]
    return found[0] if found and len(uses) == 2 else None


class RuleLowering:
    def __init__(
        self,
        rule: Rule,
        bindings: Bindings,
        results: Mapping[str, ResultRelations],
        cycle: Collection[str],
        callables: Callables,
    ) -> None:
        self.rule = rule
        self.bindings = bindings
        self.results = results
        self.cycle = cycle
        assigned = {variable.name for variable in bindings.assignments.values()}
        self.body = Body(rule, bindings.sources | assigned)
        self.patterns = PatternLowering(self.body, self._address)
        self.expressions = ExpressionLowering(self.body, callables)
        self.is_copy = all(map(copied_page, results[rule.name].rules))
        uses_position = "position" in map(syntax.builtin_called, syntax.walk(rule))
        self.is_ordered = uses_position or (not cycle and _shows_order(rule.head))
        if not cycle and not uses_position:
            self.body.set_members = set_members(rule, bindings)

    def lower(self) -> LoweredRule:
        for condition in self.bindings.conditions:
            for variable in syntax.variables_in(condition):
                if variable.name in self.bindings.sources and self.body.binds(variable.name):
                    self._range_over_sources(variable)
            self._condition(condition)
        self.expressions.in_head = True
        if self.cycle and (rows := self.results[self.rule.name].rows_of(self.rule.head)) is not None:
            return LoweredRule(
                self.body.scope.items, [tuple(map(self.expressions.value, row)) for row in rows]
            )
        head = HeadLowering(self.rule, self.bindings, self.expressions)
        template = head.template(self.rule.head)
        column = head.column
        places = [place for place in self.body.scope.places if place.role != "holds"]
        order = [column(place.term) for place in places] if self.is_ordered and not self.cycle else []
        identity = None
        if syntax.has_aggregate(self.rule.head):
            identity = sorted(
                {*head.leaves.values(), *(column(place.term) for place in places if place.role == "counts")}
            )
        # The trace's own columns follow from the others, so they make no match come twice.
        is_narrower = identity is not None and len(identity) < len(head.columns)
        distinct = tuple(identity or ()) if is_narrower else None
        trace = None if self.cycle else head.trace()
        columns = tuple(head.columns)
        return LoweredRule(
            self.body.scope.items,
            [columns],
            template,
            tuple(dict.fromkeys(order)),
            distinct,
            self.is_ordered,
            trace,
        )

    def _range_over_sources(self, variable: Variable) -> None:
        place = self.body.fresh(f"{self.body.variable(variable.name).name}_at", is_node=True)
        url = self.body.bind(variable.name, place)
        self.body.scope.items.append(Goal(Atom(SOURCE, (url, place), 0, "stored")))

    def _address(self, reference: Term, node: Node) -> Var:
        return self._wanted_page("address", [reference], node)

    def _wanted_page(self, predicate: str, inputs: list[Term], node: Node) -> Var:
        url = self.body.fresh("Url")
        atom = Atom(predicate, (*inputs, url), len(inputs), site=self.expressions.callables.site(node.span))
        self.body.scope.items.append(Goal(atom, demand="page"))
        return url

    def _condition(self, node: Node, page: tuple[Var, Origins] | None = None) -> None:
        inner = without_not(node)
        if isinstance(inner, OnPage) and page is None and not local_source(self.rule, node):
            # The page is required outside any `not`, so one that could not be read passes neither form.
            page = self._page(inner)
        if isinstance(node, syntax.Not):
            self.body.negate(node.inner, lambda negated: self._condition(negated, page))
        elif isinstance(node, OnPage):
            url, origins = page or self._page(node)
            if self.is_copy and node is copied_page(self.rule):
                self.body.call("assign", (url,), self.body.target(node.pattern, None))
            else:
                self.patterns.on_page(url, origins, node.pattern)
        elif isinstance(node, syntax.Reads):
            from htmlql.translator.passes.lower_reads import ReadLowering

            reads = ReadLowering(self.patterns, self.cycle, self.is_ordered)
            reads.read(self.results[node.result], node.pattern)
        elif isinstance(node, syntax.Matches):
            self.patterns.match(node.pattern, Spot(self.expressions.value(node.subject)), SIDE)
        elif isinstance(node, Comparison):
            self._comparison(node)

    def _page(self, node: OnPage) -> tuple[Var, Origins]:
        subject = node.page
        if isinstance(subject, Variable) and (
            not subject.name or subject.name not in self.body.scope.visible | self.bindings.sources
        ):
            place = self.body.fresh("Source_at", is_node=True)
            url = self.body.bind(subject.name, place) if subject.name else self.body.fresh("Source")
            self.body.scope.items.append(Goal(Atom(SOURCE, (url, place), 0, "stored")))
            origins = Origins(sources=True)
        elif isinstance(subject, Variable) and subject.name in self.bindings.sources:
            url, origins = self.body.variable(subject.name), Origins(sources=True)
        elif (reader := syntax.builtin_called(subject)) in TEXT_READERS:
            arguments = map(self.expressions.value, syntax.children(subject))
            url = self._wanted_page("text_page", [Const(reader), *arguments], subject)
            origins = Origins(texts=True)
        else:
            url = self._address(self.expressions.value(subject), subject)
            named = syntax.text_constant(subject)
            origins = Origins(linked=True) if named is None else Origins(named=frozenset([named]))
        if self.is_copy and node is copied_page(self.rule):
            self.body.scope.items.append(Goal(Atom(DOWNLOADED, (url,), 1, "stored")))
        else:
            self.patterns.require_page(url)
        return url, origins

    def _comparison(self, node: Comparison) -> None:
        value = self.expressions.value
        if assigned := self.bindings.assignments.get(node):
            other = node.right if assigned is node.left else node.left
            if node.operator == "=":
                value(other, into=self.body.bind(assigned.name, None))
            else:
                whole, place = value(other), self.body.fresh(f"{assigned.name}_at", is_node=True)
                self.body.call("each", (whole,), place, self.body.bind(assigned.name, place))
            return
        sides = [value(node.left), value(node.right)]
        if node.operator in _TESTS and Const(None) in sides:
            sides.remove(Const(None))
            test: Item = Goal(Atom("is_null", tuple(sides), 1))
            self.body.scope.items.append(test if node.operator == "=" else Negation([test]))
        elif node.operator in _ORDERS:
            self.expressions.call(_ORDERS[node.operator], sides, at=node)
        elif node.operator == "in":
            self.body.call("contains", sides[::-1])
        else:
            self.body.call(_TESTS[node.operator], sides)


def _shows_order(head: Node) -> bool:
    """Whether the order of matches can show, which it cannot through a sum or a count."""
    if isinstance(head, Variable):
        return True
    aggregator = AGGREGATORS.get(syntax.builtin_called(head))
    return (not aggregator or aggregator.needs_order) and any(map(_shows_order, syntax.children(head)))
