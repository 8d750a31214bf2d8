"""Scoring the ways to one field on every page, or in every row."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from htmlql.facts.reading.locators.oll import Node
from htmlql.sites.locating.damage import Damage, cell_texts
from htmlql.sites.locating.echoes import agree
from htmlql.sites.locating.likeness import DOUBTFUL, Likeness
from htmlql.sites.locating.readings import (
    ByLabel,
    ByLocator,
    FieldScope,
    Hit,
    Reading,
    Wanted,
)
from htmlql.sites.locating.sections import damage_to_list
from htmlql.sites.locating.trimming import NO_GROUP_NAME
from htmlql.sites.locating.ways import (
    Way,
)

_MOST_MEMBERS = 20
_RIGHT, WRONG = 1.0, -3.0


class Trial:
    """Runs ways, and says what each is worth.

    On a labelled page a way is right or wrong. On another it gains by how much its value looks like
    the examples, and by how many other places on that page show or publish the same value.
    """

    def __init__(
        self, wanted: Wanted, many: bool, likeness: Likeness, damage: Damage, publisher: Way | None
    ) -> None:
        """`publisher` is the schema.org property that has the examples' values, if one does."""
        self._wanted, self._many, self._likeness, self._damage = wanted, many, likeness, damage
        self._publisher = publisher
        self._list_damage: dict[tuple[Reading, FieldScope], float] = {}
        self._hits: dict[tuple[Reading, FieldScope], list[Hit]] = {}

    def run(self, costs: Mapping[Way, float], boxes: Collection[Way], scopes: Sequence[FieldScope]) -> None:
        """Tries the ways in `costs`, and forgets an earlier run. `boxes` are those to a price box."""
        self._costs, self._boxes = costs, boxes
        self._published = {scope: self._publisher.values(scope) for scope in scopes if self._publisher}
        self.values = {
            way: {scope: way.take(self.reached(way.reading, scope)) for scope in scopes} for way in costs
        }
        self._gains: dict[tuple[Way, FieldScope], float] = {}
        self._worth = {scope: self._weigh(scope) for scope in scopes}

    def reached(self, reading: Reading, scope: FieldScope) -> list[Hit]:
        if (reading, scope) not in self._hits:
            self._hits[reading, scope] = reading.hits(scope)
        return self._hits[reading, scope]

    def _weigh(self, scope: FieldScope) -> dict[str, float]:
        """Scores each value extracted here, by its likeness to the examples and by how many ways agree."""
        likeness: dict[str, float] = {}
        votes: dict[str, dict[Node | Reading, float]] = defaultdict(dict)
        scores: dict[tuple[Hit, Node | None], float] = {}
        for way, values in self.values.items():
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

    def gain(self, way: Way, scope: FieldScope) -> float:
        """A way's score in one scope: what its values are worth, less damage, plus a bonus if published."""
        if (way, scope) not in self._gains:
            self._gains[way, scope] = self._worth_of(way, scope) - self._damage_of(way, scope)
            self._gains[way, scope] += 0.4 * self._is_confirmed(way, scope)
        return self._gains[way, scope]

    def _is_confirmed(self, way: Way, scope: FieldScope) -> bool:
        """Whether the page's schema.org data has the value that this way reads from its body."""
        values, theirs = [hit.text for hit in self.values[way][scope]], self._published.get(scope)
        if not theirs or not isinstance(way.reading, ByLabel | ByLocator) or (values[1:] and not self._many):
            return False
        if scope in self._wanted and self._worth_of(way, scope) < 0:
            return False
        return agree(values, theirs, self._many)

    def _damage_of(self, way: Way, scope: FieldScope) -> float:
        reached = self.reached(way.reading, scope)
        if self._many:
            if (way.reading, scope) not in self._list_damage:
                is_shown = isinstance(way.reading, ByLabel | ByLocator)
                self._list_damage[way.reading, scope] = is_shown and damage_to_list(scope.page, reached)
            return self._list_damage[way.reading, scope]
        return 0.0 if scope in self._wanted else self._damage.of(scope, way, reached, self.values[way][scope])

    def _worth_of(self, way: Way, scope: FieldScope) -> float:
        got = [hit.text for hit in self.values[way][scope]]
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
            return _RIGHT if len(got) == 1 and got[0] in wanted else WRONG
        # People give the first few members of a list, so more of the same kind after them are welcome.
        extra = [each for value, each in zip(got, worth, strict=False) if value not in wanted]
        if 2 * sum(value[:1].isdigit() for value in wanted) > len(wanted):
            # Among quantities, the names of groups are dropped afterwards.
            pairs = zip(got, worth, strict=False)
            extra = [each for value, each in pairs if value not in wanted and re.match(NO_GROUP_NAME, value)]
        if not wanted or not set(wanted) <= set(got) or (extra and sum(extra) / len(extra) < 0.2):
            return WRONG
        doubt = min(0.9, 0.6 - 0.5 * sum(extra) / len(extra) - 0.6 * min(extra)) if extra else 0.0
        skipped = min(map(got.index, wanted))
        return _RIGHT - doubt - 0.05 * (set(got[: len(wanted)]) != set(wanted)) - 0.5 * (skipped > 1)

    def merit(self, way: Way, scopes: list[FieldScope], is_fallback: bool) -> float:
        """The total score. A fallback rule pays a penalty for each page on which it matches."""
        penalty = 0.12 * sum(bool(self.values[way][scope]) for scope in scopes) if is_fallback else 0.0
        return (
            sum(self.gain(way, scope) for scope in scopes)
            - penalty
            - (0.03 if is_fallback else 0.12) * (self._costs[way] + is_fallback)
        )
