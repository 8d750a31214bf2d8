"""Where a text stands on a page, and the patterns that reach it. Each is run before it is offered."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from htmlql.driver.run import RunSettings
from htmlql.explain.places import KeptPage, Place
from htmlql.explain.replay import Replay, position
from htmlql.explain.wording import brief
from htmlql.facts.errors import PageError, QueryError
from htmlql.facts.model.notation import show
from htmlql.facts.model.objects import Attributed, Line, Link, Number, Object, labels_of, text_of
from htmlql.facts.predicates.tree import NO_PARENT
from htmlql.facts.reading.html.element import TEXT
from htmlql.facts.reading.html.tags import descendants
from htmlql.sites.patterns.candidates import (
    VARIABLE,
    as_members,
    by_labels,
    by_path,
    core_of,
    has_own_label,
    part_of_text,
)
from htmlql.sites.patterns.selectors import named_selectors, path_selectors
from htmlql.translator import build
from htmlql.translator.build import ANYTHING, constant, group, locator
from htmlql.translator.syntax import Anchored, Neighbours, Node, is_wildcard
from htmlql.translator.unparse import unparse

if TYPE_CHECKING:
    from htmlql.facts.reading.html.element import Element

_CUTS_A_WORD = 8
_ATTRIBUTE_NAME = re.compile(r"[\w-]+(?::[\w-]+)*")

_Route = tuple[Node, int]
"""A pattern, and the node that it should bind."""


class Pattern(NamedTuple):
    text: str
    """For the page as a whole: it goes after `$Page :`, and binds `$X`."""
    matches: int
    """How many values it takes from this page."""
    takes_part: bool = False
    """`$X` is only the text that was sought, out of a longer one."""

    def as_member(self, name: str) -> str:
        """For a page's set that has other members too: without its braces, and binding `$name`."""
        return ", ".join(map(unparse, as_members(build.pattern(self.text), name)))


@dataclass
class Finding:
    place: Place
    patterns: list[Pattern]
    """The simplest first. Where that takes other values too, one that takes fewer follows."""
    value: Object
    """What `$X` is here."""
    remark: str = ""


class Sighting(NamedTuple):
    """A text on a page, before any pattern is tried."""

    distance: int
    """0 for the text itself, and more for another letter case or a longer text."""
    node: int
    core: tuple[int, Node]
    remark: str = ""
    element: Element | None = None
    """Where only a locator leads: the element, with the `attribute` if it is in one."""
    attribute: str = ""
    part: tuple[int, int] | None = None

    @property
    def cuts_a_word(self) -> bool:
        return self.distance >= _CUTS_A_WORD


class Sought:
    def __init__(self, text: str) -> None:
        self.words = unicodedata.normalize("NFC", text).split()
        self._pattern = re.compile(r"\s+".join(map(re.escape, self.words)), re.IGNORECASE)

    def __call__(self, text: str) -> re.Match[str] | None:
        return self._pattern.search(text)

    def distance(self, found: re.Match[str]) -> int:
        text, (start, end) = found.string, found.span()
        cuts_a_word = any(0 < at < len(text) and text[at - 1 : at + 1].isalnum() for at in (start, end))
        return _CUTS_A_WORD * cuts_a_word + 2 * (found[0] != text) + (found[0].split() != self.words)


def _is_jsonld(element: Element) -> bool:
    return element.tag == "script" and "ld+json" in (element.attributes.get("type") or "").lower()


