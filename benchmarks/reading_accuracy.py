"""How well real pages are read. Each measurement takes the corpora's folder and returns figures."""

from __future__ import annotations

import html
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from htmlql.facts.model.objects import Attributed, Object, members, text_of
from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.html.origins import preorder
from htmlql.facts.reading.read import decode

_Pairs = Counter[tuple[str, str]]
_INLINE_TAGS = "abbr b big cite code em font i mark s small span strong sub sup time tt u var wbr".split()  # noqa: SIM905


class Score(NamedTuple):
    share: float
    """From 0 to 1."""
    out_of: int
    """How many tables, words, values or pages were judged."""
    misses: dict[str, float]
    """The share for each file or site that fell short."""


def table_pairs(corpora: Path) -> Score:
    """The true (heading, cell) pairs of Wikipedia's tables that are read, averaged over tables."""
    return _averaged({path.name: _recall(path, _our_pairs(path)) for path in wikipedia_tables(corpora)})


def table_pairs_by_pandas(corpora: Path) -> Score:
    """The same for `pandas.read_html`."""
    return _averaged({path.name: _recall(path, _pandas_pairs(path)) for path in wikipedia_tables(corpora)})


def visible_words(corpora: Path) -> Score:
    """The words that a reader sees in the news, blog and reference pages, and that reach the model."""
    counts = {}
    for path in sorted((corpora / "pages").glob("*.html")):
        markup = _parsed(path)
        model = Counter(_words(" ".join(_texts(markup.convert()))))
        seen = _seen_words(markup.text)
        counts[path.name] = (seen & model).total(), seen.total()
    return _pooled(counts)


def labelled_values(corpora: Path) -> Score:
    """SWDE's true values that are an attribute's value or one of its members."""
    counts = {}
    for truth in sorted((corpora / "swde").glob("*/truth.json")):
        found = total = 0
        for name, fields in json.loads(truth.read_text("utf-8")).items():
            page = _parsed(truth.with_name(f"{name}.htm")).convert()
            values = (value.value for value in preorder(page) if isinstance(value, Attributed))
            held = {letters_of(text_of(part)) for value in values for part in (value, *members(value))}
            true = [letters_of(html.unescape(value)) for field in fields.values() for value in field]
            found += sum(value in held for value in true)
            total += len(true)
        counts[truth.parent.name] = found, total
    return _pooled(counts)


def parser_agreement(corpora: Path) -> Score:
    """The pages of all the corpora that give the same object on both parsers. This takes minutes."""
    return _averaged(
        {
            str(path.relative_to(corpora)): _parsed(path).convert() == _parsed(path, "html5lib").convert()
            for path in sorted(corpora.rglob("*.htm*"))
        }
    )


def _averaged(shares: dict[str, float]) -> Score:
    misses = {name: float(share) for name, share in shares.items() if share < 1}
    return Score(mean(map(float, shares.values())), len(shares), misses)


def _pooled(counts: dict[str, tuple[int, int]]) -> Score:
    total = sum(whole for _, whole in counts.values())
    misses = {name: part / whole for name, (part, whole) in counts.items() if part < whole}
    return Score(sum(part for part, _ in counts.values()) / total, total, misses)


def _parsed(path: Path, parser: str = "lexbor") -> Markup:
    settings = ReadSettings(parser)
    return Markup(decode(Document(path.read_bytes()), settings)[0], None, settings)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text))


def letters_of(text: str) -> str:
    """Letters and digits only, without footnote marks."""
    return "".join(_words(re.sub(r"\[[^\]]{1,15}\]", "", text)))


def wikipedia_tables(corpora: Path) -> list[Path]:
    return sorted((corpora / "tables" / "wikipedia").glob("*.html"))


def true_table(path: Path) -> list[tuple[str, ...]]:
    """The headings and then the rows, from the file beside the table's page."""
    lines = path.with_suffix(".tsv").read_text("utf-8").rstrip("\n").split("\n")
    return [tuple(letters_of(re.sub(r"\\[np]", " ", cell)) for cell in line.split("\t")) for line in lines]


def _recall(path: Path, found: _Pairs) -> float:
    headings, *rows = true_table(path)
    true = Counter(pair for row in rows for pair in zip(headings, row, strict=False) if pair[1])
    return (true & found).total() / true.total()


def _our_pairs(path: Path) -> _Pairs:
    markup = _parsed(path)
    rows = members(markup.content(markup.select(None, "table")[0]))
    return Counter(pair for row in rows for pair in _row_pairs(row))


def _row_pairs(row: Object) -> Iterator[tuple[str, str]]:
    if isinstance(row, Attributed) and row.joint is not None:
        yield "", letters_of(text_of(row.attribute))
        row = row.value
    for field in members(row):
        if isinstance(field, Attributed):
            yield from _field_pairs("", field)


def _field_pairs(above: str, field: Attributed) -> Iterator[tuple[str, str]]:
    """Stacked headings are joined, as they are in the truth."""
    heading = above + letters_of(text_of(field.attribute))
    parts = members(field.value)
    below = [part for part in parts if isinstance(part, Attributed) and part.joint is None]
    if len(below) == len(parts) and all(part.attribute != "Image" for part in below):
        for part in below:
            yield from _field_pairs(heading, part)
    else:
        yield heading, letters_of(text_of(field.value))


def _pandas_pairs(path: Path) -> _Pairs:
    import pandas

    def read(**options: object) -> pandas.DataFrame:
        return pandas.read_html(StringIO(path.read_text("utf-8")), keep_default_na=False, **options)[0]

    try:
        frame = read(converters=dict.fromkeys(range(read().shape[1]), str), thousands=None)
    except (ValueError, IndexError):
        return Counter()
    headings = []
    for column in frame.columns:
        levels = dict.fromkeys(map(str, column if isinstance(column, tuple) else [column]))
        headings.append("".join(letters_of(level) for level in levels if not level.startswith("Unnamed:")))
    cells = (zip(headings, row, strict=True) for row in frame.itertuples(index=False))
    return Counter((heading, letters_of(str(cell))) for row in cells for heading, cell in row)


def _texts(page: Object) -> Iterator[str]:
    return (value for value in preorder(page) if isinstance(value, str))


def _seen_words(text: str) -> Counter[str]:
    """Found with the parser alone, so that the converter does not judge itself."""
    tree = LexborHTMLParser(text)
    tree.strip_tags(["head", "script", "style", "noscript", "template", "svg", "iframe"])
    hidden = re.compile(r"display\s*:\s*none", re.IGNORECASE)
    for element in reversed(tree.css("body [hidden], body [style]")):
        if "hidden" in element.attributes or hidden.search(element.attributes["style"] or ""):
            element.decompose()
    tree.unwrap_tags(_INLINE_TAGS, delete_empty=True)
    tree.merge_text_nodes()
    return Counter(_words(tree.text(separator=" ")))
