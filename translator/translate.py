"""Query text to a Datalog program. The order of the passes is here."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import did_you_mean, nearest
from htmlql.facts.model.objects import Object
from htmlql.facts.predicates.builtins import MODES
from htmlql.facts.predicates.flatten import BASE_FACTS
from htmlql.translator import syntax
from htmlql.translator.datalog import (
    DRIVER_RELATIONS,
    Head,
    Program,
    ResultPlan,
    RoundStep,
    Stratum,
    variables,
)
from htmlql.translator.names import Names
from htmlql.translator.parse import parse
from htmlql.translator.passes.check_double_counting import check_double_counting
from htmlql.translator.passes.check_optionals import check_optionals
from htmlql.translator.passes.check_rules import check_brackets_agree, check_rule
from htmlql.translator.passes.check_safety import Bindings, check_safety, local_source, page_variable
from htmlql.translator.passes.derive_demands import derive_demands
from htmlql.translator.passes.expand_shorthands import expand_shorthands, key_by_file_name, locator_variables
from htmlql.translator.passes.find_constants import find_addresses, find_labels, picked_cells
from htmlql.translator.passes.lower_expressions import Callables
from htmlql.translator.passes.lower_rules import RuleLowering, copied_page
from htmlql.translator.passes.make_clauses import ClauseMaker
from htmlql.translator.passes.plan_results import ResultRelations
from htmlql.translator.passes.separate_pages import separate_pages
from htmlql.translator.passes.stratify import HIDDEN, Component, looks_across_matches, reads_of, stratify
from htmlql.translator.prelude import PRELUDE
from htmlql.translator.syntax import Rule, Span

CHECKS = ("warning", "error", "ways-disagree")
"""The results whose members a run reports as diagnostics, instead of showing them."""
_WANTED = {"page": "wanted", "status": "wanted_status", "submit": "wanted_reply", "post": "wanted_post"}


def translate(
    text: str,
    file: str = "query",
    parameters: Mapping[str, Object] | None = None,
    functions: Collection[str] = (),
) -> Program:
    return translate_rules(parse(text, file), parameters or {}, functions)


def translate_rules(
    written: list[Rule], parameters: Mapping[str, Object], functions: Collection[str] = ()
) -> Program:
    """The result shown is the last rule's. `functions` are the names of the user's own."""
    rules = [key_by_file_name(expand_shorthands(rule, parameters, functions)) for rule in written]
    check_brackets_agree(rules)
    results = {rule.name for rule in rules if not rule.is_file}
    warnings = list(_unused_parameters(written, rules, parameters))
    source_variables: list[Span] = []
    bindings: dict[Rule, Bindings] = {}
    for rule in rules:
        warnings += check_rule(rule, results, functions)
        bindings[rule] = check_safety(rule)
        source_variables += _source_variables(rule, bindings[rule].sources)
        warnings += check_optionals(rule)
        check_double_counting(rule)
    assembly = _Assembly(stratify(rules), bindings)
    shown = [rule for rule in rules if rule.is_file or rule.name not in CHECKS] or rules
    return Program(
        page_clauses=tuple(assembly.maker.page_clauses.values()),
        helpers=assembly.maker.helpers,
        strata=assembly.strata,
        results={
            name: assembly.plan(name) for name in dict.fromkeys([*(r.name for r in rules), *assembly.results])
        },
        shown=shown[-1].name,
        functions={predicate: name for name, predicate in assembly.callables.predicates.items()},
        sites=assembly.callables.sites,
        source_variable=next(iter(source_variables), None),
        named=find_addresses(rules),
        labels=find_labels(rules),
        warnings=tuple(warnings),
    )


def _source_variables(rule: Rule, sources: Collection[str]) -> Iterator[Span]:
    for condition in rule.conditions:
        variable = page_variable(condition)
        if variable and (not variable.name or variable.name in sources or local_source(rule, condition)):
            yield variable.span


def _unused_parameters(
    written: list[Rule], expanded: list[Rule], parameters: Collection[str]
) -> Iterator[Diagnostic]:
    names = set().union(*map(syntax.names_in, written))
    locators = [node for rule in expanded for node in syntax.walk(rule) if isinstance(node, syntax.Locator)]
    in_locators = {variable.name for locator in locators for variable in locator_variables(locator)}
    for name in parameters:
        if name not in names | in_locators:
            hint = did_you_mean(nearest(name, names), str)
            yield Diagnostic(Code.PARAMETER_UNUSED, f"the query has no ${name} to set", hint=hint)


class _Assembly:
    """Takes each rule from its formula to clauses, stratum by stratum."""

    def __init__(self, components: list[Component], bindings: Mapping[Rule, Bindings]) -> None:
        self.bindings = bindings
        self.names = Names([*MODES, *BASE_FACTS, *PRELUDE, *DRIVER_RELATIONS])
        rules = [rule for component in components for rule in component.rules]
        self.maker = ClauseMaker(self.names, rules[0])
        self.callables = Callables(self.names, rules[-1].span.source)
        by_name: dict[str, list[Rule]] = {}
        for rule in rules:
            by_name.setdefault(rule.name, []).append(rule)
        cyclic_reads: dict[str, list[syntax.Node]] = {name: [] for name in by_name}
        for component in components:
            for _, read in (each for rule in component.rules for each in reads_of(rule)):
                cyclic_reads[read.result] += [read.pattern] if read.result in component.results else []
        self.results = {
            name: ResultRelations(name, own, self.names, cyclic_reads[name]) for name, own in by_name.items()
        }
        self.heads: dict[str, list[Head]] = {name: [] for name in by_name}
        self.merging: set[str] = set()
        self.strata = tuple(map(self._stratum, components))

    def _stratum(self, component: Component) -> Stratum:
        cycle = component.results if component.is_recursive else []
        self.maker.growing = {self.results[name].relation("growing") for name in cycle}
        steps: list[RoundStep] = []
        matches: dict[str, RoundStep] = {}
        for rule in component.rules:
            for step in self._steps(rule, cycle):
                if step.kind != "match":
                    steps.append(step)
                else:
                    earlier = matches[step.predicate].clauses if step.predicate in matches else ()
                    matches[step.predicate] = step._replace(clauses=earlier + step.clauses)
            self.merging.update(
                read.result
                for _, read in reads_of(rule)
                if read.result in cycle and looks_across_matches(read, self.results[read.result].rules)
            )
        return Stratum(tuple(component.results), component.is_recursive, (*steps, *matches.values()))

    def _steps(self, rule: Rule, cycle: list[str]) -> Iterator[RoundStep]:
        maker = self.maker
        maker.rule, maker.reads = rule, []
        maker.headings = frozenset(heading for heading, _ in picked_cells(rule))
        # Stratifying rewrites some rules, and adds hidden ones.
        bindings = self.bindings.get(rule) or check_safety(rule)
        lowered = RuleLowering(rule, bindings, self.results, cycle, self.callables).lower()
        if lowered.template is None:
            predicate = self.results[rule.name].relation("growing")
        else:
            predicate = self.names.predicate(rule.name, "match" if cycle else "")
            self.heads[rule.name].append(
                Head(
                    predicate,
                    lowered.template,
                    lowered.order,
                    lowered.identity,
                    lowered.shows_order,
                    rule.span,
                    lowered.trace,
                )
            )
        needed = {var for arguments in lowered.heads for var in variables(arguments)}
        items = separate_pages(lowered.items, needed, maker.store)
        yield from maker.reads
        for demand in derive_demands(items):
            wanted = self.names.predicate(_WANTED[demand.kind])
            yield RoundStep(demand.kind, wanted, (maker.clause(wanted, demand.arguments, demand.items),))
        yield RoundStep(
            "match", predicate, tuple(maker.clause(predicate, head, items) for head in lowered.heads)
        )

    def plan(self, name: str) -> ResultPlan:
        result = self.results[name]
        plan = ResultPlan(
            name, "result", result.shape, tuple(self.heads[name]), result.views, name in self.merging
        )
        is_read_as_rows = not result.views.keys().isdisjoint(["growing", "unnested", "unnested_in_order"])
        plan = plan._replace(
            is_flat=result.is_flat and result.shape.attributes == 1,
            nesting=result.nesting if is_read_as_rows else None,
        )
        if name.startswith(HIDDEN):
            return plan._replace(kind="hidden")
        if result.rules[0].is_file:
            return plan._replace(
                kind="copy" if all(map(copied_page, result.rules)) else "file",
                is_keyed_by_file=result.rules[0].is_keyed_by_file,
            )
        return plan
