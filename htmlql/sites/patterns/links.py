"""What following a link means: turning the page, opening every row's link, or taking this one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from htmlql.facts.model.objects import labels_of
from htmlql.facts.reading.html.tags import ancestors
from htmlql.sites.patterns.columns import cell_of
from htmlql.sites.patterns.rows import lineage, lone_row, rows_around
from htmlql.sites.patterns.sample import Sample
from htmlql.sites.patterns.selectors import kind_of, selectors_of_its_kind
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
_MENUS = ("nav", "footer", "aside")
# The first page is the one that the series starts from, and often has another address than its link gives.
_LATER_PAGE = build.pattern(r"/^(?!1$)\d+$/<$X>")


def label_of(link: Target) -> str:
    return next(filter(None, labels_of(link.page.view.objects[link.node])), "")


def by_label(link: Target) -> Target:
    """This link, and not the others in its list."""
    label = label_of(link)
    return link._replace(core=build.pattern("$Label<$X>", Label=build.constant(label))) if label else link


def is_paging(sample: Sample, link: Target) -> bool:
    """By what its author calls it, or since only a number tells its address from the page's own."""
    label, address, here = label_of(link), str(link.value), link.page.address
    if _ONWARD.fullmatch(label) or any(_says_next(each.attributes) for each in lineage(link)[:2]):
        # "More" in every card leads to each card's own page.
        alike = set(sample.texts(link.page, group(anywhere(by_label(link).core))))
        return len(alike) < 2 or not is_one_of_many(sample, link)
    is_numbered = re.sub(r"\d+", "", address) == re.sub(r"\d+", "", here)
    is_in_series = is_numbered or _first_page(address) == _first_page(here)
    # The items of a list may have such addresses too.
    is_item = cell_of(link) or (not label.isdecimal() and is_one_of_many(sample, link))
    return is_in_series and address != here and not is_item


def paging_patterns(link: Target) -> Iterator[Node]:
    """Those that go before the link's own label, which in a numbered pager leads only to one page."""
    if label_of(link).isdecimal():
        pager = next((each for each in lineage(link)[1:] if each.tag not in ("a", "li", "span")), None)
        for css in selectors_of_its_kind(pager) if pager else ():
            yield group(locator("css", css, group(anywhere(_LATER_PAGE))))


def is_one_of_many(sample: Sample, link: Target) -> bool:
    """A menu's links also stand in a list, but alone in their items, and lead to pages beside this one."""
    element = link.element
    if element is None:
        return cell_of(link) is not None
    if any(outer.tag in _MENUS for outer in ancestors(element)):
        return False
    rows = next(rows_around(sample, link), None)
    row = rows.around(link) if rows else lone_row([link], False)
    if row is None or cell_of(link):
        return cell_of(link) is not None
    address, here = str(link.value), link.page.address
    is_beside = "?" not in address and address.rstrip("/").rpartition("/")[0] == here.rpartition("/")[0]
    return not is_beside or row.text().split() != element.text().split() or kind_of(row).startswith("div")


def _first_page(address: str) -> str:
    return _ENDING.sub("", _PAGE_NUMBER.sub("", address))


def _says_next(attributes: Mapping[str, str | None]) -> bool:
    names = " ".join(attributes.get(name) or "" for name in ("rel", "class"))
    words = re.split(r"[\s_-]|(?<=[a-z])(?=[A-Z])", names)
    spoken = (attributes.get(name) or "" for name in ("aria-label", "title"))
    return "next" in map(str.lower, words) or any(map(_ONWARD.fullmatch, spoken))
