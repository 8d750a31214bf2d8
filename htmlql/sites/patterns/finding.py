"""Where a text stands on a page, and what `find` says about each such place."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from htmlql.explain.places import KeptPage, Place
from htmlql.explain.wording import brief
from htmlql.facts.errors import PageError
from htmlql.facts.model.notation import show
from htmlql.facts.model.objects import Attributed, Line, Link, Number, Object, labels_of, text_of
from htmlql.facts.predicates.tree import NO_PARENT
from htmlql.facts.reading.html.element import TEXT
from htmlql.facts.reading.html.tags import descendants
from htmlql.sites.patterns.candidates import VARIABLE, as_members, named, part_of_text
from htmlql.sites.patterns.picks import Choice
from htmlql.sites.patterns.routes import is_jsonld
from htmlql.sites.patterns.sample import Sample
from htmlql.sites.patterns.scripts import data_patterns
from htmlql.sites.patterns.targets import Target
from htmlql.sites.patterns.writer import PatternWriter
from htmlql.translator import build
from htmlql.translator.build import ANYTHING, constant
from htmlql.translator.unparse import unparse

if TYPE_CHECKING:
    from htmlql.facts.reading.html.element import Element

_CUTS_A_WORD = 8
_ATTRIBUTE_NAME = re.compile(r"[\w-]+(?::[\w-]+)*")


class Pattern(NamedTuple):
    text: str
    """For the page as a whole: it goes after `$Page :`, and binds `$X`."""
    matches: int
    """How many values it takes from this page."""
    takes_part: bool = False
    """`$X` is only the text that was sought, out of a longer one."""

    def as_member(self, name: str) -> str:
        """For a page's set that has other members too: without its braces, and binding `$name`."""
        return ", ".join(map(unparse, as_members(named(build.pattern(self.text), name))))


@dataclass
class Finding:
    place: Place
    patterns: list[Pattern]
    """The best first. Where that takes other values too, one that takes fewer follows."""
    value: Object
    """What `$X` is here."""
    remark: str = ""


class Sighting(NamedTuple):
    """A text on a page, before any pattern is tried."""

    distance: int
    """0 for the text itself, and more for another letter case or a longer text."""
    node: int
    target: Target
    remark: str = ""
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
        """How far a match is from the text sought: by case, by being part of a text, by cutting a word."""
        text, (start, end) = found.string, found.span()
        cuts_a_word = any(0 < at < len(text) and text[at - 1 : at + 1].isalnum() for at in (start, end))
        return _CUTS_A_WORD * cuts_a_word + 2 * (found[0] != text) + (found[0].split() != self.words)


class Finder:
    def __init__(self, page: KeptPage) -> None:
        self._page = page
        self._view = page.view

    def at(self, node: int) -> Sighting:
        return Sighting(0, node, Target.at(self._page, node))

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
                core = build.pattern("$Label<$X>", Label=constant(label) if label else ANYTHING)
                target = Target(self._page, node, core, value.url)
                found.append(Sighting(sought.distance(match) + 2 * (match[0] != value.url), node, target))
            is_worded = isinstance(value, str | Number | Line) or (
                isinstance(value, Attributed) and isinstance(value.value, str | Link | Line)
            )
            # A line or a labelled value is the place only of a text that runs over its parts.
            if is_worded and last_found not in view.inside(node) and (match := sought(text_of(value))):
                last_found = node
                found += self._readings(node, match, sought.distance(match))
        yield from reversed(found)

    def _readings(self, node: int, match: re.Match[str], distance: int) -> Iterator[Sighting]:
        """One match's sightings, last first. A label stands for its value; a heading also for itself."""
        view = self._view
        holder = view.objects[view.parents[node]] if view.parents[node] != NO_PARENT else None
        if isinstance(holder, Attributed) and view.attribute(view.parents[node]) == node:
            remark = f"the value of the label {show(holder.attribute)}"
            yield Sighting(distance, view.ends[node], Target.whole(self._page, view.ends[node]), remark)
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
            f"in the attribute {attribute}" if attribute else "in JSON-LD" if is_jsonld(element) else kind
        )
        for each in self._in_object(root, sought):
            target = each.target._replace(located=element, attribute=attribute)
            yield each._replace(target=target, remark=each.remark or remark)

    def finding(self, sighting: Sighting, writer: PatternWriter, is_node: bool = False) -> Finding:
        """The patterns for a sighting. With `is_node`, they take just that node, and can join a set."""
        target = sighting.target
        taken = writer.taken(target)
        if is_node and taken.value != target.value:
            taken, choices = target, writer.exact_choices(target)
        else:
            choices = writer.choices(target, only_sets=is_node)
        patterns = [Pattern(unparse(each.pattern), each.matches) for each in choices]
        if sighting.part and target.attribute not in ("href", "src"):
            text = text_of(target.value)
            if target.located and target.located.tag == "script":
                patterns += (Pattern(*each, True) for each in islice(data_patterns(text, *sighting.part), 1))
            core = build.substitute(target.core, {VARIABLE.name: part_of_text(text, *sighting.part)})
            parts = writer.choices(target._replace(core=core, value=text[slice(*sighting.part)]), is_node)
            parts = _by_wording(writer, target, text, *sighting.part) or parts
            patterns += [Pattern(unparse(each.pattern), each.matches, True) for each in parts[:1]]
        remarks = sighting.remark, _misfits(writer.sample, choices[0]) if choices else ""
        place = Place(self._page, sighting.node)
        return Finding(place, patterns, taken.value, "; ".join(filter(None, remarks)))


def _misfits(sample: Sample, choice: Choice) -> str:
    count = sum(not sample.matches(page, choice.pattern) for page in sample.pages)
    return f"no match on {count} of the {len(sample.pages)} pages tried" if count else ""


def _by_wording(writer: PatternWriter, target: Target, text: str, start: int, end: int) -> list[Choice]:
    """`near` for the words before a part, if it gives just that part. A wording has no figures in it."""
    wording = text[:start].strip().rstrip(":")
    if end < len(text) or not re.fullmatch(r"\D{2,40}", wording) or not target.page.markup:
        return []
    pattern = build.group(build.locator("near", wording, VARIABLE))
    found = writer.sample.texts(target.page, pattern)
    return [Choice(pattern, len(found))] if text[start:end] in found else []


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
