"""Help while writing a query: the patterns that reach a text, and why an answer does or does not hold."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from htmlql.api.page import Source
from htmlql.api.result import IncompleteError, Result
from htmlql.api.session import Session
from htmlql.driver.run import Run
from htmlql.explain import wording
from htmlql.explain.empty_answer import near_labels, texts_in
from htmlql.explain.places import KeptPage
from htmlql.explain.replay import Replay, as_run
from htmlql.facts.errors import UsageError
from htmlql.facts.model.notation import quote
from htmlql.facts.model.objects import Object
from htmlql.translator.syntax import Rule

if TYPE_CHECKING:
    from htmlql.explain.diagnosis import RuleReport
    from htmlql.explain.proofs import Derivation, Prover
    from htmlql.sites.patterns.finding import Finder, Finding, Sighting

_MOST_NEAR = 5
_PAGES_FOR_NEAR_TEXTS = 20


class _Printed:
    def __repr__(self) -> str:
        return str(self)


@dataclass(repr=False)
class Findings(_Printed):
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
        from htmlql.sites.patterns.finding import finding_lines

        if not self.found:
            near = f"; the nearest texts are {', '.join(map(wording.brief, self.near))}" if self.near else ""
            return f"# {quote(str(self.sought))} is not there{near}"
        blocks = ["\n".join(finding_lines(finding)) for finding in self.found]
        return "\n\n".join(blocks + [f"# and {wording.counted(self.more, 'more place')}"] * bool(self.more))


def find(source: Source, target: str | int, *, limit: int = 5, session: Session | None = None) -> Findings:
    """The patterns that reach a text, at up to `limit` places.

    `target` may also be the index of a part of the page's object, in preorder.
    """
    from htmlql.sites.patterns.finding import Finder, Sought

    if not isinstance(target, int) and not (isinstance(target, str) and target.strip()):
        raise UsageError("give the text to find")
    findings = Findings(target)
    best: list[tuple[Finder, Sighting]] = []
    texts: set[str] = set()
    with ExitStack() as stack:
        session = session or stack.enter_context(Session())
        for count, page in enumerate(_pages(session, source, findings.problems)):
            finder, nodes = Finder(page, session._settings), page.view.inside(page.root)
            if isinstance(target, str):
                seen = finder.sightings(Sought(target))
            elif target in nodes:
                seen = [finder.at(target)]
            else:
                raise UsageError(f"the page has the nodes 0 to {len(nodes) - 1}, and no node {target}")
            best += [(finder, each) for each in seen]
            best.sort(key=lambda pair: (pair[1].cuts_a_word, pair[1].element is not None, pair[1].distance))
            findings.more += len(best[limit:])
            del best[limit:]
            if not best and count < _PAGES_FOR_NEAR_TEXTS:
                texts |= texts_in([page.view.objects[page.root]])
    # A piece of a word is worth showing only where there is nothing better.
    worth = [(finder, each) for finder, each in best if each.cuts_a_word == best[0][1].cuts_a_word]
    findings.more += len(best) - len(worth)
    findings.found = [finder.finding(sighting, isinstance(target, int)) for finder, sighting in worth]
    if not best:
        findings.near = near_labels(str(target).strip(), texts, _MOST_NEAR)
    return findings


def _pages(session: Session, source: Source, problems: list[str]) -> Iterator[KeptPage]:
    try:
        for page, value in session._open([source]):
            yield KeptPage.holding(page, value, session._settings.reading)
    except IncompleteError as incomplete:
        problems += incomplete.reasons


@dataclass(repr=False)
class Proof(_Printed):
    """A derivation refers to others by number, and none rests on itself, however indirectly."""

    derivations: list[Derivation]
    direct: int
    """The first this many give the answer itself. The others give what those read."""
    more: int
    """How many more would give parts of the answer."""

    def __str__(self) -> str:
        if not self.derivations:
            return "no match gives this: it is what the head makes of none"
        blocks = ["\n".join(wording.derivation_lines(each)) for each in self.derivations]
        if self.more:
            more = wording.counted(self.more, "more match", "more matches")
            blocks.insert(self.direct, f"{more} gave this answer too; ask for a smaller part to see others")
        return "\n\n".join(blocks)


class Explanation(_Printed):
    """One run with its pages kept. Nothing that is asked of it fetches a page or sends a form again."""

    def __init__(
        self,
        run: Run,
        rules: Sequence[Rule],
        parameters: Mapping[str, Object],
        result: Result,
        answer: Object | int = None,
    ) -> None:
        self.result = result
        self.engines = run.evaluation.engines_used
        """Those that joined the pages' matches, in the order that they ran."""
        self._run = run
        self._rules = [as_run(rule, parameters, run.evaluation.program) for rule in rules]
        self._parameters = parameters
        self._replay = Replay.of(run, self._rules)
        self.proof = None if answer is None else self.prove(answer)

    def prove(self, answer: Object | int, result: str | None = None) -> Proof:
        """`answer` is a text, a pattern, a part of the result's value, or that part's index in preorder."""
        from htmlql.explain.answers import nodes_meant

        name = self.result[result].name if result else self.result.name
        return Proof(*self._prover.prove(name, nodes_meant(self._replay, name, answer)))

    @cached_property
    def _prover(self) -> Prover:
        from htmlql.explain.proofs import Prover

        return Prover(
            self._replay, self._rules, [each.results for each in self._run.evaluation.program.strata]
        )

    @cached_property
    def rules(self) -> list[RuleReport]:
        """For each rule, how many matches are left after each condition, and where they run out."""
        from htmlql.explain.diagnosis import diagnose

        return [diagnose(self._replay, rule, self._parameters) for rule in self._rules]

    def __str__(self) -> str:
        blocks = [str(self.proof)] if self.proof else ["\n".join(wording.report_lines(r)) for r in self.rules]
        summary = self.result.summary
        on_pages = "pydatalog" if self._run.settings.engine == "pydatalog" else "seminaive"
        closing = [
            *wording.page_lines("failed", summary.failures),
            *(() if self.proof else wording.page_lines("skipped", summary.skips)),
            str(summary),
            f"engines: {on_pages} within pages, {' then '.join(self.engines) or 'none'} across them",
        ]
        return "\n\n".join([*blocks, "\n".join(closing)])
