"""Saving a query, a wrapper or a site map: into one known folder, and over a file only when told."""

from __future__ import annotations

import os
import re

from htmlql.facts.errors import UsageError
from htmlql.output.whole_files import write_whole

_EXTENSIONS = {"query": ".hql", "wrapper": ".hql", "map": ".toml"}


def save(folder: str, kind: str, name: str, text: str, replace: bool = False) -> dict[str, object]:
    extension = _EXTENSIONS[kind]
    name = name.strip()
    if not re.fullmatch(r"\w[\w .+()-]{0,200}", name):
        raise UsageError(f"give a plain file name with no folder, such as {kind}{extension}")
    if not name.endswith(extension):
        name += extension
    path = os.path.join(folder, name)
    if os.path.islink(path) or (os.path.exists(path) and not os.path.isfile(path)):
        raise UsageError(f"{name} is a link or a folder, so it is left alone: choose another name")
    if os.path.exists(path) and not replace:
        return {"name": name, "saved": False}
    write_whole(path, text)
    return {"name": name, "saved": True}
