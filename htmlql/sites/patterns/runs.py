"""Records with no element of their own: a term and its definition, or a heading and what stands under it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeGuard

from htmlql.facts.model.objects import Attributed, List, Object, labels_of, members, text_of
from htmlql.facts.predicates.tree import NO_PARENT, Tree
from htmlql.sites.patterns.candidates import by_path, named
from htmlql.sites.patterns.rows import lineage
from htmlql.sites.patterns.sample import Sample
from htmlql.sites.patterns.targets import Target
from htmlql.translator.build import anywhere, group, pair
from htmlql.translator.syntax import Node, Variable


def is_in_run(sample: Sample, target: Target) -> bool:
    """Whether the heading that it is, or stands under, is one of several that each start a record."""
    view = target.page.view
    section = section_of(target)
    if section is None:
        return False
    siblings = [view.objects[each] for each in view.member(view.parents[section])]
    sections = [each for each in siblings if _is_section(each)]
    if target.node in view.inside(section + 1):
        if not {"h2", "h3", "h4", "h5", "h6"} & {e.tag for e in lineage(target)[:3]}:
            return False
        # The headings of a product's page, such as "Reviews", are on the site's other pages too.
        alike = [each for each in sections if not sample.is_wording(text_of(each.attribute))]
    else:
        own = _labels_under(view.objects[section])
        alike = [each for each in sections if target.label in own and _labels_under(each) == own]
    return len(alike) > 1 and 2 * len(alike) > len(sections)


def section_of(target: Target) -> int | None:
    """The innermost heading with what stands under it."""
    view, node = target.page.view, target.node
    while node != NO_PARENT and not (_is_section(view.objects[node]) and view.parents[node] != NO_PARENT):
        node = view.parents[node]
    return None if node == NO_PARENT or target.located else node


def _is_section(value: Object) -> TypeGuard[Attributed]:
    return isinstance(value, Attributed) and value.joint == " " and value.attribute != "Title"


def _labels_under(section: Object) -> set[str]:
    fields = members(section.value) if isinstance(section, Attributed) else ()
    return {label for field in fields if isinstance(field, Attributed) for label in labels_of(field)[:1]}


def in_one_run(picks: Sequence[tuple[str, Target]]) -> Iterator[Node]:
    """Patterns for the page that spell out the smallest object around all the places."""
    page = picks[0][1].page
    view, around = page.view, picks[0][1].node
    if any(target.page is not page or target.located for _, target in picks):
        return
    while not all(target.node in view.inside(around) for _, target in picks):
        around = view.parents[around]
    if view.parents[around] == NO_PARENT or (record := _spelled(view, around, picks)) is None:
        return
    yield group(anywhere(record))
    while (around := view.parents[around]) != NO_PARENT:
        if isinstance(above := view.objects[around], Attributed) and labels_of(above):
            yield group(anywhere(pair(labels_of(above)[0], group(record))))
    yield group(record)


def _spelled(view: Tree, node: int, picks: Sequence[tuple[str, Target]]) -> Node | None:
    if len(picks) == 1:
        name, target = picks[0]
        alone = Tree()
        alone.add(view.objects[node])
        return named(by_path(alone, target.node - node, target.core), name)
    value, parts = view.objects[node], []
    for child in view.children(node):
        own = [pick for pick in picks if pick[1].node in view.inside(child)]
        parts.append(_spelled(view, child, own) if own else None)
    found = [part for part in parts if part]
    if any(target.node == node for _, target in picks) or not found:
        return None
    if isinstance(value, List):
        # A bare variable would match every member.
        return None if any(isinstance(part, Variable) for part in found) else group(*found)
    if not isinstance(value, Attributed) or parts[1] is None:
        return None
    attribute = parts[0] or next(iter(labels_of(value)), None)
    return pair(attribute, parts[1]) if attribute else None
