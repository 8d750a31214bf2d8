"""A folder of parts, with the notes by which a second run knows the query and the parts that are finished.

Readers of such folders, as pyarrow, pass over the names that begin with `_` or `.`.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import SourceError, UsageError
from htmlql.facts.tuples import NamedTuple
from htmlql.output.formats import save
from htmlql.output.sink import SomeRows
from htmlql.output.whole_files import write_whole

FORMAT_VERSION = 1
_NOTES = "_htmlql"


class Finished(NamedTuple):
    rows: int
    diagnostics: list[Diagnostic]


class PartFolder(NamedTuple):
    path: Path
    """Absolute, since workers write here too."""
    format: str
    guard_formulas: bool

    def claim(self, question: str, names: Collection[str]) -> None:
        """Marks the folder as that of `question`, a digest of the query and its options.

        Refuses one that holds another query's parts, other files, or a part that is not among `names`.
        """
        ours = {
            "version": FORMAT_VERSION,
            "question": question,
            "format": self.format,
            "guard": self.guard_formulas,
        }
        try:
            held = [file.name for file in self.path.glob("[!._]*")]
            theirs = self._read("folder")
            if theirs and theirs.get("version", 0) > FORMAT_VERSION:
                raise UsageError(f"a newer htmlql wrote {self.path}: upgrade, or choose another folder")
            if held and theirs != ours:
                kind = "the parts of another query, or of other options" if theirs else "other files"
                raise UsageError(f"{self.path} holds {kind}: empty it, or choose another folder")
            if stale := sorted(name for name in held if name.partition(".")[0] not in names):
                raise UsageError(
                    f"{self.path} holds {len(stale):,} file(s), such as {stale[0]}, that no source "
                    "gives as it now is: remove those, or choose another folder"
                )
            (self.path / _NOTES).mkdir(parents=True, exist_ok=True)
            for note in (self.path / _NOTES).glob("part-*") if theirs != ours else ():
                note.unlink(missing_ok=True)
        except OSError as error:
            raise SourceError(f"cannot write {self.path}: {error.strerror}") from None
        write_whole(self._note("folder"), json.dumps(ours))

    def files(self) -> list[Path]:
        return sorted(self.path.glob(f"part-*.{self.format}"))

    def remove_drafts(self) -> None:
        """Removes the half-written files of workers that were killed."""
        for draft in self.path.glob(".htmlql-*.tmp"):
            with suppress(OSError):
                draft.unlink()

    def finished(self, name: str) -> Finished | None:
        note = self._read(name)
        if not note or (note["rows"] and not self._file(name).exists()):
            return None
        codes = {code.value: code for code in Code}
        return Finished(note["rows"], [Diagnostic(codes[code], *rest) for code, *rest in note["diagnostics"]])

    def write(self, name: str, batches: Iterable[SomeRows]) -> None:
        """Whole or not at all, and in the place of any earlier try."""
        self._note(name).unlink(missing_ok=True)
        save(batches, self._file(name), self.format, guard_formulas=self.guard_formulas)

    def mark_finished(self, name: str, finished: Finished) -> None:
        """Only for a part whose file is there and complete. A rerun makes every unmarked part again."""
        diagnostics = [
            (d.code.value, d.message, d.place, d.hint, d.occurrences) for d in finished.diagnostics
        ]
        write_whole(self._note(name), json.dumps({"rows": finished.rows, "diagnostics": diagnostics}))

    def _file(self, name: str) -> Path:
        return self.path / f"{name}.{self.format}"

    def _note(self, name: str) -> Path:
        return self.path / _NOTES / f"{name}.note"

    def _read(self, name: str) -> dict[str, Any] | None:
        with suppress(FileNotFoundError, NotADirectoryError, ValueError):
            note = json.loads(self._note(name).read_bytes())
            return note if isinstance(note, dict) else None
        return None
