"""Selectors and a label on today's recipe and product pages, which are large and mostly scripts."""

from __future__ import annotations

import gzip
import html
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from htmlql.benchmarks.checks import Check
from htmlql.benchmarks.plan import Ground, LeftOutError, Trial, Workload, html_files, part_of
from htmlql.benchmarks.targets import faster_than
from htmlql.benchmarks.workloads.extraction import Extraction

_BY_SELECTORS = Extraction(
    'o : {{Page => $U, title => $T, name => $N, image => $I}} :- $U : {css("title") => $T, '
    """?css("h1") => $N, ?css("meta[property='og:image']") => {@content => $I}}.""",
    {"title": "title::text", "name": "h1::text", "image": "meta[property='og:image']::attr(content)"},
    ("--jobs", "1"),
)
_BY_LABEL = Extraction(
    'o : {{Page => $U, time => $T}} :- $U : {*"Prep Time" => $T}.',
    {"time": '//*[contains(text(), "Prep Time")]/following-sibling::*[1]//text()'},
    ("--jobs", "1"),
)
_LEAST_BY_SELECTORS = 0.95
"""The truth is cut from the markup with no parser, which a few pages mislead."""
_LEAST_BY_LABEL = 0.5
"""Neither a label nor one XPath reaches the time in every site's layout. The truth is the page's JSON-LD."""


def _pages(corpora: Path, ground: Ground) -> Path:
    parts = [part_of(corpora, f"modern/{name}") for name in ("recipes", "products")]

    def unpack(folder: Path) -> None:
        folder.mkdir()
        for packed in (file for part in parts for file in part.glob("*.html.gz")):
            (folder / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))

    return ground.made("modern", unpack)[0]


def _right_for(least: float, truth: Mapping[str, object], value: Callable[[Any], object]) -> Check:
    """The first row of at least this share of the pages has the true value."""
    if not truth:
        raise LeftOutError("no page of this corpus has the value")

    def check(rows: list[Any]) -> str | None:
        found = {row["Page"]: value(row) for row in reversed(rows)}
        right = sum(found.get(page) == true for page, true in truth.items())
        return None if right >= least * len(truth) else f"only {right} of {len(truth)} pages are right"

    return check


def _trial(job: Extraction, folder: Path, check: Check) -> Trial:
    trial = job.trial(folder, len(html_files(folder)), ())
    return trial._replace(programs=[each._replace(check=check) for each in trial.programs])


def _ascii_letters(text: object) -> str:
    """parsel's script reads every page as UTF-8."""
    return re.sub("[^A-Za-z0-9]", "", str(text or ""))


def _title_and_image(path: Path) -> tuple[str, str]:
    text = path.read_text("utf-8", "replace")
    title = re.search(r"(?is)<title\b[^>]*>(.*?)</title>", text)
    meta = re.search(r"""<meta\s[^>]*?property=["']?og:image["'\s][^>]*>""", text)
    image = meta and re.search(r"""content=["']?([^"'>]*)""", meta[0])
    cut = [_ascii_letters(found and html.unescape(found[1])) for found in (title, image)]
    return cut[0], cut[1]


def _selectors(corpora: Path, ground: Ground) -> Iterator[Trial]:
    folder = _pages(corpora, ground)
    truth = {path.as_uri(): _title_and_image(path) for path in html_files(folder)}
    check = _right_for(
        _LEAST_BY_SELECTORS, truth, lambda row: (_ascii_letters(row["title"]), _ascii_letters(row["image"]))
    )
    yield _trial(_BY_SELECTORS, folder, check)


def _first_number(row: Mapping[str, object]) -> int | None:
    found = re.search(r"\d+", str(row["time"]))
    return int(found[0]) if found else None


def _label(corpora: Path, ground: Ground) -> Iterator[Trial]:
    folder = _pages(corpora, ground)
    pages = {path.as_uri(): path.read_bytes() for path in html_files(folder)}
    truth = {
        address: int(published[1])
        for address, page in pages.items()
        if re.search(rb">\s*Prep Time", page) and (published := re.search(rb'"prepTime": ?"PT(\d+)M"', page))
    }
    yield _trial(_BY_LABEL, folder, _right_for(_LEAST_BY_LABEL, truth, _first_number))


def modern_workloads(corpora: Path) -> list[Workload]:
    about, goals = "from today's recipe and product pages, in one process", [faster_than("parsel", 1.5)]
    return [
        Workload("modern-selector", "targets", f"three values {about}", partial(_selectors, corpora), goals),
        Workload("modern-label", "targets", f"a value by its label {about}", partial(_label, corpora), goals),
    ]
