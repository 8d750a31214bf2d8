"""Running the chosen workloads: one program at a time, with every answer checked."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from htmlql.benchmarks.checks import judge
from htmlql.benchmarks.machine import machine, versions
from htmlql.benchmarks.plan import PEERS, Ground, LeftOutError, Program, Scoring, Trial, Workload
from htmlql.benchmarks.processes import Finished, Launcher, ProgramError
from htmlql.benchmarks.results import Accuracy, Measured, Results, Timing
from htmlql.benchmarks.targets import auto_verdicts, mean_verdicts
from htmlql.benchmarks.workloads.logic import PROGRAMS
from htmlql.facts.errors import HtmlqlError

_REPEATS_FOR_A_TARGET = 3


class Settings(NamedTuple):
    seed: int = 1
    scale: float = 1.0
    repeat: int | None = None
    timeout: float = 300.0
    programs: Collection[str] = ()
    """Empty for all of them."""


class Suite:
    """`results` grows as it runs, so an interrupted run still has what it measured."""

    def __init__(self, settings: Settings, announce: Callable[[str], None]) -> None:
        if os.name != "posix":
            raise HtmlqlError("the benchmark suite needs Linux or macOS, to measure a process's memory")
        started = f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"
        self.results = Results(started, machine(), versions(), settings.seed, settings.scale)
        self._settings = settings
        self._announce = announce

    def run(self, workloads: Sequence[Workload | Scoring], folder: Path | None = None) -> None:
        """The inputs are made in `folder`, and stay. Without one they are temporary."""
        with TemporaryDirectory(prefix="htmlql-bench-") as temporary:
            folder = (folder or Path(temporary)).resolve()
            launcher = Launcher(folder, self._settings.timeout)
            ground = Ground(folder, launcher, self._settings.seed, self._settings.scale)
            for number, workload in enumerate(workloads, 1):
                self._announce(f"[{number}/{len(workloads)}] {workload.name}: {workload.about}")
                try:
                    if isinstance(workload, Scoring):
                        for share in workload.shares():
                            self.results.accuracy.append(Accuracy(workload.name, *share))
                    else:
                        self._time(workload, ground)
                except LeftOutError as reason:
                    self._leave_out(f"{workload.name}: {reason}")
        self.results.verdicts += mean_verdicts(self.results.measured, [each.name for each in PROGRAMS])
        self.results.verdicts += auto_verdicts(self.results.measured)

    def _time(self, workload: Workload, ground: Ground) -> None:
        repeats = self._settings.repeat or (
            _REPEATS_FOR_A_TARGET if workload.targets and not workload.is_long else 1
        )
        first = len(self.results.measured)
        try:
            for trial in workload.trials(ground):
                if timings := self._timings(trial, repeats, ground.launcher):
                    details = trial.size, trial.unit, trial.input_bytes, trial.is_small
                    self.results.measured.append(Measured(workload.name, workload.about, *details, timings))
        except LeftOutError:
            self.results.verdicts += [target.verdict(workload.name, []) for target in workload.targets]
            raise
        trials = self.results.measured[first:]
        self.results.verdicts += [target.verdict(workload.name, trials) for target in workload.targets]

    def _timings(self, trial: Trial, repeats: int, launcher: Launcher) -> list[Timing]:
        programs = list(filter(self._is_wanted, trial.programs))
        runs: dict[str, list[Finished]] = {program.name: [] for program in programs}
        faults: dict[str, Timing] = {}
        if programs and trial.preparation:
            try:
                launcher.run(trial.preparation)
            except ProgramError as fault:
                return [Timing(name, status="failed", note=f"while preparing: {fault}") for name in runs]
        # The programs take turns, so that a slow spell of the machine falls on all alike.
        for program in programs * repeats:
            if program.name in faults:
                continue
            try:
                finished = launcher.time(program.arguments)
            except ProgramError as fault:
                faults[program.name] = Timing(program.name, status="failed", note=str(fault))
                continue
            if mistake := judge(finished.output, program.check):
                faults[program.name] = Timing(program.name, status="wrong", note=mistake)
            runs[program.name].append(finished._replace(output=b""))
        return [faults.get(name) or _summed_up(name, each) for name, each in runs.items()]

    def _is_wanted(self, program: Program) -> bool:
        if self._settings.programs and program.name not in self._settings.programs:
            return False
        if all(map(find_spec, program.needs)):
            return True
        extra = "bench" if program.name in PEERS else "dask"
        self._leave_out(f"{program.name}: it is not installed; htmlql's `{extra}` extra brings it")
        return False

    def _leave_out(self, what: str) -> None:
        if what not in self.results.left_out:
            self.results.left_out.append(what)


def _summed_up(program: str, runs: list[Finished]) -> Timing:
    cpu_seconds = round(median(run.cpu_seconds for run in runs), 4)
    peak = max(run.peak_bytes for run in runs)
    return Timing(program, [round(run.seconds, 4) for run in runs], cpu_seconds, peak)
