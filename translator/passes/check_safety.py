"""Finds what binds each variable, and refuses a rule that needs a variable which nothing binds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from htmlql.facts.errors import QueryError, did_you_mean, nearest
from htmlql.facts.tuples import NamedTuple
from htmlql.translator import syntax
from htmlql.translator.syntax import (
    Comparison,
    Either,
    Maybe,
    Node,
    Not,
    Rule,
    Variable,
    names_in,
    variables_in,
)


class Bindings(NamedTuple):
    conditions: list[Node]
    """In the order written, but each after those that bind what it needs."""
    sources: set[str]
    """The variables that range over the sources."""
    assignments: dict[Node, Variable]
    """The `=` and `in` conditions that bind."""


def parts_of(node: Node) -> Iterator[Node]:
    """The variables of a pattern or a condition's pattern, down to each `not`, `?` and alternative."""
    if isinstance(node, Variable | Not | Maybe | Either):
        if not isinstance(node, Variable) or node.name:
            yield node
    elif isinstance(node, syntax.OnPage | syntax.Reads | syntax.Matches):
        yield from parts_of(node.pattern)
    elif not isinstance(node, Comparison):
        for child in syntax.children(node):
            yield from parts_of(child)


def bound_by(node: Node, or_null: bool = True) -> set[str]:
    """What a match of this pattern or condition binds. Without `or_null`, less what a `?` binds."""
    names = set()
    for part in parts_of(node):
        if isinstance(part, Variable):
            names.add(part.name)
        elif isinstance(part, Either):
            names |= bound_by(part.options[0])
        elif isinstance(part, Maybe) and or_null:
            names |= bound_by(part.inner)
    return names


def never_null(rule: Rule) -> set[str]:
    """The variables that a pattern binds outside any `?`."""
    return set().union(*(bound_by(condition, or_null=False) for condition in rule.conditions))


def without_not(condition: Node) -> Node:
    return without_not(condition.inner) if isinstance(condition, Not) else condition


def page_variable(condition: Node) -> Variable | None:
    condition = without_not(condition)
    return (
        condition.page
        if isinstance(condition, syntax.OnPage) and isinstance(condition.page, Variable)
        else None
    )


def check_safety(rule: Rule) -> Bindings:
    sources, assignments = _find_binders(rule)
    bindings = Bindings(_in_binding_order(rule, sources, assignments), sources, assignments)
    _check_sharing(rule, rule.conditions, sources | {variable.name for variable in assignments.values()})
    return bindings


def local_source(rule: Rule, condition: Node) -> Variable | None:
    """The page variable of `not $U : …`, if it occurs nowhere else: then no source at all may match."""
    variable = page_variable(condition)
    if variable is None or not isinstance(condition, Not):
        return None
    others = [node for node in (rule.head, *rule.conditions) if node is not condition]
    return None if any(variable.name in names_in(node) for node in others) else variable


def rested_on(names: Iterable[str], rule: Rule, bindings: Bindings, pages: bool = True) -> set[str]:
    """These variables, with all that they depend on: `$X` for `$Y = $X + 1` or `$X ~ {$Y}`.

    With `pages`, also `$X` for `$X : {$Y}`.
    """
    needs: dict[str, set[str]] = {}
    for node in syntax.walk(rule):
        if node in bindings.assignments:
            needs.setdefault(bindings.assignments[node].name, set()).update(names_in(node))
        elif isinstance(node, syntax.Matches) or (pages and isinstance(node, syntax.OnPage | syntax.Follow)):
            subject, pattern = syntax.children(node)
            for name in bound_by(pattern):
                needs.setdefault(name, set()).update(names_in(subject))
    found = list(names)
    for name in found:
        found += needs.pop(name, ())
    return set(found)


def _needs(rule: Rule, condition: Node, assigned: Variable | None = None) -> list[Variable]:
    inner = without_not(condition)
    if isinstance(inner, syntax.OnPage):
        return [] if local_source(rule, condition) else variables_in(inner.page)
    if isinstance(inner, syntax.Matches):
        return variables_in(inner.subject)
    return (
        [each for each in variables_in(inner) if each is not assigned]
        if isinstance(inner, Comparison)
        else []
    )


def assignable_in(condition: Node) -> list[Variable]:
    """The variables that an `=` or `in` could bind."""
    if not isinstance(condition, Comparison) or condition.operator not in ("=", "in"):
        return []
    sides = (condition.left, condition.right) if condition.operator == "=" else (condition.left,)
    return [side for side in sides if isinstance(side, Variable)]


