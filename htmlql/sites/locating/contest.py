"""Choosing, for one field, the ways that fit its examples and make most sense on the other pages."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from htmlql.facts.model.objects import text_of
from htmlql.facts.reading.locators.oll import Node
from htmlql.sites.locating.amounts import ways_to_amount, ways_to_box
from htmlql.sites.locating.damage import Damage, cell_texts
from htmlql.sites.locating.echoes import agree, echoes
from htmlql.sites.locating.likeness import DOUBTFUL, ON_SALE, Likeness
from htmlql.sites.locating.readings import (
    ByLabel,
    ByLocator,
    FieldScope,
    Hit,
    InSchema,
    Reading,
    Wanted,
    can_be_struck,
    cells_of,
    is_named,
)
from htmlql.sites.locating.routes import Router
from htmlql.sites.locating.sections import damage_to_list
from htmlql.sites.locating.template import Template, kind_of
from htmlql.sites.locating.trim_checks import cost_of_trim, guarded, is_picked_by_trim
from htmlql.sites.locating.trimming import NO_GROUP_NAME, WHOLE
from htmlql.sites.locating.ways import (
    Way,
    is_at,
    likeliest,
    members_from,
    places_of,
    shown_alone,
    ways_around,
    ways_to,
)

_MOST_WAYS = 300
_MOST_MEMBERS = 20
MOST_RULES = 4
_RIGHT, _WRONG = 1.0, -3.0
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


class Contest:
    """Proposes ways to the example values in `seeds`, and scores each on every page, or in every row.

    On a labelled page a way is right or wrong. On another it gains by how much its value looks like
    the examples, and by how many other places on that page show or publish the same value.
    """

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
        publishers = [Way(each) for each in self.echoes if isinstance(each, InSchema)][:1]
        self._published = {scope: way.values(scope) for way in publishers for scope in scopes}
        self._likeness = Likeness(template)
        self._costs: dict[Way, float] = {}
        self._boxes: dict[Way, float] = {}
        self._damage = Damage(list(chain(*seeds.values())), are_amounts)
        self._list_damage: dict[tuple[Reading, FieldScope], float] = {}
        self._hits: dict[tuple[Reading, FieldScope], list[Hit]] = {}
        for scope, values in seeds.items():
            if values:
                self._propose(scope, name, values)
        self._costs |= self._boxes
        ways = [way for way in sorted(self._costs, key=self._costs.__getitem__) if self._fits_a_seed(way)]
        self._try(ways[: 2 * _MOST_WAYS], list(seeds))
        right = [way for way in self._values if any(self._gain(way, seed) > 0 for seed in seeds)]
        # No gain in other places makes up for a value where an example says that there is none.
        blank = [scope for scope, values in seeds.items() if not values]
        right = [way for way in right if not any(self._values[way][scope] for scope in blank)] or right
        self._try((right or ways)[:_MOST_WAYS], scopes)

    def _try(self, ways: list[Way], scopes: Sequence[FieldScope]) -> None:
        """Runs each way in each scope, and forgets the scores of an earlier trial."""
        self._values = {
            way: {scope: way.take(self._reached(way.reading, scope)) for scope in scopes} for way in ways
        }
        self._gains: dict[tuple[Way, FieldScope], float] = {}
        self._worth = {scope: self._weigh(scope) for scope in scopes}

    def winners(self) -> tuple[list[FieldRule], dict[FieldScope, set[str]]]:
        """Rules in order, each for the pages that the earlier ones miss; and what they give on each."""
        rules: list[FieldRule] = []
        given: dict[FieldScope, set[str]] = defaultdict(set)
        left = list(self._scopes)
        ways = list(self._values)
        while left and ways and len(rules) < MOST_RULES:
            way = max(ways, key=lambda way: self._merit(way, left, bool(rules)))
            if rules and self._merit(way, left, True) <= 0:
                break
            values = self._values[way]
            clash = self._disagreement(way, given) > 0
            rules.append(FieldRule(self._guarded(way), tuple(rule.way.reading for rule in rules if clash)))
            for scope in left:
                given[scope] = _texts(values[scope]) if self._gain(way, scope) > _WRONG else set()
            left = [scope for scope in left if not self._reached(way.reading, scope)]
            ways = [each for each in ways if self._may_follow(each, way, given, left)]
        return rules, given

    def ranking(self) -> dict[Way, float]:
        """The ways that fit, best first, with their costs."""
        taught = [scope for scope, values in self._seeds.items() if values]
        fitting = [way for way in self._values if all(self._gain(way, scope) > 0 for scope in taught)]
        fitting.sort(key=lambda way: -self._merit(way, list(self._scopes), False))
        return {way: self._costs[way] for way in fitting}

    def _disagreement(self, way: Way, given: Mapping[FieldScope, set[str]]) -> float:
        """Of the pages that already have a value, the fraction on which this way gives a different one."""
        values = self._values[way]
        both = [scope for scope in given if given[scope] and values[scope]]
        return sum(_texts(values[scope]) != given[scope] for scope in both) / max(1, len(both))

    def _may_follow(
        self, way: Way, earlier: Way, given: Mapping[FieldScope, set[str]], left: list[FieldScope]
    ) -> bool:
        """A fallback rule must be needed by an example, or else agree with the earlier rules."""
        if not any(self._values[way][scope] for scope in left):
            return False
        if any(self._gain(way, scope) > 0 for scope in left if scope in self._wanted):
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
            cost += cost_of_trim(way, router, exact)
            if not self._many and not scope.start and not scope.row:
                cost += 4.0 * is_picked_by_trim(way, self._reached(way.reading, scope), values[0])
            cost += 1.5 * (is_price_to_pay and bool(ON_SALE.match(way.reading.label)))
            way = way._replace(unstruck=self._are_amounts and can_be_struck(way.reading))
            self._costs[way] = min(cost, self._costs.get(way, cost))

    def _reached(self, reading: Reading, scope: FieldScope) -> list[Hit]:
        if (reading, scope) not in self._hits:
            self._hits[reading, scope] = reading.hits(scope)
        return self._hits[reading, scope]

    def _fits_all(self, way: Way) -> bool:
        wanted = self._seeds.items()
        return all(_texts(way.take(self._reached(way.reading, scope))) == set(each) for scope, each in wanted)

    def _fits_a_seed(self, way: Way) -> bool:
        """Whether it gives some example's values, from the very place if that was clicked."""
        for scope, values in self._seeds.items():
            hits = self._reached(way.reading, scope)
            got = _texts(way.take(hits))
            if values and (got >= set(values) if self._many else got == set(values)):
                there = (is_at(scope.page, way.reading, hit, values[0]) for hit in hits)
                return any(there) if self._many else all(there)
        return False

    def _weigh(self, scope: FieldScope) -> dict[str, float]:
        """Scores each value extracted here, by its likeness to the examples and by how many ways agree."""
        likeness: dict[str, float] = {}
        votes: dict[str, dict[Node | Reading, float]] = defaultdict(dict)
        scores: dict[tuple[Hit, Node | None], float] = {}
        for way, values in self._values.items():
            hits = values[scope]
            for hit in hits[: _MOST_MEMBERS if self._many else 3]:
                first = hits[0].node if self._many else None
                if (hit, first) not in scores:
                    scores[hit, first] = self._likeness.of(scope.page, hit.node, hit.text, first)
                score = scores[hit, first]
                likeness[hit.text] = max(score, likeness.get(hit.text, 0.0))
                if len(hits) == 1 or self._many:
                    inner = scope.page.inside(hit.node)[:1] if hit.node else []
                    voter = inner[0] if inner else way.reading
                    vote = max(0.01, score - DOUBTFUL) * math.exp(-self._costs[way] / 2)
                    votes[hit.text][voter] = max(vote, votes[hit.text].get(voter, 0.0))
        support = {value: sum(votes[value].values()) for value in likeness}
        most = max([1e-9, *support.values()])
        sway = 0.05 if self._many else 0.28
        return {
            value: score - DOUBTFUL - sway * (1 - support[value] / most) for value, score in likeness.items()
        }

    def _gain(self, way: Way, scope: FieldScope) -> float:
        """A way's score in one scope: what its values are worth, less damage, plus a bonus if published."""
        if (way, scope) not in self._gains:
            self._gains[way, scope] = self._worth_of(way, scope) - self._damage_of(way, scope)
            self._gains[way, scope] += 0.4 * self._is_confirmed(way, scope)
        return self._gains[way, scope]

    def _is_confirmed(self, way: Way, scope: FieldScope) -> bool:
        """Whether the page's schema.org data has the value that this way reads from its body."""
        values, theirs = [hit.text for hit in self._values[way][scope]], self._published.get(scope)
        if not theirs or not isinstance(way.reading, ByLabel | ByLocator) or (values[1:] and not self._many):
            return False
        if scope in self._wanted and self._worth_of(way, scope) < 0:
            return False
        return agree(values, theirs, self._many)

    def _damage_of(self, way: Way, scope: FieldScope) -> float:
        reached = self._reached(way.reading, scope)
        if self._many:
            if (way.reading, scope) not in self._list_damage:
                is_shown = isinstance(way.reading, ByLabel | ByLocator)
                self._list_damage[way.reading, scope] = is_shown and damage_to_list(scope.page, reached)
            return self._list_damage[way.reading, scope]
        return (
            0.0 if scope in self._wanted else self._damage.of(scope, way, reached, self._values[way][scope])
        )

    def _worth_of(self, way: Way, scope: FieldScope) -> float:
        got = [hit.text for hit in self._values[way][scope]]
        worth = [self._worth[scope].get(value, 0.0) for value in got[:_MOST_MEMBERS]]
        if not got:
            return 0.0
        if scope in self._wanted:
            return self._verdict(got, worth, self._wanted[scope])
        if len(got) > 1 and not self._many:
            return -0.05
        if got == cell_texts(scope, way):
            # However odd it looks, it is what the column says.
            worth = [max(0.0, worth[0])]
        elif way in self._boxes:
            worth = [max(0.1, worth[0])]
        sure = sum(each > 0.3 for each in self._worth[scope].values()) if self._many else 1
        return sum(worth) / max(len(worth), min(sure, len(worth) + 2)) - 0.03 * self._costs[way]

    def _verdict(self, got: list[str], worth: list[float], wanted: Sequence[str]) -> float:
        """The score in a scope with an example. `worth` has the score of each value in `got`."""
        if not self._many:
            return _RIGHT if len(got) == 1 and got[0] in wanted else _WRONG
        # People give the first few members of a list, so more of the same kind after them are welcome.
        extra = [each for value, each in zip(got, worth, strict=False) if value not in wanted]
        if 2 * sum(value[:1].isdigit() for value in wanted) > len(wanted):
            # Among quantities, the names of groups are dropped afterwards.
            pairs = zip(got, worth, strict=False)
            extra = [each for value, each in pairs if value not in wanted and re.match(NO_GROUP_NAME, value)]
        if not wanted or not set(wanted) <= set(got) or (extra and sum(extra) / len(extra) < 0.2):
            return _WRONG
        doubt = min(0.9, 0.6 - 0.5 * sum(extra) / len(extra) - 0.6 * min(extra)) if extra else 0.0
        skipped = min(map(got.index, wanted))
        return _RIGHT - doubt - 0.05 * (set(got[: len(wanted)]) != set(wanted)) - 0.5 * (skipped > 1)

    def _merit(self, way: Way, scopes: list[FieldScope], is_fallback: bool) -> float:
        """The total score. A fallback rule pays a penalty for each page on which it matches."""
        penalty = 0.12 * sum(bool(self._values[way][scope]) for scope in scopes) if is_fallback else 0.0
        return (
            sum(self._gain(way, scope) for scope in scopes)
            - penalty
            - (0.03 if is_fallback else 0.12) * (self._costs[way] + is_fallback)
        )

    def _guarded(self, way: Way) -> Way:
        values = [hit.text for hits in self._values[way].values() for hit in hits]
        examples = [value for values in self._wanted.values() for value in values]
        is_in_row = self._are_amounts and bool(self._scopes[0].start)
        return way if self._many else guarded(way, examples, values, is_in_row)


def sound_ways(ranking: Mapping[Way, float]) -> list[Way]:
    """Those whose pattern, trimming aside, is safe enough to serve as a second opinion."""
    return [way for way, cost in ranking.items() if cost - way.cut.cost < _SOUND]


def first_values(rules: Iterable[FieldRule], scope: FieldScope) -> list[str]:
    """The values of the first rule that finds any."""
    return next(filter(None, (rule.way.values(scope) for rule in rules)), [])


def _texts(hits: list[Hit]) -> set[str]:
    return {hit.text for hit in hits}
