"""Writing files under a folder, where their names may come from a page."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import SourceError
from htmlql.facts.model.objects import Object
from htmlql.output.formats import save
from htmlql.output.sink import WholeResult
from htmlql.output.whole_files import write_whole

FileContent: TypeAlias = Object | bytes


def write_under(
    folder: str | os.PathLike[str],
    files: Mapping[str, FileContent],
    *,
    guard_formulas: bool = True,
    skip_empty: bool = False,
) -> list[Diagnostic]:
    """Writes each file in the format of its extension. Returns why any was not written.

    `skip_empty` is for an incomplete run, whose empty answer would only replace a good one.
    """
    root = os.path.realpath(folder)
    paths = {name: os.path.realpath(os.path.join(root, name)) for name in files if "\0" not in name}
    refused = dict(_refusals(root, files, paths))
    for name, content in files.items():
        if name not in refused and not (skip_empty and content == ()):
            _write(os.path.join(folder, name), paths[name], content, guard_formulas)
    return [
        Diagnostic(Code.FILE_REFUSED, f"{name!r} was not written: {why}") for name, why in refused.items()
    ]


def _refusals(root: str, files: Mapping[str, object], paths: dict[str, str]) -> Iterator[tuple[str, str]]:
    sharing = Counter(paths.values())
    folders = {path[:end] for path in paths.values() for end, sign in enumerate(path) if sign == os.sep}
    for name in files:
        path = paths.get(name)
        if path is None or any(len(os.fsencode(step)) > 255 for step in path.split(os.sep)):
            yield name, "no file can have that name"
        elif not path.startswith(os.path.join(root, "")):
            yield name, "it leads out of the output folder"
        elif sharing[path] > 1:
            yield name, "another name leads to the same file"
        elif path in folders or os.path.isdir(path):
            yield name, "that is the name of a folder"


def _write(shown: str, path: str, content: FileContent, guard_formulas: bool) -> None:
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
    except OSError as fault:
        raise SourceError(f"cannot write {shown}: {fault.strerror}") from None
    if isinstance(content, bytes):
        write_whole(path, content)
    else:
        stem = os.path.splitext(os.path.basename(path))[0]
        save([WholeResult(stem, content)], path, guard_formulas=guard_formulas)
