"""Reaching a Dask cluster, and saying what is wrong with one where Dask would wait for ever."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

from htmlql.facts.errors import SourceError, UsageError

PATIENCE = 60
"""Seconds without an answer, after which a cluster that has no workers is given up."""


def client_for(scheduler: Any, stack: ExitStack) -> Any:
    """`scheduler` is an address, a client or None."""
    if scheduler is None:
        return None
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--scheduler needs Dask: install htmlql with its `dask` extra") from None
    if not isinstance(scheduler, str | Client):
        raise UsageError(f"scheduler is an address or a Dask client, not {type(scheduler).__name__}")
    client = scheduler
    if isinstance(scheduler, str):
        try:
            client = stack.enter_context(Client(scheduler, timeout=10, set_as_default=False))  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as fault:
            raise SourceError(f"no Dask scheduler answers at {scheduler}: {fault}") from None
    _check_versions(client)
    return client


def check_workers(client: Any) -> None:
    if not _running(client).nthreads():
        raise SourceError(f"the Dask cluster has no workers: start `dask worker {client.scheduler.address}`")


def lost() -> SourceError:
    return SourceError("the connection to the Dask scheduler is closed")


def _running(client: Any) -> Any:
    if client.status != "running":
        raise lost()
    return client


def _check_versions(client: Any) -> None:
    """A worker without htmlql dies at its first batch, and one with another version could answer wrongly."""
    found = _running(client).get_versions(packages=["htmlql"])
    ours = found["client"]["packages"]["htmlql"]
    for name, versions in {"the scheduler": found["scheduler"], **found["workers"]}.items():
        if (theirs := versions["packages"]["htmlql"]) != ours:
            has = f"htmlql {theirs}" if theirs else "no htmlql"
            raise SourceError(f"in the Dask cluster, {name} has {has}: install version {ours} there")
