"""The parts of a URL, or of a link's anchor, and texts to put in one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from htmlql.facts.model.objects import Link, Object, text_of
from htmlql.facts.predicates.functions.function import NotComputable

if TYPE_CHECKING:
    from urllib.parse import SplitResult


def host(address: Object) -> str:
    return _parts(address).hostname or ""


def path(address: Object) -> str:
    return _parts(address).path


def fragment(address: Object) -> str:
    return _parts(address).fragment


def url_escape(value: Object) -> str:
    from urllib.parse import quote

    return quote(text_of(value), safe="", errors="surrogatepass")


def _parts(address: Object) -> SplitResult:
    from urllib.parse import urlsplit

    try:
        return urlsplit(address.url if isinstance(address, Link) else text_of(address))
    except ValueError:
        raise NotComputable("it is not a URL") from None
