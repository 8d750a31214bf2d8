"""Many small pages, on local workers and on a Dask cluster. What is measured is mostly the coordinator."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from htmlql.benchmarks.cluster import local_cluster
from htmlql.benchmarks.generated.shop import Product, write_shop, write_shop_archive
from htmlql.benchmarks.plan import Ground, Program, Trial, Workload, bytes_in, command, ours
from htmlql.benchmarks.targets import memory_under
from htmlql.benchmarks.workloads.extraction import BY_LABEL, product_check

ON_DASK = "dask"
_PAGES = 100_000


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


_TARGETS = (memory_under(1_000, ON_DASK), memory_under(1_000))
SCALE_OUT = [
    Workload(name, "scale-out", about, partial(_trials, source, write), _TARGETS, is_long=True)
    for name, about, source, write in (
        ("many-files", "a label query on many small files", "many", partial(write_shop, brief=True)),
        ("many-records", "the same pages in one WARC file", "many.warc.gz", write_shop_archive),
    )
]
