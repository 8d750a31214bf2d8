import ipaddress
import socket

import pytest


@pytest.fixture(autouse=True)
def confined(monkeypatch, tmp_path):
    """Whatever the code under test does, it reaches neither the user's cache nor another machine."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "user-cache"))
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    connect = socket.socket.connect

    def connect_on_loopback(self, address):
        if self.family != socket.AF_UNIX and not ipaddress.ip_address(address[0]).is_loopback:
            pytest.fail(f"tried to connect to {address}")
        return connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", connect_on_loopback)


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """A resolver that knows only the names that a test gives it."""
    known = {"localhost": "127.0.0.1", "127.0.0.1": "127.0.0.1"}

    def getaddrinfo(host, port, *arguments, **options):
        if host not in known:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (known[host], port or 0))]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return known
