"""What a query answers, and the errors that carry a partial answer."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, overload

from htmlql.facts.diagnostics import Code, Diagnostic, Severity, texts
from htmlql.facts.errors import INCOMPLETE, HtmlqlError, UsageError, did_you_mean, nearest
from htmlql.facts.model.objects import Object, pretty
from htmlql.facts.model.plain_data import to_python
from htmlql.facts.model.records import Columns
from htmlql.facts.tuples import NamedTuple
from htmlql.output import tables
from htmlql.output.extras import require
from htmlql.output.folders import write_under
from htmlql.output.formats import render
from htmlql.output.sink import WholeResult
from htmlql.output.whole_files import write_whole

if TYPE_CHECKING:
    from htmlql.web.summary import Summary


def unknown_result(name: str, names: list[str]) -> UsageError:
    advice = did_you_mean(nearest(name, names), otherwise=f"it has {', '.join(names)}")
    return UsageError(f"the query has no result `{name}`; {advice}")


class Report(NamedTuple):
    """What all the results of one run share."""

    values: Mapping[str, Callable[[], Object]]
    files: Mapping[str, Object | bytes]
    """A copied document is read from disk only when it is looked up."""
    summary: Summary
    diagnostics: Callable[[], list[Diagnostic]]
    is_empty: Callable[[str], bool]
    """Whether nothing matched for a result, which may still hold a count of 0."""
    columns: Callable[[str], Columns | None]
    """The columns of a result of many flat records, which are quicker to write than its value."""


class Result:
    """One result of a run. `result["name"]` is another of the same run."""

    def __init__(self, name: str, report: Report) -> None:
        self.name = name
        self.names = list(report.values)
        self.summary = report.summary
        """How many pages were `local`, `fetched`, `cached`, `skipped` and `failed`."""
        self.files = report.files
        """For each quoted head, its object or the bytes that it copies."""
        self._report = report

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        """All that the run has to say, each with its `code`, `severity`, `place`, `message` and `hint`."""
        return self._report.diagnostics()

    @property
    def warnings(self) -> list[str]:
        """Doubts, values that could not be computed, the members of the result `warning`, and hints."""
        hints = [f"hint: {hint}" for hint in texts(self.diagnostics, Severity.HINT)]
        return texts(self.diagnostics, Severity.WARNING, Severity.DOUBT) + hints

    @property
    def errors(self) -> list[str]:
        """The members of the result `error`."""
        return texts(self.diagnostics, Severity.ERROR)

    @property
    def problems(self) -> list[str]:
        """Why the answer is incomplete. Empty if it is complete."""
        return texts(self.diagnostics, Severity.INCOMPLETE)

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

    def rows(self, *, types: bool = False) -> list[Any]:
        """A Python value for each member, as `--format jsonl` gives. With `types`, `true` is `True`."""
        if not types:
            return tables.rows(self.value)
        from htmlql.output.data_frames import with_booleans

        return with_booleans(tables.rows(self.value))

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

    def to_pandas(self, *, types: bool = False) -> Any:
        """A data frame with the columns of `to_csv`.

        With `types`, a column whose every cell is a number, a date or a boolean gets that type.
        """
        from htmlql.output.data_frames import to_pandas

        return to_pandas(self.value, types=types)

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` with the columns of `to_csv`, which Polars and DuckDB read too."""
        require("pyarrow", "an Arrow table")
        from htmlql.output.writers.parquet import arrow_reader

        return arrow_reader([WholeResult(self.name, self.value)]).read_all()

    def changes(
        self, state: str | os.PathLike[str], key: str | Sequence[str], *, commit: bool = True
    ) -> Result:
        """The rows added, removed or changed since the last call with this `state` file.

        Without `commit` the state stays as it is, so that it can move on once the changes are delivered.
        """
        with self._changes(state, key, commit) as changes:
            return of_values(self.name, {self.name: changes}, {}, self.summary, self.diagnostics)

    def _changes(
        self, state: str | os.PathLike[str], key: str | Sequence[str], commit: bool = True
    ) -> AbstractContextManager[Object]:
        from htmlql.output.changes import changes_since

        is_cut_short = any(each.code == Code.CHAIN_BROKEN for each in self.diagnostics)
        is_whole = not (self.problems or self.errors or is_cut_short)
        return changes_since(state, self.value, key, self.name, is_whole, commit and not self.errors)

    def write_files(self, folder: str | os.PathLike[str] = ".", *, guard_formulas: bool = True) -> None:
        """Writes each quoted head under `folder`, in the format of its extension.

        Raises `IncompleteError` at the end if a name was refused, as one that leaves the folder is.
        """
        if refused := write_under(
            folder, self.files, guard_formulas=guard_formulas, skip_empty=bool(self.problems)
        ):
            raise IncompleteError(list(map(str, refused)), self)

    def __reduce__(self) -> tuple[Callable[..., Result], tuple[Any, ...]]:
        """The run cannot be pickled, so its values are computed now."""
        report = self._report
        values = {name: value() for name, value in report.values.items()}
        return of_values, (self.name, values, dict(report.files), report.summary, self.diagnostics)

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


def of_values(
    name: str,
    values: Mapping[str, Object],
    files: Mapping[str, Object | bytes],
    summary: Summary,
    diagnostics: list[Diagnostic],
) -> Result:
    """A result made from finished values instead of a run, as for tables, changes and unpickling."""
    getters = {each: partial(values.get, each) for each in values}
    report = Report(
        getters, files, summary, lambda: diagnostics, lambda each: not values[each], lambda _: None
    )
    return Result(name, report)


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

    exit_status = INCOMPLETE
    _opening = "the answer is incomplete: "


class CheckError(_AnsweredError):
    """An `error` rule fired."""

    exit_status = 4
    _opening = "an error rule fired: "
