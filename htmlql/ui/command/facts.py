"""`htmlql facts`: pages as the facts that clauses read."""

from __future__ import annotations

import argparse

from htmlql.facts.model.objects import Object
from htmlql.facts.predicates.flatten import fact_lines
from htmlql.facts.predicates.tree import Tree
from htmlql.ui.command.output import add_output_file, put_text
from htmlql.ui.command.sources import add_page_arguments, with_pages


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_file(parser)
    add_page_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    def put(pages: dict[str, Object]) -> None:
        tree = Tree()
        lines = (line for url, value in pages.items() for line in fact_lines(url, value, tree))
        put_text("".join(f"{line}\n" for line in lines), arguments)

    return with_pages(arguments, put)
