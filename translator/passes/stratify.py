"""Stratification: orders the results, and refuses negation or aggregation inside a recursive cycle."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

from htmlql.facts.errors import QueryError
from htmlql.facts.tuples import NamedTuple
from htmlql.translator import syntax
from htmlql.translator.passes.check_safety import without_not
from htmlql.translator.syntax import Group, Node, Pair, Reads, Rule, Variable, replace

HIDDEN = "\0"
"""Starts the name of a result that the translator made."""


class Component(NamedTuple):
    """Results that depend on each other, with their rules in the order written."""

    results: list[str]
    rules: list[Rule]
    is_recursive: bool


def reads_of(rule: Rule) -> Iterator[tuple[Node, Reads]]:
    for condition in rule.conditions:
        if isinstance(inner := without_not(condition), Reads):
            yield condition, inner


def stratify(rules: list[Rule]) -> list[Component]:
    rules_of: dict[str, list[Rule]] = {}
    for rule in rules:
        rules_of.setdefault(rule.name, []).append(rule)
    uses = {
        name: [read.result for rule in own for _, read in reads_of(rule)] for name, own in rules_of.items()
    }
    rank = {rule: index for index, rule in enumerate(rules)}
    components = []
    for results in _strongly_connected(uses):
        own = sorted((rule for name in results for rule in rules_of[name]), key=rank.__getitem__)
        is_recursive = len(results) > 1 or results[0] in uses[results[0]]
        if is_recursive:
            _check_cycle(own, {name: rules_of[name] for name in results}, uses)
            for index, rule in enumerate(own):
                if syntax.has_aggregate(rule.head):
                    before, own[index] = _set_apart(rule)
                    components.append(Component([before.name], [before], False))
        components.append(Component(list(dict.fromkeys(rule.name for rule in own)), own, is_recursive))
    return components


def _set_apart(rule: Rule) -> tuple[Rule, Rule]:
    """An aggregate that seeds a recursion is finished first, and its members are copied in."""
    before = replace(rule, name=f"{HIDDEN}{rule.name} {rule.span.place}")
    members = Group(rule.head.span, (Variable(rule.head.span, "Member"),))
    return before, replace(rule, head=members, conditions=(Reads(rule.span, before.name, members),))


def _strongly_connected(uses: dict[str, list[str]]) -> Iterator[list[str]]:
    """Tarjan's algorithm, without recursion: each component comes after those that it uses."""
    number: dict[str, int] = {}
    lowest: dict[str, int] = {}
    unplaced: list[str] = []
    for start in uses:
        path = [] if start in number else [(start, iter(uses[start]))]
        while path:
            name, rest = path[-1]
            if name not in number:
                number[name] = lowest[name] = len(number)
                unplaced.append(name)
            used = next(rest, None)
            if used is not None and used not in number:
                path.append((used, iter(uses[used])))
            elif used is not None:
                lowest[name] = min(lowest[name], lowest.get(used, len(uses)))
            else:
                path.pop()
                if path:
                    lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[name])
                if lowest[name] == number[name]:
                    component = [unplaced.pop()]
                    while component[-1] != name:
                        component.append(unplaced.pop())
                    for placed in component:
                        del lowest[placed]
                    yield component


def _check_cycle(rules: list[Rule], cycle: dict[str, list[Rule]], uses: dict[str, list[str]]) -> None:
    for rule in rules:
        if isinstance(rule.head, syntax.Listing):
            hint = "use braces, since a list could grow for ever, and make the list in a rule of another name"
            raise rule.head.span.error(f"`{rule.name}` is recursive, so its head must be a set", hint)
        if not isinstance(rule.head, Group):
            raise rule.head.span.error(
                f"`{rule.name}` is recursive, so its head must be a set", "put it in braces"
            )
        for condition, read in reads_of(rule):
            if read.result in cycle and (need := _needs_complete(rule, condition, read, cycle[read.result])):
                raise _cycle_error(rule, read, *need, uses)


