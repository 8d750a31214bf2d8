"""The speeds and sizes that htmlql sets itself, and whether a run reached them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from statistics import geometric_mean
from typing import NamedTuple

from htmlql.benchmarks.results import Measured, Timing, Verdict

_AUTO_MARGIN = 0.3


class Target(NamedTuple):
    measure: str
    programs: Sequence[str]
    figure: Callable[..., float]
    """Takes the programs' timings, trial by trial."""
    least: float | None = None
    most: float | None = None
    unit: str = "×"

    def verdict(self, workload: str, trials: Sequence[Measured]) -> Verdict:
        bound = f"at most {self.most:,g}" if self.least is None else f"at least {self.least:,g}"
        timings = [trial.timed(program) for trial in trials for program in self.programs]
        if not timings or not all(timings):
            return Verdict(workload, self.measure, bound + self.unit, "", "not measured")
        figure = self.figure(*timings)
        is_met = (self.least is None or figure >= self.least) and (self.most is None or figure <= self.most)
        found = f"{figure:,.{0 if self.unit == ' MB' else 2}f}{self.unit}"
        return Verdict(workload, self.measure, bound + self.unit, found, "met" if is_met else "missed")


def _slowdown(first: Timing, second: Timing) -> float:
    return second.seconds / first.seconds


def memory_growth(few: Timing, many: Timing) -> float:
    return many.peak_bytes / few.peak_bytes


def faster_than(peer: str, times: float) -> Target:
    return Target(f"speed against {peer}", ("auto", peer), _slowdown, least=times)


def seconds_under(seconds: float) -> Target:
    return Target("start to exit", ("auto",), lambda timing: timing.seconds, most=seconds, unit=" s")


def memory_under(megabytes: int, program: str = "auto") -> Target:
    measure = (
        "memory of the largest process" if program == "auto" else f"memory of the coordinator, on {program}"
    )
    return Target(measure, (program,), lambda timing: timing.peak_bytes / 1e6, most=megabytes, unit=" MB")


TENFOLD_TIME = Target("time for ten times the pages", ("auto",), _slowdown, most=11)
TENFOLD_ROWS = Target("time for ten times the rows", ("auto",), _slowdown, most=12)
TENFOLD_MEMORY = Target("memory for ten times the pages", ("auto",), memory_growth, most=2)


def mean_verdicts(trials: Sequence[Measured], workloads: Sequence[str]) -> list[Verdict]:
    """The logic programs together against clingo, if all of them ran."""
    own = [trial for trial in trials if trial.workload in workloads]

    def mean(*timings: Timing) -> float:
        return geometric_mean(map(_slowdown, timings[::2], timings[1::2]))

    target = Target("geometric mean of the speeds against clingo", ("auto", "clingo"), mean, least=2)
    return [target.verdict("programs", own)] if len(own) == len(workloads) else []


def auto_verdicts(trials: Sequence[Measured]) -> list[Verdict]:
    """`auto` against `seminaive`, where it does worst."""
    gaps = [
        (auto.seconds - seminaive.seconds, trial.workload)
        for trial in trials
        if (auto := trial.timed("auto")) and (seminaive := trial.timed("seminaive"))
    ]
    if not gaps:
        return []
    gap, workload = max(gaps)
    measure = f"auto's time over seminaive's, the worst of {len(gaps)}"
    outcome = "met" if gap <= _AUTO_MARGIN else "missed"
    return [Verdict(workload, measure, f"at most {_AUTO_MARGIN} s", f"{gap:.2f} s", outcome)]
