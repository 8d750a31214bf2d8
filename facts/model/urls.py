"""Addresses, resolved as a browser does."""

from __future__ import annotations

import codecs
import re
from functools import lru_cache

# A reference with a path resolves alike on all pages of a folder. `?page=2` and `#top` do not.
_FOLDER = re.compile(r"(?:https?|file)://[^?#/\\]*/(?:[^?#\\]*/)?(?=[^/\\?#]*(?:[?#]|$))").match
_HAS_A_PATH = re.compile(r"[./]|[\w-]+(?:[./]|://)").match
_AROUND_THE_QUERY = r"(?is)(\s*+(?:https?:|ftp:|file:|(?![a-z][a-z\d+.-]*:))[^?#]*\?)([^#]*)(.*)"
_PLAIN_IN_QUERY = "\t\n\r !$%&()*+,/:;=?@[\\]^`{|}"
_LONGEST_REMEMBERED = 500


def resolve(base: str | None, reference: str, encoding: str = "utf-8") -> str:
    """The WHATWG reading of `reference` on a page at `base`. Without one, it stays as written.

    `encoding` is the page's, by its name in Python. A browser writes the query in it, and the path in UTF-8.
    """
    if base is None:
        return reference.strip()
    if not reference.isascii() and "?" in reference:
        reference = _with_query_encoded(reference, encoding)
    if len(reference) > _LONGEST_REMEMBERED:
        return _join(base, reference)
    # The pages of one folder share their menus, and so the results.
    return _remembered(_folder(base) if _HAS_A_PATH(reference) else base, reference)


def _with_query_encoded(reference: str, encoding: str) -> str:
    from urllib.parse import quote

    parts = re.match(_AROUND_THE_QUERY, reference)
    if not parts or codecs.lookup(encoding).name.startswith("utf"):
        return reference
    # A letter that the encoding lacks is sent as its character reference, such as `&#8364;`.
    encoded = re.sub(rb"&#(\d+);", rb"%26%23\1%3B", parts[2].encode(encoding, "xmlcharrefreplace"))
    return parts[1] + quote(encoded, safe=_PLAIN_IN_QUERY) + parts[3]


@lru_cache(maxsize=16)
def _folder(base: str) -> str:
    match = _FOLDER(base)
    return match[0] if match else base


def _join(base: str, reference: str) -> str:
    import ada_url

    try:
        return ada_url.join_url(base, reference)
    except ValueError:
        return reference.strip()


_remembered = lru_cache(maxsize=8192)(_join)
