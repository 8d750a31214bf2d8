"""The files that the workbench may read. They are fixed when it starts, whatever the browser then names."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from htmlql.facts.errors import SourceError
from htmlql.facts.reading.formats.kinds import declared_kind
from htmlql.ui.workbench.launch import EXAMPLES
from htmlql.web.addresses import canonical, file_address, is_remote, is_url, path_of, shown

_HOST = re.compile(
    r"(?i)(?:(?P<is_local>localhost|\d+(?:\.\d+){3})|(?:[\w-]+\.)+[a-z]{2,})(?::\d+)?(?=[/?]|$)"
)


class Reach:
    def __init__(self, named: Iterable[str]) -> None:
        """A file puts its folder in reach, as it does in a run."""
        paths = [path for text in named if (path := local_path(text)) and os.path.exists(path)]
        folders = (path if os.path.isdir(path) else os.path.dirname(path) for path in [EXAMPLES, *paths])
        self.folders = list(dict.fromkeys(folders))
        self._real = tuple(os.path.join(os.path.realpath(folder), "") for folder in self.folders)

    def check_source(self, source: str) -> None:
        """Checks a glob before it is expanded, so that no message names a file out of reach."""
        path = local_path(source)
        if path and not os.path.lexists(path):
            if (host := _HOST.match(source)) and not os.path.lexists(host[0]) and not _is_file_name(source):
                scheme = "http" if host["is_local"] else "https"
                raise SourceError(f"there is no file {source}; for a site, write {scheme}://{source}")
            path = re.split(r"[*?[]", path)[0]
        if path:
            self._check(path)

    def check_named(self, texts: Iterable[str], folder: str = ".") -> None:
        for path in paths_among(texts, folder):
            self._check(path)

    def _check(self, path: str) -> None:
        real = os.path.realpath(path)
        if not os.path.join(real, "").startswith(self._real):
            folder = real if os.path.isdir(real) else os.path.dirname(real)
            raise SourceError(
                f"{shown(file_address(path))} is out of scope: "
                f"start the workbench with --allow {shown(file_address(folder))}"
            )


def _is_file_name(source: str) -> bool:
    return "/" not in source and bool(declared_kind("", source))


def paths_among(texts: Iterable[str], folder: str = ".") -> list[str]:
    """The paths among a query's constants or parameters. `/` and `..` count as separators, not paths."""
    paths = (local_path(text, folder) for text in texts if text.strip("./\\ "))
    return [path for path in paths if path and os.path.lexists(path)]


def local_path(text: str, folder: str = ".") -> str | None:
    """The absolute path that a source or a constant would stand for. None for an address on the web."""
    if is_url(text):
        address = canonical(text)
        return path_of(address) if address and not is_remote(address) else None
    if "\0" in text:
        return None
    path = os.path.join(folder, text)
    return os.path.abspath(path if os.path.lexists(path) else os.path.join(folder, os.path.expanduser(text)))
