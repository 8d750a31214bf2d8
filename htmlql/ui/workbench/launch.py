"""What the workbench starts with: the user's sources, if any, and the examples."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import htmlql

EXAMPLES = os.path.realpath(Path(htmlql.__file__).with_name("examples"))

_FIRST_QUERY = """\
# Click a value above to ask for it, or write your own rules.
pages : {{Page => $Page, Title => $Title}} :- $Page : {?Title => $Title}.
"""
_EXAMPLES = (
    ("Fields by their labels", "infobox.hql", "site/teas"),
    ("Crawl a catalogue", "teas.hql", "site/catalogue-1.html"),
    ("Cards with missing fields", "cards.hql", "site/catalogue-*.html"),
    ("JSON-LD, or else the text", "jsonld.hql", "site/teas"),
    ("Join two sites", "scores.hql", "site/teas"),
)


class Launch(NamedTuple):
    sources: Sequence[str] = ()
    options: Mapping[str, Any] = {}
    """For the `Session`."""
    query: str | None = None
    file: str | None = None
    params: Mapping[str, str] = {}
    piped: bytes | None = None
    """What the source `-` holds."""

    @property
    def query_folder(self) -> str:
        return os.path.dirname(os.path.abspath(self.file)) if self.file else os.getcwd()


def projects(launch: Launch) -> Iterator[dict[str, Any]]:
    """Each is a query with its sources."""
    if launch.sources or launch.query is not None:
        yield {
            "title": os.path.basename(launch.file) if launch.file else "Your pages",
            "text": _FIRST_QUERY if launch.query is None else launch.query,
            "folder": launch.query_folder,
            "placeholder": _FIRST_QUERY,
            "file": launch.file,
            "sources": list(launch.sources),
            "params": dict(launch.params),
            "wrappers": list(launch.options.get("wrappers", ())),
            "sites": list(launch.options.get("sites", ())),
            # The user's own query may crawl for hours or send forms, so it waits for them.
            "runsAtOnce": False,
        }
    for title, name, source in _EXAMPLES:
        file = Path(EXAMPLES, name)
        yield {
            "title": f"Example: {title}",
            "text": file.read_text("utf-8"),
            "file": str(file),
            "sources": [os.path.join(EXAMPLES, source)],
            "runsAtOnce": True,
        }
    yield {"title": "Start from nothing", "text": "", "sources": []}
