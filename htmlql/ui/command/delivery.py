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
    if result.files:
        result.diagnostics += write_under(
            arguments.output_dir,
            result.files,
            guard_formulas=arguments.guard_formulas,
            skip_empty=is_incomplete,
        )
    if arguments.changes:
        with result._changes(arguments.changes, arguments.key) as changes:
            # A reader that left early has not seen the changes, so the state must not move on.
            if not _put(result, _arranged(result.name, changes, arguments), arguments, alone=True):
                raise BrokenPipeError
    elif result.name not in result.files or arguments.result or arguments.output:
        is_arranged = arguments.sort or arguments.limit is not None
        if (
            not is_arranged
            and (columns_of := result._report.columns)
            and (columns := columns_of(result.name))
        ):
            _put(result, InColumns(result.name, columns), arguments, alone=bool(arguments.result))
        else:
            _put(
                result,
                _arranged(result.name, result.value, arguments),
                arguments,
                alone=bool(arguments.result),
            )


def _arranged(name: str, value: Object, arguments: argparse.Namespace) -> WholeResult:
    return WholeResult(name, arrange(value, arguments.sort, arguments.limit))


def _put(result: Result, shown: Batch, arguments: argparse.Namespace, *, alone: bool) -> bool:
    results = [shown]
    if FORMATS[chosen_format(arguments)].updates_file and not alone:
        others = [name for name in result.names if name not in (result.name, *CHECKS, *result.files)]
        # As for a file, a table keeps its rows when an incomplete run has none.
        kept = [name for name in others if result.problems and result._report.is_empty(name)]
        results += [WholeResult(name, result[name].value) for name in others if name not in kept]
    return put_results(results, arguments)