class Finder:
    def __init__(self, page: KeptPage, settings: RunSettings) -> None:
        self._page = page
        self._view = page.view
        self._replay = Replay({page.address: page}, settings._replace(progress=None))
        self._taken: dict[str, dict[int, Object]] = {}

    def at(self, node: int) -> Sighting:
        return Sighting(0, node, core_of(self._view, node))

    def sightings(self, sought: Sought) -> list[Sighting]:
        found = list(self._in_object(self._page.root, sought))
        if self._page.markup:
            found += self._in_markup(sought, found)
        return found

    def _in_object(self, root: int, sought: Sought) -> Iterator[Sighting]:
        view = self._view
        last_found = NO_PARENT
        found = []
        for node in reversed(view.inside(root)):
            value = view.objects[node]
            if isinstance(value, Link) and (match := sought(value.url)):
                label = next(iter(labels_of(value)), "")
                core = (node, build.pattern("$Label<$X>", Label=constant(label) if label else ANYTHING))
                found.append(Sighting(sought.distance(match) + 2 * (match[0] != value.url), node, core))
            is_worded = isinstance(value, str | Number | Line) or (
                isinstance(value, Attributed) and isinstance(value.value, str | Link | Line)
            )
            # A line or a labelled value is the place only of a text that runs over its parts.
            if is_worded and last_found not in view.inside(node) and (match := sought(text_of(value))):
                last_found = node
                found += self._readings(node, match, sought.distance(match))
        yield from reversed(found)

    def _readings(self, node: int, match: re.Match[str], distance: int) -> Iterator[Sighting]:
        """In reverse order. A label that is sought stands for its value; a heading also for itself."""
        view = self._view
        holder = view.objects[view.parents[node]] if view.parents[node] != NO_PARENT else None
        if isinstance(holder, Attributed) and view.attribute(view.parents[node]) == node:
            remark = f"the value of the label {show(holder.attribute)}"
            yield Sighting(distance, view.ends[node], (view.ends[node], VARIABLE), remark)
            if holder.joint != " ":
                return
        is_part = match[0] != match.string and not isinstance(view.objects[node], Attributed)
        yield self.at(node)._replace(distance=distance, part=match.span() if is_part else None)

    def _in_markup(self, sought: Sought, visible: list[Sighting]) -> Iterator[Sighting]:
        markup, view = self._page.markup, self._view
        assert markup
        shown = {text_of(view.objects[each.node]) for each in visible}
        shown |= {link.url for each in visible if isinstance(link := view.objects[each.node], Link)}
        holders: dict[int, Element] = {}
        for node in descendants(markup.root, seen_only=False):
            if node.tag == TEXT and node.parent is not None and node.parent.tag != "style":
                # JSON may spell the text with escapes.
                is_data = "json" in (node.parent.attributes.get("type") or "").lower()
                if is_data or sought(unicodedata.normalize("NFC", node.text_content or "")):
                    holders[node.parent.mem_id] = node.parent
            elif not (node.tag or "-").startswith("-"):
                for name, written in node.attributes.items():
                    is_there = sought(written or "") and _ATTRIBUTE_NAME.fullmatch(name)
                    if is_there and markup.attribute(node, name) not in shown:
                        yield from self._in_element(node, name, sought)
        seen = self._elements_seen(visible)
        for holder in holders.values():
            if holder.mem_id not in seen:
                yield from self._in_element(holder, "", sought)

    def _elements_seen(self, visible: list[Sighting]) -> set[int]:
        holders = {each.mem_id: each for found in visible if (each := Place(self._page, found.node).element)}
        inside = (node for holder in holders.values() for node in descendants(holder))
        return {*holders, *(node.mem_id for node in inside if node.tag != TEXT)}

    def _in_element(self, element: Element, attribute: str, sought: Sought) -> Iterator[Sighting]:
        number = self._view.number_of(element, attribute)
        try:
            root = self._view.content(number)
        except PageError:
            return
        kind = "in a script" if element.tag == "script" else "hidden"
        remark = (
            f"in the attribute {attribute}" if attribute else "in JSON-LD" if _is_jsonld(element) else kind
        )
        for each in self._in_object(root, sought):
            yield each._replace(element=element, attribute=attribute, remark=each.remark or remark)

    def finding(self, sighting: Sighting, only_sets: bool = False) -> Finding:
        """`only_sets` leaves out the patterns for the page's own list, which no member of a set can match."""
        value, (node, core) = self._view.objects[sighting.node], sighting.core
        routes = self._routes(sighting)
        patterns = self._best(
            route for route in routes if not (only_sets and isinstance(route[0], Neighbours))
        )
        if sighting.part and sighting.attribute not in ("href", "src"):
            text = text_of(value)
            narrowed = build.substitute(core, {VARIABLE.name: part_of_text(text, *sighting.part)})
            found = self._best(
                self._routes(sighting._replace(core=(node, narrowed))), text[slice(*sighting.part)]
            )
            patterns += [each._replace(takes_part=True) for each in found[:1]]
        if isinstance(value, Link) and isinstance(core, Anchored) and not is_wildcard(core.anchor):
            value = value.url
        return Finding(Place(self._page, sighting.node), patterns, value, sighting.remark)

    def _routes(self, sighting: Sighting) -> Iterator[_Route]:
        """Most robust first: by its own label, by a class or id, by a neighbour, and last by its path."""
        view, node = self._view, sighting.node
        if sighting.element is not None:
            yield from self._located(sighting, named_selectors(sighting.element))
            yield from self._located(sighting, path_selectors(sighting.element))
            return
        labelled = [(pattern, node) for pattern in by_labels(view, *sighting.core)]
        if has_own_label(view, *sighting.core):
            yield from labelled
        twin = self._in_own_element(sighting)
        if twin and twin.element is not None:
            yield from self._located(twin, named_selectors(twin.element))
        yield from labelled
        if twin and twin.element is not None:
            yield from self._located(twin, path_selectors(twin.element))
        yield by_path(view, *sighting.core), node

    def _in_own_element(self, sighting: Sighting) -> Sighting | None:
        """The same object, where the element that holds it is converted alone."""
        view, (start, core) = self._view, sighting.core
        element = Place(self._page, start).element
        if element is None or element.tag == "html":
            return None
        root = view.content(view.number_of(element))
        twin = next((node for node in view.inside(root) if view.objects[node] == view.objects[start]), None)
        return None if twin is None else Sighting(0, twin + sighting.node - start, (twin, core), "", element)

    def _located(self, sighting: Sighting, selectors: Iterable[str]) -> Iterator[_Route]:
        inner = [*by_labels(self._view, *sighting.core), by_path(self._view, *sighting.core)]
        if sighting.attribute:
            inner = [group(locator("@", sighting.attribute, each)) for each in inner]
        if sighting.element is not None and _is_jsonld(sighting.element):
            yield from ((build.pattern("{jsonld() => $Data}", Data=each), sighting.node) for each in inner)
        for selector in selectors:
            for each in inner[:2] + inner[2:][-1:]:
                yield group(locator("css", selector, each)), sighting.node

    def _best(self, routes: Iterable[_Route], value: str | None = None) -> list[Pattern]:
        """The first route that reaches its node, and then the first that takes the fewest others."""
        chosen: list[Pattern] = []
        for pattern, node in routes:
            taken = self._run(text := unparse(pattern))
            if node in taken and value in (None, taken[node]):
                if not chosen or len(taken) < chosen[-1].matches:
                    chosen[1:] = [Pattern(text, len(taken))]
                if len(taken) == 1:
                    break
        return chosen

    def _run(self, pattern: str) -> dict[int, Object]:
        if pattern not in self._taken:
            try:
                # From its text, so that what is tried is just what is offered.
                condition = build.condition(f"$Page : {pattern}")
                outcome = self._replay.rows([condition], [position(VARIABLE.name), VARIABLE])
            except QueryError:
                # Deeper than a query may nest, or a selector that the parser does not take.
                return {}
            spots = ((outcome.spot(place), value) for place, value in outcome.rows)
            self._taken[pattern] = {spot.node: value for spot, value in spots if spot}
        return self._taken[pattern]


def finding_lines(finding: Finding) -> Iterator[str]:
    """The patterns, with all else as comments, so that the lines can be pasted into a query."""
    remark = f" ({finding.remark})" if finding.remark else ""
    yield f"# {finding.place}: {brief(finding.value, 70)}{remark}"
    for pattern in finding.patterns:
        others = f" and {pattern.matches - 1:,} more" if pattern.matches > 1 else ""
        if pattern.takes_part:
            yield f"# only the part sought{others}:"
        elif others or pattern is not finding.patterns[0]:
            yield f"# this one{others or ' alone'}:"
        yield pattern.text
