"""`htmlql serve`: the workbench, in a browser."""

from __future__ import annotations

import argparse
import logging
import secrets
import signal
import socket
import sys
import webbrowser
from contextlib import closing

from waitress import create_server

from htmlql.facts.errors import SourceError, UsageError
from htmlql.ui.command.options import add_session_options, session_from
from htmlql.ui.command.queries import add_query_arguments, query_from
from htmlql.ui.console import say, write
from htmlql.ui.workbench.launch import Launch
from htmlql.ui.workbench.server import make_app
from htmlql.ui.workbench.supervisor import Supervisor

_LOOPBACK = "127.0.0.1"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_query_arguments(parser)
    parser.usage = "%(prog)s [QUERY.hql | -e TEXT] [SOURCE ...] [OPTION ...]"
    parser.add_argument(
        "--port", type=int, default=0, metavar="N", help="listen here (default: any free port)"
    )
    parser.add_argument("--open", action="store_true", help="also open the address in your browser")
    add_session_options(parser)


def run(arguments: argparse.Namespace) -> int:
    launch = _launch(arguments)
    with _listener(arguments.port) as listener, closing(Supervisor(launch)) as supervisor:
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        logging.getLogger("waitress").setLevel(logging.ERROR)
        server = create_server(
            make_app(supervisor, token, port),
            sockets=[listener],
            threads=16,
            ident="htmlql",
            # Reading ahead is how waitress notices that a browser has stopped waiting.
            channel_request_lookahead=1,
        )

        def leave(*details: object) -> None:
            # First, since the server waits for the calls that are waiting for the worker.
            supervisor.close()
            raise SystemExit(0)

        signal.signal(signal.SIGINT, leave)
        signal.signal(signal.SIGTERM, leave)
        address = f"http://{_LOOPBACK}:{port}/?token={token}"
        write(f"{address}\n")
        say("Open that address in a browser. Ctrl-C stops the workbench.")
        if arguments.open:
            webbrowser.open(address)
        server.run()
    return 0


def _launch(arguments: argparse.Namespace) -> Launch:
    with session_from(arguments) as session:
        launch = Launch(arguments.inputs, session._options, params=dict(arguments.params or ()))
    if arguments.texts or any(word.lower().endswith(".hql") for word in arguments.inputs):
        given = query_from(arguments)
        launch = launch._replace(sources=given.sources, query=given.text, file=given.file)
    return launch._replace(piped=sys.stdin.buffer.read()) if "-" in launch.sources and sys.stdin else launch


def _listener(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise UsageError(f"--port is a number up to 65535, not {port}")
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0]
        raise SourceError(
            f"cannot listen on port {port}: {reason}; leave out --port to take a free one"
        ) from None
