"""`explain`: why an answer does or does not hold."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from htmlql.api.result import Result
from htmlql.driver.run import Run
from htmlql.explain import wording
from htmlql.explain.replay import Replay, as_run
from htmlql.facts.model.objects import Object
from htmlql.translator.syntax import Rule

if TYPE_CHECKING:
    from htmlql.explain.diagnosis import RuleReport
    from htmlql.explain.proofs import Derivation, Prover


class _Printed:
    def __repr__(self) -> str:
        return str(self)


@dataclass(repr=False)
class Proof(_Printed):
    """A derivation refers to others by number, and none rests on itself, however indirectly."""

    derivations: list[Derivation]
    direct: int
    """How many of the derivations, from the first, give the answer itself. The rest give what those read."""
    more: int
    """How many further matches gave the answer, and are not shown."""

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
        self._rules = [as_run(rule, parameters, run) for rule in rules]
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
