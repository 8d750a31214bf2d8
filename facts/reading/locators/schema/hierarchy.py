"""schema.org's types. Their names are compared in small letters, since pages often get the case wrong."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from importlib.resources import files

_PREFIX = re.compile(r"(?i)(?:https?:)?(?://)?(?:www\.)?(?:schema|data-vocabulary)\.org/+|schema:")


@cache
def _lines() -> list[list[str]]:
    text = files(__package__).joinpath("types.txt").read_text("utf-8")
    return [line.split() for line in text.splitlines() if not line.startswith("#")]


@cache
def known_types() -> dict[str, str]:
    """Each name as schema.org writes it, by its small letters."""
    return {name.lower(): name for line in _lines() for name in line}


def short_name(name: str) -> str:
    """`https://schema.org/Offer` and `schema:Offer` are `Offer`. Another vocabulary's name stays whole."""
    prefix = _PREFIX.match(name)
    return (name[prefix.end() :].rstrip("/") or name) if prefix else name


def type_name(written: str) -> str:
    name = short_name(written.strip())
    return known_types().get(name.lower(), name)


@lru_cache(maxsize=256)
def with_subtypes(name: str) -> frozenset[str]:
    below = next((line[1:] for line in _lines() if line[0] == name), [])
    return frozenset({name}).union(*map(with_subtypes, below))
