"""What a page's own pager says: whether a reader could go on from it.

Much that is called "Next" turns no page: a slide, the next post, a step of a form. So a link needs two signs:
a label or markup that says "next" with a page number in its address, or such a label in a pager's markup.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import islice, takewhile
from typing import TYPE_CHECKING

from htmlql.driver.doubts.survey import quoted
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.model.notation import quote, show
from htmlql.facts.reading.html.tags import ancestors, is_hidden
from htmlql.facts.reading.html.text import clean
from htmlql.facts.regexes import LazyRegex
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.syntax import Span
from htmlql.web.addresses import shown

if TYPE_CHECKING:
    from htmlql.driver.doubts.labels import Sample
    from htmlql.facts.reading.html.element import Element
    from htmlql.facts.reading.html.markup import Markup

BY_SCRIPT = 'send what the script sends, with submit($Page, {…}, "") or post(url, {…})'
_says_next = LazyRegex(
    r"(?i)\W*(?:(?:go to )?next(?: ?page\b.*| \d+| results)?|older (?:posts|entries)"
    r"|load more|(?:load |show |view )?more (?:results|products|items))\W*"
).fullmatch
_ARROWS = ("›", "»", ">", "→")
_page_number_in = LazyRegex(
    r"(?i)(?:[?&](?!per.?page)(?:[\w%-]*page(?:d|.?no|.?num(?:ber)?|\d*)|start|offset|skip)=(\d{1,9})"
    r"|[?&](?:p|pg|pi|pn)=(\d{1,3})|\bpage[/-]?(\d{1,6}))(?![\w-])|/(\d{1,3})/?$"
).search
_is_a_pager = LazyRegex(r"(?i)pagin|pager|paging").search
_is_out_of_use = LazyRegex(
    r"(?i)disabled|inactive|(?<!\S)(?:hidden|d-none|invisible|cursor-not-allowed|pointer-events-none)(?!\S)"
).search
_turns_something_else = LazyRegex(
    r"(?i)carousel|slick|swiper|slide|splide|flickity|\bowl-|galler|lightbox|modal|dialog|review|comment"
    r"|calendar|player"
).search
_is_a_side_box = LazyRegex(r"(?i)\b(?:aside|filters?|facets?|sign-?up|wizard)\b").search
_LEVELS_OF_A_CONTROL = 3
_LEVELS_OF_A_PAGER = 6
_LEVELS_OF_A_WIDGET = 8


class WayOn(NamedTuple):
    label: str
    address: str | None
    """None for a button, or a link that only a script follows."""
    selector: str | None
    """Selects it, if its markup calls it the next page."""
    tag: str | None


def way_not_taken(
    rule: Span, followed: set[str], address: str, sample: Sample, earlier: Sample
) -> Diagnostic | None:
    """A doubt if the pager goes on from a page that led nowhere. `followed` are the rule's labels."""
    ways, read = _ways_in(sample.only({address})), sample.addresses
    before = _ways_in(earlier) if ways else []
    if earlier.addresses:
        # What an earlier page has too is no pager. Some sites name a next page in every `head`, even the
        # last. After true links, a link without an address is a greyed one.
        ways = [way for way in ways if way not in before and way.tag != "link" and way.label != "2"]
        ways = [way for way in ways if way.address or way.tag == "button"]
    # The chain may go by other links than these, as from the newest page back to the oldest.
    goes_forward = not earlier.addresses or any(way.address in read for way in before)
    # If the rule has followed links with this label before, it means to leave this one.
    is_left = any(way.address and way.label in followed for way in ways)
    opening = f"the chain of pages ends at {shown(address)[:120]}"
    for way in ways if goes_forward and not is_left else ():
        if way.address and way.address not in read:
            message = f"{opening}, which names a next page, {shown(way.address)[:120]}"
            return rule.diagnostic(Code.CHAIN_BROKEN, message, _how_to_follow(way))
    for way in ways:
        if not way.address:
            message = f"{opening}, where only a script follows {quote(way.label)}"
            return rule.diagnostic(Code.CHAIN_BROKEN, message, BY_SCRIPT)
    return None


def table_goes_on(markup: Markup) -> Iterator[Diagnostic]:
    """Only a numbered page counts, since the "Next" of a manual leads to another subject."""
    links = markup.select(None, 'a[href*="?"], a[href*="page" i]')
    numbered = [
        link
        for link in links
        if _page_number(link.attributes["href"] or "") is not None and not _is_beside_the_listing(link)
    ]
    for way in _ways_among(numbered, markup):
        if way.address:
            message = f"the table seems to go on at {shown(way.address)[:120]}"
            hint = "give the further pages as sources, or follow the link in a query"
            yield Diagnostic(Code.CHAIN_BROKEN, message, hint=hint)
            return


