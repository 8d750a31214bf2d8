"""Names for predicates and variables: close to the query's own, but always safe Python identifiers."""

from __future__ import annotations

import builtins
import keyword
import re
import unicodedata
from collections.abc import Iterable

# pyDatalog takes these for Python's own.
_PYTHON = frozenset({*dir(builtins), *keyword.kwlist, "sum_", "len_", "min_", "max_", "_"})


def _ascii(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^A-Za-z0-9]+", "_", plain.replace("'", "_prime"))[:48].strip("_")


class Names:
    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._taken = {*_PYTHON, *reserved}
        self._counts: dict[str, int] = {}

    def predicate(self, *words: str) -> str:
        name = "_".join(filter(None, map(_ascii, words))).lower()
        return self._unique(name if name[:1].isalpha() else f"result_{name}".rstrip("_"), "_")

    def variable(self, text: str) -> str:
        name = _ascii(text)
        return self._unique(name[0].upper() + name[1:] if name[:1].isalpha() else f"V{name}", "")

    def _unique(self, stem: str, joint: str) -> str:
        name = stem
        while name in self._taken:
            self._counts[stem] = self._counts.get(stem, 1) + 1
            name = f"{stem}{'_' if stem[-1].isdigit() else joint}{self._counts[stem]}"
        self._taken.add(name)
        return name
