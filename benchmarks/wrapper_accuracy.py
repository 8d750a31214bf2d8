"""How often learned wrappers are right, and how well locators survive changes of layout.

Each function takes the folder of corpora. Every figure for htmlql comes from running learned rules.
"""

from __future__ import annotations

import html
import json
import random
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import htmlql
from htmlql.benchmarks.layout_changes import CHANGES, changed, normalised

HELD_OUT = frozenset({"book-booksamillion", "job-dice", "nbaplayer-wiki", "university-collegeboard"})
"""The SWDE sites kept aside while the learner was tuned. Faults that they showed were fixed later."""

Labels = dict[str, list[str]]
"""A page's values, by field."""
Site = dict[Path, Labels]
Tool = Callable[[Site, Sequence[Path]], Site]
"""Takes one value of each field for each example page, and the other pages. Gives the others' values."""


class MeanF1(NamedTuple):
    """Means of page-level F1 over sites and fields."""

    all_sites: float
    held_out_sites: float


class Redesign(NamedTuple):
    right: int
    wrong: int
    missed: int


class Survival(NamedTuple):
    rigid: float
    resilient: float
    trials: int


def swde_accuracy(corpora: Path, examples: int = 1, tool: str = "htmlql", draws: int = 3) -> MeanF1:
    """`tool` is a key of `TOOLS`. Each site is learned `draws` times, from different example pages.

    As in the SWDE paper, a page is a hit when one of the extracted values is among the true ones.
    """
    scores: dict[bool, list[float]] = {True: [], False: []}
    for folder, site in _sites(corpora):
        for draw in range(draws):
            taught = random.Random(f"{folder.name} {draw}").sample(sorted(site), examples)
            lessons = {
                page: {name: values[:1] for name, values in site[page].items() if values} for page in taught
            }
            others = [page for page in site if page not in taught]
            found = TOOLS[tool](lessons, others)
            for name in dict.fromkeys(name for page in others for name in site[page] if site[page][name]):
                pairs = [(found[page].get(name, []), site[page][name]) for page in others]
                scores[folder.name in HELD_OUT].append(_f1(pairs))
    return MeanF1(mean(scores[True] + scores[False]), mean(scores[True]))


def redesign_accuracy(corpora: Path, taught: Sequence[str] = ("gm", "fr")) -> Redesign:
    """Population on the Factbook's 2016 pages, taught on two pages of 2011."""
    before, after = (corpora / "redesign" / year for year in ("2011", "2016"))
    labels, truth = (json.loads((folder / "truth.json").read_text("utf-8")) for folder in (before, after))
    wrapper = htmlql.learn(
        {before / "geos" / f"{code}.html": labels[code] for code in taught}, before / "geos"
    )
    found = _run(wrapper, [after / "geos" / f"{code}.html" for code in truth])
    pairs = [(values["Population"], [truth[page.stem]["Population"]]) for page, values in found.items()]
    right, missed = sum(got == wanted for got, wanted in pairs), sum(not got for got, _ in pairs)
    return Redesign(right, len(pairs) - right - missed, missed)


def locator_survival(corpora: Path, seeds: int = 3) -> dict[str, Survival]:
    """By kind of change, and for `any` of them. A locator survives if it still picks its text, and no other.

    The texts are the true values on the first page of each SWDE site. Its other pages are the samples.
    """
    outcomes: dict[str, list[tuple[bool, bool]]] = defaultdict(list)
    for _, site in _sites(corpora):
        first, *samples = site
        page = normalised(_text(first))
        texts = dict.fromkeys(value for values in site[first].values() for value in values)
        places = [place for text in texts for place in htmlql.locate(htmlql.Page(page), text, *samples)[:1]]
        rules = [
            f"out : {{{{Place => {count}, Kind => {kind}, Text => text($X), At => position($X)}}}} :- "
            f"$U : {{oll({json.dumps(getattr(place, kind))}) => $X}}."
            for count, place in enumerate(places)
            for kind in ("rigid", "resilient")
        ]
        query = htmlql.compile("\n".join(rules))
        for change, seed in ((change, seed) for change in CHANGES for seed in range(seeds)):
            picked = defaultdict(list)
            for match in query.run(htmlql.Page(changed(page, change, seed))).to_python():
                picked[match["Place"], match["Kind"]].append(match["Text"])
            for count, place in enumerate(places):
                outcome = (picked[count, "rigid"] == [place.text], picked[count, "resilient"] == [place.text])
                outcomes[change].append(outcome)
    outcomes["any"] = [outcome for each in outcomes.values() for outcome in each]
    return {
        change: Survival(mean(rigid for rigid, _ in each), mean(other for _, other in each), len(each))
        for change, each in outcomes.items()
    }


