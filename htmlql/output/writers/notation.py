"""Object notation."""

from collections.abc import Iterable

from htmlql.facts.model.notation import CM_HEADER, pretty, show
from htmlql.facts.model.objects import LINE_WIDTH
from htmlql.facts.model.records import joined_fields
from htmlql.output.sink import Batch, Sink, simple_columns


def write_text(batches: Iterable[Batch], sink: Sink) -> None:
    for batch in batches:
        sink.write((_one_record_a_line(batch) or pretty(batch.value)) + "\n")


def _one_record_a_line(batch: Batch) -> str | None:
    """`pretty`, a column at a time, for flat records that each fit on a line but do not all fit on one."""
    if not (columns := simple_columns(batch)):
        return None
    records = list(joined_fields(columns, lambda name, value: f"{show(name)} => {show(value)}", ", "))
    if max(map(len, records)) + len("  {},") > LINE_WIDTH or sum(map(len, records)) < LINE_WIDTH:
        return None
    return "{\n  {" + "},\n  {".join(records) + "}\n}"


def write_cm(batches: Iterable[Batch], sink: Sink) -> None:
    """A `.cm` file is read again later, so it states its version."""
    sink.write(f"{CM_HEADER}\n")
    write_text(batches, sink)
