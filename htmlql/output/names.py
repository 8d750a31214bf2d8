"""Makes the names of columns, tables and sheets distinct. SQLite and Excel ignore their case."""

from collections.abc import Iterable
from itertools import count


def distinct_names(names: Iterable[str], longest: int | None = None) -> list[str]:
    """A name that is taken is numbered: `Goals`, `goals 2`."""
    taken: dict[str, str] = {}
    for name in names:
        for number in count(1):
            suffix = f" {number}" if number > 1 else ""
            numbered = (name if longest is None else name[: longest - len(suffix)]) + suffix
            if numbered.casefold() not in taken:
                taken[numbered.casefold()] = numbered
                break
    return list(taken.values())
