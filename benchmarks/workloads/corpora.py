"""The targets, on real pages. The truth is the corpus's own, or is cut from the markup with no parser."""

from __future__ import annotations

import html
import json
import os
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from htmlql.benchmarks import targets
from htmlql.benchmarks.checks import rows_are
from htmlql.benchmarks.generated.graph import reachable
from htmlql.benchmarks.plan import Ground, LeftOutError, Trial, Workload, html_files, part_of, require_manual
from htmlql.benchmarks.workloads.crawling import crawl
from htmlql.benchmarks.workloads.extraction import (
    BY_LABEL,
    BY_SELECTOR,
    Extraction,
    from_repository,
    table_trial,
)
from htmlql.benchmarks.workloads.logic import CLOSURE
from htmlql.benchmarks.workloads.modern_pages import modern_workloads

_COPIES = 15
_LEAST_CELLS = 0.9
"""The tables' truth came from another converter, so no reader matches all of it."""
_BOOK_FIELDS = {
    "name": r"<h1>(.*?)</h1>",
    "code": r"<th>UPC</th>\s*<td>(.*?)</td>",
    "price": r"<th>Price \(incl\. tax\)</th>\s*<td>(.*?)</td>",
    "tax": r"<th>Tax</th>\s*<td>(.*?)</td>",
    "stock": r"<th>Availability</th>\s*<td>(.*?)</td>",
}
_BORDERS = Extraction(
    "o : {{Page => $U, borders => $B}} :- $U : {*border countries => $B}.",
    {"borders": '//div[@class="category"][contains(text(), "border countries:")]/span/text()'},
)


def _cut(pattern: str, path: Path) -> str:
    found = re.search(pattern, path.read_text("utf-8"), re.DOTALL)
    if not found:
        raise LeftOutError(f"{path} is not a page of this corpus")
    return " ".join(html.unescape(found[1]).split())


def _book(path: Path) -> dict[str, str]:
    return {name: _cut(pattern, path) for name, pattern in _BOOK_FIELDS.items()}


def _books(corpora: Path, ground: Ground, times: int = 1) -> tuple[Path, int, list[dict[str, str]]]:
    books, copies = part_of(corpora, "books"), ground.scaled(_COPIES, least=1) * times

    def write(folder: Path) -> list[dict[str, str]]:
        shutil.copytree(books, folder / "0", copy_function=shutil.copyfile)
        for copy in range(1, copies):
            shutil.copytree(folder / "0", folder / str(copy), copy_function=os.link)
        return list(map(_book, html_files(books))) * copies

    folder, truth = ground.made(f"books-{copies}", write)
    return folder, len(truth), truth


def _on_books(job: Extraction, corpora: Path, ground: Ground) -> Iterator[Trial]:
    yield job.trial(*_books(corpora, ground))


def _stored_books(corpora: Path, ground: Ground) -> Iterator[Trial]:
    yield from_repository(ground, *_books(corpora, ground))


def _growth(corpora: Path, ground: Ground) -> Iterator[Trial]:
    for times in (1, 10):
        trial = BY_LABEL.trial(*_books(corpora, ground, times))
        yield trial._replace(programs=trial.programs[:1])


def _one_book(corpora: Path, ground: Ground) -> Iterator[Trial]:
    book = html_files(part_of(corpora, "books"))[0]
    folder, _ = ground.made("one-book", os.mkdir)
    shutil.copyfile(book, folder / book.name)
    yield BY_LABEL.trial(folder, 1, [_book(book)])._replace(unit="page")


def _factbook(corpora: Path, ground: Ground) -> Iterator[Trial]:
    folder = part_of(corpora, "factbook-2011/geos")
    countries = json.loads(part_of(corpora, "factbook-2011/truth.json").read_bytes())
    truth = {code: each["border countries"] for code, each in countries.items() if each["border countries"]}

    def has_truth(row: dict[str, str]) -> bool:
        # France's page has two lists, and the truth keeps only French Guiana's.
        return not row["Page"].endswith("_fr.html")

    are_true = rows_are(
        ([code, borders] for code, borders in truth.items() if code != "fr"),
        lambda row: [row["Page"].removesuffix(".html")[-2:], row["borders"]],
    )
    trial = _BORDERS.trial(folder, len(html_files(folder)), ())
    programs = [
        each._replace(check=lambda rows: are_true(list(filter(has_truth, rows)))) for each in trial.programs
    ]
    yield trial._replace(programs=programs)


