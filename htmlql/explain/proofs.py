"""The proof of an answer: the matches that gave it, and those that gave what they read."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from htmlql.driver.garbage_collection import patient_collector
from htmlql.explain.coverage import Coverage
from htmlql.explain.places import KeptPage, Place
from htmlql.explain.replay import PageNode, Replay
from htmlql.explain.witnesses import UNKNOWN, Witness, witness
from htmlql.facts.diagnostics import Code
from htmlql.facts.errors import HtmlqlError
from htmlql.facts.model.objects import PLAIN_LISTS, Attributed, Link, List, Object
from htmlql.translator import syntax
from htmlql.translator.passes.check_safety import without_not
from htmlql.translator.syntax import Node, Rule, Span

MOST_MATCHES = 10
"""Of one aggregate or one grouped set, a proof follows this many matches and counts the rest."""


@dataclass
class ProofStep:
    """The evidence for one condition of a derivation."""

    condition: Span
    places: list[Place] = field(default_factory=list)
    """What it matched on pages. Where it matched nothing, as under `not`, the page itself."""
    read: list[Object] = field(default_factory=list)
    """What it took from a result."""
    derivations: list[int] = field(default_factory=list)
    """The numbers of the derivations that prove what it read."""
    more: int = 0
    """How many such derivations are left out."""
    values: dict[str, Object] = field(default_factory=dict)
    """For a condition that reads nothing: its variables."""
    is_negated: bool = False


@dataclass
class Derivation:
    """One match of one rule."""

    number: int
    result: str
    value: Object
    """What it gave the result. An aggregate or a position stands in it as `…`."""
    rule: Span
    bindings: dict[str, Object]
    steps: list[ProofStep]
    places: dict[str, Place] = field(default_factory=dict)
    """Of each variable that was bound on a page."""


class _Match(NamedTuple):
    rule: Rule
    filled: Object
    """The head, with this match's values."""
    bindings: dict[str, Object]
    spots: list[tuple[Witness, PageNode]]
    covers: list[int]
    """The nodes of the result that it gave."""
    bound_at: dict[str, PageNode]


_Fact = tuple[str, int]
"""A result, and a node of it."""


