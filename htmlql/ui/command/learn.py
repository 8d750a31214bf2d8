"""`htmlql learn`: a wrapper from example values."""

from __future__ import annotations

import argparse

import htmlql
from htmlql.facts.errors import UsageError
from htmlql.ui.command.options import SOURCE_HELP, add_reading_options, session_from
from htmlql.ui.command.output import add_output_file, put_text, refuse_overwriting
from htmlql.ui.console import say, say_each


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s [SOURCE ...] --example PAGE FIELD=VALUE ... [--example ...] [--records] [-o FILE]"
    )
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help=f"pages to check on: {SOURCE_HELP}")
    parser.add_argument(
        "--example",
        dest="examples",
        action="append",
        nargs="+",
        required=True,
        metavar=("PAGE", "FIELD=VALUE"),
        help="values as a page shows them; a repeated FIELD is a list, and FIELD= says that there is none",
    )
    parser.add_argument("--records", action="store_true", help="one record for each repeated row or card")
    add_output_file(parser)
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> int:
    if "wrappers" in arguments:
        raise UsageError("learn reads pages as they are, without --wrapper; to correct one, add an --example")
    examples = [(page, list(map(_pair, words))) for page, *words in arguments.examples]
    refuse_overwriting(arguments, [*arguments.sources, *(page for page, _ in examples)])
    with session_from(arguments) as session:
        wrapper = htmlql.learn(examples, *arguments.sources, records=arguments.records, session=session)
    put_text(wrapper.text, arguments)
    say(str(wrapper.report))
    say_each(wrapper.report.warnings, "warning")
    if wrapper.report.problems:
        raise htmlql.IncompleteError(wrapper.report.problems)
    return 0


def _pair(word: str) -> tuple[str, str]:
    name, equals, value = word.partition("=")
    if not equals:
        raise UsageError(
            f"after --example PAGE come FIELD=VALUE pairs, not {word!r}: "
            "quote a pair that has spaces, and put the other pages before --example"
        )
    return name, value
