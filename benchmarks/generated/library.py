"""One page shaped like the DBLP front page that the paper's Q1 to Q8 ask about."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count
from pathlib import Path
from random import Random
from typing import NamedTuple

from htmlql.benchmarks.generated import prose

TITLE = "DBLP Bibliography"


class Link(NamedTuple):
    label: str
    url: str


class Library(NamedTuple):
    search: list[Link]
    sections: dict[str, dict[str, list[Link]]]
    """Lists of links, under an item, under a heading."""

    def links(self, *headings: str) -> list[Link]:
        return [link for heading in headings for group in self.sections[heading].values() for link in group]


def write_library(path: Path, links: int, seed: int) -> Library:
    random, numbers = Random(seed), count()

    def link(label: str = "") -> Link:
        number = next(numbers)
        return Link(label or prose.name(number), f"https://library.example/{number}.html")

    def groups(*items: str) -> dict[str, list[Link]]:
        return {item: [link() for _ in range(max(2, links // 6))] for item in items}

    library = Library(
        [link(label) for label in ("Author", "Title", "Advanced", "Home Page Search")],
        {
            "Bibliographies": groups("Conferences", "Journals", "Series", "Books"),
            "Links": groups("Research Groups", "Related Services"),
        },
    )
    journals = library.sections["Bibliographies"]["Journals"]
    journals[random.randrange(len(journals))] = link("TODS")
    body = f"<h2>Search</h2>\n{_list(map(_anchor, library.search))}"
    for heading, items in library.sections.items():
        nested = (item + _list(map(_anchor, group)) for item, group in items.items())
        body += f"<h2>{heading}</h2>\n{_list(nested)}"
    path.write_bytes(prose.page(TITLE, body).encode())
    return library


def _anchor(link: Link) -> str:
    return f'<a href="{link.url}">{link.label}</a>'


def _list(items: Iterable[str]) -> str:
    return "<ul>\n" + "".join(f"<li>{item}</li>\n" for item in items) + "</ul>\n"