def _manual(folder: Path, ground: Ground) -> Iterator[Trial]:
    require_manual(folder)

    def links(file: str) -> list[str]:
        named = re.findall(r'<a\s[^>]*?href="([^"#/:]+\.html)[#"]', (folder / file).read_text("utf-8"))
        return [name for name in set(named) if (folder / name).is_file()]

    files = reachable("index.html", links) | {"index.html"}
    yield from crawl(
        folder, {file: _cut("<title>(.*?)</title>", folder / file) for file in files}, is_small=False
    )


def _closure(ground: Ground) -> Iterator[Trial]:
    yield CLOSURE.trial(ground, ground.scaled(2_400, least=16))


def _wikipedia(corpora: Path, ground: Ground) -> Iterator[Trial]:
    folder = part_of(corpora, "tables/wikipedia")
    truth = {}
    for path in html_files(folder):
        _, _, body = path.with_suffix(".tsv").read_text("utf-8").partition("\n")
        truth[path.as_uri()] = Counter(_words(re.sub(r"\\[np]", " ", body)))

    def check(rows: list[Any]) -> str | None:
        found: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for row in rows:
            found[row["Page"]].update(_words(" ".join(_texts(row["Row"]))))
        share = mean((words & found[page]).total() / words.total() for page, words in truth.items())
        return None if share >= _LEAST_CELLS else f"the rows hold only {share:.0%} of the true cells' words"

    yield table_trial(folder, len(truth), check)


def _words(text: str) -> list[str]:
    """pandas takes the commas out of numbers."""
    return re.findall(r"[^\W_]+", text.replace(",", ""))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = [value["label"]] if value.keys() == {"label", "url"} else list(value.values())
    if isinstance(value, list):
        for member in value:
            yield from _texts(member)
    else:
        yield str(value)


def target_workloads(corpora: Path, manual: Path) -> list[Workload]:
    def workload(name: str, about: str, trials: Any, *goals: targets.Target) -> Workload:
        return Workload(name, "targets", about, trials, goals, is_long=name == "growth")

    faster_than = targets.faster_than
    return [
        workload(
            "books-label",
            "two values from each book page, by their labels",
            partial(_on_books, BY_LABEL, corpora),
            faster_than("parsel", 1),
        ),
        workload(
            "books-one-core",
            "the same, in one process",
            partial(_on_books, BY_LABEL._replace(options=("--jobs", "1")), corpora),
            faster_than("parsel", 1),
        ),
        *modern_workloads(corpora),
        workload(
            "factbook",
            "border countries, from the Factbook of 2011",
            partial(_factbook, corpora),
            faster_than("parsel", 1),
            targets.memory_under(300),
        ),
        workload(
            "books-selector",
            "two values by CSS selectors, in one process",
            partial(_on_books, BY_SELECTOR, corpora),
            faster_than("parsel", 1.3),
        ),
        workload(
            "books-repository",
            "a label query on book pages, whose rows are already stored",
            partial(_stored_books, corpora),
            faster_than("parsel", 3),
        ),
        workload(
            "postgresql",
            "crawl the PostgreSQL manual on loopback for its titles",
            partial(_manual, manual),
            faster_than("scrapy", 1.5),
        ),
        workload("large-closure", "count the closure of a random graph", _closure, faster_than("clingo", 1)),
        workload(
            "wikipedia",
            "the rows of Wikipedia's tables",
            partial(_wikipedia, corpora),
            faster_than("pandas", 2),
        ),
        workload(
            "one-book",
            "a label query on one page, from start to exit",
            partial(_one_book, corpora),
            *(targets.seconds_under(0.25), faster_than("parsel", 1)),
        ),
        workload(
            "growth",
            "the label query on ten times as many book pages",
            partial(_growth, corpora),
            *(targets.TENFOLD_TIME, targets.TENFOLD_MEMORY),
        ),
    ]
