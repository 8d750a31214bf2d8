"""What following a link means: turning the page, opening every row's link, or taking this one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from htmlql.facts.model.objects import labels_of
from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.tags import ancestors, descendants
from htmlql.sites.locating.places import BESIDE_THE_CONTENT
from htmlql.sites.locating.template import kind_of
from htmlql.sites.patterns.columns import cell_of
from htmlql.sites.patterns.elements import folded_text
from htmlql.sites.patterns.lone_hits import lone_row
from htmlql.sites.patterns.recurring import rows_around
from htmlql.sites.patterns.rows import lineage
from htmlql.sites.patterns.sample import Sample
from htmlql.sites.patterns.selectors import selectors_of_its_kind
from htmlql.sites.patterns.targets import Target
from htmlql.translator import build
from htmlql.translator.build import anywhere, group, locator
from htmlql.translator.syntax import Node

_ONWARD = re.compile(
    r"(?i)\W*(?:(?:load|show|see|view|page|p[aá]gina|go to) )?"
    r"(?:next|older|more|weiter|nächste|suivante?|siguiente|successiva|avanti|próxima|seguinte|volgende"
    r"|nästa|neste|næste|następna|další|далее|следующая|下一页|下一頁|次へ|다음)"
    r"(?: \d+)?(?: (?:page|posts|entries|results|items|products|seite|pagina))?\W*|[>›»→❯▶►⟩]+"
)
_PAGE_NUMBER = re.compile(r"(?i)[?&][\w.\[\]%-]+=\d+(?=&|$)|[/_-]?page[/_-]?\d+")
_ENDING = re.compile(r"/?(?:index)?(?:\.html?)?$")
_WORDS_IN_PAGER = 6
# The first page is the one that the series starts from, and often has another address than its link gives.
_LATER_PAGE = build.pattern(r"/^(?!1$)\d+$/<$X>")


def label_of(link: Target) -> str:
    return next(filter(None, labels_of(link.page.view.objects[link.node])), "")


def by_label(link: Target) -> Target:
    """The target for just this link, by its label, and not for the others in its list."""
    label = label_of(link)
    return link._replace(core=build.pattern("$Label<$X>", Label=build.constant(label))) if label else link


def is_paging(sample: Sample, link: Target) -> bool:
    """Whether the link turns the page: it is called `Next`, or its address differs only in a number."""
    label, address, here = label_of(link), str(link.value), link.page.address
    if _ONWARD.fullmatch(label) or any(_says_next(each.attributes) for each in lineage(link)[:2]):
        # "More" in every card leads to each card's own page.
        alike = set(sample.texts(link.page, group(anywhere(by_label(link).core))))
        return len(alike) < 2 or not is_one_of_many(sample, link)
    is_numbered = re.sub(r"\d+", "", address) == re.sub(r"\d+", "", here)
    is_in_series = is_numbered or _first_page(address) == _first_page(here) or _is_in_pager(link)
    # The items of a list may have such addresses too.
    is_item = cell_of(link) or (not label.isdecimal() and is_one_of_many(sample, link))
    return is_in_series and address != here and not is_item


def paging_patterns(link: Target) -> Iterator[Node]:
    """For a link such as `2`, patterns for all the pager's numbers. Its own label finds only one page."""
    if label_of(link).isdecimal():
        for css in selectors_of_its_kind(pager) if (pager := _pager_around(link)) else ():
            yield group(locator("css", css, group(anywhere(_LATER_PAGE))))


def _pager_around(link: Target) -> Element | None:
    return next((each for each in lineage(link)[1:] if each.tag not in ("a", "li", "span")), None)


def _is_in_pager(link: Target) -> bool:
    """Whether the link is a number in a count from 1, with few other words around."""
    pager, label = _pager_around(link), label_of(link)
    parts = descendants(pager) if pager and label.isdecimal() else ()
    words = [
        word for each in parts if each.tag == TEXT for word in re.findall(r"\w+", each.text_content or "")
    ]
    numbers = list(filter(str.isdecimal, words))
    return numbers[:2] == ["1", "2"] and len(words) - len(numbers) <= _WORDS_IN_PAGER


def is_one_of_many(sample: Sample, link: Target) -> bool:
    """Whether the link belongs to a row of a listing, so that every row's link is to be opened.

    A menu's links stand in a list too, but alone in their items, and lead to pages in this one's folder.
    """
    element = link.element
    if element is None:
        return cell_of(link) is not None
    if any(outer.tag in BESIDE_THE_CONTENT for outer in ancestors(element)):
        return False
    rows = next(rows_around(sample, link), None)
    row = rows.around(link) if rows else lone_row([link], False)
    if row is None or cell_of(link):
        return cell_of(link) is not None
    address, here = str(link.value), link.page.address
    is_beside = "?" not in address and address.rstrip("/").rpartition("/")[0] == here.rpartition("/")[0]
    return not is_beside or folded_text(row) != folded_text(element) or kind_of(row).startswith("div")


def _first_page(address: str) -> str:
    return _ENDING.sub("", _PAGE_NUMBER.sub("", address))


def _says_next(attributes: Mapping[str, str | None]) -> bool:
    names = " ".join(attributes.get(name) or "" for name in ("rel", "class"))
    words = re.split(r"[\s_-]|(?<=[a-z])(?=[A-Z])", names)
    spoken = (attributes.get(name) or "" for name in ("aria-label", "title"))
    return "next" in map(str.lower, words) or any(map(_ONWARD.fullmatch, spoken))
