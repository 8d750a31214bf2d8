"""Choosing, for one field, the ways that fit its examples and make most sense on the other pages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from htmlql.facts.model.objects import text_of
from htmlql.sites.locating.amounts import ways_to_amount, ways_to_box
from htmlql.sites.locating.candidates import cells_of
from htmlql.sites.locating.damage import Damage
from htmlql.sites.locating.echoes import echoes
from htmlql.sites.locating.likeness import ON_SALE, Likeness
from htmlql.sites.locating.places import is_at, likeliest, members_from, places_of, shown_alone
from htmlql.sites.locating.readings import (
    FieldScope,
    Hit,
    InSchema,
    Reading,
    Wanted,
)
from htmlql.sites.locating.routes import Router
from htmlql.sites.locating.teasers import cost_of_teasers
from htmlql.sites.locating.template import Template, kind_of
from htmlql.sites.locating.traits import can_be_struck, is_named
from htmlql.sites.locating.trial import WRONG, Trial
from htmlql.sites.locating.trim_checks import cost_of_trim, guarded, guarded_from_prices, is_picked_by_trim
from htmlql.sites.locating.trimming import WHOLE
from htmlql.sites.locating.ways import Way, ways_around, ways_to

_MOST_WAYS = 300
MOST_RULES = 4
_SOUND = 1.3


class FieldRule(NamedTuple):
    way: Way
    unless: tuple[Reading, ...] = ()
    """Earlier readings that take precedence where they match."""
    is_spare: bool = False
    """Whether it answers only on pages that the wrapper does not recognise."""
    is_part: bool = False
    """Whether it adds members to the list of the rule before it."""
    repeats: bool = False
    """Whether a list keeps its equal members."""
    is_compared: bool = False
    """Of a record's field: whether it must agree with the first rule."""
    is_check: bool = False
    """Whether it gives no answer where the rule before it finds nothing."""


