"""Echoes: schema.org properties and `meta` elements that repeat an example, perhaps in another spelling."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import SequenceMatcher

from htmlql.sites.locating.published import MEANINGS, SUBJECTS, gist, meaning_of
from htmlql.sites.locating.readings import FieldScope, InHead, InLinkedData, InSchema, Reading, Wanted
from htmlql.sites.locating.routes import name_words
from htmlql.sites.locating.ways import Way, published

_TELLING = 8
"""A value of so many letters and digits is not equal to another by chance."""


def agree(ours: Sequence[str], theirs: Sequence[str], many: bool) -> bool:
    """Whether two ways share a value, and lists their length. A wrapper's own rules test the same."""
    gists = [set(map(gist, each)) for each in (ours, theirs)]
    return bool(gists[0] & gists[1]) and (not many or len(gists[0]) == len(gists[1]))


def says(values: Sequence[str], wanted: Sequence[str], many: bool) -> bool:
    """Whether these are the wanted values, spelling aside. A list may have more: people give only a few."""
    got, gists = set(map(gist, values)), set(map(gist, wanted))
    return gists <= got and "" not in gists if many and wanted else got == gists


def nearly_says(values: Sequence[str], wanted: Sequence[str]) -> bool:
    """Whether one of the first values contains a wanted one, is part of it, or is spelled much like it."""
    pairs = ((gist(ours)[:200], gist(theirs)[:200]) for ours in values[:5] for theirs in wanted[:3])
    return any(
        ours
        and theirs
        and (ours in theirs or theirs in ours or SequenceMatcher(None, ours, theirs).ratio() > 0.8)
        for ours, theirs in pairs
    )


def echoes(name: str, wanted: Wanted, many: bool) -> list[Reading]:
    """The schema.org properties and `meta` elements that have the examples' values, likeliest first."""
    costs: dict[Reading, float] = {}
    for scope, values in wanted.items():
        for reading, cost in published(scope.page) if values and not scope.start and not scope.row else ():
            if not isinstance(reading, InLinkedData) and says(_values(reading, scope), values, many):
                is_apt = suits(name, reading)
                is_telling = len(gist("".join(values))) >= _TELLING and not _is_of_site(reading)
                if is_apt or is_telling or _is_common(reading):
                    costs[reading] = cost - 0.6 * is_apt - 0.3 * _is_common(reading)
    fitting = (
        reading
        for reading in costs
        if all(
            says(got, values, many) for scope, values in wanted.items() if (got := _values(reading, scope))
        )
    )
    return sorted(fitting, key=costs.__getitem__)


def suits(name: str, reading: Reading) -> bool:
    """Whether the property is called as the field is, or means what its name means."""
    meaning = meaning_of(name)
    if meaning and any(reading in meaning.readings(subject) for subject in SUBJECTS):
        return True
    own = " ".join(reading.path) if isinstance(reading, InSchema) else ""
    own += reading.selector.partition("=")[2] if isinstance(reading, InHead) else ""
    return bool(name_words(name) & name_words(own) - {"name"})


def _is_common(reading: Reading) -> bool:
    """Whether it is one of the usual readings of a well-known field, such as `og:title`."""
    subject = reading.type if isinstance(reading, InSchema) else ""
    return subject in ("", *SUBJECTS) and any(reading in each.readings(subject) for each in MEANINGS)


def _is_of_site(reading: Reading) -> bool:
    """Whether it describes the site, as `og:site_name` does, and so equals an example only by chance."""
    if isinstance(reading, InSchema):
        return reading.type.endswith("Organization") or reading.path[0] in ("publisher", "isPartOf")
    return isinstance(reading, InHead) and any(word in reading.selector for word in ("site", "app"))


def _values(reading: Reading, scope: FieldScope) -> list[str]:
    return Way(reading).values(scope)
