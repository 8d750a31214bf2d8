"""Where a writer puts its output."""

from typing import BinaryIO, NamedTuple


class Sink(NamedTuple):
    stream: BinaryIO
    guard_formulas: bool = True

    def write(self, text: str) -> None:
        self.stream.write(text.encode(errors="backslashreplace"))
