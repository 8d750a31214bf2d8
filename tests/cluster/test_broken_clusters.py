"""A cluster that cannot do the work gets a message, where Dask alone would wait for ever."""

import threading

import pytest

import htmlql
from htmlql.benchmarks.cluster import local_cluster
from htmlql.driver import cluster as reaching

distributed = pytest.importorskip("distributed")


def ask(client):
    return htmlql.query("out : {$P} :- $U : {Price => $P}.", htmlql.Page("<b>Price:</b> 6"), scheduler=client)


def test_a_cluster_that_falls_apart(launcher, tmp_path, monkeypatch):
    with (
        local_cluster(launcher, tmp_path, workers=1) as cluster,
        distributed.Client(cluster.address, timeout=2, set_as_default=False) as client,
    ):
        assert ask(client).rows() == ["6"]

        client.run(exec, "import distributed.versions as v; v._version_cached = lambda package: None")
        with pytest.raises(htmlql.SourceError, match=r"tcp://127.0.0.1:\d+ has no htmlql"):
            ask(client)

        client.retire_workers(list(client.nthreads()))
        with monkeypatch.context() as patch, pytest.raises(htmlql.SourceError, match="has no workers"):
            patch.setattr(reaching, "PATIENCE", 0.2)
            ask(client)

        threading.Timer(1, cluster.scheduler.kill).start()
        with pytest.raises(htmlql.SourceError, match="connection to the Dask scheduler is closed"):
            ask(client)


def test_anything_else_as_a_scheduler_is_refused():
    with pytest.raises(htmlql.UsageError, match="an address or a Dask client"):
        ask(8786)
