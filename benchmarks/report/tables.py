"""The tables of a run."""

from __future__ import annotations

from collections.abc import Iterator
from statistics import geometric_mean
from typing import NamedTuple

from htmlql.benchmarks.plan import PEERS, VARIANTS
from htmlql.benchmarks.results import Measured, Results, Timing

_NOISE = 1.15
"""Two single runs of one program often differ by this much."""


class Table(NamedTuple):
    name: str
    title: str
    note: str
    headings: list[str]
    rows: list[list[str]]
    numeric: range = range(0)
    """The columns that are aligned to the right."""


def seconds(value: float) -> str:
    return f"{value:.2f} s" if value < 100 else f"{value:,.0f} s"


def megabytes(count: int) -> str:
    return f"{count / 1e6:,.0f} MB"


def speed_up(trial: Measured, timing: Timing) -> float | None:
    """How many times as fast as this program htmlql's default is."""
    ours = trial.timed("auto")
    return timing.seconds / ours.seconds if ours and timing.runs and timing.program in PEERS else None


def tables_of(results: Results, earlier: Results | None = None) -> list[Table]:
    tables = [_engines(results), _peers(results), _targets(results), _accuracy(results)]
    tables += [_changes(results, earlier)] if earlier else []
    return [
        table
        for table in (*tables, _faults(results), _left_out(results))
        if table.rows or table.name == "changes"
    ]


def conditions(results: Results) -> str:
    machine = ", ".join(f"{name}: {value}" for name, value in results.machine.items())
    versions = ", ".join(f"{name} {version}" for name, version in results.versions.items())
    opening = f"Run on {results.started} with seed {results.seed} at scale {results.scale:g}"
    return f"{opening}; {machine}; {versions}."


def _engines(results: Results) -> Table:
    trials = [trial for trial in results.measured if trial.is_small]
    names = [name for name in VARIANTS if any(each.program == name for t in trials for each in t.timings)]
    rows = []
    for trial in trials:
        cells = {
            each.program: f"{seconds(each.seconds)} {megabytes(each.peak_bytes):>6}"
            if each.runs
            else each.status
            for each in trial.timings
        }
        rows.append([trial.workload, trial.input, *(cells.get(name, "") for name in names)])
    note = "Time from start to exit, and peak memory, on small inputs. html5lib is the parser under auto."
    return Table("engines", "Engines and parsers", note, ["workload", "input", *names], rows, range(1, 6))


def _peers(results: Results) -> Table:
    rows = []
    for trial in results.measured:
        for place, timing in enumerate([] if trial.is_small else trial.timings):
            opening = ["", ""] if place else [trial.workload, trial.input]
            rows.append([*opening, timing.program, *_figures(trial, timing)])
    note = (
        "Whole process against whole process. auto is htmlql's default, and each ratio is its speed "
        "against the peer: under 1 is a loss. Memory is the peak of the largest process."
    )
    headings = ["workload", "input", "program", "time", "CPU", "memory", "MB/s", "htmlql"]
    return Table("peers", "At full size", note, headings, rows, range(3, 8))


def _figures(trial: Measured, timing: Timing) -> list[str]:
    if not timing.runs:
        return [timing.status, "", "", "", ""]
    rate, ratio = trial.input_bytes / 1e6 / timing.seconds, speed_up(trial, timing)
    return [
        *(seconds(timing.seconds), seconds(timing.cpu_seconds), megabytes(timing.peak_bytes)),
        f"{rate:.1f}" if trial.unit in ("pages", "tables") else "",
        f"{ratio:.2f}×" if ratio else "",
    ]


def _targets(results: Results) -> Table:
    rows = [[each.workload, each.measure, each.found, each.target, each.outcome] for each in results.verdicts]
    headings = ["workload", "measure", "found", "target", "verdict"]
    return Table(
        "targets",
        "Targets",
        "The targets are set for two idle cores, at scale 1.",
        headings,
        rows,
        range(2, 3),
    )


def _accuracy(results: Results) -> Table:
    rows = [
        [each.workload, each.measure, f"{each.share:.1%}", f"{each.out_of:,}" if each.out_of else ""]
        for each in results.accuracy
    ]
    return Table("accuracy", "Accuracy", "", ["workload", "measure", "share", "out of"], rows, range(2, 4))


def _pairs(results: Results, earlier: Results) -> Iterator[tuple[Measured, Timing, Timing]]:
    before = {(t.workload, t.size, t.is_small): t for t in earlier.measured}
    for trial in results.measured:
        old_trial = before.get((trial.workload, trial.size, trial.is_small))
        for timing in trial.timings:
            if old_trial and timing.runs and (old := old_trial.timed(timing.program)):
                yield trial, old, timing


def _changes(results: Results, earlier: Results) -> Table:
    rows, ratios = [], []
    for trial, old, new in _pairs(results, earlier):
        ratio = new.seconds / old.seconds
        word = "slower" if ratio > _NOISE else "faster" if ratio < 1 / _NOISE else ""
        times = [seconds(old.seconds), seconds(new.seconds), f"{ratio - 1:+z.0%}"]
        memory = f"{round((new.peak_bytes - old.peak_bytes) / 1e6):+} MB"
        rows.append([trial.workload, trial.input, new.program, *times, memory, word])
        ratios += [] if new.program in PEERS else [ratio]
    shares = {(each.workload, each.measure): each.share for each in earlier.accuracy}
    for each in results.accuracy:
        if (share := shares.get((each.workload, each.measure))) is not None:
            word = "better" if each.share > share else "worse" if each.share < share else ""
            change = f"{(each.share - share) * 100:+.1f}"
            rows.append(
                [each.workload, each.measure, "", f"{share:.1%}", f"{each.share:.1%}", change, "", word]
            )
    notes = [f"Against the run of {earlier.started}."]
    if ratios:
        notes.append(f"htmlql's times changed by {geometric_mean(ratios) - 1:+z.0%} (geometric mean).")
    if unmatched := sum(len(t.timings) for t in results.measured) + len(results.accuracy) - len(rows):
        notes.append(f"Left out, as that run has no figure for the same workload and size: {unmatched}.")
    if any(
        results.machine.get(name) != earlier.machine.get(name) for name in ("processor", "cores", "python")
    ):
        notes.append("That run had another processor, number of cores or Python.")
    if results.seed != earlier.seed:
        notes.append("That run had another seed.")
    headings = ["workload", "input", "program", "before", "now", "change", "memory", "verdict"]
    return Table("changes", "Changes", " ".join(notes), headings, rows, range(3, 7))


def _faults(results: Results) -> Table:
    rows = [
        [t.workload, t.input, each.program, f"{each.status}: {each.note}"] for t, each in results.faults()
    ]
    note = "These have no time, since they gave no right answer."
    return Table("faults", "Faults", note, ["workload", "input", "program", "what happened"], rows)


def _left_out(results: Results) -> Table:
    rows = [list(each.partition(": ")[::2]) for each in results.left_out]
    return Table("left-out", "Left out", "", ["what", "why"], rows)
