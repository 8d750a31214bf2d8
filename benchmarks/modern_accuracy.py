"""How often today's pages are read rightly with nothing taught: statements, wordings, published data, prices.

Each measurement takes the folder of one corpus. Shares are averaged over sites, so no large site decides.
"""

from __future__ import annotations

import csv
import html
import io
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from htmlql.api.page import Page
from htmlql.api.session import query
from htmlql.api.tables import tables

PUBLISHED = {
    "products": ("Product", {"price": "*price", "sku": "sku"}),
    "recipes": ("Recipe", {"title": "name", "ingredients": "recipeIngredient"}),
    "news": ("Article", {"title": "headline"}),
}
"""For each corpus: the schema.org type, and the property that is asked for in place of each true field."""

Judged = tuple[str, bool | None]
"""A site, and whether one of its values was right. None is for a value that was not found."""
ItemReader = Callable[[Path, str, str], object]
"""From a page, a type and a property to the first value."""


class Shares(NamedTuple):
    right: float
    wrong: float
    """The rest was not found."""
    out_of: int


def shares(judged: Iterable[Judged]) -> Shares:
    by_site = defaultdict(list)
    for site, verdict in judged:
        by_site[site].append(verdict)
    right, wrong = (
        mean(each.count(wanted) / len(each) for each in by_site.values()) for wanted in (True, False)
    )
    return Shares(right, wrong, sum(map(len, by_site.values())))


def _labelled_pages(folder: Path) -> Iterator[tuple[Path, str, Any]]:
    truth, about = (json.loads((folder / name).read_text("utf-8")) for name in ("truth.json", "pages.json"))
    return ((folder / name, about[name]["site"], truth[name]) for name in sorted(truth))


def _first(pattern: str, page: Path, value: str = "$V") -> object:
    rows = query(f"out : {{{{V => {value}}}}} :- $U : {{{pattern}}}.", page, partial=True, jobs=1).rows()
    return rows[0]["V"] if rows else None


def letters(value: object) -> str:
    if isinstance(value, list | dict):
        return "".join(map(letters, value.values() if isinstance(value, dict) else value))
    text = "" if value is None else unicodedata.normalize("NFKC", html.unescape(str(value)))
    return "".join(filter(str.isalnum, text)).lower()


def statement_figures(folder: Path) -> Iterator[Judged]:
    """A figure is right if it is alone in a cell of its label's row, under a heading that has its year."""
    for page, _, facts in _labelled_pages(folder):
        by_label: dict[str, list[tuple[str, float | None]]] = defaultdict(list)
        for table in tables(page):
            headings, *rows = csv.reader(io.StringIO(table.to_csv()))
            for row in rows:
                for label in set(map(_label, row)):
                    by_label[label] += zip(headings, map(_figure, row), strict=True)
        for fact in facts:
            year, cells = fact["period_end"][:4], by_label[_label(fact["label"])]
            is_found = any(year in heading and figure == fact["value"] for heading, figure in cells)
            yield page.name, True if is_found else None


def _label(text: str) -> str:
    """Without a footnote's mark, such as `(1)`."""
    return letters(re.sub(r"\(\w\)", "", text))


def _figure(cell: str) -> float | None:
    """Accountants write a loss in brackets. A CSV file guards a minus with an apostrophe."""
    digits = cell.strip("'-−$()% ")
    if not re.fullmatch(r"\d[\d,]*(\.\d+)?", digits):
        return None
    return float(digits.replace(",", "")) * (-1 if re.search("[-−(]", cell) else 1)


def cooking_times(folder: Path, pattern: str = 'near("{}") => $V') -> Iterator[Judged]:
    """Asked for by their wording, on the pages that show it before a figure. The first value counts."""
    for page, site, truth in _labelled_pages(folder):
        shown = " ".join(query("out : {text($X)} :- $U : {$X}.", page, partial=True, jobs=1).rows())
        for kind in ("prep", "cook", "total"):
            wording = re.search(rf"(?i)\b{kind} time(?=\W{{0,3}}\d)", shown)
            if wording and (minutes := truth.get(f"{kind}_minutes")):
                found = _first(pattern.format(wording[0]), page, "text($V)")
                yield site, _minutes(str(found)) == minutes if found else None


def _minutes(text: str) -> int | None:
    """None for a text that is too long to be just a time, or that names no unit."""
    amounts = dict(
        reversed([(unit, int(count)) for count, unit in re.findall(r"(\d+) ?([hm])", text.lower())])
    )
    return 60 * amounts.get("h", 0) + amounts.get("m", 0) if amounts and len(text) < 40 else None


def by_schema(page: Path, type_name: str, name: str) -> object:
    return _first(f'schema("{type_name}") => {{{name} => $V}}', page)


def published_values(folder: Path, corpus: str, read: ItemReader = by_schema) -> Iterator[Judged]:
    """One query for all the sites. The first value counts. A product's true values are alternatives."""
    type_name, properties = PUBLISHED[corpus]
    for page, site, truth in _labelled_pages(folder):
        for field, name in properties.items():
            if true := truth.get(field):
                found = read(page, type_name, name)
                if not letters(found):
                    yield site, None
                elif field == "price":
                    yield site, amount(str(found)) in true
                else:
                    yield site, letters(found) in map(letters, true if corpus == "products" else [true])


def amount(text: str) -> float | None:
    """The first number. Exactly three digits after a mark are thousands, and any others are decimals."""
    found = re.search(r"(\d+(?:[\s.,]\d{3}(?!\d))*)(?:[.,](\d+))?", text)
    return float(f"{''.join(filter(str.isdigit, found[1]))}.{found[2] or 0}") if found else None


def price_texts(folder: Path) -> Iterator[Judged]:
    """`price` of each text that has a digit. The truth has no signs, and some texts hold no price."""
    cases = json.loads((folder / "truth.json").read_text("utf-8"))
    texts = [
        {"id": name, "text": case["text"]}
        for name, case in cases.items()
        if re.search(r"\d", case["text"] or "")
    ]
    rule = "out : {{Id => $Id, Price => price($Text)}} :- $U : {{id => $Id, text => $Text}}."
    for row in query(rule, Page(texts), jobs=1).rows():
        found, true = row["Price"], cases[row["Id"]]["amount"]
        if found is None:
            yield row["Id"], True if true is None else None
        else:
            yield row["Id"], true is not None and abs(Decimal(str(found))) == Decimal(str(true))
