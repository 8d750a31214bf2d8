"""`column-repeated`: a pattern picks a cell by a heading that its table has twice."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from htmlql.driver.doubts.survey import quoted
from htmlql.driver.run import Run, complaint_about
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.model.notation import show
from htmlql.translator.passes.find_constants import picked_cells
from htmlql.translator.syntax import Rule, variables_in


def repeated_columns(run: Run, rules: Iterable[Rule]) -> Iterator[Diagnostic]:
    """A page's own warning has only the heading, as its message. This finds the pattern, and adds a hint."""
    pages = {
        warning.message: sorted(addresses)
        for warning, addresses in run.pages.warnings.items()
        if warning.code == Code.COLUMN_REPEATED
    }
    for rule in rules if pages else ():
        for heading, cell in picked_cells(rule):
            if addresses := pages.pop(heading, None):
                value = f"${variables_in(cell.value)[0].name}"
                beside = quoted(f"[Other => $, {cell.span.text}]")
                hint = f"take `first({value})` or `last({value})`, or name the column before it: {beside}"
                message = f"rows have the heading {show(heading)} twice, so both match"
                doubt = cell.span.diagnostic(Code.COLUMN_REPEATED, complaint_about(message, addresses), hint)
                yield doubt._replace(occurrences=len(addresses))
