"""Following every link of a site on loopback, for its titles."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from htmlql.benchmarks.checks import rows_are
from htmlql.benchmarks.generated.manual import write_manual
from htmlql.benchmarks.plan import Ground, Trial, Workload, bytes_in, command, ours, peer, small_trial
from htmlql.benchmarks.server import serving

_CONNECTIONS = "8"
"""What both crawlers use by default here."""
_LATENCY = 0.05
_QUERY = """
pages : {$Start}.
pages : {page($Link)} :- pages : {$Page}, $Page : {*<$Link>}.
out : {{Page => $Page, Title => $Title}} :- pages : {$Page}, $Page : {Title => $Title}.
"""


def crawl(folder: Path, titles: Mapping[str, str], latency: float = 0, *, is_small: bool) -> Iterator[Trial]:
    """`titles` has every file that can be reached from `index.html`."""
    with serving(folder, latency) as site:
        start, pages = f"{site}index.html", len(titles)
        truth = (_as_seen({"Page": site + file, "Title": title}) for file, title in titles.items())
        check = rows_are(truth, _as_seen)
        arguments = command(_QUERY, "--set", f"Start={start}", "--delay", "0", "--max-pages", str(2 * pages))
        if is_small:
            yield small_trial(pages, "pages", folder, arguments, check)
        else:
            programs = [*ours(arguments, check), peer("scrapy", [start, _CONNECTIONS], check)]
            yield Trial(pages, "pages", bytes_in(folder), programs)


def _as_seen(row: Mapping[str, str]) -> list[str]:
    """htmlql drops zero-width spaces and Scrapy keeps them. Both are right."""
    return [row["Page"], row["Title"].replace("\u200b", "")]


def _generated(ground: Ground, size: int, latency: float = 0, *, is_small: bool = False) -> Iterator[Trial]:
    count = ground.scaled(size)
    write = partial(write_manual, count=count, seed=ground.seed, sections=2 if is_small else 8)
    folder, chapters = ground.made(f"manual-{count}-{is_small}", write)
    return crawl(folder, dict(chapters), latency, is_small=is_small)


def _without_latency(ground: Ground) -> Iterator[Trial]:
    yield from _generated(ground, 10, is_small=True)
    yield from _generated(ground, 300)


CRAWLING = [
    Workload("crawl", "web", "crawl a site on loopback for its titles", _without_latency),
    Workload(
        "crawl-latency",
        "web",
        f"the same, with {_LATENCY * 1000:.0f} ms before each reply",
        partial(_generated, size=100, latency=_LATENCY),
    ),
]
