"""Whether a value that is picked alone stands in a record that a heading starts."""

from __future__ import annotations

from typing import TypeGuard

from htmlql.facts.model.objects import Attributed, Object, labels_of, members, text_of
from htmlql.facts.predicates.tree import NO_PARENT
from htmlql.sites.patterns.rows import lineage
from htmlql.sites.patterns.sample import Sample
from htmlql.sites.patterns.targets import Target


def is_in_run(sample: Sample, target: Target) -> bool:
    """Whether the heading that it is, or stands under, is one of several that each start a record."""
    view = target.page.view
    section = _section_of(target)
    if section is None:
        return False
    siblings = [view.objects[each] for each in view.member(view.parents[section])]
    sections = [each for each in siblings if _is_section(each)]
    # The headings of a product's page, such as "Reviews", are on the site's other pages too.
    alike = [each for each in sections if not sample.is_wording(text_of(each.attribute))]
    if target.node not in view.inside(section + 1):
        own = _labels_under(view.objects[section])
        alike = [each for each in alike if target.label in own and _labels_under(each) == own]
    elif not {"h2", "h3", "h4", "h5", "h6"} & {e.tag for e in lineage(target)[:3]}:
        return False
    return len(alike) > 1 and 2 * len(alike) > len(sections)


def _section_of(target: Target) -> int | None:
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
