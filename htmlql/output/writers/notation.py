"""Object notation."""

from htmlql.facts.model.notation import CM_HEADER, pretty
from htmlql.facts.model.objects import Object
from htmlql.output.sink import Sink


def write_text(value: Object, sink: Sink) -> None:
    sink.write(pretty(value) + "\n")


def write_cm(value: Object, sink: Sink) -> None:
    """A `.cm` file is read again later, so it states its version."""
    sink.write(f"{CM_HEADER}\n{pretty(value)}\n")
