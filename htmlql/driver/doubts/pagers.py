"""What a page's own pager says: whether a reader could go on from it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from htmlql.driver.doubts.survey import quoted
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.model.notation import quote, show
from htmlql.facts.reading.html.tags import ancestors, is_hidden
from htmlql.facts.reading.html.text import clean
from htmlql.facts.tuples import NamedTuple
from htmlql.translator.syntax import Span
from htmlql.web.addresses import shown

if TYPE_CHECKING:
    from htmlql.driver.doubts.labels import Sample
    from htmlql.facts.reading.html.element import Element
    from htmlql.facts.reading.html.markup import Markup

BY_SCRIPT = 'send what the script sends, with submit($Page, {…}, "") or post(url, {…})'
_says_next = re.compile(r"(?i)\W*(?:(?:go to )?next(?: ?page\b.*| \d+| results)?|older posts)\W*").fullmatch
_says_more = re.compile(r"(?i)\W*(?:load more(?: results| products)?|(?:show )?more results)\W*").fullmatch
_is_out_of_use = re.compile(r"(?i)disabled|inactive|(?<!\S)(?:hidden|d-none|invisible)(?!\S)").search
_turns_something_else = re.compile(
    r"(?i)carousel|slick|swiper|slide|splide|flickity|\bowl-|galler|lightbox|modal|review|comment|calendar"
).search
_LEVELS_OF_A_CONTROL = 3
_LEVELS_OF_A_WIDGET = 8


class WayOn(NamedTuple):
    label: str
    address: str | None
    """None for a button, or a link that only a script follows."""
    selector: str | None
    is_button: bool


def way_not_taken(
    rule: Span, followed: set[str], address: str, sample: Sample, earlier: Sample
) -> Diagnostic | None:
    """A doubt if the pager goes on from a page that led nowhere. `followed` are the rule's labels."""
    ways, read = _ways_in(sample.only({address})), sample.addresses
    if not ways:
        return None
    opening = f"the chain of pages ends at {shown(address)[:120]}"
    # The chain may go by other links than these, as from the newest page back to the oldest.
    goes_forward = not earlier.addresses or any(way.address in read for way in _ways_in(earlier.first(1)))
    # If the rule has followed links with this label before, it means to leave this one.
    is_left = any(way.address and way.label in followed for way in ways)
    for way in ways if goes_forward and not is_left else ():
        if way.address and way.address not in read:
            pattern = f"*{show(way.label)}<$Next>"
            if way.selector:
                pattern = f"css({quote(way.selector)}) => {{@href => $Next}}"
            message = f"{opening}, which names a next page, {shown(way.address)[:120]}"
            return rule.diagnostic(Code.CHAIN_BROKEN, message, f"{quoted(pattern)} follows it")
    for way in ways:
        # After true links, a dead link is a greyed one. A button that every page has is no pager.
        if not way.address and (way.is_button or not earlier.addresses) and way not in _ways_in(earlier):
            message = f"{opening}, where only a script follows {quote(way.label)}"
            return rule.diagnostic(Code.CHAIN_BROKEN, message, BY_SCRIPT)
    return None


def _ways_in(pages: Sample) -> list[WayOn]:
    return [way for markup in pages.markups for way in ways_on(markup)]


def ways_on(markup: Markup) -> Iterator[WayOn]:
    """The links and buttons, not disabled, that say that they lead to the next page of a listing."""
    for node in markup.select(None, "a[href], button, link[rel][href]"):
        attributes = node.attributes
        label = clean(node.text()) or clean(attributes.get("aria-label") or "")
        selector = _selector_of(node)
        if not (selector or _says_next(label) or _says_more(label)) or not _is_usable(node):
            continue
        href = (attributes.get("href") or "").strip()
        if href and not href.lower().startswith(("#", "javascript:")):
            if (address := markup.address(href).partition("#")[0]) != markup.url:
                yield WayOn(label, address, selector, is_button=False)
        elif _says_next(label) or _says_more(label):
            yield WayOn(label, None, None, is_button=node.tag == "button")


def _selector_of(node: Element) -> str | None:
    """For an element that its markup calls the next page, in whatever language it is labelled."""
    if "next" in (node.attributes.get("rel") or "").lower().split():
        return f"{node.tag}[rel~=next]"
    if node.tag != "a":
        return None
    if "next" in _classes(node).split():
        return "a.next"
    return ".next > a" if node.parent is not None and "next" in _classes(node.parent).split() else None


def _is_usable(node: Element) -> bool:
    around = [node, *islice(ancestors(node), _LEVELS_OF_A_WIDGET)]
    for each in around[:_LEVELS_OF_A_CONTROL]:
        is_disabled = "disabled" in each.attributes or each.attributes.get("aria-disabled") == "true"
        if is_disabled or _is_out_of_use(_classes(each)):
            return False
    return not any(
        is_hidden(each.attributes) or _turns_something_else(f"{_classes(each)} {each.attributes.get('id')}")
        for each in around
        if each.tag not in ("body", "html")
    )


def _classes(node: Element) -> str:
    """Without those, such as `disabled:opacity-50`, that hold only at times."""
    return " ".join(name for name in (node.attributes.get("class") or "").split() if ":" not in name)
