"""A stream's sources, a slice at a time: archives only as far as they are read, and data files in pieces."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby, islice
from typing import TYPE_CHECKING

from htmlql.driver.streaming.scratch import DiskDict, Scratch
from htmlql.driver.streaming.stage import MOST_ROWS
from htmlql.web.sources import pieces
from htmlql.web.sources.pieces import Piece

if TYPE_CHECKING:
    from htmlql.web.visit import Visit

FEW = 8
"""The size of a first slice where the first rows should come soon. Later slices double."""


def source_slices(
    visit: Visit, scratch: Scratch, first_size: int, as_piece: Callable[[str], Piece | None]
) -> Iterator[list[str]]:
    """To keep memory flat, the visit forgets a piece or an archive's page when the next slice is taken."""
    for piece, addresses in groupby(visit.sources, as_piece):
        yield from piece_slices(visit, piece) if piece else slices(addresses, first_size)
    given = visit.given
    if not given.unopened:
        return
    from htmlql.web.sources.warc import Archives

    archives = given.archives = given.archives or Archives(partial(DiskDict, scratch))
    for found in slices(archives.as_they_come(given.unopened), FEW):
        yield from _for_now(visit, [address for address in found if address not in given.addresses])


def piece_slices(visit: Visit, whole: Piece) -> Iterator[list[str]]:
    for piece in whole.cut(pieces.PIECE_BYTES):
        visit.given.documents[piece.address] = piece.document()
        yield from _for_now(visit, [piece.address])
        del visit.given.documents[piece.address]


def _for_now(visit: Visit, addresses: list[str]) -> Iterator[list[str]]:
    visit.given.addresses.update(dict.fromkeys(addresses))
    yield addresses
    visit.summary.forget(addresses)
    for address in addresses:
        del visit.given.addresses[address]


def slices(addresses: Iterable[str], size: int) -> Iterator[list[str]]:
    remaining = iter(addresses)
    while found := list(islice(remaining, size)):
        yield found
        size = min(2 * size, MOST_ROWS)
