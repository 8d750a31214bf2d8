"""How much htmlql takes on before it refuses."""

from htmlql.facts.tuples import NamedTuple


class Limits(NamedTuple):
    """Each field is a `Session` argument and a flag: `max_bytes` is `--max-bytes`."""

    max_pages: int = 10_000
    """Pages fetched from the network in one run."""
    max_bytes: int = 200_000_000
    """The size of one document, after decompression."""
    max_nesting: int = 2_000
    """Elements inside one another in markup."""
    max_depth: int = 150
    """Objects inside one another, in a page, in data or in a query."""
    max_slots: int = 5_000_000
    """Slots in the grid of one table."""
    max_facts: int = 10_000_000
    """Facts derived in one run, and also calls of functions."""
    max_rounds: int = 100_000
    """Rounds of one recursion."""


class TooManyFacts(Exception):  # noqa: N818
    """An evaluation went past `max_facts`. The driver turns this into an incomplete run."""
