"""A `SiteMap` as the text of its file."""

from __future__ import annotations

from collections.abc import Mapping

import tomli_w

from htmlql.sites.maps.model import VERSION, SiteMap

_KEYS = {"source": "from", "target": "to"}


def dump_map(site: SiteMap) -> str:
    pages = {name: _stated(vars(page)) for name, page in site.pages.items()}
    parts = [tomli_w.dumps({"version": VERSION, "name": site.name, "pages": pages})]
    for edge in site.edges:
        # Given a list, tomli-w writes short edges inline, and a person could then add no [[edges]].
        table = tomli_w.dumps({"edges": _stated(vars(edge))})
        parts.append("[[edges]]" + table.removeprefix("[edges]"))
    if site.feeds:
        parts.append(tomli_w.dumps({"feeds": site.feeds}))
    return "\n".join(parts)


def _stated(attributes: Mapping[str, object]) -> dict[str, object]:
    return {_KEYS.get(key, key): value for key, value in attributes.items() if value not in (None, [], {})}
