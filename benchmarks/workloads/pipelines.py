"""Runs that feed other programs: a stream's first rows and its memory, and doing only what is new."""

from __future__ import annotations

import gzip
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from unicodedata import normalize

from htmlql.benchmarks.checks import rows_are, rows_in_order, without_page
from htmlql.benchmarks.generated.shop import write_shop
from htmlql.benchmarks.peers import calling
from htmlql.benchmarks.plan import (
    Ground,
    LeftOutError,
    Program,
    Trial,
    Workload,
    bytes_in,
    command,
    part_of,
    require_manual,
)
from htmlql.benchmarks.results import Timing
from htmlql.benchmarks.server import serving
from htmlql.benchmarks.targets import Target, faster_than, memory_growth
from htmlql.benchmarks.workloads.extraction import BY_LABEL, BY_SELECTOR, Extraction, product_check
from htmlql.benchmarks.workloads.scale_out import NUMBERS, write_numbered

_NEXT = """
pages : {$Start}.
pages : {$Next} :- pages : {$Page}, $Page : {*Next<$Next>}.
out : {$Page} :- pages : {$Page}, $Page : {Title => $}.
"""
_FIRST_ROWS = 5
_RECORDS = (20_000, 200_000)
_STORED_PAGES = 3_000
_NEW_PRICE = "£0.01"
_EDITING = """
import atexit, pathlib
for name, old, new in {!r}:
    file = pathlib.Path(name)
    atexit.register(file.write_bytes, page := file.read_bytes())
    file.write_bytes(page.replace(old, new))
"""
"""Changes the prices on some pages, for one run."""
_RUN = "import runpy; runpy.run_module('htmlql', run_name='__main__')"


def _first_rows(manual: Path, ground: Ground) -> Iterator[Trial]:
    require_manual(manual)
    files = ["index.html"]
    while found := re.search(r'<a accesskey="n" href="([^"]+)"', (manual / files[-1]).read_text("utf-8")):
        files.append(found[1])
    with serving(manual, 0) as site:
        pages = [site + file for file in files]
        whole = command(_NEXT, "--set", f"Start={pages[0]}", "--delay", "0")
        first = [*whole, "--stream", "--limit", str(_FIRST_ROWS)]
        programs = [
            Program("whole", whole, rows_are(pages)),
            Program("first-rows", first, rows_in_order(pages[:_FIRST_ROWS])),
        ]
        yield Trial(len(pages), "pages", bytes_in(manual), programs)


def _long_streams(ground: Ground) -> Iterator[Trial]:
    for count in map(ground.scaled, _RECORDS):
        archive, _ = ground.made(f"stream-{count}.warc.gz", partial(write_numbered, numbers=range(count)))
        check = rows_are(({"Number": str(number)} for number in range(count)), without_page)
        arguments = command(NUMBERS, archive, "--stream", "--jobs", "1")
        yield Trial(count, "pages", bytes_in(archive), [Program("streamed", arguments, check)])


def _after(statement: str, arguments: list[str]) -> list[str]:
    """Runs htmlql after a Python statement, so that each repeat starts from the same state."""
    return ["-c", f"{statement}\n{_RUN}", *arguments[2:]]


def _nightly(extraction: Extraction, name: str, ground: Ground) -> Iterator[Trial]:
    """The programs take turns in this order, so `filling` leaves the repository full for the two after it."""
    count = ground.scaled(_STORED_PAGES)
    folder, products = ground.made(name, partial(write_shop, count=count, seed=ground.seed))
    cache = ground.folder / f"repository-of-{name}"
    stored = command(extraction.query, folder, "--jobs", "1", "--cache", cache)
    emptying = f"import shutil; shutil.rmtree({str(cache)!r}, ignore_errors=True)"
    files = {number: str(next(folder.glob(f"*/{number}.html"))) for number in range(0, count, 100)}
    edits = [(file, products[number].price.encode(), _NEW_PRICE.encode()) for number, file in files.items()]
    repriced = [each._replace(price=_NEW_PRICE) if n in files else each for n, each in enumerate(products)]
    check = product_check(products, extraction.selectors)
    programs = [
        Program("no-repository", command(extraction.query, folder, "--jobs", "1"), check),
        Program("filling", _after(emptying, stored), check),
        Program("second-run", stored, check),
        Program(
            "some-changed",
            _after(_EDITING.format(edits), stored),
            product_check(repriced, extraction.selectors),
        ),
    ]
    yield Trial(count, "pages", bytes_in(folder), programs)


