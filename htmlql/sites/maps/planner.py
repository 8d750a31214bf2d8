"""Rewrites a query that reads sites into ordinary rules that read pages."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from htmlql.driver.run import Run
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import QueryError
from htmlql.facts.model.objects import Object
from htmlql.sites.maps.binding import BoundRead, View, bind, views_for
from htmlql.sites.maps.graph import Graph, reachable
from htmlql.sites.maps.misfits import Check, Misfit, faults_of
from htmlql.sites.maps.model import SiteMap
from htmlql.sites.maps.nodes import FreshNames, make_rule, record
from htmlql.sites.maps.pushdown import Pushdown
from htmlql.sites.maps.reads import SiteRead, is_position, site_read, split_records
from htmlql.sites.maps.route_rules import RouteWriter
from htmlql.sites.maps.rows import Rows
from htmlql.sites.maps.sideways import RestOfRule
from htmlql.translator import build, syntax
from htmlql.translator.build import constant
from htmlql.translator.datalog import Program
from htmlql.translator.parse import parse
from htmlql.translator.passes.check_rules import check_rule
from htmlql.translator.passes.check_safety import bound_by, never_null
from htmlql.translator.passes.expand_shorthands import expand_shorthands
from htmlql.translator.passes.stratify import reads_of
from htmlql.translator.syntax import Node, Rule, Span
from htmlql.translator.translate import translate_rules
from htmlql.translator.unparse import unparse


class Plan(NamedTuple):
    program: Program
    rules: list[Rule]
    """The rules to explain. Those that derive misfits are left out, as they should match nothing."""
    text: str
    """A query that needs no map, and has the same answer."""
    checks: list[Check]

    def add_faults(self, run: Run) -> None:
        run.diagnostics += faults_of(self.checks, run)


def awaited_parameters(sites: Sequence[SiteMap], rules: list[Rule]) -> list[str]:
    """The parameters of entry URLs, which need no value until the query runs."""
    used = set().union(*map(syntax.names_in, rules))
    return [name for site in sites for name in Graph(site).parameters if name not in used]


def plan(
    rules: list[Rule],
    sites: Sequence[SiteMap],
    parameters: Mapping[str, Object],
    functions: Collection[str] = (),
) -> Plan:
    planner = _Planner(sites, rules, parameters)
    own = {rule.name for rule in rules}
    # Before the text is edited, so that a mistake is shown as it was written.
    for rule in rules:
        if rule.name in planner.views and not rule.is_file:
            file = planner.views[rule.name][0].graph.site.file
            place = rule.span._replace(end=rule.span.start + len(rule.name))
            raise place.error(f"`{rule.name}` is the site of {file}", "give this result another name")
        check_rule(expand_shorthands(rule, parameters, functions), {*own, *planner.views}, functions)
    site_reads = [c for rule in rules for c, read in reads_of(rule) if read.result in planner.views]
    rules = _edited(rules, {read.span: parts for read in site_reads if (parts := split_records(read))})
    readers = {(read.result, rule.name) for rule in rules for _, read in reads_of(rule)}
    for rule in rules:
        planner.rule(expand_shorthands(rule, parameters, functions), reachable([rule.name], readers))
    uses = {use.span: use for rule in rules for use in syntax.variables_in(rule) if use.name in parameters}
    generated, preamble = [], ""
    for file, made in planner.written.items():
        written = [unparse(_naming_parameters(rule, uses)) for rule in made]
        # Parsing gives each node a place for messages. The blank lines make it count the whole plan's lines.
        generated += parse("\n" * preamble.count("\n") + "\n".join(written), f"{file} (plan)")
        preamble += "\n".join([*written, "\n"])
    rules = [*generated, *_edited(rules, planner.edits)]
    # The parameter of a site that this query does not read must not be reported as unused.
    idle = set(awaited_parameters(sites, rules))
    program = translate_rules(rules, {k: v for k, v in parameters.items() if k not in idle}, functions)
    results = {
        name: each if name in own else each._replace(kind="hidden") for name, each in program.results.items()
    }
    program = program._replace(results=results, warnings=(*program.warnings, *planner.warnings))
    misfits = {check.result for check in planner.checks if isinstance(check, Misfit)}
    answering = [rule for rule in rules if rule.name not in misfits]
    return Plan(program, answering, preamble + rules[-1].span.source.text, planner.checks)


def _naming_parameters(node: Node, uses: Mapping[Span, Node]) -> Node:
    """Planning sees the values of parameters, but the plan names them, as the query does."""
    if isinstance(node, syntax.Constant):
        return uses.get(node.span, node)
    return syntax.with_children(node, lambda child: _naming_parameters(child, uses))


def _edited(rules: list[Rule], edits: Mapping[Span, Sequence[Node]]) -> list[Rule]:
    """The query with nodes printed in place of some spans. The rest keeps the user's layout and comments."""
    text, file = rules[0].span.source
    for span in sorted(edits, key=lambda span: -span.start):
        text = text[: span.start] + ", ".join(map(unparse, edits[span])) + text[span.end :]
    return parse(text, file) if edits else rules