def _find_binders(rule: Rule) -> tuple[set[str], dict[Node, Variable]]:
    in_patterns = {name for condition in rule.conditions for name in bound_by(condition)}
    bound: set[str] = set()
    sources: set[str] = set()
    assignments: dict[Node, Variable] = {}
    waiting = list(rule.conditions)

    def is_ready(condition: Node, assigned: Variable | None = None) -> bool:
        return all(variable.name in bound for variable in _needs(rule, condition, assigned))

    def assign(barred: set[str], operator: str) -> bool:
        for condition in (
            each for each in waiting if isinstance(each, Comparison) and each.operator == operator
        ):
            for variable in assignable_in(condition):
                if variable.name not in bound | barred and is_ready(condition, variable):
                    assignments[condition] = variable
                    bound.add(variable.name)
                    return True
        return False

    def range_over_sources(barred: set[str]) -> bool:
        for variable in filter(None, map(page_variable, waiting)):
            if variable.name not in bound | barred:
                sources.add(variable.name)
                bound.add(variable.name)
                return True
        return False

    assignable = {variable.name for condition in waiting for variable in assignable_in(condition)}
    # `=` binds before `in` does, so that the order of the two makes no difference.
    equations = [each for each in waiting if isinstance(each, Comparison) and each.operator == "="]
    equated = {variable.name for equation in equations for variable in assignable_in(equation)}
    # Patterns bind first. When none is ready, one more variable is bound, in the first of the ways below that
    # applies. The first ways leave alone a variable that a pattern could still bind.
    while waiting:
        if ready := [condition for condition in waiting if is_ready(condition)]:
            bound.update(*map(bound_by, ready))
            waiting = [condition for condition in waiting if condition not in ready]
            continue
        pages = {variable.name for variable in map(page_variable, waiting) if variable}
        if not (
            assign(in_patterns, "=")
            or range_over_sources(in_patterns | assignable)
            or assign(in_patterns | equated, "in")
            or any(assign(in_patterns - spared, each) for spared in (set(), pages) for each in ("=", "in"))
            or range_over_sources(set())
            or any(assign(set(), each) for each in ("=", "in"))
        ):
            raise _unsafe(rule, _first_missing(rule, waiting, bound), bound | in_patterns)
    for variable in variables_in(rule.head):
        if variable.name not in bound:
            raise _unsafe(rule, variable, bound)
    return sources, assignments


def _first_missing(rule: Rule, waiting: list[Node], bound: set[str]) -> Variable:
    """Of `$D = $Typo * 2`, blames `$Typo`."""
    missing = [each for condition in waiting for each in _needs(rule, condition) if each.name not in bound]
    later = {each.name for condition in waiting for each in assignable_in(condition)}
    later.update(*map(bound_by, waiting))
    return min(missing, key=lambda variable: variable.name in later)


def _unsafe(rule: Rule, variable: Variable, bound: Iterable[str]) -> QueryError:
    name = variable.name
    negated = [node for node in syntax.walk(rule) if isinstance(node, Not) and name in bound_by(node.inner)]
    if name in bound:
        hint = "what would bind it needs it first"
    elif negated:
        hint = "a pattern under `not` binds nothing; match it outside the `not` too"
    elif near := nearest(name, bound):
        hint = did_you_mean(near, "${}".format)
    else:
        hint = f"match it in a pattern, or give it a value: --set {name}=…, or params= in Python"
    return variable.span.error(f"nothing binds ${name}", hint)


def _in_binding_order(rule: Rule, sources: set[str], assignments: dict[Node, Variable]) -> list[Node]:
    bound, waiting, ordered = set(sources), list(rule.conditions), []
    while waiting:
        condition = next(
            each
            for each in waiting
            if all(variable.name in bound for variable in _needs(rule, each, assignments.get(each)))
        )
        waiting.remove(condition)
        ordered.append(condition)
        bound |= {assignments[condition].name} if condition in assignments else bound_by(condition)
    return ordered


def _check_sharing(rule: Rule, nodes: Iterable[Node], outer: set[str]) -> None:
    parts = [part for node in nodes for part in parts_of(node)]
    certain = outer.union(*(bound_by(part, or_null=False) for part in parts))
    visible = certain.union(*map(bound_by, parts))
    optional: set[str] = set()
    local: set[str] = set()
    for part in parts:
        if isinstance(part, Variable):
            continue
        if isinstance(part, Either):
            _check_options(part)
        own = bound_by(part) - certain
        _refuse_shared(part, own & optional, "`?` patterns")
        optional |= own
        _refuse_shared(part, (names_in(part) - visible) & local, "negations")
        local |= names_in(part) - visible
        for child in syntax.children(part):
            page = page_variable(child)
            _check_sharing(rule, [child], (visible - own) | ({page.name} if page else set()))


def _refuse_shared(part: Node, shared: set[str], between: str) -> None:
    for variable in variables_in(part):
        if variable.name in shared:
            raise variable.span.error(
                f"${variable.name} is shared between {between}, and nothing else binds it",
                "use two names if they are unrelated, or match it in a plain pattern too",
            )


def _check_options(either: Either) -> None:
    everywhere = set.intersection(*map(bound_by, either.options))
    for option in either.options:
        for variable in variables_in(option):
            if variable.name in bound_by(option) - everywhere:
                raise variable.span.error(
                    f"only some alternatives bind ${variable.name}",
                    "bind it in each, or write $ for a value not needed",
                )
