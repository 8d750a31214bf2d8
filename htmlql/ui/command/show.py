"""`htmlql show`: pages as HTML-CM."""

from __future__ import annotations

import argparse

from htmlql.facts.model.notation import CM_HEADER, web_object
from htmlql.facts.model.objects import Attributed, List, Object
from htmlql.ui.command.output import add_output_options, check_output, chosen_format, put_object, put_text
from htmlql.ui.command.sources import add_page_arguments, with_pages


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_options(parser)
    add_page_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    check_output(arguments)
    return with_pages(arguments, lambda pages: _put(pages, arguments))


def _put(pages: dict[str, Object], arguments: argparse.Namespace) -> None:
    if len(pages) == 1:
        # Patterns are written in the notation, so that is what a person needs to see.
        put_object(next(iter(pages.values())), arguments, tables=False)
    elif chosen_format(arguments) == "text":
        put_text("\n".join([CM_HEADER, *map(web_object, pages, pages.values()), ""]), arguments)
    else:
        put_object(List(map(Attributed, pages, pages.values())), arguments)
