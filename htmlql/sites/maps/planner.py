"""Rewrites a query that reads sites into ordinary rules that read pages."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from htmlql.driver.run import Run
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import QueryError
from htmlql.facts.model.objects import Object
from htmlql.sites.maps.binding import BoundRead, View, bind, views_for
from htmlql.sites.maps.fragments import edited
from htmlql.sites.maps.graph import Graph
from htmlql.sites.maps.misfits import Misfit, Visited, faults_of
from htmlql.sites.maps.model import SiteMap
from htmlql.sites.maps.pushdown import Pushdown
from htmlql.sites.maps.reads import SiteRead, is_position, site_read, split_records
from htmlql.sites.maps.route_rules import RouteWriter
from htmlql.sites.maps.rows import Rows
from htmlql.sites.maps.script import FreshNames, record, rule_text
from htmlql.sites.maps.sideways import RestOfRule
from htmlql.translator import syntax
from htmlql.translator.datalog import Program
from htmlql.translator.parse import parse
from htmlql.translator.passes.check_rules import check_rule
from htmlql.translator.passes.check_safety import bound_by
from htmlql.translator.passes.expand_shorthands import expand_shorthands
from htmlql.translator.passes.stratify import reads_of
from htmlql.translator.syntax import Rule, Span
from htmlql.translator.translate import translate_rules


class Plan(NamedTuple):
    program: Program
    rules: list[Rule]
    """The rules to explain. Those that derive misfits are left out, as they should match nothing."""
    text: str
    """A query that needs no map, and has the same answer."""
    checks: list[Misfit | Visited]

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
        check_rule(expand_shorthands(rule, parameters), {*own, *planner.views}, functions)
    reads = [c for rule in rules for c, read in reads_of(rule) if read.result in planner.views]
    rules = _rewritten(rules, {read.span: text for read in reads if (text := split_records(read))})
    for rule in rules:
        planner.rule(expand_shorthands(rule, parameters), _readers(rule.name, rules))
    generated, preamble = [], ""
    for file, written in planner.written.items():
        # The blank lines give a warning the line number that the whole plan has.
        generated += parse("\n" * preamble.count("\n") + "\n".join(written), f"{file} (plan)")
        preamble += "\n".join([*written, "\n"])
    rules = [*generated, *_rewritten(rules, planner.edits)]
    # The address of a site that this query does not read is no mistyped parameter.
    idle = set(awaited_parameters(sites, rules))
    program = translate_rules(rules, {k: v for k, v in parameters.items() if k not in idle}, functions)
    results = {
        name: each if name in own else each._replace(kind="hidden") for name, each in program.results.items()
    }
    program = program._replace(results=results, warnings=(*program.warnings, *planner.warnings))
    misfits = {check.result for check in planner.checks if isinstance(check, Misfit)}
    answering = [rule for rule in rules if rule.name not in misfits]
    return Plan(program, answering, preamble + rules[-1].span.source.text, planner.checks)


def _rewritten(rules: list[Rule], edits: dict[Span, str]) -> list[Rule]:
    source = rules[0].span.source
    return parse(edited(Span(source, 0, len(source.text)), edits), source.file) if edits else rules


def _readers(name: str, rules: list[Rule]) -> set[str]:
    """The results that need this one, and itself."""
    found, size = {name}, 0
    while size != len(found):
        size = len(found)
        found |= {rule.name for rule in rules if any(read.result in found for _, read in reads_of(rule))}
    return found


class _Choice(NamedTuple):
    read: SiteRead
    context: RestOfRule
    bindings: list[BoundRead]


class _Planner:
    def __init__(self, sites: Sequence[SiteMap], rules: list[Rule], parameters: Collection[str]) -> None:
        self.views: dict[str, list[View]] = {}
        for graph in map(Graph, sites):
            for name, fields in graph.views().items():
                self.views.setdefault(name, []).append(View(graph, fields))
        self.edits: dict[Span, str] = {}
        self.checks: list[Misfit | Visited] = []
        self.warnings: list[Diagnostic] = []
        self._by_file: dict[str, list[str]] = {site.file: [] for site in sites}
        self._parameters = parameters
        self._results = FreshNames([*(rule.name for rule in rules), *self.views])
        self._unread = set(self.views)

    @property
    def written(self) -> dict[str, list[str]]:
        return {file: rules for file, rules in self._by_file.items() if rules}

    def rule(self, rule: Rule, cycle: set[str]) -> None:
        """Plans the rule's reads of sites, cheapest first, since what one finds may fill another's form."""
        waiting = [site_read(condition) for condition, read in reads_of(rule) if read.result in self.views]
        while waiting:
            choices = list(self._choices(rule, waiting, cycle))
            choice = min(
                choices, key=lambda c: (not c.read.is_positive, sum(b.route.cost for b in c.bindings))
            )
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
        self.edits |= {read.name: result, **read.edits}
        counts = any(syntax.is_aggregate(node) or is_position(node) for node in syntax.walk(rule))
        uncertain = bound_by(read.condition).difference(
            *(bound_by(c, or_null=False) for c in rule.conditions)
        )
        for graph, route, fields, inputs in choice.bindings:
            taken = {*syntax.names_in(rule), *self._parameters}
            rows = Rows(graph.site.name, self._results, taken, [f for f in route.inputs if f not in inputs])
            asked = [(each, fields[each.field]) for each in read.asked if each.is_required]
            writer = RouteWriter(graph, route, rows, fields, counts)
            pushdown = Pushdown(choice.context, asked, inputs, lambda node: edited(node.span, self.edits))
            writer.write(result, pushdown)
            if binder := pushdown.binder(rows, uncertain):
                # Otherwise `$P in {…}` would only test what `?` finds, and the parts not found would be lost.
                self.edits[read.name] = f"{binder}, {result}"
            self._by_file[graph.site.file] += rows.rules
            self.checks += writer.checker.checks
            self.warnings += [
                read.name.diagnostic(Code.MAP_PLAN, f"the plan for {graph.site.file} {each}")
                for each in route.omissions
            ]
            for kind in route.unrelated:
                message = f"no field ties `{kind}` in {graph.site.file} to the other pages read"
                self.warnings.append(
                    read.name.diagnostic(
                        Code.MAP_PLAN, f"{message}, so each of its rows goes with each of theirs"
                    )
                )
        if not choice.bindings:
            nothing = rule_text(result, record((each.field, "null") for each in read.asked), ["1 = 0"])
            self._by_file[self.views[read.site][0].graph.site.file].append(nothing)
