"""The user's queries, lessons and maps between two starts of the workbench.

A browser keeps things by port, and the port changes. So they are kept in the user's state folder, in one
file for each working folder and command line. The browser leaves out passwords.
"""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from htmlql.facts.errors import SourceError
from htmlql.output.whole_files import write_whole
from htmlql.ui.workbench.launch import Launch

VERSION = 1


def path_for(launch: Launch, name: str) -> Path:
    """`name` tells apart several pieces of work with one command line."""
    identity = json.dumps([os.getcwd(), list(launch.sources), launch.file, name])
    return (
        user_state_path("htmlql") / "workbench" / f"{hashlib.sha256(identity.encode()).hexdigest()[:24]}.json"
    )


def keep_work(launch: Launch, name: str, work: dict[str, Any]) -> None:
    path = path_for(launch, name)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as fault:
        raise SourceError(f"cannot write {path}: {fault.strerror}") from None
    write_whole(path, json.dumps({"version": VERSION, "work": work}))


def kept_work(launch: Launch, name: str) -> dict[str, Any] | None:
    path = path_for(launch, name)
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] == VERSION:
            return dict(stored["work"])
    except FileNotFoundError:
        return None
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise SourceError(
        f"the earlier work in {path} is damaged, or from a newer htmlql; remove it to keep new work"
    )
