"""Page clauses on a real Dask cluster on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

import htmlql
from htmlql.benchmarks.cluster import local_cluster
from htmlql.benchmarks.generated.manual import write_manual
from htmlql.benchmarks.generated.shop import write_shop, write_shop_archive
from htmlql.ui.command.functions import load_functions
from htmlql.ui.command.main import main

distributed = pytest.importorskip("distributed")

PAGES = 1_100
CODES = 'out : {{code => $C, price => $P}} :- $U : {*{UPC => $C, "Price (incl. tax)" => $P}}.'


def truth(products):
    return [{"code": product.code, "price": product.price} for product in products]


@contextmanager
def started(folder, launcher, workers):
    with (
        local_cluster(launcher, folder, workers) as cluster,
        distributed.Client(cluster.address, set_as_default=False) as client,
    ):
        yield cluster, client


@pytest.fixture(scope="module")
def running(tmp_path_factory, launcher):
    with started(tmp_path_factory.mktemp("cluster"), launcher, workers=2) as pair:
        yield pair


@pytest.fixture
def client(running):
    return running[1]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    products = write_shop(folder / "files", PAGES, seed=3, brief=True)
    assert write_shop_archive(folder / "shop.warc.gz", PAGES, seed=3) == products
    return folder, truth(products)


def batches_done(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


@pytest.mark.parametrize("source", ["files", "shop.warc.gz"])
def test_every_worker_takes_part_and_the_order_is_kept(client, inputs, source):
    folder, rows = inputs
    before = batches_done(client)
    with htmlql.Session(scheduler=client, cache=False) as session:
        assert session.query(CODES, folder / source).rows() == rows
    assert all(count > before[worker] for worker, count in batches_done(client).items())
    assert client.status == "running"


def run_command(folder, *words):
    command = [sys.executable, "-m", "htmlql", "run", "--no-cache", "--format", "jsonl", "-e", CODES, *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


def test_the_command_takes_an_address_and_relative_paths(running, inputs):
    (cluster, client), (folder, rows) = running, inputs
    before = batches_done(client)
    done = run_command(folder, "files", "--scheduler", cluster.address)
    assert (done.returncode, done.stderr) == (0, "")
    assert list(map(json.loads, done.stdout.splitlines())) == rows
    assert batches_done(client) != before


@pytest.mark.parametrize("options", [{}, {"engine": "pydatalog", "parser": "html5lib"}])
def test_a_recursive_query_answers_as_it_does_alone(client, tmp_path, options):
    chapters = write_manual(tmp_path / "site", 12, seed=1, sections=0)
    query = """
        r : {$Start}.
        r : {$X} :- r : {$Y}, $Y : {*<$X>}.
        out : {$T} :- r : {$U}, $U : {Title => $T}."""
    params = {"Start": (tmp_path / "site" / "index.html").as_uri()}
    titles = htmlql.query(query, params=params, scheduler=client, **options).rows()
    assert titles == htmlql.query(query, params=params, jobs=1).rows()
    assert sorted(titles) == sorted(chapter.title for chapter in chapters)


def test_your_own_functions_need_not_reach_the_workers(client, inputs):
    folder, rows = inputs
    query = "out : {flip($C)} :- $U : {*UPC => $C}."
    options = {"scheduler": client, "functions": {"flip": lambda text: text[::-1]}}
    assert htmlql.query(query, folder / "files" / "1", **options).rows() == [
        row["code"][::-1] for row in rows[1000:]
    ]


def test_each_run_s_file_of_functions_reaches_the_workers_of_a_stream(client, tmp_path):
    (tmp_path / "a.html").write_text("<p><b>UPC:</b> c")
    for mark in "ab":
        (tmp_path / "own.py").write_text(f"def marked(text):\n    return text + {mark!r}\n")
        functions = load_functions([str(tmp_path / "own.py")])
        query = htmlql.compile("out : {marked($C)} :- $U : {*UPC => $C}.", functions=functions)
        assert list(query.stream(tmp_path / "a.html", scheduler=client)) == ["c" + mark]


def test_a_page_that_a_worker_cannot_read_makes_the_answer_incomplete(client, tmp_path):
    products = write_shop(tmp_path / "shop", 3, seed=1)
    (tmp_path / "shop" / "large.html").write_text("<p>UPC" * 5_000)
    with pytest.raises(htmlql.IncompleteError, match=r"large\.html.*--max-bytes") as caught:
        htmlql.query(CODES, tmp_path / "shop", scheduler=client, max_bytes=20_000)
    assert caught.value.result.rows() == truth(products)


def test_an_address_with_no_scheduler_is_named(inputs, monkeypatch, capsys):
    class Impatient(distributed.Client):
        def __init__(self, address, timeout, **options):
            super().__init__(address, timeout=timeout / 20, **options)

    monkeypatch.setattr(distributed, "Client", Impatient)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        status = main(["run", "-e", CODES, str(inputs[0] / "files"), "--scheduler", address])
    printed, errors = capsys.readouterr()
    assert (status, printed) == (1, "")
    assert f"no Dask scheduler answers at {address}" in errors
    assert "Traceback" not in errors


def test_workers_that_are_killed_midway_lose_nothing(tmp_path, launcher, inputs):
    class KilledAtWork(distributed.WorkerPlugin):
        def transition(self, key, start, finish, **details):
            if finish == "executing":
                os.kill(os.getpid(), signal.SIGKILL)

    def doom(dask_worker):
        dask_worker.plugins["killed-at-work"] = KilledAtWork()

    folder, rows = inputs
    with started(tmp_path, launcher, workers=4) as (cluster, client):
        addresses = {pid: address for address, pid in client.run(os.getpid).items()}
        for victim, source in zip(cluster.workers, ("files", "shop.warc.gz"), strict=False):
            client.run(doom, workers=[addresses[victim.pid]])
            assert htmlql.query(CODES, folder / source, scheduler=client, cache=False).rows() == rows
            assert victim.wait(30) == -signal.SIGKILL
        client.run(doom, workers=[addresses[cluster.workers[2].pid]])
        done = run_command(
            folder, "files", "shop.warc.gz", "--scheduler", cluster.address, "-o", f"{tmp_path}/out/"
        )
        assert done.returncode == 0 and cluster.workers[2].wait(30) == -signal.SIGKILL
        lines = [line for part in (tmp_path / "out").glob("part-*") for line in part.read_text().splitlines()]
        assert sorted(map(str, map(json.loads, lines))) == sorted(map(str, rows * 2))


def test_a_query_inside_a_task_starts_no_processes(client, inputs):
    def count(query, folder):
        import psutil

        children = []
        rows = query.run(
            folder, progress=lambda done, _: done % 500 or children.extend(psutil.Process().children())
        )
        return len(rows), len(children)

    assert client.submit(count, htmlql.compile(CODES), inputs[0] / "files").result() == (PAGES, 0)


def test_a_stream_s_task_takes_a_whole_archive_and_equal_rows_still_merge(client, inputs):
    folder, rows = inputs
    before = sum(batches_done(client).values())
    query = htmlql.compile(CODES, scheduler=client, expect="rows-merged")
    found = list(query.stream(folder / "shop.warc.gz", folder / "files" / "1"))
    assert sorted(map(str, found)) == sorted(map(str, rows))
    assert sum(batches_done(client).values()) - before == 2
