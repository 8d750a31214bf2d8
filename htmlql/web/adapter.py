"""A requests adapter that connects only to the addresses that our resolver gave."""

from __future__ import annotations

import socket
from typing import Any

from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.util.connection import create_connection

from htmlql.web.resolver import Resolver

_HOSTS_KEPT_ALIVE = 64


def pinned_adapter(resolver: Resolver, connections: int) -> HTTPAdapter:
    class Plain(HTTPConnection):
        def _new_conn(self) -> socket.socket:
            *others, last = resolver.addresses(self._dns_host)
            for address in others:
                try:
                    return self._connect_to(address)
                except OSError:
                    continue
            return self._connect_to(last)

        def _connect_to(self, address: str) -> socket.socket:
            return create_connection((address, self.port), self.timeout, socket_options=self.socket_options)

    class Secure(Plain, HTTPSConnection):
        pass

    class PlainPool(HTTPConnectionPool):
        ConnectionCls: Any = Plain

    class SecurePool(HTTPSConnectionPool):
        ConnectionCls: Any = Secure

    adapter = HTTPAdapter(pool_connections=_HOSTS_KEPT_ALIVE, pool_maxsize=connections)
    adapter.poolmanager.pool_classes_by_scheme = {"http": PlainPool, "https": SecurePool}
    return adapter
