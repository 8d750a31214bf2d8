"""The groups of texts that stand alike on a page: a table's column, a list's items, the names on cards."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice
from os.path import commonprefix
from statistics import mean
from typing import NamedTuple

from htmlql.facts.reading.locators.oll import Node
from htmlql.facts.reading.locators.oll.outline import INLINE
from htmlql.facts.reading.locators.oll.syntax import TEXT
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.places import aside_cost
from htmlql.sites.locating.published import TITLE, gist, meaning_of
from htmlql.sites.locating.routes import name_words
from htmlql.sites.locating.template import LONGEST_LABEL, kind_of
from htmlql.sites.wrappers.repair.old_wrapper import OldField
from htmlql.sites.wrappers.repair.shapes import AFTER_LABEL, Shape

_MOST_TEXTS = 12
"""In one value."""
_TRIED = 30
_CELLS = ("td", "th")
_NO_VALUES = ("tr", "option", "ul", "ol")


class Column(NamedTuple):
    values: dict[Node, str]
    likeness: float
    is_named: bool
    """Whether its heading, its label or its class is the field's."""
    is_sure_code: bool = False
    """Whether its values have just the shape of the field's dates, prices or codes."""


def groups_of(page: Page) -> list[list[Node]]:
    """The nodes that stand in the same position in several rows, for each such position."""
    groups: dict[Hashable, list[Node]] = defaultdict(list)
    for node in page.search.nodes:
        is_only_text = node.tag == TEXT and node.parent is not None and page.size(node.parent) == 1
        if 0 < page.size(node) <= _MOST_TEXTS and not is_only_text and node.tag not in _NO_VALUES:
            for key in _positions(page, node):
                groups[key].append(node)
    distinct = dict.fromkeys(tuple(nodes) for nodes in groups.values() if len(nodes) > 1)
    return [list(nodes) for nodes in distinct if aside_cost(nodes[0]) < 1 and not _are_labels(page, nodes)]


def _are_labels(page: Page, nodes: Sequence[Node]) -> bool:
    """A few words that come again and again in the elements for labels."""
    is_repeated = 3 * len({page.search.contents(node) for node in nodes}) <= len(nodes)
    return is_repeated and nodes[0].tag in ("dt", "th", "label")


def columns_for(page: Page, groups: list[list[Node]], field: OldField, shape: Shape) -> Iterator[Column]:
    """The groups whose first texts look like the field's old values, whole or trimmed in some way."""
    if field.attribute:
        yield from _attribute_columns(page, field)
        return
    for nodes in groups:
        tried = nodes[:_TRIED]
        if shape.is_code and _lacks_its_cents(page, tried[0]):
            continue
        pieces = [dict(shape.pieces(_text(page, node), labelled=True)) for node in tried]
        for means in dict.fromkeys(each for found in pieces for each in found):
            if 2 * sum(means in found for found in pieces) >= len(pieces):
                values = {
                    node: found.get(means, found[""]) for node, found in zip(tried, pieces, strict=True)
                }
                likeness = mean(map(shape.likeness, values.values())) - 0.03 * bool(means)
                if likeness > 0.45:
                    firsts = tried[: 1 if field.many else 4]
                    is_named = all(_is_named(page, each, field) for each in firsts)
                    if means == AFTER_LABEL and not is_named and not _recur(values.values(), field):
                        continue
                    yield Column(values, likeness, is_named, shape.is_code and likeness > 0.9)


def _text(page: Page, node: Node) -> str:
    """Its contents, in which raised cents stay raised: `$31⁵⁰` is not `$3150`."""
    is_raised = any(text.parent and text.parent.tag == "sup" for text in page.inside(node))
    return page.shown(node) if is_raised else page.search.contents(node)


def _lacks_its_cents(page: Page, node: Node) -> bool:
    following = (text for text in page.after(node, 1) if text.parent and text.parent.tag == "sup")
    return any(re.fullmatch(r"\d\d", page.words[text]) for text in following)


