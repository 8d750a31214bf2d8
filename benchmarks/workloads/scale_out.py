"""Many small pages, on local workers and on a Dask cluster. What is measured is mostly the coordinator."""

from __future__ import annotations

import gzip
import json
import os
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from htmlql.benchmarks.cluster import local_cluster
from htmlql.benchmarks.generated.shop import Product, write_shop, write_shop_archive
from htmlql.benchmarks.plan import Ground, LeftOutError, Program, Trial, Workload, bytes_in, command, ours
from htmlql.benchmarks.results import Timing
from htmlql.benchmarks.targets import Target, memory_under
from htmlql.benchmarks.workloads.extraction import BY_LABEL, product_check

ON_DASK = "dask"
NUMBERS = "out : {{Page => $U, Number => $N}} :- $U : {*Number => $N}."
_PAGES = 100_000
_MILLION, _ARCHIVES = 1_000_000, 100


def write_numbered(path: Path, numbers: range) -> None:
    """A compressed WARC file of one-line pages, which warcio would take minutes to write."""
    with path.open("wb") as file:
        for number in numbers:
            body = f"<p><b>Number:</b> {number}"
            head = f"WARC/1.0\r\nWARC-Type: resource\r\nWARC-Target-URI: https://shop.example/{number}\r\n"
            head += f"Content-Type: text/html\r\nContent-Length: {len(body)}\r\n"
            file.write(gzip.compress(f"{head}\r\n{body}\r\n\r\n".encode(), 1, mtime=0))


def _trials(name: str, write: Callable[[Path, int, int], list[Product]], ground: Ground) -> Iterator[Trial]:
    count = ground.scaled(_PAGES)
    source, products = ground.made(name, lambda path: write(path, count, ground.seed))
    arguments, check = command(BY_LABEL.query, source), product_check(products, BY_LABEL.selectors)

    def trial(address: str) -> Trial:
        on_dask = Program(ON_DASK, [*arguments, "--scheduler", address], check, ["distributed"])
        return Trial(count, "pages", bytes_in(source), [*ours(arguments, check, ["auto"]), on_dask])

    if find_spec("distributed"):
        folder, _ = ground.made(f"cluster-for-{name}", os.mkdir)
        with local_cluster(ground.launcher, folder, workers=2) as cluster:
            yield trial(cluster.address)
    else:
        yield trial("")


class _Interrupted:
    """Many archives into a folder of parts on Dask, where a worker is killed, and then the run itself."""

    _cluster_seconds = 0.0

    def trials(self, ground: Ground) -> Iterator[Trial]:
        if not find_spec("distributed"):
            raise LeftOutError("it needs Dask, which htmlql's `dask` extra brings")
        each = ground.scaled(_MILLION // _ARCHIVES)
        folder, _ = ground.made("archives", os.mkdir)
        for number in range(_ARCHIVES):
            write_numbered(folder / f"{number}.warc.gz", range(number * each, (number + 1) * each))
        parts, pages = ground.folder / "parts", each * _ARCHIVES
        home, _ = ground.made("cluster-for-parts", os.mkdir)
        with local_cluster(ground.launcher, home, workers=2) as cluster:
            run = command(NUMBERS, folder / "*.warc.gz", "--scheduler", cluster.address, "-o", f"{parts}/")
            pids = ",".join(str(process.pid) for process in (*cluster.workers, cluster.scheduler))
            script = [
                "-m",
                "htmlql.benchmarks.workloads.interrupting",
                str(parts),
                str(_ARCHIVES),
                pids,
                *run,
            ]
            size = sum(path.stat().st_size for path in folder.iterdir())
            yield Trial(pages, "pages", size, [Program(ON_DASK, script, partial(self._check, parts, pages))])

    def _check(self, parts: Path, pages: int, printed: list[Any]) -> str | None:
        self._cluster_seconds = printed[0]["cluster_seconds"]
        times = [0] * pages
        for part in parts.glob("part-*"):
            for line in part.read_text().splitlines():
                times[int(json.loads(line)["Number"])] += 1
        wrong = pages - times.count(1)
        return f"{wrong:,} of {pages:,} rows are not there exactly once" if wrong else None

    def share(self, coordinator: Timing) -> float:
        return 100 * coordinator.cpu_seconds / (coordinator.cpu_seconds + self._cluster_seconds)


def _parts_workload() -> Workload:
    run = _Interrupted()
    share = Target("the coordinator's share of the CPU time", (ON_DASK,), run.share, most=5, unit="%")
    about = "many archives into a folder of parts on Dask, with a worker and then the run killed"
    return Workload(
        "many-archives", "scale-out", about, run.trials, (memory_under(200, ON_DASK), share), is_long=True
    )


_TARGETS = (memory_under(1_000, ON_DASK), memory_under(1_000))
SCALE_OUT = [
    Workload(name, "scale-out", about, partial(_trials, source, write), _TARGETS, is_long=True)
    for name, about, source, write in (
        ("many-files", "a label query on many small files", "many", partial(write_shop, brief=True)),
        ("many-records", "the same pages in one WARC file", "many.warc.gz", write_shop_archive),
    )
]
SCALE_OUT.append(_parts_workload())
