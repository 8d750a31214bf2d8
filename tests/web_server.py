"""A loopback server whose replies a test sets, and short ways to visit it."""

import gzip
import socket
import struct
import threading
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from typing import NamedTuple

from htmlql.facts.limits import Limits
from htmlql.facts.reading.document import ReadSettings
from htmlql.web.settings import WebSettings
from htmlql.web.web import Web


class Seen(NamedTuple):
    method: str
    path: str
    headers: object
    body: bytes
    port: int


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def handle(self):
        with suppress(OSError):
            super().handle()

    def do_GET(self):  # noqa: N802
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site = self.server
        site.seen.append(Seen(self.command, self.path, self.headers, self.body, self.client_address[1]))
        route = site.routes.get(self.path, site.routes.get(self.path.partition("?")[0], site.routes.get("*")))
        if isinstance(route, list):
            route = route.pop(0) if len(route) > 1 else route[0]
        if callable(route):
            route(self)
        elif isinstance(route, int):
            self.reply(status=route)
        else:
            self.reply(route or "", 404 if route is None else 200)

    do_POST = do_GET  # noqa: N815

    def reply(self, body="", status=200, **headers):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in ({"content_type": "text/html", "content_length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name.replace("_", "-").title(), value)
        self.end_headers()
        self.wfile.write(body)


class Site(ThreadingHTTPServer):
    """A route is a body, a status, a function of the handler, or a list of these to be used in turn."""

    request_queue_size = 64

    def __init__(self, routes, context=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if context:
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.routes = routes
        self.seen = []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def paths(self):
        return [request.path for request in self.seen if request.path != "/robots.txt"]

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


def reply(body="", status=200, **headers):
    return lambda handler: handler.reply(body, status, **headers)


def redirect(location, status=302, **headers):
    return reply("", status, location=location, **headers)


def reset(handler):
    handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    handler.connection.close()
    handler.close_connection = True


def stall(handler):
    handler.server.closing.wait(20)
    handler.close_connection = True


def cut_off(handler):
    handler.reply("<title>Half", content_length=5000)
    handler.close_connection = True


def new_web(http=None, limits=None, **settings):
    return Web(
        WebSettings(**{"cache": False, "retries": 0} | settings),
        ReadSettings(limits=limits or Limits()),
        http,
    )


def bodies(visit, addresses):
    """Each address's body as text, or None."""
    replies = visit.fetch(addresses)
    return {one.address: one.content and one.content.load(Limits()).body.decode() for one in replies}


def follow(site, *paths, web=None, **settings):
    """Fetch these paths as links from the site's front page: their bodies in order, and the summary."""
    urls = [path if "://" in path else site.url + path for path in paths]
    session = web or new_web(**settings)
    try:
        with session.visit([], [f"{site.url}/front"], ".") as visit:
            found = bodies(visit, urls)
    finally:
        if web is None:
            session.close()
    return [found[url] for url in urls], visit.summary


def compressors():
    """For each Content-Encoding, a way to make it. Brotli and Zstandard only where they are installed."""
    found = {
        "gzip": gzip.compress,
        "deflate": zlib.compress,
        "Deflate": lambda body: zlib.compress(body)[2:-4],
    }
    found["deflate, gzip"] = lambda body: gzip.compress(zlib.compress(body))
    for coding, module in (("br", "brotli"), ("zstd", "backports.zstd"), ("zstd", "compression.zstd")):
        with suppress(ImportError):
            found[coding] = import_module(module).compress
    return found
