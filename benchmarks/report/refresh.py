"""python -m htmlql.benchmarks.report.refresh PAGE.rst NAME=RUN.json...: puts saved runs into the manual.

What stands between the comments `.. begin NAME TABLE` and `.. end` is replaced. TABLE may be `conditions`.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping
from pathlib import Path

from htmlql.benchmarks.report.tables import conditions, tables_of
from htmlql.benchmarks.report.text import paragraph, rst_table
from htmlql.benchmarks.results import Results, load_results
from htmlql.facts.errors import HtmlqlError, UsageError
from htmlql.output.whole_files import write_whole

_BLOCK = re.compile(r"^\.\. begin (\S+) (\S+)\n.*?^\.\. end$", re.MULTILINE | re.DOTALL)


def refreshed(page: str, runs: Mapping[str, Results]) -> str:
    if unused := runs.keys() - {name for name, _ in _BLOCK.findall(page)}:
        raise UsageError(f"the page has no place for the run {min(unused)}")

    def block(found: re.Match[str]) -> str:
        name, wanted = found.groups()
        if name not in runs:
            return found[0]
        texts = {table.name: rst_table(table) for table in tables_of(runs[name])}
        texts["conditions"] = paragraph(conditions(runs[name]))
        if wanted not in texts or "faults" in texts:
            raise UsageError(
                f"the run {name} has " + ("faults" if wanted in texts else f"no table of {wanted}")
            )
        return f".. begin {name} {wanted}\n\n{texts[wanted]}\n.. end"

    return _BLOCK.sub(block, page)


def main(page: str, *runs: str) -> None:
    loaded = {name: load_results(file) for name, _, file in (run.partition("=") for run in runs)}
    write_whole(page, refreshed(Path(page).read_text("utf-8"), loaded))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except HtmlqlError as error:
        sys.exit(str(error))
