"""The parts of a URL, or of a link's anchor, and texts to put in one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from htmlql.facts.model.objects import Attributed, Link, List, Object, text_of
from htmlql.facts.predicates.functions.function import NotComputable

if TYPE_CHECKING:
    from urllib.parse import SplitResult


def url(reference: Object, base: Object) -> str:
    """As a link on the page at `base` would be resolved."""
    from htmlql.facts.model.urls import resolve

    if isinstance(reference, List | Attributed):
        raise NotComputable("an address is a text or a link")
    return resolve(base_address(base), address_in(reference))


def base_address(base: Object) -> str:
    from ada_url import check_url

    if not check_url(address := address_in(base)):
        raise NotComputable(f"the base {address[:60]!r} is not a full address; page(…) gives one for a path")
    return address


def address_in(value: Object) -> str:
    return value.url if isinstance(value, Link) else text_of(value)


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
        return urlsplit(address_in(address))
    except ValueError:
        raise NotComputable("it is not a URL") from None
