"""What a run of the suite found, and the JSON file that keeps it."""

from __future__ import annotations

import json
import math
from dataclasses import asdict, dataclass, field, is_dataclass
from pathlib import Path
from statistics import median
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from htmlql.facts.errors import SourceError

FORMAT = "htmlql-bench"
FORMAT_VERSION = 1


@dataclass
class Timing:
    program: str
    runs: list[float] = field(default_factory=list)
    """Seconds from start to exit. Empty unless every answer was right."""
    cpu_seconds: float = 0.0
    peak_bytes: int = 0
    status: str = "ok"
    """Or `wrong`, or `failed`."""
    note: str = ""

    @property
    def seconds(self) -> float:
        return median(self.runs)


@dataclass
class Measured:
    """One workload at one size."""

    workload: str
    about: str
    size: int
    unit: str
    input_bytes: int
    is_small: bool
    timings: list[Timing]

    @property
    def input(self) -> str:
        return f"{self.size:,} {self.unit}"

    def timed(self, program: str) -> Timing | None:
        return next((each for each in self.timings if each.program == program and each.runs), None)


@dataclass
class Verdict:
    workload: str
    measure: str
    target: str
    found: str
    outcome: str
    """`met`, `missed` or `not measured`."""


@dataclass
class Accuracy:
    workload: str
    measure: str
    share: float
    out_of: int | None


@dataclass
class Results:
    started: str
    machine: dict[str, str]
    versions: dict[str, str]
    seed: int
    scale: float
    measured: list[Measured] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    accuracy: list[Accuracy] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)

    def faults(self) -> list[tuple[Measured, Timing]]:
        return [(trial, each) for trial in self.measured for each in trial.timings if each.status != "ok"]

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, "version": FORMAT_VERSION, **asdict(self)}, indent=1) + "\n"


def load_results(path: str) -> Results:
    try:
        data = json.loads(Path(path).read_bytes())
    except OSError as fault:
        raise SourceError(f"cannot read {path}: {fault.strerror}") from None
    except (ValueError, RecursionError) as fault:
        raise SourceError(f"{path} is not a saved run of `htmlql bench`: it is not JSON ({fault})") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT or type(data.get("version")) is not int:
        raise SourceError(f"{path} is not a saved run of `htmlql bench`; --json writes one")
    if data["version"] > FORMAT_VERSION:
        raise SourceError(
            f"{path} has format version {data['version']}, "
            f"and this htmlql reads up to {FORMAT_VERSION}: upgrade it"
        )
    try:
        results: Results = _typed(data, Results, "the run")
    except ValueError as fault:
        raise SourceError(f"{path} is damaged: {fault}") from None
    if any(run <= 0 for trial in results.measured for timing in trial.timings for run in timing.runs):
        raise SourceError(f"{path} is damaged: a time is not above zero")
    return results


def _typed(value: Any, kind: Any, name: str) -> Any:
    shape = dict if is_dataclass(kind) else (int, float) if kind is float else get_origin(kind) or kind
    shape = kind if shape is UnionType else shape
    if not isinstance(value, shape) or (isinstance(value, float) and not math.isfinite(value)):
        raise ValueError(f"`{name}` is missing or of the wrong kind")
    if isinstance(value, list):
        return [_typed(member, get_args(kind)[0], name) for member in value]
    if isinstance(value, dict) and not is_dataclass(kind):
        return {key: _typed(member, get_args(kind)[1], key) for key, member in value.items()}
    if isinstance(value, dict):
        return kind(**{key: _typed(value.get(key), each, key) for key, each in get_type_hints(kind).items()})
    return value
