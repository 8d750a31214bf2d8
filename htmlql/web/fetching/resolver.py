"""Host names to IP addresses, remembered so that the address that was checked is the one connected to."""

from __future__ import annotations

import ipaddress
import socket
import threading
import time

from htmlql.web.messages import failure

_REMEMBERED_SECONDS = 300
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class Resolver:
    def __init__(self) -> None:
        self._known: dict[str, tuple[float, list[str]]] = {}
        self._lock = threading.Lock()

    def addresses(self, host: str) -> list[str]:
        """Raises `socket.gaierror`. A name that has been public cannot turn private."""
        host = host.strip("[]")
        known = self._known.get(host)
        if known and time.monotonic() < known[0]:
            return known[1]
        try:
            records = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        except UnicodeError as error:
            raise socket.gaierror(socket.EAI_NONAME, str(error)) from None
        found = list(dict.fromkeys(str(record[4][0]) for record in records))
        with self._lock:
            known = self._known.get(host)
            if known and all(map(is_public, known[1])) and not all(map(is_public, found)):
                raise failure(f"{host} has changed from a public address to a private one")
            self._known[host] = time.monotonic() + _REMEMBERED_SECONDS, found
        return found


def is_public(ip: str) -> bool:
    address = ipaddress.ip_address(ip)
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not address.is_multicast


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return f".{host}".endswith(".localhost")