def _needs_complete(rule: Rule, condition: Node, read: Reads, heads: list[Rule]) -> tuple[Node, str] | None:
    if isinstance(condition, syntax.Not):
        return condition, "negates it"
    if syntax.has_aggregate(rule.head):
        return read, "aggregates over it"
    for node in _in_result(read.pattern):
        if isinstance(node, syntax.Not | syntax.Maybe):
            return node, "negates it" if isinstance(node, syntax.Not) else "reads it with `?`"
    if not isinstance(read.pattern, Group):
        return read.pattern, "reads it whole"
    for head in heads:
        for pattern, template in _aligned(read.pattern, head.head, is_record=False):
            if _takes_whole(pattern, template):
                return pattern, "takes one of its grouped sets whole"
    return None


def _in_result(pattern: Node) -> Iterator[Node]:
    """The parts of a pattern, but for those that match a page behind a link."""
    yield pattern
    for child in [pattern.link] if isinstance(pattern, syntax.Follow) else syntax.children(pattern):
        yield from _in_result(child)


class _Template(NamedTuple):
    node: Node
    is_record: bool

    @property
    def grows(self) -> bool:
        return isinstance(self.node, Group) and not self.is_record

    def parts(self) -> list[_Template]:
        if isinstance(self.node, Group):
            return [_Template(member, not self.is_record) for member in self.node.members]
        return [_Template(self.node.value, False)] if isinstance(self.node, Pair) else []

    def descendants(self) -> Iterator[_Template]:
        yield self
        for part in self.parts():
            yield from part.descendants()


def _aligned(pattern: Node, head: Node, is_record: bool) -> Iterator[tuple[Node, _Template]]:
    """Pairs each part of a pattern that reads a result with the parts of the head that it could match."""
    template = _Template(head, is_record)
    yield pattern, template
    pairs: list[tuple[Node, _Template]] = []
    if isinstance(pattern, Group | syntax.Neighbours):
        members = template.parts() if isinstance(head, Group) else [template]
        pairs = [(inner, member) for inner in pattern.members for member in members]
    elif isinstance(pattern, syntax.Anywhere):
        pairs = [(pattern.inner, part) for part in template.descendants()]
    elif isinstance(pattern, syntax.Either | syntax.Binding):
        pairs = [(inner, template) for inner in syntax.children(pattern)]
    elif isinstance(pattern, Pair) and isinstance(head, Group):
        pairs = [(pattern, member) for member in template.parts()]
    elif isinstance(pattern, Pair) and isinstance(head, Pair):
        wanted, written = syntax.text_constant(pattern.attribute), syntax.text_constant(head.attribute)
        if wanted is None or written is None or wanted == written:
            pairs = [(pattern.value, template.parts()[0])]
    for inner, part in pairs:
        yield from _aligned(inner, *part)


def _takes_whole(pattern: Node, template: _Template) -> bool:
    if isinstance(pattern, Variable) and pattern.name:
        return any(part.grows for part in template.descendants())
    return isinstance(pattern, syntax.Neighbours) and template.grows


def looks_across_matches(read: Reads, heads: list[Rule]) -> bool:
    """Whether a pattern can need members that different matches put into one inner set or record."""
    return isinstance(read.pattern, Group) and any(
        isinstance(pattern, Group | syntax.Neighbours)
        and len(pattern.members) > 1
        and any(part.grows for part in template.descendants())
        and (template.grows or len(heads) > 1)
        for rule in heads
        for member in read.pattern.members
        for part in _Template(rule.head, False).parts()
        for pattern, template in _aligned(member, *part)
    )


def _cycle_error(rule: Rule, read: Reads, place: Node, reason: str, uses: dict[str, list[str]]) -> QueryError:
    paths = {read.result: [rule.name, read.result]}
    waiting = deque([read.result])
    while rule.name not in paths:
        name = waiting.popleft()
        for used in uses[name]:
            if used not in paths:
                paths[used] = [*paths[name], used]
                waiting.append(used)
    return place.span.error(
        f"`{read.result}` must be complete before this rule {reason}, but it depends on this rule: "
        + " -> ".join(paths[rule.name]),
        "finish the recursion in one result, and use it from a rule with another name",
    )
