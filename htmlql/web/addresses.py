"""Addresses in their one canonical spelling: a WHATWG URL with no fragment and no password.

Only under `--render` may an address end in a route, since scripts choose what to show by it.
"""

from __future__ import annotations

import os
import re
from functools import lru_cache

from htmlql.facts.regexes import LazyRegex

REPLY_MARK = "htmlql-reply="

# What a browser leaves unescaped in a path, so that a file's address equals the links to it.
_PLAIN_IN_PATH = "/!$&'()*+,:;=@[]|~"
_is_plain_path = re.compile(f"[-_.A-Za-z0-9{re.escape(_PLAIN_IN_PATH)}]*").fullmatch
# Most URLs are canonical as they stand: no capital, punycode or number for a host, and no `.` or `..` step.
_is_plain_url = LazyRegex(
    r"(?a)https?://(?:(?!xn--)[a-z0-9-]+\.)*+(?!xn--)[a-z][a-z0-9-]*+"
    r"(?:/(?!\.|%2[eE])[\w.~%+,;=:@-]*+)++(?:\?[\w.~%+,;=:@/&-]*+)?"
).fullmatch
_DEFAULT_PORTS = {"http": 80, "https": 443}
_SECRET_PARAMETER = LazyRegex(
    r"(?i)([?&;][^=&;]*(?:pass(?:word|wd)?|pwd|secret|token|key|auth|signature|sig|session(?:id)?)=)([^&;#]+)"
)


def is_remote(address: str) -> bool:
    return address.startswith(("http://", "https://"))


def is_url(text: str) -> bool:
    """Whether what a user typed is meant as a URL and not as a path."""
    return text.lstrip()[:8].lower().startswith(("http://", "https://", "file:/"))


def file_address(path: str) -> str:
    """`path` is absolute and normalised."""
    rooted = path if os.sep == "/" else "/" + path.replace(os.sep, "/")
    if _is_plain_path(rooted):
        return "file://" + rooted
    from urllib.parse import quote_from_bytes

    return "file://" + quote_from_bytes(os.fsencode(rooted), _PLAIN_IN_PATH)


def path_of(address: str) -> str:
    rooted = address.removeprefix("file://")
    if "%" in rooted:
        from urllib.parse import unquote_to_bytes

        rooted = os.fsdecode(unquote_to_bytes(rooted))
    return rooted if os.sep == "/" else os.path.normpath(rooted[1:])


def canonical(reference: str, base: str | None = None) -> str | None:
    """None for what cannot be a page, such as `mailto:`."""
    if _is_plain_url(reference):
        return reference
    from ada_url import join_url, normalize_url

    try:
        url = (join_url(base, reference) if base else normalize_url(reference)).partition("#")[0]
    except ValueError:
        return None
    if is_remote(url):
        start = url.index("//") + 2
        at = url.rfind("@", start, url.index("/", start))
        return url if at < 0 else url[:start] + url[at + 1 :]
    if url.startswith("file:///"):
        path = path_of(url.partition("?")[0])
        return None if "\0" in path else file_address(os.path.normpath(path))
    return None


def route_in(reference: str) -> str:
    """The fragment, if it looks like a view of a single-page application (`#/tea`, `#!tea`, `#page=2`)."""
    fragment = reference.partition("#")[2].strip()
    is_route = re.match(r"(?!:~:|[!/]*$)(?:!|.*[/=])", fragment)
    return f"#{fragment}" if is_route else ""


def split_route(address: str) -> tuple[str, str]:
    """The URL to request, and the route for the browser. `#2` is no route, but a URL's second capture."""
    url, mark, fragment = address.partition("#")
    return (url, mark + fragment) if is_url(url) and not fragment.isdecimal() else (address, "")


def login_in(url: str) -> tuple[str, str] | None:
    """The user and password written in a valid URL."""
    from urllib.parse import unquote

    from ada_url import URL

    parsed = URL(url)
    return (
        (unquote(parsed.username), unquote(parsed.password)) if parsed.username or parsed.password else None
    )


def origin_of(address: str) -> str:
    return address[: address.index("/", 8)]


@lru_cache(maxsize=4096)
def host_and_port(origin: str) -> tuple[str, int]:
    from urllib.parse import urlsplit

    parts = urlsplit(origin)
    return parts.hostname or "", parts.port or _DEFAULT_PORTS[parts.scheme]


def site_of(address: str) -> str:
    """The host, with its port unless that is the scheme's own: `http` and `https` are one site."""
    return origin_of(address).partition("//")[2]


def with_reply_mark(action: str, mark: str) -> str:
    """An address that stands for the reply to a form, and is never itself requested."""
    return f"{action}{'&' if '?' in action else '?'}{REPLY_MARK}{mark}"


def without_reply_mark(address: str) -> str:
    return re.sub(rf"[?&]{REPLY_MARK}[\w-]*$", "", address)


def secrets_in(address: str) -> list[str]:
    return [secret for _, secret in _SECRET_PARAMETER.findall(address)]


def shown(address: str) -> str:
    """An address as messages give it: a file by its path, a URL without its secrets."""
    if address.startswith("file:///"):
        address = path_of(address).removeprefix(os.path.join(os.getcwd(), ""))
    else:
        address = _SECRET_PARAMETER.sub(r"\1***", re.sub(r"(?<=//)[^/]*@", "", address, count=1))
    return "".join(letter if letter.isprintable() else "?" for letter in address)
