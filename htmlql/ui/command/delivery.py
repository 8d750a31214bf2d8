"""Writing a finished run's answer, unless that would put a worse file in the place of a good one."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from htmlql.facts.model.objects import Object
from htmlql.output.folders import write_under
from htmlql.output.formats import FORMATS
from htmlql.output.ordering import arrange
from htmlql.output.sink import Batch, InColumns, WholeResult
from htmlql.translator.translate import CHECKS
from htmlql.ui.command.output import chosen_format, put_results, reason_to_keep_files
from htmlql.ui.console import say

if TYPE_CHECKING:
    from htmlql import Result


def deliver(result: Result, arguments: argparse.Namespace) -> None:
    is_incomplete = bool(result.problems)
    is_empty = bool(is_incomplete and arguments.output and result._report.is_empty(result.name))
    reason = reason_to_keep_files(
        arguments, is_incomplete=is_incomplete, is_empty=is_empty, has_error=bool(result.errors)
    )
    if reason and (arguments.output or result.files):
        say(f"no file was written, since {reason}", "warning")
        return
    write_quoted_heads(result, arguments)
    if arguments.changes:
        with result._changes(arguments.changes, arguments.key) as changes:
            # A reader that left early has not seen the changes, so the state must not move on.
            if not _put(result, _arranged(result.name, changes, arguments), arguments, alone=True):
                raise BrokenPipeError
    elif result.name not in result.files or arguments.result or arguments.output:
        _put(result, _shown(result, arguments), arguments, alone=bool(arguments.result))


def write_quoted_heads(result: Result, arguments: argparse.Namespace) -> None:
    """A file that is refused becomes one of the result's diagnostics."""
    if result.files:
        folder, guard, is_incomplete = arguments.output_dir, arguments.guard_formulas, bool(result.problems)
        result.diagnostics += write_under(
            folder, result.files, guard_formulas=guard, skip_empty=is_incomplete
        )


def _shown(result: Result, arguments: argparse.Namespace) -> Batch:
    """As columns where the result has them, since that spares building an object for each row."""
    if not arguments.sort and arguments.limit is None and (columns := result._report.columns(result.name)):
        return InColumns(result.name, columns)
    return _arranged(result.name, result.value, arguments)


def _arranged(name: str, value: Object, arguments: argparse.Namespace) -> WholeResult:
    return WholeResult(name, arrange(value, arguments.sort, arguments.limit))


def _put(result: Result, shown: Batch, arguments: argparse.Namespace, *, alone: bool) -> bool:
    """Unless `alone`, a database gets a table for each other result too. False if the reader left early."""
    results = [shown]
    if FORMATS[chosen_format(arguments)].updates_file and not alone:
        others = [name for name in result.names if name not in (result.name, *CHECKS, *result.files)]
        # As for a file, a table keeps its rows when an incomplete run has none.
        kept = [name for name in others if result.problems and result._report.is_empty(name)]
        results += [WholeResult(name, result[name].value) for name in others if name not in kept]
    return put_results(results, arguments)
