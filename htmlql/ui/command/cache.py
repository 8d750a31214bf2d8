"""`htmlql cache`: inspect or empty the page repository."""

from __future__ import annotations

import argparse
import json
import os
from contextlib import closing
from datetime import UTC, datetime

from htmlql.facts.errors import SourceError
from htmlql.ui.console import say, write
from htmlql.web.repository import upkeep
from htmlql.web.repository.database import FORMAT_VERSION, Database, database_in
from htmlql.web.settings import WebSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        default="info",
        choices=("info", "list", "clear"),
        help="check it and give its size (the default), list its replies, or empty it",
    )
    parser.add_argument(
        "--cache", default=True, metavar="DIR", help="its folder (default: your cache folder)"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(arguments: argparse.Namespace) -> int:
    settings = WebSettings(cache=arguments.cache)
    folder = settings.cache_folder()
    if arguments.cache is not True and not os.path.isdir(folder):
        raise SourceError(f"{arguments.cache}: no such folder")
    with closing(database_in(folder, settings.max_cache_bytes)) as database:
        if arguments.action == "clear":
            upkeep.clear(database)
            say(f"cleared {database.path}")
        else:
            write((_info if arguments.action == "info" else _list)(database, arguments.format == "json"))
    return 0


def _info(database: Database, as_json: bool) -> str:
    facts = {"file": database.path, "format": FORMAT_VERSION, **upkeep.contents(database)._asdict()}
    if as_json:
        return json.dumps(facts, indent=2) + "\n"
    return "".join(f"{name:<8} {value}\n" for name, value in facts.items())


def _list(database: Database, as_json: bool) -> str:
    replies = [
        reply._asdict() | {"stored": f"{datetime.fromtimestamp(reply.stored, UTC):%Y-%m-%dT%H:%M:%SZ}"}
        for reply in upkeep.listing(database)
    ]
    if as_json:
        return json.dumps(replies, indent=2) + "\n"
    return "".join("{stored}  {status}  {bytes:>9}  {url}\n".format_map(reply) for reply in replies)
