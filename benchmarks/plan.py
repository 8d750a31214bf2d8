"""What a workload is: programs to be run on the same input, and the check of their answers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast

from htmlql.benchmarks.checks import Check
from htmlql.benchmarks.processes import Launcher

if TYPE_CHECKING:
    from htmlql.benchmarks.targets import Target

_Truth = TypeVar("_Truth")

VARIANTS = {
    "auto": (),
    "seminaive": ("--engine", "seminaive"),
    "pydatalog": ("--engine", "pydatalog"),
    "html5lib": ("--parser", "html5lib"),
}
"""The ways to run htmlql. The first is its default."""
FAST_VARIANTS = ("auto", "seminaive")
PEERS = {
    "parsel": ("parsel_fields.py", "parsel"),
    "scrapy": ("scrapy_titles.py", "scrapy"),
    "pandas": ("pandas_tables.py", "pandas", "lxml"),
    "clingo": ("clingo_count.py", "clingo"),
    "duckdb": ("duckdb_count.py", "duckdb"),
}
"""Each one's script, and the packages that it needs."""


class Program(NamedTuple):
    name: str
    arguments: Sequence[str]
    """For the `python` command."""
    check: Check
    needs: Sequence[str] = ()
    """Packages that may not be installed."""


class Trial(NamedTuple):
    """Programs that all get the same input."""

    size: int
    unit: str
    input_bytes: int
    programs: Sequence[Program]
    is_small: bool = False
    """Small enough for pyDatalog and html5lib, so it compares engines and parsers."""
    preparation: Sequence[str] = ()
    """Python's arguments for a run that comes first and is not timed."""


class LeftOutError(Exception):
    """The workload cannot run here, for this reason."""


class Ground:
    """What workloads share: the folder for their inputs, the launcher, the seed and the scale."""

    def __init__(self, folder: Path, launcher: Launcher, seed: int, scale: float) -> None:
        self.folder = folder
        self.launcher = launcher
        self.seed = seed
        self._scale = scale
        self._made: dict[str, object] = {}

    def scaled(self, size: int, least: int = 2) -> int:
        return max(least, round(size * self._scale))

    def made(self, name: str, write: Callable[[Path], _Truth]) -> tuple[Path, _Truth]:
        """The path that `write` filled, and the truth that it returned. Workloads share what has one name."""
        if name not in self._made:
            self._made[name] = write(self.folder / name)
        return self.folder / name, cast(_Truth, self._made[name])


class Workload(NamedTuple):
    name: str
    group: str
    about: str
    trials: Callable[[Ground], Iterator[Trial]]
    """A server that a trial needs lasts until the next is asked for."""
    targets: Sequence[Target] = ()
    is_long: bool = False
    """It runs once, unless `--repeat` says otherwise."""


class Scoring(NamedTuple):
    """A workload that measures how often the answer is right, and not how soon."""

    name: str
    group: str
    about: str
    shares: Callable[[], Iterator[tuple[str, float, int | None]]]
    """What was measured, the share that was right, and out of how many, unless it is a mean of means."""


def command(query: str | Path, *words: str | Path) -> list[str]:
    """Python's arguments for `htmlql run`, with no repository unless `words` name one."""
    cache = [] if "--cache" in words else ["--no-cache"]
    given = ["-e", query] if isinstance(query, str) else [str(query)]
    return ["-m", "htmlql", "run", "--format", "jsonl", *cache, *given, *map(str, words)]


def ours(arguments: Sequence[str], check: Check, variants: Sequence[str] = FAST_VARIANTS) -> list[Program]:
    return [Program(name, [*arguments, *VARIANTS[name]], check) for name in variants]


def peer(name: str, words: Sequence[str | Path], check: Check, script: str = "") -> Program:
    usual, *needs = PEERS[name]
    file = Path(__file__).parent / "peers" / (script or usual)
    return Program(name, [str(file), *map(str, words)], check, needs)


def small_trial(size: int, unit: str, source: Path, arguments: Sequence[str], check: Check) -> Trial:
    variants = [name for name in VARIANTS if name != "html5lib" or source.suffix != ".csv"]
    return Trial(size, unit, bytes_in(source), ours(arguments, check, variants), is_small=True)


def html_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*.htm*") if path.suffix in (".html", ".htm"))


def bytes_in(source: Path) -> int:
    return sum(path.stat().st_size for path in (html_files(source) if source.is_dir() else [source]))


def require_manual(folder: Path) -> None:
    if not (folder / "index.html").is_file():
        raise LeftOutError(
            f"{folder} has no index.html: install Debian's postgresql-doc-15, or give --manual"
        )


def part_of(corpora: Path, name: str) -> Path:
    path = corpora / name
    if not (any(path.iterdir()) if path.is_dir() else path.exists()):
        raise LeftOutError(f"{corpora} has no {name}")
    return path
