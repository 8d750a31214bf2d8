"""`--report`: what a run has to say, as JSON for other programs."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from htmlql.output.whole_files import write_whole

if TYPE_CHECKING:
    from collections.abc import Sequence

    from htmlql.facts.diagnostics import Diagnostic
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
