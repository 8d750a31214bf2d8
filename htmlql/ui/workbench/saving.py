"""Saving a query, a wrapper or a site map: only into the working folder, and over a file only when told."""

from __future__ import annotations

import os
import re

from htmlql.facts.errors import UsageError
from htmlql.facts.files import write_whole

_EXTENSIONS = {"query": ".hql", "wrapper": ".hql", "map": ".toml"}


def save(kind: str, name: str, text: str, replace: bool = False) -> dict[str, object]:
    extension = _EXTENSIONS[kind]
    name = name.strip()
    if not re.fullmatch(r"\w[\w .+()-]{0,200}", name):
        raise UsageError(
            f"give a plain file name, such as {kind}{extension}: it is saved in the working folder"
        )
    if not name.endswith(extension):
        name += extension
    if os.path.islink(name) or (os.path.exists(name) and not os.path.isfile(name)):
        raise UsageError(f"{name} is a link or a folder, so it is left alone: choose another name")
    if os.path.exists(name) and not replace:
        return {"name": name, "saved": False}
    write_whole(name, text)
    return {"name": name, "saved": True}