class Contest:
    """Proposes ways to the example values in `seeds`, and picks those that do best in a `Trial`."""

    def __init__(
        self,
        template: Template,
        scopes: Sequence[FieldScope],
        name: str,
        seeds: Wanted,
        wanted: Wanted,
        many: bool,
        are_amounts: bool = False,
    ) -> None:
        """`wanted` has all the known values, and `seeds` those of them that ways are proposed from.

        With `are_amounts`, the values are sums of money, and are read without what is struck out.
        """
        self._are_amounts = are_amounts
        self._template, self._seeds, self._wanted, self._many = template, seeds, wanted, many
        self._scopes = scopes
        self.echoes = echoes(name, seeds, many)
        publisher = next((Way(each) for each in self.echoes if isinstance(each, InSchema)), None)
        self._likeness = Likeness(template)
        self._costs: dict[Way, float] = {}
        self._boxes: dict[Way, float] = {}
        self._damage = Damage(list(chain(*seeds.values())), are_amounts)
        self._trial = Trial(wanted, many, self._likeness, self._damage, publisher)
        for scope, values in seeds.items():
            if values:
                self._propose(scope, name, values)
        self._costs |= self._boxes
        ways = [way for way in sorted(self._costs, key=self._costs.__getitem__) if self._fits_a_seed(way)]
        self._run(ways[: 2 * _MOST_WAYS], list(seeds))
        right = [way for way in self._trial.values if any(self._trial.gain(way, seed) > 0 for seed in seeds)]
        # No gain in other places makes up for a value where an example says that there is none.
        blank = [scope for scope, values in seeds.items() if not values]
        right = [way for way in right if not any(self._trial.values[way][scope] for scope in blank)] or right
        finalists = (right or ways)[:_MOST_WAYS]
        if not (many or scopes[0].start or self._damage.is_teaser):
            for way in finalists:
                self._costs[way] += cost_of_teasers(template.pages, way.reading)
        self._run(finalists, scopes)

    def _run(self, ways: list[Way], scopes: Sequence[FieldScope]) -> None:
        self._trial.run({way: self._costs[way] for way in ways}, self._boxes, scopes)

    def winners(self) -> tuple[list[FieldRule], dict[FieldScope, set[str]]]:
        """Rules in order, each for the pages that the earlier ones miss; and what they give on each."""
        rules: list[FieldRule] = []
        given: dict[FieldScope, set[str]] = defaultdict(set)
        left = list(self._scopes)
        ways = list(self._trial.values)
        while left and ways and len(rules) < MOST_RULES:
            way = max(ways, key=lambda way: self._trial.merit(way, left, bool(rules)))
            if rules and self._trial.merit(way, left, True) <= 0:
                break
            values = self._trial.values[way]
            clash = self._disagreement(way, given) > 0
            rules.append(FieldRule(self._guarded(way), tuple(rule.way.reading for rule in rules if clash)))
            for scope in left:
                given[scope] = _texts(values[scope]) if self._trial.gain(way, scope) > WRONG else set()
            left = [scope for scope in left if not self._trial.reached(way.reading, scope)]
            ways = [each for each in ways if self._may_follow(each, way, given, left)]
        return rules, given

    def ranking(self) -> dict[Way, float]:
        """The ways that fit, best first, with their costs."""
        taught = [scope for scope, values in self._seeds.items() if values]
        fitting = [
            way for way in self._trial.values if all(self._trial.gain(way, scope) > 0 for scope in taught)
        ]
        fitting.sort(key=lambda way: -self._trial.merit(way, list(self._scopes), False))
        return {way: self._costs[way] for way in fitting}

    def _disagreement(self, way: Way, given: Mapping[FieldScope, set[str]]) -> float:
        """Of the pages that already have a value, the fraction on which this way gives a different one."""
        values = self._trial.values[way]
        both = [scope for scope in given if given[scope] and values[scope]]
        return sum(_texts(values[scope]) != given[scope] for scope in both) / max(1, len(both))

    def _may_follow(
        self, way: Way, earlier: Way, given: Mapping[FieldScope, set[str]], left: list[FieldScope]
    ) -> bool:
        """A fallback rule must be needed by an example, or else agree with the earlier rules."""
        if not any(self._trial.values[way][scope] for scope in left):
            return False
        if any(self._trial.gain(way, scope) > 0 for scope in left if scope in self._wanted):
            return True
        label, own = earlier.reading.label, way.reading.label
        if label and not is_named(way.reading) and (not own or self._template.occur_together(label, own)):
            # Without its label the value is absent, and a position or another label gives a neighbour.
            return False
        return (way.cut == WHOLE or way.cut == earlier.cut) and self._disagreement(way, given) <= 0.15

    def _propose(self, scope: FieldScope, name: str, values: Sequence[str]) -> None:
        """Adds the ways to one example, and notes what the example looks like."""
        router = Router(scope.page, name, scope.start)
        is_price_to_pay = self._are_amounts and not scope.start and not ON_SALE.match(name + " ")
        # Another example would mostly lead to the ways that are known already.
        is_settled = any(cost < 2 and self._fits_all(way) for way, cost in self._costs.items())
        found = [] if scope.start else list(ways_around(self._template, scope, name, values, self._many))
        places = places_of(scope.page, values[0], scope.start) if scope.row is None else []
        places = shown_alone(scope.page, places, values) if self._many and not scope.start else places
        for place in likeliest(router, self._template, places, values[0]):
            self._likeness.add(scope.page, place.node)
            for member in members_from(scope.page, place.node, values)[1:3] if self._many else ():
                if kind_of(member.parent or member) != kind_of(place.node.parent or place.node):
                    self._likeness.add(scope.page, member, place.node)
            self._damage.note_example(scope, place, values[0])
            if is_price_to_pay:
                self._boxes.update(ways_to_box(router, place, values[0]))
            if not is_settled:
                found += ways_to(self._template, router, place, values, self._many)
                if self._are_amounts:
                    found += ways_to_amount(self._template, router, place, values[0])
        for _, cell in cells_of(scope.row):
            self._damage.note_cell(text_of(cell), values[0])
        for value in values:
            self._likeness.expect(value)
        exact = not self._many and any(way.cut == WHOLE for way, _ in found)
        for way, cost in found:
            cost += cost_of_trim(way, self._template, router, exact)
            if not self._many and not scope.start and not scope.row:
                cost += 4.0 * is_picked_by_trim(way, self._trial.reached(way.reading, scope), values[0])
            cost += 1.5 * (is_price_to_pay and bool(ON_SALE.match(way.reading.label)))
            way = way._replace(unstruck=self._are_amounts and can_be_struck(way.reading))
            self._costs[way] = min(cost, self._costs.get(way, cost))

    def _fits_all(self, way: Way) -> bool:
        wanted = self._seeds.items()
        return all(
            _texts(way.take(self._trial.reached(way.reading, scope))) == set(each) for scope, each in wanted
        )

    def _fits_a_seed(self, way: Way) -> bool:
        """Whether it gives some example's values, from the very place if that was clicked."""
        for scope, values in self._seeds.items():
            hits = self._trial.reached(way.reading, scope)
            got = _texts(way.take(hits))
            if values and (got >= set(values) if self._many else got == set(values)):
                there = (is_at(scope.page, way.reading, hit, values[0]) for hit in hits)
                return any(there) if self._many else all(there)
        return False

    def _guarded(self, way: Way) -> Way:
        values = [hit.text for hits in self._trial.values[way].values() for hit in hits]
        examples = [value for values in self._wanted.values() for value in values]
        is_in_row = bool(self._scopes[0].start)
        if self._many:
            return way
        seed = next(scope for scope, given in self._seeds.items() if given)
        hits = self._trial.values[way][seed]
        return guarded_from_prices(guarded(way, examples, values, self._are_amounts, is_in_row), seed, hits)


def sound_ways(ranking: Mapping[Way, float]) -> list[Way]:
    """Those whose pattern, trimming aside, is safe enough to serve as a second opinion."""
    return [way for way, cost in ranking.items() if cost - way.cut.cost < _SOUND]


def first_values(rules: Iterable[FieldRule], scope: FieldScope) -> list[str]:
    """The values of the first rule that finds any."""
    return next(filter(None, (rule.way.values(scope) for rule in rules if not rule.is_check)), [])


def _texts(hits: list[Hit]) -> set[str]:
    return {hit.text for hit in hits}
