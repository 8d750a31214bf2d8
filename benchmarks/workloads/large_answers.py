"""A sum over a large file, and queries that would take quadratic time if they ran as they are written."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from htmlql.benchmarks.checks import rows_are, rows_in_order
from htmlql.benchmarks.plan import Ground, Trial, Workload, bytes_in, command, ours, peer
from htmlql.benchmarks.targets import TENFOLD_ROWS, faster_than, memory_under

_SUM = "out : {{Region => $R, Total => sum($A)}} :- $U : {{region => $R, amount => $A}}."
_TWO_LISTS = "out : {{Prices => {$P}, Skus => {$S}}} :- $U : {*Price => $P, *Sku => $S}."
_TABLE_TEXT = "out : {{Name => $N}} :- $U : {*Stock => $T}, $T ~ {{Name => $N}}, text($T) ~ /sold out/."
_RANGE_JOIN = """out : {{Event => $E, Shift => $S}} :-
    $U : {events => {{id => $E, at => $At}}, shifts => {{id => $S, start => $Start, end => $End}}},
    $Start <= $At, $At < $End."""


def _write_sales(file: Path, lines: int, rng: Random) -> Counter[str]:
    """Gives each region's total, in cents."""
    totals = Counter[str]()
    with file.open("w") as out:
        for number in range(lines):
            region, cents = f"r{rng.randrange(50)}", rng.randrange(100_000)
            sale = {"id": number, "region": region, "product": f"product {rng.randrange(5000)}"}
            print(json.dumps(sale | {"amount": cents / 100, "items": rng.randrange(10)}), file=out)
            totals[region] += cents
    return totals


def _sum_by_group(ground: Ground) -> Iterator[Trial]:
    lines = ground.scaled(225_000)
    file, totals = ground.made("sales.jsonl", partial(_write_sales, lines=lines, rng=Random(ground.seed)))
    check = rows_are(totals.items(), lambda row: (row["Region"], round(row["Total"] * 100)))
    programs = [*ours(command(_SUM, file), check), peer("pandas", [file], check, script="pandas_sum.py")]
    yield Trial(lines, "lines", bytes_in(file), programs)


def _two_lists(file: Path, size: int) -> list[Any]:
    prices, skus = [f"£{number}" for number in range(size)], [f"s{number}" for number in range(size)]
    file.write_text("".join(map("<p>Price: {}<p>Sku: {}".format, prices, skus)), "utf-8")
    return [{"Prices": prices, "Skus": skus}]


def _table(file: Path, size: int) -> list[Any]:
    rows = "".join(f"<tr><td>n{number}<td>{size - number - 1 or 'sold out'}" for number in range(size))
    file.write_text(f"<h2>Stock</h2><table><tr><th>Name<th>Left{rows}</table>")
    return [{"Name": f"n{number}"} for number in range(size)]


def _shifts(file: Path, size: int) -> list[Any]:
    times = [number * 37 % (10 * size) for number in range(size)]
    events = [{"id": f"e{number}", "at": at} for number, at in enumerate(times)]
    shifts = [{"id": f"s{number}", "start": 10 * number, "end": 10 * number + 10} for number in range(size)]
    file.write_text(json.dumps({"events": events, "shifts": shifts}))
    return [{"Event": f"e{number}", "Shift": f"s{at // 10}"} for number, at in enumerate(times)]


def _tenfold(name: str, about: str, query: str, write: Callable[..., list[Any]], ending: str) -> Workload:
    def trials(ground: Ground) -> Iterator[Trial]:
        for size in (ground.scaled(3_000), 10 * ground.scaled(3_000)):
            file, truth = ground.made(f"{name}-{size}{ending}", partial(write, size=size))
            yield Trial(size, "rows", bytes_in(file), ours(command(query, file), rows_in_order(truth)))

    return Workload(name, "sizes", about, trials, [TENFOLD_ROWS])


LARGE_ANSWERS = [
    Workload(
        "sum-by-group",
        "sizes",
        "sum one field of 20 MB of JSON Lines, by another",
        _sum_by_group,
        [faster_than("pandas", 0.5), memory_under(160)],
    ),
    _tenfold("two-lists", "two sets in one head", _TWO_LISTS, _two_lists, ".html"),
    _tenfold("table-text", "test a whole table's text beside its rows", _TABLE_TEXT, _table, ".html"),
    _tenfold("range-join", "find the interval of each point", _RANGE_JOIN, _shifts, ".json"),
]
