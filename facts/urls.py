"""Addresses, resolved as a browser does."""

from __future__ import annotations

from functools import lru_cache


def resolve(base: str | None, reference: str) -> str:
    """The WHATWG reading of `reference` on a page at `base`. Without one, it stays as written."""
    if base is None:
        return reference.strip()
    return _join(base, reference)


@lru_cache(maxsize=1024)
def _join(base: str, reference: str) -> str:
    from ada_url import join_url

    try:
        return join_url(base, reference)
    except ValueError:
        return reference.strip()
