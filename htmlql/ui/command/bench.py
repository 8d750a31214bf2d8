"""`htmlql bench`: the benchmark suite."""

from __future__ import annotations

import argparse
import math
import os
from pathlib import Path

from htmlql import CheckError, IncompleteError
from htmlql.benchmarks.catalogue import DEBIAN_MANUAL, Inputs, catalogue, choose
from htmlql.benchmarks.plan import PEERS, VARIANTS
from htmlql.benchmarks.report.html_report import as_html
from htmlql.benchmarks.report.tables import Table
from htmlql.benchmarks.report.text import as_rst, as_text, text_table
from htmlql.benchmarks.results import Results, load_results
from htmlql.benchmarks.suite import Settings, Suite
from htmlql.benchmarks.workloads.scale_out import ON_DASK
from htmlql.facts.errors import SourceError, UsageError
from htmlql.output.whole_files import write_whole
from htmlql.ui.command.options import whole_number
from htmlql.ui.command.output import output_file
from htmlql.ui.command.stopping import stops_as_interruptions
from htmlql.ui.console import say, write

_PROGRAMS = (*VARIANTS, ON_DASK, *PEERS)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    usual = Settings()
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help="a name, a group, or a pattern such as 'crawl*'")
    add("--list", action="store_true", help="list the workloads, and run nothing")
    add("--only", type=_programs, action="extend", metavar="A,B", help=f"of {', '.join(_PROGRAMS)}")
    add("--scale", type=_positive, default=usual.scale, metavar="FACTOR", help="multiply the inputs' sizes")
    add("--seed", type=int, default=usual.seed, metavar="N", help="generate other inputs")
    add("--repeat", type=whole_number, metavar="N", help="give the median of N runs (default: 1; targets 3)")
    add("--timeout", type=_positive, default=usual.timeout, metavar="SECONDS", help="stop a longer run")
    add("--keep", metavar="DIR", help="make the inputs in this new folder, and leave them")

    add = parser.add_argument_group("real pages").add_argument
    add("--pages", type=_folder, metavar="DIR", help="run on your own HTML files")
    add("--query", type=_file, metavar="FILE", help="with --pages, time this query too")
    add("--corpora", type=_folder, metavar="DIR", help="measure the targets on the public corpora here")
    add("--manual", type=_folder, metavar="DIR", help=f"PostgreSQL's (default: {DEBIAN_MANUAL})")

    add = parser.add_argument_group("output").add_argument
    add(
        "--format", type=str.lower, choices=("text", "json", "rst"), default="text", help="of standard output"
    )
    add("--json", type=output_file, default=False, metavar="FILE", help="save the run; - prints it")
    add("--html", type=output_file, metavar="FILE", help="write a report with charts")
    add("--compare", metavar="FILE", help="show the changes since a saved run")
    add("--load", metavar="FILE", help="report a saved run, and run nothing")
    parser.epilog = "exit status: 0 every answer was right, 3 a run failed, 4 an answer was wrong"


def run(arguments: argparse.Namespace) -> int:
    if arguments.query and not arguments.pages:
        raise UsageError("--query runs on your own pages: give their folder with --pages")
    inputs = Inputs(arguments.corpora, arguments.manual or DEBIAN_MANUAL, arguments.pages, arguments.query)
    if arguments.list:
        listed = choose(arguments.workloads, inputs) if arguments.workloads else catalogue(inputs)
        rows = [[each.name, each.group, each.about] for each in listed]
        write(text_table(Table("workloads", "", "", ["workload", "group", "what it does"], rows)))
        return 0
    earlier = load_results(arguments.compare) if arguments.compare else None
    if arguments.load:
        if arguments.workloads or arguments.corpora or arguments.pages:
            raise UsageError("--load runs nothing, so it takes no workloads and no pages")
        return _report(load_results(arguments.load), earlier, arguments)
    workloads = choose(arguments.workloads, inputs)
    settings = Settings(
        arguments.seed, arguments.scale, arguments.repeat, arguments.timeout, arguments.only or ()
    )
    suite = Suite(settings, say)
    try:
        # The programs are in sessions of their own, so only an orderly end stops them and removes the inputs.
        with stops_as_interruptions():
            suite.run(workloads, _new_folder(arguments.keep) if arguments.keep else None)
    except KeyboardInterrupt:
        # A saved run is not replaced by part of one.
        suite.results.left_out.append("the rest: the run was interrupted, and no file was written")
        say(as_text(suite.results))
        raise
    if not (suite.results.measured or suite.results.accuracy):
        reasons = (
            "; ".join(suite.results.left_out) or "these workloads have none of the programs after --only"
        )
        raise SourceError(f"nothing was measured: {reasons}")
    return _report(suite.results, earlier, arguments)


def _report(results: Results, earlier: Results | None, arguments: argparse.Namespace) -> int:
    try:
        if arguments.json:
            write_whole(arguments.json, results.to_json())
        if arguments.html:
            write_whole(arguments.html, as_html(results, earlier))
    finally:
        shown = as_rst if arguments.format == "rst" else as_text
        prints_json = arguments.format == "json" or arguments.json is None  # `output_file` makes `-` None.
        write(results.to_json() if prints_json else shown(results, earlier))
    # A peer's fault is reported, but says nothing of htmlql.
    statuses = {timing.status for _, timing in results.faults() if timing.program not in PEERS}
    if "wrong" in statuses:
        return CheckError.exit_status
    return IncompleteError.exit_status if statuses else 0


def _programs(text: str) -> list[str]:
    names = [name.strip().lower() for name in text.split(",")]
    for name in names:
        if name not in _PROGRAMS:
            raise argparse.ArgumentTypeError(f"a program is one of {', '.join(_PROGRAMS)}, not {name!r}")
    return names


def _positive(text: str) -> float:
    try:
        if 0 < (number := float(text)) < math.inf:
            return number
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number above 0, such as 0.5 or 10, not {text!r}")


def _folder(text: str) -> Path:
    if not os.path.isdir(text):
        raise SourceError(f"{text}: no such folder")
    return Path(text).resolve()


def _file(text: str) -> Path:
    if not os.path.isfile(text):
        raise SourceError(f"{text}: no such file")
    return Path(text).resolve()


def _new_folder(text: str) -> Path:
    folder = Path(text)
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise SourceError(f"--keep needs a new or empty folder, and {text} has files in it")
    return folder
