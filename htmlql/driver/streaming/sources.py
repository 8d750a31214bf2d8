"""A stream's sources, a slice at a time. An archive is indexed only as far as it has been read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from htmlql.driver.streaming.scratch import DiskDict, Scratch
from htmlql.driver.streaming.stage import MOST_ROWS

if TYPE_CHECKING:
    from htmlql.web.visit import Visit

FEW = 8


def source_slices(visit: Visit, scratch: Scratch, first_size: int) -> Iterator[list[str]]:
    """The visit knows an archive's pages as sources only until the next slice is asked for."""
    yield from _slices(visit.sources, first_size)
    given = visit.given
    if not given.unopened:
        return
    from htmlql.web.sources.warc import Archives

    archives = given.archives = given.archives or Archives(partial(DiskDict, scratch))
    for addresses in _slices((page for path in given.unopened for page in archives.pages(path)), FEW):
        new = [address for address in addresses if address not in given.addresses]
        given.addresses.update(dict.fromkeys(new))
        yield new
        visit.summary.forget(new)
        for address in new:
            del given.addresses[address]


def _slices(addresses: Iterable[str], size: int) -> Iterator[list[str]]:
    remaining = iter(addresses)
    while found := list(islice(remaining, size)):
        yield found
        size = min(2 * size, MOST_ROWS)
