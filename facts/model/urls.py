"""Addresses, resolved as a browser does."""

from __future__ import annotations

import re
from functools import lru_cache

_FOLDER = re.compile(r"(?:https?|file)://[^?#/\\]*/(?:[^?#\\]*/)?(?=[^/\\?#]*(?:[?#]|$))").match
_HAS_A_PATH = re.compile(r"[./]|[\w-]+(?:[./]|://)").match
_LONGEST_REMEMBERED = 500


def resolve(base: str | None, reference: str) -> str:
    """The WHATWG reading of `reference` on a page at `base`. Without one, it stays as written."""
    if base is None:
        return reference.strip()
    if len(reference) > _LONGEST_REMEMBERED:
        return _join(base, reference)
    # The pages of one folder share their menus, and so the results.
    return _remembered(_folder(base) if _HAS_A_PATH(reference) else base, reference)


@lru_cache(maxsize=16)
def _folder(base: str) -> str:
    match = _FOLDER(base)
    return match[0] if match else base


def _join(base: str, reference: str) -> str:
    from ada_url import join_url

    try:
        return join_url(base, reference)
    except ValueError:
        return reference.strip()


_remembered = lru_cache(maxsize=8192)(_join)
