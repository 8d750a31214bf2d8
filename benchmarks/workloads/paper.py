"""Q1 to Q14 of Liu and Ling's paper, on generated pages of the shapes that they were written for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

from htmlql.benchmarks.checks import Check, rows_are, rows_in_order
from htmlql.benchmarks.generated.atlas import FEWEST_COUNTRIES, write_atlas
from htmlql.benchmarks.generated.graph import reachable
from htmlql.benchmarks.generated.library import TITLE, Library, Link, write_library
from htmlql.benchmarks.generated.manual import write_manual
from htmlql.benchmarks.plan import Ground, Trial, Workload, command, small_trial

_Borders = dict[str, set[str]]
_LINKS, _CHAPTERS, _COUNTRIES = 60, 12, 24


def _library(ground: Ground) -> tuple[Path, Library, int]:
    path, library = ground.made(
        "library.html", partial(write_library, links=ground.scaled(_LINKS), seed=ground.seed)
    )
    return path, library, len(_all_links(library))


def _all_links(library: Library) -> list[Link]:
    return [*library.search, *library.links(*library.sections)]


def _as_json(links: list[Link]) -> list[dict[str, str]]:
    return [link._asdict() for link in links]


def _copy(ground: Ground) -> Iterator[Trial]:
    path, library, links = _library(ground)
    copy = ground.folder / "copy.html"
    members: list[Any] = [{"Title": TITLE}, {"Search": _as_json(library.search)}]
    for heading, items in library.sections.items():
        members.append({heading: {item: _as_json(group) for item, group in items.items()}})

    def check(rows: list[Any]) -> str | None:
        is_copied = copy.exists() and copy.read_bytes() == path.read_bytes()
        copy.unlink(missing_ok=True)
        return rows_in_order(members)(rows) if is_copied else "the copy is not the page's bytes"

    query = '"copy.html" : $X :- $U : $X. out : {$X} :- $U : {$X}.'
    yield small_trial(links, "links", path, command(query, path, "--output-dir", ground.folder), check)


def _on_library(name: str, about: str, query: str, truth: Callable[[Library], list[Any]]) -> Workload:
    def trials(ground: Ground) -> Iterator[Trial]:
        path, library, links = _library(ground)
        yield small_trial(links, "links", path, command(query, path), rows_in_order(truth(library)))

    return Workload(name, "paper", about, trials)


def _on_manual(name: str, about: str, query: str, *, has_labels: bool) -> Workload:
    def trials(ground: Ground) -> Iterator[Trial]:
        size = ground.scaled(_CHAPTERS)
        folder, chapters = ground.made(
            "linked", partial(write_manual, count=size, seed=ground.seed, sections=0)
        )
        links = [Link(chapter.title, (folder / chapter.file).as_uri()) for chapter in chapters]
        check = rows_are(_as_json(links) if has_labels else [link.url for link in links])
        start = f"Start={folder / chapters[0].file}"
        yield small_trial(size, "pages", folder, command(query, "--set", start), check)

    return Workload(name, "paper", about, trials)


def _on_atlas(name: str, about: str, query: str, check: Callable[[_Borders], Check]) -> Workload:
    def trials(ground: Ground) -> Iterator[Trial]:
        size = ground.scaled(_COUNTRIES, FEWEST_COUNTRIES)
        folder, borders = ground.made("atlas", partial(write_atlas, count=size, seed=ground.seed))
        yield small_trial(size, "pages", folder, command(query, folder), check(borders))

    return Workload(name, "paper", about, trials)


def _beside_germany(borders: _Borders, *, and_france: bool) -> Check:
    return rows_in_order(
        name for name, near in borders.items() if "Germany" in near and ("France" in near) == and_france
    )


def _same_neighbours(borders: _Borders) -> Check:
    pairs = combinations(sorted(filter(borders.get, borders)), 2)
    return rows_are({"Region1": a, "Region2": b} for a, b in pairs if borders[a] == borders[b])


PAPER = [
    Workload("q1", "paper", "copy a page, and its members", _copy),
    _on_library(
        "q2",
        "the value of an attribute",
        "out : {Answer => $X} :- $U : {Search => $X}.",
        lambda library: _as_json(library.search),
    ),
    _on_library(
        "q3",
        "the anchors under an attribute",
        "out : {Answer => {$X}} :- $U : {Search => {<$X>}}.",
        lambda library: [link.url for link in library.search],
    ),
    _on_library(
        "q4",
        "the labels under an attribute",
        "out : {Answer => {$X}} :- $U : {Search => {$X<>}}.",
        lambda library: [link.label for link in library.search],
    ),
    _on_library(
        "q5",
        "the attributes of two levels",
        "out : {Answer => {$X}} :- $U : {$X => $Y}. out : {Answer => {$Y}} :- $U : {$X => $Y => $Z}.",
        lambda library: [
            *("Title", "Search", *library.sections),
            *(item for items in library.sections.values() for item in items),
        ],
    ),
    _on_library(
        "q6",
        "one link, at any depth",
        "out : {Answer => $X} :- $U : {*TODS<$X>}.",
        lambda library: [{"Answer": link.url} for link in _all_links(library) if link.label == "TODS"],
    ),
    _on_library(
        "q7",
        "every anchor",
        "out : {Answer => {$A}} :- $U : {*<$A>}.",
        lambda library: [link.url for link in _all_links(library)],
    ),
    _on_library(
        "q8",
        "every link under an attribute",
        "out : {Answer => {$L<$A>}} :- $U : {Links => {*$L<$A>}}.",
        lambda library: _as_json(library.links("Links")),
    ),
    _on_manual(
        "q9",
        "the addresses that can be reached",
        "r : {$X} :- $Start : {*<$X>}. r : {$X} :- r : {$Y}, $Y : {*<$X>}.",
        has_labels=False,
    ),
    _on_manual(
        "q10",
        "the links that can be reached",
        "r : {$L<$U>} :- $Start : {*$L<$U>}. r : {$L<$U>} :- r : {*$L'<$U'>}, $U' : {*$L<$U>}.",
        has_labels=True,
    ),
    _on_atlas(
        "q11",
        "countries beside Germany and France",
        "out : {Answer => {$N}} :- $U : {Title => $N, *border countries => {Germany, France}}.",
        partial(_beside_germany, and_france=True),
    ),
    _on_atlas(
        "q12",
        "countries beside Germany but not France",
        "out : {Answer => {$N}} :- "
        "$U : {Title => $N, *border countries => {Germany}, not *border countries => {France}}.",
        partial(_beside_germany, and_france=False),
    ),
    _on_atlas(
        "q13",
        "countries with the same neighbours",
        "out : {Answer => {{Region1 => $N1, Region2 => $N2}}} :- "
        "$U1 : {Title => $N1, *border countries => $Cs}, "
        "$U2 : {Title => $N2, *border countries => $Cs}, $N1 < $N2.",
        _same_neighbours,
    ),
    _on_atlas(
        "q14",
        "countries reached by land from Canada",
        "r : {Answer => {$C}} :- $U : {Title => Canada, *border countries => {$C}}. "
        "r : {Answer => {$C}} :- r : {Answer => {$X}}, $U : {Title => $X, *border countries => {$C}}.",
        lambda borders: rows_are(reachable("Canada", borders.__getitem__)),
    ),
]
