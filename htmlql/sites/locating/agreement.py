"""Several independent ways to one field, so that they check one another and some outlive a redesign."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from htmlql.sites.locating.candidates import wording_before
from htmlql.sites.locating.contest import FieldRule, sound_ways
from htmlql.sites.locating.echoes import agree, nearly_says, says, suits
from htmlql.sites.locating.indexed_page import Pointed
from htmlql.sites.locating.places import places_of
from htmlql.sites.locating.published import MEANINGS, TITLE, gist, in_schema, meaning_of
from htmlql.sites.locating.readings import (
    H1,
    ByLabel,
    ByLocator,
    ByWording,
    FieldScope,
    InHead,
    InSchema,
    Reading,
    Wanted,
)
from htmlql.sites.locating.template import Template
from htmlql.sites.locating.traits import is_named, rests_on_layout
from htmlql.sites.locating.trimming import WHOLE
from htmlql.sites.locating.ways import Way

_SURE_LABEL = 0.5
"""The cost below which a way goes by a label beyond doubt."""
_MOST_SPARES = 3


class Agreement:
    """Adds ways of other kinds to the winners of a field's contest.

    If `*Price => $X` won, and schema.org's `offers.price` gives the same on every sample page, both become
    rules. A way that is only likely becomes a *spare*, which answers only on pages that are not recognised.
    """

    def __init__(
        self, template: Template, scopes: Sequence[FieldScope], name: str, wanted: Wanted, many: bool
    ) -> None:
        self._template, self._name, self._wanted, self._many = template, name, wanted, many
        self._scopes = scopes
        self._seed = next(scope for scope, values in wanted.items() if values)
        self._values: dict[tuple[Way, FieldScope], list[str]] = {}
        self.disputes: list[tuple[FieldScope, list[str], list[str]]] = []
        """Pages on which two good ways differ, with the values taken and those passed over."""

    def rules(
        self, winners: list[FieldRule], ranking: Mapping[Way, float], echoes: Sequence[Reading], subject: str
    ) -> list[FieldRule]:
        """The winners and the added ways, most trusted first. `subject` is the pages' schema.org type."""
        first = winners[0].way
        is_labelled = (
            bool(first.reading.label) and ranking.get(first, _SURE_LABEL) < _SURE_LABEL and not self._many
        )
        schema = [Way(each) for each in echoes if isinstance(each, InSchema)][:1]
        rules = winners
        # An article's headline is often worded for search engines, and not as the page shows it.
        is_shown = is_labelled or (self._is_h1() and in_schema("Article", ("headline",)) in echoes[:1])
        if schema and not is_shown and self._may_lead(schema[0], winners):
            rules = self._led_by(schema[0], winners)
        body = [*self._from_body(ranking, rules), *self._by_wording(rules)]
        others = [*body, *schema] if is_shown and not is_labelled else [*schema, *body]
        others += [Way(each) for each in echoes if isinstance(each, InHead) and each.is_meta][:1]
        spares: list[Way] = []
        for way in others:
            if not any(way.reading == rule.way.reading for rule in rules):
                if self._is_sound(way, rules):
                    rules = [*rules, FieldRule(way)]
                elif not way.needs_recognition:
                    spares.append(way)
        known = [way.reading for way in (*(rule.way for rule in rules), *spares)]
        synonyms = [Way(each) for each in self._synonyms(known, subject) if each not in known]
        rules = _with_spares(
            rules, sorted([*spares, *synonyms], key=_trust)[:_MOST_SPARES], is_labelled, subject
        )
        return next((self._with_stand_in(way, rules) for way in synonyms if self._stands_in(way)), rules)

    def _stands_in(self, way: Way) -> bool:
        """Whether it is the field's schema.org property, which no example has but a sample page does."""
        if not isinstance(way.reading, InSchema) or not suits(self._name, way.reading):
            return False
        found = {scope: values for scope in self._scopes if (values := self._values_of(way, scope))}
        is_shown = any(scope.page.holders(values[0]) for scope, values in found.items())
        return is_shown and not any(scope in self._wanted for scope in found)

    def _with_stand_in(self, way: Way, rules: list[FieldRule]) -> list[FieldRule]:
        """A published list leads, as its pages are built otherwise. A single value only fills gaps."""
        if self._many:
            later = (rule._replace(unless=(way.reading, *rule.unless)) for rule in rules if rule.way != way)
            return [FieldRule(way), *later]
        return [*rules, FieldRule(way, tuple(rule.way.reading for rule in rules if not rule.is_spare))]

    def _values_of(self, way: Way, scope: FieldScope) -> list[str]:
        if (way, scope) not in self._values:
            self._values[way, scope] = way.values(scope)
        return self._values[way, scope]

    def _given(self, rules: Sequence[FieldRule], scope: FieldScope) -> list[str]:
        """What the wrapper would answer: the first rule's values, passing over an ambiguous rule."""
        found = (self._values_of(rule.way, scope) for rule in rules)
        return next((values for values in found if values and (self._many or not values[1:])), [])

    def _clashes(self, way: Way, rules: Sequence[FieldRule]) -> list[FieldScope]:
        """The pages on which both the way and the rules find something, but not the same."""
        both = ((scope, self._values_of(way, scope), self._given(rules, scope)) for scope in self._scopes)
        return [
            scope for scope, ours, theirs in both if ours and theirs and not agree(ours, theirs, self._many)
        ]

    def _confirmations(self, way: Way, rules: Sequence[FieldRule]) -> int:
        """On how many different values, beside the first example's, the way agrees with the rules."""
        pairs = ((self._values_of(way, scope), self._given(rules, scope)) for scope in self._scopes)
        return len({gist(theirs[0]) for ours, theirs in pairs if agree(ours, theirs, self._many)}) - 1

    def _may_lead(self, way: Way, winners: list[FieldRule]) -> bool:
        """Whether a schema.org property should be trusted above the winners.

        It must give the examples to the letter. Where it clashes with the winners, its value must mostly be
        shown on the page. A list that clashes may also differ from the examples in spelling.
        """
        clashes = self._clashes(way, winners)
        for scope, values in self._wanted.items():
            got = self._values_of(way, scope)
            got = got[: len(values)] if self._many and values else got
            is_respelled = self._many and clashes and list(map(gist, got)) == list(map(gist, values))
            if got and got != list(values) and not is_respelled:
                return False
        is_pointed = isinstance(self._wanted[self._seed][0], Pointed)
        if is_pointed or not suits(self._name, way.reading):
            return self._confirmations(way, winners) > len(clashes)
        shown = sum(bool(scope.page.holders(self._values_of(way, scope)[0])) for scope in clashes)
        return self._many or 2 * shown >= len(clashes)

    def _led_by(self, way: Way, winners: list[FieldRule]) -> list[FieldRule]:
        """The way first, then the winners. One that clashes with it answers only where it is absent."""
        rules = [FieldRule(way)]
        for scope in self._clashes(way, winners)[:1]:
            self.disputes.append((scope, self._values_of(way, scope), self._given(winners, scope)))
        for rule in winners:
            if rule.way.reading != way.reading:
                preferred = (way.reading,) * bool(self._clashes(way, [rule]))
                rules.append(
                    rule._replace(unless=(*preferred, *(each for each in rule.unless if each != way.reading)))
                )
        return rules

    def _is_sound(self, way: Way, rules: Sequence[FieldRule]) -> bool:
        """Whether the way may be a rule: it clashes nowhere, and does not invent an absent value."""
        reading = way.reading
        if clashes := self._clashes(way, rules):
            if isinstance(reading, InSchema) and suits(self._name, reading):
                self.disputes.append(
                    (clashes[0], self._given(rules, clashes[0]), self._values_of(way, clashes[0]))
                )
            return False
        alone = [
            scope for scope in self._scopes if self._values_of(way, scope) and not self._given(rules, scope)
        ]
        if any(scope in self._wanted for scope in alone):
            return False
        if (isinstance(reading, InSchema) or _is_itemprop(reading)) and suits(self._name, reading):
            return True
        if isinstance(reading, InHead | ByWording):
            return not alone and self._confirmations(way, rules) > isinstance(reading, InHead)
        return not alone

    def _from_body(self, ranking: Mapping[Way, float], rules: Sequence[FieldRule]) -> Iterator[Way]:
        """The best way by a label, the `h1`, and the best by an element's name, where the rules lack one."""
        readings = [rule.way.reading for rule in rules]
        sound = sound_ways(ranking)
        if not any(reading.label for reading in readings):
            yield from [way for way in sound if isinstance(way.reading, ByLabel)][:1]
        if self._is_h1():
            yield Way(H1)
        elif not any(map(rests_on_layout, readings)):
            yield from [way for way in sound if self._is_by_name(way)][:1]

    def _is_h1(self) -> bool:
        """Whether the example is the page's main heading."""
        return not self._many and says(self._values_of(Way(H1), self._seed), self._wanted[self._seed], False)

    def _is_by_name(self, way: Way) -> bool:
        """As `*.span[class -> 'price']` is. A position would read a neighbour if the value is absent."""
        reading = way.reading
        if not isinstance(reading, ByLocator) or not rests_on_layout(reading) or not is_named(reading):
            return False
        return len(reading.locator.steps) == 1 and reading.locator.steps[0].pick is None

    def _by_wording(self, rules: Sequence[FieldRule]) -> Iterator[Way]:
        """A way such as `near("Sold by")`, for a field that no rule finds by a label."""
        page, values = self._seed.page, self._wanted[self._seed]
        if self._many or self._is_h1() or any(isinstance(rule.way.reading, ByLabel) for rule in rules):
            return
        reached = [hit.node for rule in rules for hit in rule.way.reading.hits(self._seed) if hit.node]
        for place in places_of(page, values[0]):
            is_taken = any(node.holds(place.node) or place.node.holds(node) for node in reached)
            if is_taken and (wording := wording_before(self._template, page, place.node, values[0])):
                for cut in dict.fromkeys([WHOLE, *(rule.way.cut for rule in rules)]):
                    way = Way(wording, cut, any(rule.way.unstruck for rule in rules))
                    if self._values_of(way, self._seed) == list(values):
                        yield way
                        return

    def _synonyms(self, known: Sequence[Reading], subject: str) -> list[Reading]:
        """Readings that usually mean the same, as `og:title` and `h1`, unless the example differs."""
        meaning = next((each for each in MEANINGS if {*each.readings(subject)} & {*known}), None)
        if meaning is None and (meaning := meaning_of(self._name)) in (None, TITLE):
            return []
        assert meaning
        found = ((each, self._values_of(Way(each), self._seed)) for each in meaning.readings(subject))
        return [each for each, got in found if not got or nearly_says(got, self._wanted[self._seed])]


def _with_spares(
    rules: list[FieldRule], spares: list[Way], is_labelled: bool, subject: str
) -> list[FieldRule]:
    """Puts schema.org spares before the rules that a redesign is likelier to break, and the others last."""
    safer = int(is_labelled or isinstance(rules[0].way.reading, InSchema))
    for count, rule in enumerate(rules, 1):
        if subject == "Article" and rule.way.reading == H1:
            safer = count
    early = [FieldRule(way, is_spare=True) for way in spares if isinstance(way.reading, InSchema)]
    late = [FieldRule(way, is_spare=True) for way in spares if not isinstance(way.reading, InSchema)]
    return [*rules[:safer], *early, *rules[safer:], *late]


def _is_itemprop(reading: Reading) -> bool:
    return isinstance(reading, InHead) and reading.selector.startswith("meta[itemprop")


def _trust(way: Way) -> int:
    return (InSchema, ByLabel, ByLocator, InHead, ByWording).index(type(way.reading))
