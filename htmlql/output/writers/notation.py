"""Object notation."""

from collections.abc import Iterable

from htmlql.facts.model.notation import CM_HEADER, pretty
from htmlql.output.sink import Batch, Sink


def write_text(batches: Iterable[Batch], sink: Sink) -> None:
    for batch in batches:
        sink.write(pretty(batch.value) + "\n")


def write_cm(batches: Iterable[Batch], sink: Sink) -> None:
    """A `.cm` file is read again later, so it states its version."""
    sink.write(f"{CM_HEADER}\n")
    write_text(batches, sink)