class _Choice(NamedTuple):
    """A read of a site that could be planned next, with a route through each map that answers it."""

    read: SiteRead
    context: RestOfRule
    bindings: list[BoundRead]

    def rank(self) -> tuple[bool, int]:
        return not self.read.is_positive, sum(each.route.cost for each in self.bindings)


class _Planner:
    def __init__(self, sites: Sequence[SiteMap], rules: list[Rule], parameters: Collection[str]) -> None:
        self.views: dict[str, list[View]] = {}
        for graph in map(Graph, sites):
            for name, fields in graph.views().items():
                self.views.setdefault(name, []).append(View(graph, fields))
        self.edits: dict[Span, list[Node]] = {}
        self.checks: list[Check] = []
        self.warnings: list[Diagnostic] = []
        self._by_file: dict[str, list[Rule]] = {site.file: [] for site in sites}
        self._planned: dict[Node, list[Node]] = {}
        self._parameters = parameters
        self._results = FreshNames([*(rule.name for rule in rules), *self.views])
        self._unread = set(self.views)

    @property
    def written(self) -> dict[str, list[Rule]]:
        return {file: rules for file, rules in self._by_file.items() if rules}

    def rule(self, rule: Rule, cycle: set[str]) -> None:
        """Plans the rule's reads of sites, cheapest first, since what one finds may fill another's form."""
        waiting = [site_read(condition) for condition, read in reads_of(rule) if read.result in self.views]
        while waiting:
            choice = min(self._choices(rule, waiting, cycle), key=_Choice.rank)
            waiting.remove(choice.read)
            self._write(rule, choice)

    def _choices(self, rule: Rule, waiting: list[SiteRead], cycle: set[str]) -> Iterator[_Choice]:
        errors = []
        for read in waiting:
            views = views_for(read, self.views[read.site])
            context = RestOfRule(rule, read, [each.condition for each in waiting], cycle)
            try:
                bindings = [bind(read, view, context.widest.bound, self._parameters) for view in views]
            except QueryError as error:
                errors.append(error)
            else:
                yield _Choice(read, context, bindings)
        if len(errors) == len(waiting):
            raise errors[0]

    def _write(self, rule: Rule, choice: _Choice) -> None:
        read = choice.read
        result = read.site if read.site in self._unread else self._results.new(read.site)
        self._unread.discard(read.site)
        binders: list[Node] = []
        counts = any(syntax.is_aggregate(node) or is_position(node) for node in syntax.walk(rule))
        for graph, route, fields, inputs in choice.bindings:
            taken = {*syntax.names_in(rule), *self._parameters}
            rows = Rows(graph.site.name, self._results, taken, [f for f in route.inputs if f not in inputs])
            asked = [(each, fields[each.field]) for each in read.asked if each.is_required]
            writer = RouteWriter(graph, route, rows, fields, counts)
            pushdown = Pushdown(choice.context, asked, inputs, self._planned)
            writer.write(result, pushdown)
            # Otherwise `$P in {…}` would only test what `?` finds, and the parts not found would be lost.
            binders = pushdown.binders(rows, bound_by(read.condition) - never_null(rule)) or binders
            self._by_file[graph.site.file] += rows.rules
            self.checks += writer.checker.checks
            self.warnings += [read.name.diagnostic(Code.MAP_PLAN, each) for each in route.warnings]
        if not choice.bindings:
            # Every map is ruled out, but the rule still needs a result to read.
            nulls = record((each.field, constant(None)) for each in read.asked)
            nothing = make_rule(result, nulls, [build.condition("1 = 0")])
            self._by_file[self.views[read.site][0].graph.site.file].append(nothing)
        self._planned[read.condition] = [*binders, read.reading(result)]
        self.edits |= {span: [null] for span, null in read.nulls.items()}
        if binders or result != read.site:
            self.edits[read.name] = [*binders, constant(result)]