class Prover:
    def __init__(self, replay: Replay, rules: Sequence[Rule], cycles: Iterable[Sequence[str]]) -> None:
        """`cycles` are the results of each stratum."""
        self._replay = replay
        self._rules = rules
        self._cycles = {name: cycle for cycle in cycles for name in cycle}
        self._aggregating = {rule for rule in rules if syntax.has_aggregate(rule.head)}
        self._reasons: dict[str, dict[int, list[_Match]]] = {}

    def prove(self, result: str, nodes: Iterable[int]) -> tuple[list[Derivation], int, int]:
        """The derivations, how many of them (the first) give these nodes, and how many more would."""
        numbers: dict[int, int] = {}
        waiting: deque[_Match] = deque()

        def cite(matches: list[_Match]) -> list[int]:
            for match in matches[:MOST_MATCHES]:
                if id(match) not in numbers:
                    numbers[id(match)] = len(numbers) + 1
                    waiting.append(match)
            return [numbers[id(match)] for match in matches[:MOST_MATCHES]]

        own = self._matches_for(result, [(node, True) for node in nodes])
        direct = len(cite(own))
        derivations = []
        while waiting:
            match = waiting.popleft()
            steps = []
            for condition in match.rule.conditions:
                step, needed = self._step(match, condition)
                step.derivations = cite(needed)
                step.more = len(needed) - len(step.derivations)
                steps.append(step)
            rule = match.rule
            places = {name: Place(*spot) for name, spot in match.bound_at.items()}
            derivations.append(
                Derivation(
                    numbers[id(match)],
                    rule.name,
                    _displayed(match.filled),
                    rule.span,
                    match.bindings,
                    steps,
                    places,
                )
            )
        return derivations, direct, len(own) - direct

    def _step(self, match: _Match, condition: Node) -> tuple[ProofStep, list[_Match]]:
        step = ProofStep(condition.span, is_negated=isinstance(condition, syntax.Not))
        own = {spot: mark for mark, spot in match.spots if mark.condition.span is condition.span}
        needed: list[_Match] = []
        if isinstance(condition, syntax.Reads):
            result = self._replay.result(condition.result)
            is_in_cycle = condition.result in self._cycles[match.rule.name]
            read = {spot.node: mark for spot, mark in own.items() if spot.page is result}
            step.read = [Place(result, node).labelled for node in read]
            wanted = [(node, mark.takes_whole and not is_in_cycle) for node, mark in read.items()]
            needed = self._matches_for(condition.result, wanted)
            own = {spot: mark for spot, mark in own.items() if spot.page is not result}
        step.places = [Place(*spot) for spot in own]
        if not step.places and (page := self._page_of(match, without_not(condition))):
            step.places = [Place(page)]
        if not step.places and not step.read:
            named = (each.name for each in syntax.variables_in(condition))
            step.values = {name: match.bindings[name] for name in named if name in match.bindings}
        return step, needed

    def _page_of(self, match: _Match, condition: Node) -> KeptPage | None:
        page = condition.page if isinstance(condition, syntax.OnPage) else None
        value = match.bindings.get(page.name) if isinstance(page, syntax.Variable) else None
        value = page.value if isinstance(page, syntax.Constant) else value
        reference = value.url if isinstance(value, Link) else value
        return (
            self._replay.pages.get(self._replay.address(reference) or "")
            if isinstance(reference, str)
            else None
        )

    def _matches_for(self, result: str, wanted: Iterable[tuple[int, bool]]) -> list[_Match]:
        """The matches that prove these nodes of a result. A node's flag asks for all inside it too."""
        if result not in self._reasons:
            with patient_collector():
                self._prove_stratum(self._cycles[result])
        reasons, view = self._reasons[result], self._replay.result(result).view
        nodes = [each for node, whole in wanted for each in (view.inside(node) if whole else [node])]
        found: dict[int, _Match] = {}
        covered: set[int] = set()
        # Innermost first: the match that gives a member gives the sets around it too.
        for node in sorted(nodes, key=lambda node: (view.ends[node], -node)):
            matches = reasons.get(node, [])
            if node not in covered or (len(matches) > 1 and not found.keys() >= set(map(id, matches))):
                found |= {id(match): match for match in matches}
                covered.update(matches[0].covers if matches else ())
        return list(found.values())

    def _prove_stratum(self, cycle: Sequence[str]) -> None:
        """Forward chaining: a match counts once all that it reads is proven, so no proof is circular."""
        self._reasons |= {name: {} for name in cycle}
        matches = [match for rule in self._rules if rule.name in cycle for match in self._matches(rule)]
        names = {self._replay.result(name): name for name in cycle}
        lacking: list[int] = []
        needed_by: defaultdict[_Fact, list[int]] = defaultdict(list)
        for index, match in enumerate(matches):
            facts = {(names[spot.page], spot.node) for _, spot in match.spots if spot.page in names}
            lacking.append(len(facts))
            for fact in facts:
                needed_by[fact].append(index)
        ready = deque(index for index, count in enumerate(lacking) if not count)
        while ready:
            match = matches[ready.popleft()]
            for node in self._record(match):
                for index in needed_by.pop((match.rule.name, node), ()):
                    lacking[index] -= 1
                    if not lacking[index]:
                        ready.append(index)

    def _record(self, match: _Match) -> Iterator[int]:
        """Records the match, and yields the nodes that it newly proves. An aggregate keeps every match."""
        reasons = self._reasons[match.rule.name]
        ends = self._replay.result(match.rule.name).view.ends
        is_aggregated = match.rule in self._aggregating
        for node in match.covers:
            if node not in reasons:
                reasons[node] = [match]
                yield node
            elif is_aggregated and ends[node] == node + 1:
                latest = reasons[node][-1]
                if latest is not match and (latest.rule, latest.filled) == (match.rule, match.filled):
                    reasons[node].append(match)

    def _matches(self, rule: Rule) -> Iterator[_Match]:
        witnessed = witness(rule)
        outcome = self._replay.rows(witnessed.conditions, witnessed.columns)
        if outcome.is_cut_short:
            message = "this rule has too many matches to explain"
            raise HtmlqlError(str(rule.span.diagnostic(Code.LIMIT_REACHED, message, "raise --max-facts")))
        result = self._replay.result(rule.name)
        coverage = Coverage(result.view, result.root)
        covers: dict[Object, list[int]] = {}
        counted: set[tuple[Object, ...]] = set()
        is_aggregated = rule in self._aggregating
        for filled, identity, positions in map(witnessed.split, outcome.rows):
            if is_aggregated:
                if identity in counted:
                    continue
                counted.add(identity)
            if filled not in covers:
                covers[filled] = coverage.nodes_of(filled)
            spots = zip(witnessed.witnesses, map(outcome.spot, positions), strict=True)
            own = zip(witnessed.own_places, map(outcome.spot, identity[len(witnessed.names) :]), strict=True)
            yield _Match(
                rule,
                filled,
                dict(zip(witnessed.names, identity, strict=False)),
                [(mark, spot) for mark, spot in spots if spot],
                covers[filled],
                {name: spot for name, spot in own if spot and not self._replay.is_result(spot.page)},
            )


def _displayed(filled: Object) -> Object:
    if isinstance(filled, Attributed):
        return Attributed(filled.attribute, _displayed(filled.value))
    if isinstance(filled, List) and type(filled) in PLAIN_LISTS:
        return List(map(_displayed, filled))
    return "…" if filled == UNKNOWN else filled
