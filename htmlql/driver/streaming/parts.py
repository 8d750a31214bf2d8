"""Dividing sources into parts, each of which one worker streams by itself."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from htmlql.driver.streaming.sources import slices
from htmlql.driver.streaming.stage import MOST_ROWS
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.tuples import NamedTuple
from htmlql.web.addresses import file_address, path_of
from htmlql.web.sources.pieces import Piece

if TYPE_CHECKING:
    from htmlql.web.visit import Visit

PART_BYTES = 32_000_000
"""The size of the stretches into which a data file is cut."""
_LISTED = 20


class Part(NamedTuple):
    """An archive, a batch of files, or a stretch of one data file."""

    paths: tuple[str, ...]
    piece: Piece | None = None

    @property
    def address(self) -> str:
        """For messages."""
        more = f" (and {len(self.paths) - 1:,} more)" if len(self.paths) > 1 else ""
        return self.piece.address if self.piece else file_address(self.paths[0]) + more

    @property
    def name(self) -> str:
        """A digest of the files' paths, sizes and times, so that a changed source gives another name."""
        from hashlib import sha256

        states = [(path, *_state(path)) for path in self.paths]
        return "part-" + sha256(ascii((states, self.piece)).encode()).hexdigest()[:16]


def _state(path: str) -> tuple[int, int]:
    try:
        found = os.stat(path)
    except OSError:
        return 0, 0  # Whoever reads it reports this.
    return found.st_size, found.st_mtime_ns


def is_divisible(visit: Visit) -> bool:
    """Whether a worker can open every source by its path alone."""
    given = visit.given
    is_local = all(address.startswith("file:") for address in visit.sources)
    return is_local and not (given.documents or given.archives or given.saved_from)


def parts_of(visit: Visit, as_piece: Callable[[str], Piece | None]) -> Iterator[Part]:
    for whole, addresses in groupby(visit.sources, as_piece):
        if whole:
            yield from (Part((path_of(whole.file),), piece) for piece in whole.cut(PART_BYTES))
        else:
            yield from (Part(tuple(map(path_of, batch))) for batch in slices(addresses, MOST_ROWS))
    yield from (Part((path,)) for path in visit.given.unopened)


class Remarks:
    """What the parts had to say, with each kind said once."""

    def __init__(self) -> None:
        self._firsts: dict[object, Diagnostic] = {}
        self._parts: Counter[object] = Counter()
        self._occurrences: Counter[object] = Counter()
        self._kinds: Counter[Code] = Counter()
        self._parts_with_rows = 0

    def add(self, diagnostics: Iterable[Diagnostic], rows: int) -> None:
        self._parts_with_rows += rows > 0
        for each in diagnostics:
            kind = (each.code, each.place, each.hint) if each.place or each.hint else each
            if kind not in self._firsts:
                self._kinds[each.code] += 1
                if self._kinds[each.code] > _LISTED:
                    kind = each = Diagnostic(each.code, f"other parts have more of this kind ({each.code})")
            self._firsts[kind] = min(each, self._firsts.get(kind, each))
            self._parts[kind] += 1
            self._occurrences[kind] += each.occurrences

    def __iter__(self) -> Iterator[Diagnostic]:
        for kind, first in sorted(self._firsts.items(), key=lambda pair: pair[1]):
            others = self._parts[kind] - 1
            if first.code is Code.FIELD_NEVER_FOUND and self._parts[kind] < self._parts_with_rows:
                continue
            if others and (first.place or first.hint):
                first = first._replace(message=f"{first.message} (likewise in {others:,} more of the parts)")
            yield first._replace(occurrences=self._occurrences[kind])