def _recur(texts: Iterable[str], field: OldField) -> bool:
    """Whether several of the remembered values are among them, as a court's few judges would be."""
    return len(set(texts).intersection(field.memory.values)) > 1


def _attribute_columns(page: Page, field: OldField) -> Iterator[Column]:
    """Addresses and the like that begin as all the remembered ones did, up to their last slash."""
    start = commonprefix([_without_host(value) for value in field.memory.values]).rpartition("/")[0]
    groups: dict[Hashable, dict[Node, str]] = defaultdict(dict)
    for node, name, text in page.attributes if start else ():
        if name == field.attribute and _without_host(text).startswith(start + "/") and not aside_cost(node):
            groups[next(_positions(page, node))][node] = text
    for values in groups.values():
        yield Column(dict(islice(values.items(), _TRIED)), 0.9, False)


def _without_host(address: str) -> str:
    return re.sub(r"^\w+://[^/]*", "", address)


def is_wording_of(field: OldField, words: str) -> bool:
    """Whether the words could label the field: they did before, or share a word with its name."""
    if len(words) > LONGEST_LABEL or ": " in words or words[:1].isdigit():
        return False
    own = name_words(words)
    is_same = gist(words) in map(gist, field.memory.wording)
    return is_same or (len(own) <= 3 and bool(own & name_words(field.name)))


def has_name_of(field: OldField, node: Node) -> bool:
    """Whether one of its classes, or the like, has the field's name or is the one that it had."""
    for attribute in ("class", "id", "itemprop", "data-testid", "headers", "data-label"):
        for name in (node.attributes.get(attribute) or "").split():
            words = name_words(name)
            if words & name_words(field.name) or (words and words == field.markup):
                return True
    return False


def _is_named(page: Page, node: Node, field: OldField) -> bool:
    around = [node, *node.ancestors()[: 4 if field.many else 2]]
    wordings = [page.words[text] for text in page.before(node, 3 if field.many else 1)]
    label, colon, _ = page.search.contents(node).partition(": ")
    wordings += [label] if colon else []
    if meaning_of(field.name) is TITLE and any(map(_is_title, around[:2])):
        return True
    cell = next((each for each in around if each.tag in _CELLS), None)
    if cell and cell.parent and cell.parent.parent:
        rows = (row.children for row in cell.parent.parent.children[:2] if row.rank < cell.parent.rank)
        at = cell.parent.children.index(cell)
        wordings += [page.search.contents(cells[at]) for cells in rows if at < len(cells)]
    return any(has_name_of(field, each) for each in around) or any(is_wording_of(field, w) for w in wordings)


def _is_title(node: Node) -> bool:
    return node.tag in ("h2", "h3", "h4") or "title" in name_words(node.attributes.get("class") or "")


def _positions(page: Page, node: Node) -> Iterator[Hashable]:
    """Keys that are equal for nodes of one column.

    Which element around the node is the row is not known. So the keys count none, one and two of the
    innermost levels among their siblings.
    """

    def kind(height: int, each: Node) -> Hashable:
        if each.tag in _CELLS:
            return each.tag, each.attributes.get("colspan"), page.number(each)
        # The classes of rows and outer blocks often differ within one listing.
        return each.tag if height > 2 or each.tag == "tr" else kind_of(each)

    chain = [node, *node.ancestors()[:5]]
    kinds = tuple(kind(height, each) for height, each in enumerate(chain))
    for counted in range(3):
        yield kinds, tuple(map(page.number, chain[:counted]))
    if node.tag == "dd":
        yield from ((kinds, page.words[label]) for label in page.before(node, 1))
    if node.parent and (node.tag == TEXT or node.tag in INLINE):
        before = next(iter(page.before(node, 1)), None)
        if before and before.parent:
            yield kinds, page.words[before] if page.has_colon(before) else before.parent.tag
