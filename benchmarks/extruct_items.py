"""A published value, as a careful user of extruct reads it: JSON-LD, then microdata, then OpenGraph."""

from __future__ import annotations

import gzip
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import extruct  # type: ignore[import-untyped]

_IN_OPEN_GRAPH = {"headline": ("og:title",), "*price": ("product:price:amount", "og:price:amount")}


def by_extruct(page: Path, type_name: str, name: str) -> object:
    """extruct knows no subtypes, so a type is any whose name ends in the one asked for."""
    data = _extracted(page)
    endings = (type_name, "Posting") if type_name == "Article" else (type_name,)
    for item in _objects([data.get("json-ld"), data.get("microdata")]):
        types = item.get("@type")
        if any(str(each).endswith(endings) for each in (types if isinstance(types, list) else [types])):
            for holder in _objects(item) if name.startswith("*") else [item]:
                if value := holder.get(name.lstrip("*")):
                    return value
    tags = (tags.get(tag) for tags in data.get("opengraph", ()) for tag in _IN_OPEN_GRAPH.get(name, ()))
    return next(filter(None, tags), None)


@lru_cache(maxsize=1)
def _extracted(page: Path) -> dict[str, Any]:
    markup = gzip.decompress(page.read_bytes()) if page.suffix == ".gz" else page.read_bytes()
    syntaxes = ["json-ld", "microdata", "opengraph"]
    data: dict[str, Any] = extruct.extract(markup, syntaxes=syntaxes, uniform=True, errors="ignore")
    return data


def _objects(data: object) -> Iterator[dict[str, Any]]:
    if isinstance(data, dict):
        yield data
    for inner in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _objects(inner)