def _sites(corpora: Path) -> Iterator[tuple[Path, Site]]:
    for truth in sorted((corpora / "swde").glob("*/truth.json")):
        site = {
            truth.parent / f"{page}.htm": {
                name: [_plain(html.unescape(v)) for v in each] for name, each in labels.items()
            }
            for page, labels in sorted(json.loads(truth.read_text("utf-8")).items())
        }
        yield truth.parent, site


def _f1(pairs: Sequence[tuple[list[str], list[str]]]) -> float:
    hits = sum(bool(set(map(_plain, got)) & set(wanted)) for got, wanted in pairs)
    return 2 * hits / sum(bool(got) + bool(wanted) for got, wanted in pairs)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _text(page: Path) -> str:
    return page.read_text("utf-8-sig", errors="replace")


def _run(wrapper: htmlql.Wrapper, pages: Sequence[Path]) -> Site:
    records = {record["Url"]: record for record in htmlql.query(wrapper.text, *pages, jobs=1).to_python()}
    own = ((page, records[page.absolute().as_uri()]) for page in pages)
    return {page: {name: [value] if value else [] for name, value in record.items()} for page, record in own}


def _htmlql(lessons: Site, others: Sequence[Path]) -> Site:
    examples = {
        page: {name: values[0] for name, values in labels.items()} for page, labels in lessons.items()
    }
    return _run(htmlql.learn(examples, *others), others)


def _absolute_xpath(lessons: Site, others: Sequence[Path]) -> Site:
    """Of the paths to a value, the one whose text varies most. The first example's path is tried first."""
    import lxml.html

    def parsed(page: Path) -> Any:
        return lxml.html.fromstring(_text(page).encode(), parser=lxml.html.HTMLParser(encoding="utf-8"))

    roots = {page: parsed(page) for page in others}

    def variety(path: str) -> int:
        return len({text for root in roots.values() for text in _first_text(root, [path])})

    paths: dict[str, list[str]] = defaultdict(list)
    for page, labels in lessons.items():
        texts = parsed(page).xpath("/html/body//text()")
        for name, values in labels.items():
            found = [_path_of(text) for text in texts if _plain(text) == values[0]]
            paths[name] += sorted(found, key=variety, reverse=True)[:1]
    return {page: {name: _first_text(roots[page], each) for name, each in paths.items()} for page in others}


def _path_of(text: Any) -> str:
    holder = text.getparent().getparent() if text.is_tail else text.getparent()
    number = [each.getparent() for each in holder.xpath("text()")].index(text.getparent()) + 1
    return f"{holder.getroottree().getpath(holder)}/text()[{number}]"


def _first_text(root: Any, paths: Sequence[str]) -> list[str]:
    return [text for path in paths for text in root.xpath(path) if text.strip()][:1]


def _autoscraper(lessons: Site, others: Sequence[Path]) -> Site:
    """Its first exact result for each field."""
    from autoscraper import AutoScraper

    def attributes(tag: Any) -> dict[str, Any]:
        return {name: value or None for name, value in AutoScraper._get_valid_attrs(tag).items()}

    # It asks for an absent attribute with "", which matches nothing in today's BeautifulSoup.
    scraper = type("Scraper", (AutoScraper,), {"_get_valid_attrs": staticmethod(attributes)})()
    for page, labels in lessons.items():
        scraper.build(html=_text(page), wanted_dict=labels, update=True)
    found = {page: scraper.get_result_exact(html=_text(page), group_by_alias=True) for page in others}
    return {page: {name: values[:1] for name, values in labels.items()} for page, labels in found.items()}


TOOLS: dict[str, Tool] = {
    "htmlql": _htmlql,
    "absolute XPath": _absolute_xpath,
    "autoscraper": _autoscraper,
}
