"""A linked site: a tree of chapters with cross references, cycles, fragments and one orphan."""

from __future__ import annotations

from pathlib import Path
from random import Random
from typing import NamedTuple

from htmlql.benchmarks.generated import prose

_CHILDREN = 8


class Chapter(NamedTuple):
    file: str
    title: str


def write_manual(folder: Path, count: int, seed: int, sections: int) -> list[Chapter]:
    """Returns the pages that can be reached from the first. A link's label is the title of its target."""
    random = Random(seed)
    chapters = [Chapter(f"{number or 'index'}.html", prose.name(number)) for number in range(count)]
    folder.mkdir(parents=True)
    for number, chapter in enumerate([*chapters, Chapter("orphan.html", "Orphan")]):
        children = chapters[number * _CHILDREN + 1 : (number + 1) * _CHILDREN + 1]
        body = f"<nav>{_anchor(chapters[0])} | {_anchor(chapters[number - 1])}</nav><h1>{chapter.title}</h1>"
        body += "<ul>" + "".join(f"<li>{_anchor(child)}</li>" for child in children) + "</ul>\n"
        for section in range(sections):
            other = _anchor(random.choice(chapters), f"#part-{section}")
            body += f'<h2 id="part-{section}">{prose.words(random, 3).capitalize()}</h2>\n'
            body += f"{prose.paragraph(random)}{prose.paragraph(random)}<p>See {other}.</p>\n"
        (folder / chapter.file).write_bytes(prose.page(chapter.title, body).encode())
    return chapters


def _anchor(chapter: Chapter, fragment: str = "") -> str:
    return f'<a href="{chapter.file}{fragment}">{chapter.title}</a>'
