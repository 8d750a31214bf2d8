"""A folder as a site on loopback. It answers from memory, to leave the cores to the crawler."""

from __future__ import annotations

import mimetypes
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import quote


class _Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128


def _reply(status: str, kind: str, body: bytes) -> bytes:
    return f"HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


@contextmanager
def serving(folder: Path, latency: float = 0) -> Iterator[str]:
    """Gives the folder's URL. Each reply waits `latency` seconds."""
    missing = _reply("404 Not Found", "text/plain", b"")
    replies = {
        f"/{quote(path.name)}".encode(): _reply(
            "200 OK", mimetypes.guess_type(path)[0] or "application/octet-stream", path.read_bytes()
        )
        for path in folder.iterdir()
        if path.is_file()
    }

    class Handler(StreamRequestHandler):
        disable_nagle_algorithm = True

        def handle(self) -> None:
            with suppress(ConnectionError):
                while len(request := self.rfile.readline().split()) == 3:
                    while self.rfile.readline().strip():
                        pass
                    if latency:
                        time.sleep(latency)
                    self.wfile.write(replies.get(request[1], missing))

    with _Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}/"
        finally:
            server.shutdown()
