"""`find`: the patterns that reach a text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from htmlql.api.page import Source
from htmlql.api.result import IncompleteError
from htmlql.api.session import Session, given_or_new
from htmlql.driver.doubts.labels import near_labels, texts_in
from htmlql.explain import wording
from htmlql.explain.places import KeptPage
from htmlql.facts.errors import UsageError
from htmlql.facts.model.notation import quote
from htmlql.sites.patterns.finding import Finder, Finding, Sighting, Sought, finding_lines
from htmlql.sites.patterns.sample import SAMPLE, Sample
from htmlql.sites.patterns.writer import PatternWriter

_MOST_NEAR = 5
_PAGES_FOR_NEAR_TEXTS = 20


@dataclass(repr=False)
class Findings:
    """What `find` found. `str()` is what `htmlql find` prints."""

    sought: str | int
    found: list[Finding] = field(default_factory=list)
    """The best places: whole texts before parts of longer ones, and what a reader sees before the rest."""
    more: int = 0
    near: list[str] = field(default_factory=list)
    """Where the text is not there: the texts most like it."""
    problems: list[str] = field(default_factory=list)
    """The pages that could not be searched."""

    def __str__(self) -> str:
        if not self.found:
            near = f"; the nearest texts are {', '.join(map(wording.brief, self.near))}" if self.near else ""
            return f"# {quote(str(self.sought))} is not there{near}"
        blocks = ["\n".join(finding_lines(finding)) for finding in self.found]
        if self.more:
            blocks.append(f"# and {wording.counted(self.more, 'more place')}")
        return "\n\n".join(blocks)

    __repr__ = __str__


def find(source: Source, target: str | int, *, limit: int = 5, session: Session | None = None) -> Findings:
    """The patterns that reach a text, at up to `limit` places.

    `target` may also be the index of a part of the page's object, in preorder.
    """
    if not isinstance(target, int) and not (isinstance(target, str) and target.strip()):
        raise UsageError("give the text to find")
    if limit < 1:
        raise UsageError(f"limit must be at least 1, not {limit}")
    findings = Findings(target)
    best: list[tuple[Finder, Sighting]] = []
    texts: set[str] = set()
    others: list[KeptPage] = []
    with given_or_new(session) as session:
        for count, page in enumerate(_pages(session, source, findings.problems)):
            finder, nodes = Finder(page), page.view.inside(page.root)
            if isinstance(target, str):
                seen = finder.sightings(Sought(target))
            elif target in nodes:
                seen = [finder.at(target)]
            else:
                raise UsageError(f"the page has the nodes 0 to {len(nodes) - 1}, and no node {target}")
            if len(others) < SAMPLE:
                others.append(page)
            best += [(finder, each) for each in seen]
            best.sort(
                key=lambda pair: (pair[1].cuts_a_word, pair[1].target.located is not None, pair[1].distance)
            )
            findings.more += len(best[limit:])
            del best[limit:]
            if not best and count < _PAGES_FOR_NEAR_TEXTS:
                texts |= texts_in([page.view.objects[page.root]])
    # A piece of a word is worth showing only where there is nothing better.
    worth = [(finder, each) for finder, each in best if each.cuts_a_word == best[0][1].cuts_a_word]
    findings.more += len(best) - len(worth)
    for finder, sighting in worth:
        writer = PatternWriter(Sample([sighting.target.page], others, session._settings))
        findings.found.append(finder.finding(sighting, writer, isinstance(target, int)))
    if not best:
        findings.near = near_labels(str(target).strip(), texts, _MOST_NEAR)
    return findings


def _pages(session: Session, source: Source, problems: list[str]) -> Iterator[KeptPage]:
    try:
        for page, value in session._open([source]):
            yield KeptPage.holding(page, value, session._settings.reading)
    except IncompleteError as incomplete:
        problems += incomplete.reasons
