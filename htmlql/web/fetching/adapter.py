"""A requests adapter that connects only to our resolver's addresses, and holds a reply to one deadline."""

from __future__ import annotations

import http.client
import io
import re
import socket
import time
from contextlib import suppress
from functools import partial
from typing import Any, cast

from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.util.connection import create_connection

from htmlql.web.fetching.resolver import Resolver, is_loopback

_HOSTS_KEPT_ALIVE = 64
_BUFFER = 64 * 1024
_QUICK_TRIES = 10
_QUICK_SECONDS = 0.02
_HEADER_LINE = re.compile(rb"(?:(?:[!-9;-~]+:|[ \t])[^\n]*|\r?)\n").match


class _WithDeadline(io.RawIOBase):
    """One deadline for all reads. A plain socket's time-out starts again with each byte."""

    def __init__(self, raw: Any, sock: socket.socket) -> None:
        self._raw = raw
        self._sock = sock
        self._deadline = time.monotonic() + (sock.gettimeout() or 0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError
        self._sock.settimeout(left)
        return int(self._raw.readinto(buffer))

    def close(self) -> None:
        self._raw.close()
        super().close()


class _Reader(io.BufferedReader):
    """Mends or skips a malformed header, and raises if the headers break off.

    http.client would drop all headers after the malformed one, and would not notice the break.
    """

    status: int | None = None
    """Set while the headers are read."""

    def readline(self, size: int | None = -1, /) -> bytes:
        line = super().readline(size)
        while self.status is not None and not _HEADER_LINE(line) and len(line) != size:
            if not line.endswith(b"\n"):
                if line or self.status < 300:
                    raise http.client.IncompleteRead(line)
                break
            name, colon, value = line.partition(b":")
            mended = name.rstrip() + colon + value
            line = mended if colon and _HEADER_LINE(mended) else super().readline(size)
        return line


class _Response(http.client.HTTPResponse):
    def __init__(self, sock: socket.socket, *arguments: Any, **options: Any) -> None:
        super().__init__(sock, *arguments, **options)
        self.fp = self._reader = _Reader(_WithDeadline(self.fp.detach(), sock), _BUFFER)

    def begin(self) -> None:
        super().begin()
        self._reader.status = None

    def _read_status(self) -> tuple[str, int, str]:
        """http.client reads on past a 100, but would take a 103 Early Hints for the reply."""
        self._reader.status = None
        version, status, reason = super()._read_status()  # type: ignore[misc]
        self._reader.status = status
        return version, 100 if 102 <= status < 200 else status, reason


def pinned_adapter(resolver: Resolver, connections: int) -> HTTPAdapter:
    class Plain(HTTPConnection):
        response_class = _Response

        def _new_conn(self) -> socket.socket:
            *others, last = resolver.addresses(self._dns_host)
            for address in others:
                try:
                    return self._connect_to(address)
                except OSError:
                    continue
            return self._connect_to(last)

        def _connect_to(self, address: str) -> socket.socket:
            connect = partial(create_connection, (address, self.port), socket_options=self.socket_options)
            # A local server whose queue is full drops the attempt, and TCP waits a second to repeat it.
            for _ in range(_QUICK_TRIES if is_loopback(address) else 0):
                with suppress(TimeoutError):
                    sock = connect(_QUICK_SECONDS)
                    sock.settimeout(cast(float, self.timeout))
                    return sock
            return connect(self.timeout)

    class Secure(Plain, HTTPSConnection):
        pass

    class PlainPool(HTTPConnectionPool):
        ConnectionCls: Any = Plain

    class SecurePool(HTTPSConnectionPool):
        ConnectionCls: Any = Secure

    adapter = HTTPAdapter(pool_connections=_HOSTS_KEPT_ALIVE, pool_maxsize=connections)
    adapter.poolmanager.pool_classes_by_scheme = {"http": PlainPool, "https": SecurePool}
    return adapter