def _how_to_follow(way: WayOn) -> str:
    if way.selector:
        return f"{quoted(f'css({quote(way.selector)}) => {{@href => $Next}}')} follows it"
    if way.label == "2":
        return "the pager has numbers, so count through the pages in a rule"
    return f"{quoted(f'*{show(way.label)}<$Next>')} follows it"


def _ways_in(pages: Sample) -> list[WayOn]:
    controls = "a[href], button, link[rel][href]"
    return [way for markup in pages.markups for way in _ways_among(markup.select(None, controls), markup)]


def _ways_among(controls: Collection[Element], markup: Markup) -> list[WayOn]:
    """Those that lead to the next page of a listing, the plainest to follow first."""
    here = _page_number(markup.url or "")
    found = []
    for node in controls:
        attributes = node.attributes
        text = clean(node.text())
        names = [text, *(clean(attributes.get(name) or "") for name in ("aria-label", "title"))]
        is_second = text == "2" and (here or 0) < 2
        is_labelled = is_second or text in _ARROWS or any(map(_says_next, names))
        selector = _selector_of(node)
        if (is_labelled or selector) and _is_usable(node):
            address = _address_of(node, markup)
            found.append((node, WayOn(text or names[1], address, selector, node.tag), is_labelled))
    marked = {way.address for _, way, _ in found if way.selector}
    ways = []
    for node, way, is_labelled in found:
        if way.address is None:
            ways += [way] if _is_turned_by_a_script(node, way.label) else []
        elif way.address != markup.url:
            if (number := _page_number(way.address)) is not None:
                ways += [way] if here is None or number > here else []
            elif is_labelled and (way.address in marked or _is_in_a_pager(node)):
                ways.append(way)
    return sorted(ways, key=lambda way: (way.label == "2", way.tag == "link"))


def _page_number(address: str) -> int | None:
    found = _page_number_in(address)
    return int(found[found.lastindex or 0]) if found else None


def _address_of(node: Element, markup: Markup) -> str | None:
    href = (node.attributes.get("href") or "").strip()
    is_scripted = not href or href.lower().startswith(("#", "javascript:"))
    return None if is_scripted else markup.address(href).partition("#")[0]


def _is_turned_by_a_script(node: Element, label: str) -> bool:
    """It has no address to judge by. Outside a pager, an arrow without words is a carousel's."""
    if label == "2":
        return _is_in_a_pager(node) or "Page$2" in (node.attributes.get("href") or "")  # ASP.NET's grids.
    is_worded = _says_next(label) and (node.text().strip() or _is_in_a_pager(node))
    return bool(is_worded) and not _is_beside_the_listing(node)


def _is_beside_the_listing(node: Element) -> bool:
    """A sidebar may have a pager of its own. A class such as `has-filters` may be around the listing's."""
    around = _around(node, _LEVELS_OF_A_WIDGET)
    if _is_in_a_pager(node):
        return any(each.tag == "aside" and not _is_a_pager(_names(each)) for each in around)
    return any(_is_a_side_box(_names(each)) for each in around)


def _selector_of(node: Element) -> str | None:
    """For an element that its markup calls the next page, in whatever language it is labelled."""
    if "next" in (node.attributes.get("rel") or "").lower().split():
        return f"{node.tag}[rel~=next]"
    for each, selector in zip(_around(node, 1), ("a.{}", ".{} > a"), strict=False) if node.tag == "a" else ():
        for name in _classes(each):
            if name == "next" or name.endswith(("-next", "_next")):
                return selector.format(name)
    return None


def _is_in_a_pager(node: Element) -> bool:
    return any(_is_a_pager(_names(each)) for each in _around(node, _LEVELS_OF_A_PAGER))


def _is_usable(node: Element) -> bool:
    around = _around(node, _LEVELS_OF_A_WIDGET)
    for each in around[:_LEVELS_OF_A_CONTROL]:
        is_disabled = "disabled" in each.attributes or each.attributes.get("aria-disabled") == "true"
        if is_disabled or _is_out_of_use(" ".join(_classes(each))):
            return False
    return not any(is_hidden(each.attributes) or _turns_something_else(_names(each)) for each in around)


def _around(node: Element, levels: int) -> list[Element]:
    """The node and its nearest ancestors. The classes of `main` and `body` are about the whole page."""
    inner = takewhile(lambda each: each.tag not in ("main", "body", "html"), ancestors(node))
    return [node, *islice(inner, levels)]


def _names(node: Element) -> str:
    """All that the markup calls an element."""
    return " ".join(
        [node.tag or "", *_classes(node), *(node.attributes.get(n) or "" for n in ("id", "role"))]
    )


def _classes(node: Element) -> list[str]:
    """Without those, such as `disabled:opacity-50`, that hold only at times."""
    return [name for name in (node.attributes.get("class") or "").split() if ":" not in name]
