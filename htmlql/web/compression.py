"""Undoing a body's Content-Encoding. urllib3 and warcio take half of a compressed stream for the whole."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from typing import Any, TypeAlias

from htmlql.facts.errors import PageError

_Unpack: TypeAlias = Callable[[bytes, int], bytes]

_COMPRESSIONS = {"gzip", "x-gzip", "deflate", "br", "zstd", "compress", "x-compress", "dcb", "dcz"}
_GZIP = b"\x1f\x8b"
_ZSTD = b"\x28\xb5\x2f\xfd"
_BLOCK_BYTES = 16 * 1024
"""A decompressor copies whatever follows its member, so giving each the whole body would be quadratic."""
CUT_OFF = "the reply was cut off"


class UnknownCompressionError(PageError):
    """Asking again would not help."""


def compressions_in(content_encoding: str) -> list[str]:
    """In the order that they were applied. Some servers put a charset in this header, which is ignored."""
    return [name for name in map(str.strip, content_encoding.lower().split(",")) if name in _COMPRESSIONS]


def accept_encoding() -> str:
    return ", ".join(name for name in _unpackers() if name != "x-gzip")


def decompressed(body: bytes, content_encoding: str, most: int) -> bytes:
    """Stops early once past `most` bytes, so the caller must check the length. Raises `PageError`."""
    for name in reversed(compressions_in(content_encoding)):
        unpack = _unpackers().get(name)
        if unpack is None:
            raise UnknownCompressionError(f"cannot unpack its {name} compression")
        try:
            body = unpack(body, most) if len(body) <= most else body
        except EOFError:
            raise PageError(CUT_OFF) from None
        except Exception:  # Each library has an error class of its own.
            raise PageError("the reply's compression is damaged") from None
    return body


@cache
def _unpackers() -> dict[str, _Unpack]:
    gzip = partial(_members, partial(zlib.decompressobj, 16 + zlib.MAX_WBITS), _GZIP)
    found: dict[str, _Unpack] = {"gzip": gzip, "x-gzip": gzip, "deflate": _deflate}
    if brotli := _installed("brotlicffi", "brotli"):
        found["br"] = partial(_brotli, brotli.Decompressor)
    if zstd := _installed("compression.zstd", "backports.zstd"):
        found["zstd"] = partial(_members, zstd.ZstdDecompressor, _ZSTD)
    return found


def _installed(*names: str) -> Any:
    for name in names:
        with suppress(ImportError):
            return import_module(name)
    return None


def _members(new_decompressor: Callable[[], Any], signature: bytes, body: bytes, most: int) -> bytes:
    """A stream may have several members, each starting with `signature`. Other bytes after one are junk."""
    parts = []
    place = 0
    while True:
        decompressor = new_decompressor()
        while not decompressor.eof:
            if not (block := body[place : place + _BLOCK_BYTES]):
                raise EOFError
            place += len(block)
            parts.append(decompressor.decompress(block, most + 1))
            most -= len(parts[-1])
            if most < 0:
                return b"".join(parts)
        place -= len(decompressor.unused_data)
        start = body[place : place + len(signature)]
        if not (start and signature.startswith(start)):
            return b"".join(parts)


def _deflate(body: bytes, most: int) -> bytes:
    """Servers send it both with zlib's header and without."""
    try:
        return _members(zlib.decompressobj, b"", body, most)
    except zlib.error:
        return _members(partial(zlib.decompressobj, -zlib.MAX_WBITS), b"", body, most)


def _brotli(new_decompressor: Callable[[], Any], body: bytes, most: int) -> bytes:
    decompressor = new_decompressor()
    # Before version 1.2, Brotli could not be told where to stop.
    bound = {"output_buffer_limit": most + 1} if hasattr(decompressor, "can_accept_more_data") else {}
    unpacked: bytes = decompressor.process(body, **bound)
    if len(unpacked) <= most and not decompressor.is_finished():
        raise EOFError
    return unpacked
