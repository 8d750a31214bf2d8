"""How often wrappers are right on today's sites: on other pages, in listings, and after a redesign.

Each measurement takes the folder of one corpus, and teaches what a person could copy from a page.
"""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import htmlql
from htmlql.benchmarks.modern_accuracy import Judged, amount, letters

TAUGHT = {
    "recipes": ("title", "author", "ingredients", "instructions"),
    "products": ("price", "sku", "brand"),
    "news": ("title", "authors", "summary"),
    "courts": ("name", "docket", "citation", "judge", "disposition"),
    "cards": ("name", "price"),
}
_LISTINGS = ("courts", "cards")

Row = dict[str, Any]


class Labelled(NamedTuple):
    path: Path
    truth: Any
    about: dict[str, Any]


_Adapter = Callable[[str, Path], str]
"""From a wrapper's text and the page that it is about to read, to the text that is run."""


def on_own_site(folder: Path, corpus: str) -> Iterator[Judged]:
    """Fields are taught on a site's first page and sought on the rest. A listing is its own test."""
    for site, pages in _sites(folder).items():
        if corpus in _LISTINGS:
            verdicts = [verdict for page in pages for verdict in _records(corpus, page, page, _unchanged)]
        else:
            others = [page.path for page in pages[1:]]
            verdicts = list(_fields(corpus, pages[0], pages[1:], others, _unchanged)) if others else []
        yield from ((site, verdict) for verdict in verdicts)


def after_redesign(folder: Path, corpus: str, repair: bool) -> Iterator[Judged]:
    """Each old page is taught alone, and the new one is read, with or without a repair on it."""
    adapt = _repaired if repair else _unchanged
    for site, pages in _sites(folder).items():
        for old in (page for page in pages if page.about["era"] == "before"):
            new = next(page for page in pages if page.path.name == old.about["other"])
            is_listing = corpus in _LISTINGS
            judged = (
                _records(corpus, old, new, adapt) if is_listing else _fields(corpus, old, [new], [], adapt)
            )
            yield from ((site, verdict) for verdict in judged)


def _sites(folder: Path) -> dict[str, list[Labelled]]:
    truth, about = (json.loads((folder / name).read_text("utf-8")) for name in ("truth.json", "pages.json"))
    sites = defaultdict(list)
    for name in sorted(truth):
        sites[about[name]["site"]].append(Labelled(folder / name, truth[name], about[name]))
    return sites


def _unchanged(wrapper: str, page: Path) -> str:
    return wrapper


def _repaired(wrapper: str, page: Path) -> str:
    with suppress(htmlql.HtmlqlError):
        return htmlql.repair(wrapper, page).text
    return wrapper


def _learned(page: Path, lesson: object, others: Sequence[Path] = ()) -> str | None:
    with suppress(htmlql.HtmlqlError):
        return htmlql.learn({page: lesson}, *others).text
    return None


def _run(query: str, page: Path) -> list[Any]:
    return htmlql.query(query, page, partial=True, jobs=1).rows()


def _shown(page: Path) -> str:
    return " ".join(_run("out : {text($X)} :- $U : {$X}.", page))


def _verdict(corpus: str, field: str, found: object, true: Any) -> bool | None:
    """A list is compared as one text. For a price or a product, any of the true values is right."""
    if not letters(found):
        return None
    if field == "price":
        return amount(str(found)) in [amount(each) if isinstance(each, str) else each for each in true]
    if corpus == "courts":
        # The scrapers that gave the truth drop these words.
        found = re.sub(r"(?i)^nos?\. |\bet\.? (al|ux)\b", "", str(found))
    return letters(found) in map(letters, true if corpus == "products" else [true])


def _lesson(corpus: str, page: Labelled) -> Row:
    """The fields that the page shows, with a list's first three members."""
    lesson = {}
    for field in TAUGHT[corpus]:
        value = page.truth.get(field) if field not in page.about.get("not_visible", ()) else None
        if value and field == "price":
            figures = re.findall(r"\d+(?:[\s.,]\d{3})*(?:[.,]\d\d?)?", _shown(page.path))
            value = next((figure for figure in figures if amount(figure) in value), None)
        elif value and isinstance(value, list):
            value = value[0] if corpus == "products" else value[:3]
        if value:
            lesson[field] = value
    return lesson


def _fields(
    corpus: str, taught: Labelled, tested: Sequence[Labelled], others: Sequence[Path], adapt: _Adapter
) -> Iterator[bool | None]:
    """If a lesson is refused, each of its fields is taught alone, so that only the faulty one is lost."""
    lesson = _lesson(corpus, taught)
    together = _learned(taught.path, lesson, others)
    wrappers = {name: together or _learned(taught.path, {name: lesson[name]}, others) for name in lesson}
    for page in tested:
        read = {text: _run(adapt(text, page.path), page.path) for text in set(wrappers.values()) if text}
        for name, text in wrappers.items():
            if true := page.truth.get(name):
                yield _verdict(corpus, name, read[text][0].get(name) if text and read[text] else None, true)


def _true_records(corpus: str, page: Labelled) -> list[Row]:
    records = [each | {"price": each["prices"]} if corpus == "cards" else each for each in page.truth]
    priced = (each for each in records if corpus != "cards" or each["price"])
    return [{field: each[field] for field in TAUGHT[corpus] if each.get(field)} for each in priced]


def _as_typed(record: Row, fields: Sequence[str]) -> dict[str, str]:
    return {field: record[field][0] if field == "price" else record[field] for field in fields}


def _is_shown(record: Row, fields: Sequence[str], text: str) -> bool:
    return set(fields) <= set(record) and all(
        re.search(rf"(?<!\S){re.escape(value)}(?![\w-])", text)
        for value in _as_typed(record, fields).values()
    )


def _records(corpus: str, taught: Labelled, tested: Labelled, adapt: _Adapter) -> Iterator[bool | None]:
    """The first two records with the commonest set of fields are taught, and the others are sought."""
    records, text = _true_records(corpus, taught), _shown(taught.path)
    fields = max(counts := Counter(map(tuple, records)), key=counts.__getitem__, default=())
    usable = [each for each in records if tuple(each) == fields and _is_shown(each, fields, text)]
    if len(fields) < 2 or len(usable) < 3:
        return
    examples = sorted(usable, key=lambda each: text.index(each[fields[0]]))[:2]
    wrapper = _learned(taught.path, [_as_typed(each, fields) for each in examples])
    rows = _run(adapt(wrapper, tested.path), tested.path) if wrapper else []
    text = _shown(tested.path)
    for record in _true_records(corpus, tested):
        if record not in examples and _is_shown(record, fields, text):
            yield _record_verdict(corpus, {field: record[field] for field in fields}, rows)


def _record_verdict(corpus: str, record: Row, rows: Sequence[Row]) -> bool | None:
    """By the row that is most like it. It is wrong if that has both a right value and a wrong one."""
    judged = [[_verdict(corpus, name, row.get(name), true) for name, true in record.items()] for row in rows]
    # Many cards share a price, so only the name says which one a row is.
    own = (each for each in judged if (each[0] if corpus == "cards" else any(each)))
    best = max(own, key=lambda each: (each.count(True), -each.count(False)), default=[None])
    return all(best) or (False if False in best else None)
