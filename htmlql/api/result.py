"""What a query answers, and the errors that carry a partial answer."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from htmlql.facts.diagnostics import Diagnostic, Severity, texts
from htmlql.facts.errors import HtmlqlError, SourceError, UsageError, did_you_mean, nearest
from htmlql.facts.model.notation import pretty
from htmlql.facts.model.objects import Object
from htmlql.facts.model.plain_data import to_python
from htmlql.output import tables
from htmlql.output.formats import render, save
from htmlql.output.whole_files import write_whole

if TYPE_CHECKING:
    from htmlql.web.summary import Summary


def unknown_result(name: str, names: list[str]) -> UsageError:
    advice = did_you_mean(nearest(name, names), otherwise=f"it has {', '.join(names)}")
    return UsageError(f"the query has no result `{name}`; {advice}")


class Report(NamedTuple):
    """What all the results of one run share."""

    values: Mapping[str, Callable[[], Object]]
    files: dict[str, Object | bytes]
    summary: Summary
    diagnostics: list[Diagnostic]


class Result:
    """One result of a run. `result["name"]` is another of the same run."""

    def __init__(self, name: str, report: Report) -> None:
        self.name = name
        self.names = list(report.values)
        self.diagnostics = report.diagnostics
        """All that the run has to say, each with its `code`, `severity`, `place`, `message` and `hint`."""
        self.warnings = texts(self.diagnostics, Severity.WARNING, Severity.DOUBT)
        self.warnings += [f"hint: {hint}" for hint in texts(self.diagnostics, Severity.HINT)]
        """Values that could not be computed, hints, and the members of the result `warning`."""
        self.errors = texts(self.diagnostics, Severity.ERROR)
        """The members of the result `error`."""
        self.problems = texts(self.diagnostics, Severity.INCOMPLETE)
        """Why the answer is incomplete. Empty if it is complete."""
        self.summary = report.summary
        """How many pages were `local`, `fetched`, `cached`, `skipped` and `failed`."""
        self.files = report.files
        """For each quoted head, its object or the bytes that it copies."""
        self._report = report

    @property
    def value(self) -> Object:
        """The HTML-CM object."""
        return self._report.values[self.name]()

    @overload
    def __getitem__(self, key: str) -> Result: ...

    @overload
    def __getitem__(self, key: int | slice) -> Any: ...

    def __getitem__(self, key: str | int | slice) -> Any:
        """Another result by its name, or rows by their numbers."""
        if not isinstance(key, str):
            return self._rows[key]
        if key not in self.names:
            raise unknown_result(key, self.names)
        return Result(key, self._report)

    @cached_property
    def _rows(self) -> list[Any]:
        return self.rows()

    def to_python(self) -> Any:
        """Dictionaries, lists, texts and numbers, as `--format json` gives."""
        return to_python(self.value)

    def rows(self) -> list[Any]:
        """One Python value for each member, as `--format jsonl` gives."""
        return tables.rows(self.value)

    def to_csv(self, path: str | os.PathLike[str] | None = None, *, guard_formulas: bool = True) -> str:
        """The CSV text, which is also written to `path` if there is one."""
        text = render(self.value, "csv", guard_formulas=guard_formulas).decode()
        if path is not None:
            write_whole(path, text)
        return text

    def to_json(self, path: str | os.PathLike[str] | None = None) -> str:
        """The JSON text, with exact decimals, which is also written to `path` if there is one."""
        text = render(self.value, "json").decode()
        if path is not None:
            write_whole(path, text)
        return text

    def to_pandas(self) -> Any:
        """A data frame with the columns of `to_csv`."""
        return tables.to_pandas(self.value)

    def write_files(self, folder: str | os.PathLike[str] = ".", *, guard_formulas: bool = True) -> None:
        """Writes each quoted head under `folder`, in the format of its extension."""
        for name, content in self.files.items():
            path = os.path.join(folder, name)
            try:
                os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
            except OSError as fault:
                raise SourceError(f"cannot write {path}: {fault.strerror}") from None
            if isinstance(content, bytes):
                write_whole(path, content)
            else:
                save(content, path, guard_formulas=guard_formulas)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.rows())

    def __len__(self) -> int:
        return len(tables.row_objects(self.value))

    def __str__(self) -> str:
        return pretty(self.value)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from htmlql.output.writers.html_page import to_html

        return to_html(self.value)


class _AnsweredError(HtmlqlError):
    _opening = ""

    def __init__(self, reasons: list[str], result: Result | None = None) -> None:
        super().__init__(reasons)
        self.reasons = reasons
        self.result = result
        """What was answered all the same."""

    def __str__(self) -> str:
        return self._opening + "; ".join(self.reasons)


class IncompleteError(_AnsweredError):
    """A page that was needed failed, or a limit cut the run short."""

    exit_status = 3
    _opening = "the answer is incomplete: "


class CheckError(_AnsweredError):
    """An `error` rule fired."""

    exit_status = 4
    _opening = "an error rule fired: "
