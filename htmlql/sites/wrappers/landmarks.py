"""What a wrapper recognises its pages by: wording and markup that stand near the values."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from htmlql.facts.reading.locators.oll import Locator, Node
from htmlql.facts.reading.locators.oll.syntax import TEXT, WORDS, PathStep, exactly
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.places import places_of
from htmlql.sites.locating.readings import ByLabel, ByLocator, FieldScope, Reading
from htmlql.sites.locating.template import GENERATED, LONGEST_LABEL, Template

_WANTED = 6
_OF_WORDING = 4
"""More than half, so that a redesign that keeps the wording is still recognised."""
_COMMONPLACE = re.compile(r"(?i)(?:row|col|container|content|main|wrap|page|body|inner|left|right|text)\b")


class Landmarks(NamedTuple):
    readings: Mapping[str, Reading]
    """By a short name."""
    needed: int
    """How many of them a page must have."""


def choose_landmarks(
    template: Template, texts: Mapping[Page, Sequence[str]], is_listing: bool = False
) -> Landmarks:
    """`texts` are what the user pointed at on each example page."""
    # The labels of a lone listing, such as its filters, are often those of its own category.
    of_wording = _WANTED - _OF_WORDING if is_listing and not template.pages[1:] else _OF_WORDING
    chosen: dict[str, Reading] = {}
    needed = _WANTED

    def count(page: Page) -> int:
        return sum(_has(page, reading) for reading in chosen.values())

    for page, pointed in texts.items():
        if count(page) < needed:
            nodes = [place.node for text in pointed for place in places_of(page, text)[:2]]
            wording = _best(template, _wording(template, page, nodes))
            markup = _best(template, _markup(page, nodes))
            own = (wording[: max(of_wording, _WANTED - len(markup))] + markup)[:_WANTED]
            chosen |= own
            needed = min(needed, max(1, (len(own) + 1) // 2))
    strangest = max(map(count, template.strangers), default=0)
    fewest = min(map(count, template.pages))
    if needed <= strangest < fewest or (strangest < fewest < needed and fewest > 1):
        needed = max(strangest + 1, min(needed, fewest))
    return Landmarks(chosen, needed)


def _has(page: Page, reading: Reading) -> bool:
    return bool(
        page.find(reading.locator) if isinstance(reading, ByLocator) else reading.hits(FieldScope(page))
    )


def _best(template: Template, near: Iterator[tuple[str, Reading]]) -> list[tuple[str, Reading]]:
    """Ranks candidate landmarks: best on many pages of this template, and on few pages of others."""

    def share(pages: list[Page], reading: Reading) -> float:
        return sum(_has(page, reading) for page in pages) / max(1, len(pages))

    nearest = list(dict(near).items())[:30]
    shares = {name: share(template.pages, reading) for name, reading in nearest}
    usual = [(name, reading) for name, reading in nearest if shares[name] >= min(0.7, max(shares.values()))]
    return sorted(usual, key=lambda pair: round(share(template.strangers, pair[1]) - 2 * shares[pair[0]], 1))


def _by_distance(nodes: Sequence[Node], around: Sequence[Node]) -> list[Node]:
    def distance(node: Node) -> int:
        return min((0 if node.holds(each) else abs(node.rank - each.rank) for each in around), default=0)

    return sorted(nodes, key=distance)


def _wording(template: Template, page: Page, around: Sequence[Node]) -> Iterator[tuple[str, Reading]]:
    if not page.search.nodes:
        yield from ((label, ByLabel((label,))) for label in page.labelled if len(label) < LONGEST_LABEL)
    surest = 0.95 if len(template.pages) > 3 else 0.5
    for text in _by_distance(page.wordy, around)[:400]:
        if template.label_cost(page, text) < surest:
            words = page.words[text]
            yield words, ByLocator(Locator((PathStep(".", True, TEXT, (exactly(WORDS, words),), 1),)))


def _markup(page: Page, around: Sequence[Node]) -> Iterator[tuple[str, Reading]]:
    for node in _by_distance([node for node in page.search.nodes if node.tag != TEXT], around)[:300]:
        for attribute, sign in (("id", "#"), ("class", ".")):
            for name in (node.attributes.get(attribute) or "").split()[:1]:
                if not GENERATED.search(name) and not _COMMONPLACE.match(name):
                    step = PathStep(".", True, node.tag, (exactly(attribute, name),), 1)
                    yield node.tag + sign + name, ByLocator(Locator((step,)))
