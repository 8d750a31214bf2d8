"""A `SiteMap` as the text of its file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from htmlql.sites.maps.fragments import quoted
from htmlql.sites.maps.model import VERSION, SiteMap


def dump_map(site: SiteMap) -> str:
    tables = [list(_pairs({"version": VERSION, "name": site.name}))]
    for name, page in site.pages.items():
        tables.append([f"[pages.{_key(name)}]", *_pairs(vars(page) | {"patterns": page.patterns or None})])
    for edge in site.edges:
        keys = {{"source": "from", "target": "to"}.get(key, key): value for key, value in vars(edge).items()}
        tables.append(["[[edges]]", *_pairs(keys)])
    tables += [[f"[feeds.{_key(name)}]", *_pairs(fields)] for name, fields in site.feeds.items()]
    return "\n\n".join(map("\n".join, tables)) + "\n"


def _pairs(table: Mapping[str, object]) -> Iterator[str]:
    for key, value in table.items():
        if key == "patterns" and isinstance(value, list) and len(value) > 1:
            yield "\n".join(["patterns = [", *(f"    {_value(each)}," for each in value), "]"])
        elif value is not None:
            yield f"{_key(key)} = {_value(value)}"


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key)


def _value(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_pairs(value))} }}" if value else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if not isinstance(value, str):
        return str(value).lower()
    if value.isprintable() and "'" not in value and re.search(r'["\\*]', value):
        return f"'{value}'"
    # JSON's escapes are TOML's, but TOML wants DEL escaped too.
    return quoted(value).replace("\x7f", "\\u007f")
