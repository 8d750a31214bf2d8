"""`--report`: what a run has to say, as JSON for other programs."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import HtmlqlError
from htmlql.output.whole_files import write_whole
from htmlql.ui.console import INTERRUPTED
from htmlql.web.summary import Summary

REPORT_VERSION = 1
_FATES = ("local", "fetched", "cached", "skipped", "failed")


def write_report(path: str, status: int, diagnostics: Sequence[Diagnostic], summary: Summary) -> None:
    report = {
        "version": REPORT_VERSION,
        "exit_status": status,
        "diagnostics": [
            {
                name: getattr(each, name)
                for name in ("code", "severity", "place", "message", "hint", "occurrences")
            }
            for each in diagnostics
        ],
        "pages": {fate: getattr(summary, fate) for fate in _FATES},
        "skipped": dict(sorted(summary.skips.items())),
        "failed": dict(sorted(summary.failures.items())),
    }
    write_whole(path, json.dumps(report, indent=2) + "\n")


def write_failure(path: str, error: BaseException) -> None:
    """Replaces the last run's report, which would pass for this one's."""
    if isinstance(error, KeyboardInterrupt):
        status, message = INTERRUPTED, "interrupted"
    else:
        status, message = (error if isinstance(error, HtmlqlError) else HtmlqlError).exit_status, str(error)
    with suppress(HtmlqlError, OSError):  # The run's own error is the one to tell.
        write_report(path, status, [Diagnostic(Code.RUN_FAILED, message)], Summary())
