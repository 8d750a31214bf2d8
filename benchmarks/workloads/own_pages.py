"""A folder of the user's pages. Nobody knows the truth, so every program must give `seminaive`'s answer."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from htmlql.benchmarks.checks import Check, rows_are, rows_in_order
from htmlql.benchmarks.plan import VARIANTS, Ground, LeftOutError, Trial, Workload, command, ours, peer
from htmlql.benchmarks.processes import ProgramError
from htmlql.facts.errors import SourceError
from htmlql.web.sources.files import html_files

_SAMPLE_BYTES = 60_000
_TITLES = 'out : {{Page => $U, Title => $T}} :- $U : {css("head > title:first-of-type") => $T}, $T != "".'
_CONVERT = "out : {{Page => $U, Labels => count($A)}} :- $U : {$A => $}."
_LINKS = "out : {{Page => $U, Links => count($A)}} :- $U : {*<$A>}."


def _reference(ground: Ground, arguments: list[str]) -> list[Any]:
    try:
        output = ground.launcher.run([*arguments, *VARIANTS["seminaive"], "--jobs", "1"]).output
    except ProgramError as fault:
        raise LeftOutError(f"the query does not run on these pages: {fault}") from None
    return list(map(json.loads, output.splitlines()))


def _trials(folder: Path, files: list[Path], query: str | Path, ground: Ground) -> Iterator[Trial]:
    arguments = partial(command, query)
    totals = list(accumulate(file.stat().st_size for file in files))
    few = max(1, sum(total <= ground.scaled(_SAMPLE_BYTES) for total in totals))
    check = rows_in_order(_reference(ground, arguments(*files[:few])))
    yield Trial(
        few, "pages", totals[few - 1], ours(arguments(*files[:few]), check, list(VARIANTS)), is_small=True
    )
    rows = _reference(ground, arguments(folder))
    programs = ours(arguments(folder), rows_in_order(rows))
    if query == _TITLES:
        programs.append(peer("parsel", [folder, "Title=//title/text()"], _same_titles(rows)))
    yield Trial(len(files), "pages", totals[-1], programs)


def _same_titles(rows: list[Any]) -> Check:
    """The script takes every page for UTF-8, so only ASCII is compared."""

    def ascii_title(row: dict[str, str]) -> str:
        return "".join(sign for sign in row["Title"] if sign.isascii() and sign.isalnum())

    return rows_are(map(ascii_title, rows), ascii_title)


def own_workloads(folder: Path, query: Path | None) -> list[Workload]:
    files = [Path(file) for file in html_files(str(folder)) if Path(file).is_file()]
    if not files:
        raise SourceError(f"{folder} holds no HTML files")
    jobs: list[tuple[str, str, str | Path]] = [
        ("own-convert", "convert your pages whole", _CONVERT),
        ("own-links", "count the links on each of your pages", _LINKS),
        ("own-titles", "the title of each of your pages, by a selector", _TITLES),
    ]
    if query:
        jobs.append(("own-query", f"{query.name} on your pages", query))
    return [Workload(name, "own", about, partial(_trials, folder, files, job)) for name, about, job in jobs]