def _calls(folder: Path, times: int, truth: Iterable[Mapping[str, str | None]], ground: Ground) -> Trial:
    times, check = ground.scaled(times), rows_are(map(_tidied, truth), _tidied)
    programs = [
        Program(name, [calling.__file__, tool, str(folder), str(times)], check, [tool])
        for name, tool in (("auto", "htmlql"), ("parsel", "parsel"))
    ]
    texts = calling.texts_in(folder)
    return Trial(times * len(texts), "pages", times * sum(map(len, texts)), programs)


def _tidied(row: Mapping[str, str | None]) -> dict[str, str]:
    """htmlql trims white space and drops invisible characters, and parsel does not."""
    return {name: "".join(filter(str.isalnum, normalize("NFC", text or ""))) for name, text in row.items()}


def _calls_on_one_line(ground: Ground) -> Iterator[Trial]:
    folder, _ = ground.made("one-line", os.mkdir)
    page = '<meta property="og:title" content=Tea><meta property="og:type" content=product>'
    (folder / "page.html.gz").write_bytes(gzip.compress(page.encode()))
    yield _calls(folder, 20_000, [{"Title": "Tea", "Kind": "product", "Size": None}], ground)


def _calls_on_real_pages(corpora: Path, name: str, ground: Ground) -> Iterator[Trial]:
    folder = part_of(corpora, f"modern/{name}")
    if not find_spec("parsel"):
        raise LeftOutError("its answers are checked against parsel's, which htmlql's `bench` extra brings")
    truth = [row for rows in map(calling.with_parsel(), calling.texts_in(folder)) for row in rows]
    yield _calls(folder, 10, truth, ground)


def call_workloads(corpora: Path) -> list[Workload]:
    about = "a compiled query with three optional selectors, called for"
    return [
        Workload(
            "calls-one-line",
            "pipelines",
            f"{about} a page of one line",
            _calls_on_one_line,
            [faster_than("parsel", 0.25)],
        ),
        *(
            Workload(
                f"calls-{name}",
                "targets",
                f"{about} each page of {name}",
                partial(_calls_on_real_pages, corpora, name),
                [faster_than("parsel", 1.3)],
            )
            for name in ("recipes", "products")
        ),
    ]


def _time_over(first: Timing, second: Timing) -> float:
    return first.seconds / second.seconds


def pipeline_workloads(manual: Path) -> list[Workload]:
    nightly = (
        Target("time to fill the repository", ("filling", "no-repository"), _time_over, most=1.3),
        Target("speed of the second run", ("no-repository", "second-run"), _time_over, least=2),
    )
    return [
        Workload(
            "stream-first-rows",
            "pipelines",
            f'follow "Next" through the PostgreSQL manual, whole and with --stream --limit {_FIRST_ROWS}',
            partial(_first_rows, manual),
            [Target("time against the whole crawl", ("first-rows", "whole"), _time_over, most=0.25)],
        ),
        Workload(
            "stream-memory",
            "pipelines",
            "stream a label query from a WARC file of one-line pages, and from one ten times as long",
            _long_streams,
            [Target("memory for ten times the pages", ("streamed",), memory_growth, most=1.3)],
            is_long=True,
        ),
        *(
            Workload(
                name,
                "pipelines",
                f"{about}, with and without stored rows",
                partial(_nightly, how, name),
                nightly,
            )
            for name, about, how in (
                ("nightly-label", "a label query", BY_LABEL),
                ("nightly-selector", "two CSS selectors", BY_SELECTOR),
            )
        ),
    ]
