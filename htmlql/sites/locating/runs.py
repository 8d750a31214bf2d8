"""Records with no element of their own, which are runs of siblings: `dt` and `dd`, or lines between `br`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from htmlql.facts.reading.locators.oll import Locator, Node
from htmlql.facts.reading.locators.oll.syntax import ANY, TAG, TEXT, WORDS, PathStep, exactly
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.likeness import resemblance
from htmlql.sites.locating.proposals import label_of
from htmlql.sites.locating.routes import HAS_WORDS
from htmlql.sites.locating.rows import row_routes
from htmlql.sites.locating.template import Template, kind_of

Hops = Mapping[str, tuple[PathStep, ...]]
"""The steps from a record's first node to the one that has each field."""
Places = Mapping[str, list[Node]]
"""The nodes that show each field's value."""

_MOST_HOPS = 8
_ALIKE = 0.65


class Run(NamedTuple):
    first: Node
    hops: Hops


def part_of(page: Page, row: Node, hops: tuple[PathStep, ...]) -> Node | None:
    """The sibling that the hops lead to."""
    return next(iter(page.find(Locator(hops), row, page.search.root)), None) if hops else row


def are_alike(page: Page, hops: Hops, one: Node, other: Node) -> bool:
    """Whether each part of two records has such a text as the other's."""
    parts = ((part_of(page, one, steps), part_of(page, other, steps)) for steps in [(), *hops.values()])
    return all(
        ours and theirs and resemblance(page.shown(ours), page.shown(theirs)) > _ALIKE
        for ours, theirs in parts
    )


def numbered(locator: Locator, name: str = "$Row") -> Locator:
    """The locator with a variable at each step that takes every node: `ul.li($)` becomes `ul.li($Row)`."""
    steps = list(locator.steps)
    each = [at for at, step in enumerate(steps) if step.pick == "$" or (step.deep and step.pick is None)]
    for count, at in enumerate(reversed(each)):
        steps[at] = steps[at]._replace(pick=name + "'" * count)
    return Locator(tuple(steps))


def counts_once(page: Page, rows: Locator) -> bool:
    """Whether each row has one number. It has several if it follows each of several headings."""
    return len(page.search.matches(numbered(rows))) == len(page.find(rows))


def regular_run(block: Node, places: Places) -> Run | None:
    """The record's first child and the hops from it, if the block's children repeat as `dt dd dt dd` do."""
    children = block.children
    kinds = list(map(kind_of, children))
    holding = {
        name: [at for at, child in enumerate(children) if any(map(child.holds, nodes))]
        for name, nodes in places.items()
    }
    if len(holding) < 2 or not all(holding.values()):
        return None
    pivot = min(holding.values(), key=len)[0]
    at = {name: min(places, key=lambda place: abs(place - pivot - 0.25)) for name, places in holding.items()}
    first, last = min(at.values()), max(at.values())
    recurs = kinds.count(kinds[first]) > 1 and kinds.count(kinds[last]) > 1
    if first == last or not recurs or kinds[first] in kinds[first + 1 : last + 1] or block.tag == "tr":
        return None
    if TEXT in (kinds[first], *(kinds[place] for place in at.values())):
        return None
    records = kinds.count(kinds[first])
    hops = [_hop(child, _tells_apart(child, children, records)) for child in children[first + 1 : last + 1]]
    return Run(children[first], {name: tuple(hops[: place - first]) for name, place in at.items()})


def widened(page: Page, run: Run, rows: Locator) -> Locator:
    """A locator that also finds the whole runs in other parents, as after a `<p>` that is never closed."""
    assert run.first.parent
    first, siblings, longest = run.first, run.first.parent.children, max(run.hops.values(), key=len)
    known = set(page.find(rows))
    leads = [each.tag for each in siblings[: siblings.index(first)][-1:] if each.tag in ("br", "hr")]
    for wider in (Locator((PathStep(".", True, tag), _hop(first))) for tag in leads):
        found = set(page.find(wider))
        if known < found and all(_is_like(page, each, first, longest) for each in found - known):
            return wider
    return rows


def _tells_apart(node: Node, siblings: list[Node], records: int) -> bool:
    """Whether most records have its class, and have other elements with its tag too."""
    namesakes = [kind_of(each) for each in siblings if each.tag == node.tag]
    return (
        kind_of(node) != node.tag
        and 0.6 * records < namesakes.count(kind_of(node))
        and len(namesakes) > records
    )


def loose_runs(template: Template, page: Page, places: Places) -> Iterator[tuple[float, Locator, Hops]]:
    """Scored locators and hops for records in flowing text, where only pieces with words can be counted."""
    if not all(places.values()):
        return
    pivot = min(places.values(), key=len)[0]
    nodes = {name: min(each, key=lambda node: abs(node.rank - pivot.rank)) for name, each in places.items()}
    start = min(nodes.values(), key=lambda node: node.rank)
    for first in [start, *start.ancestors()[:-1]][:4]:
        found = {name: _hops_between(page, first, node) for name, node in nodes.items()}
        hops = {name: steps for name, steps in found.items() if steps is not None}
        if len(hops) < len(nodes) or (first.tag == TEXT and first.parent and page.size(first.parent) == 1):
            continue
        longest = max(hops.values(), key=len)
        anywhere = (Locator((PathStep(".", True, first.tag),)), 3.0)
        # What looks like a label in flowing text is often the data of one record.
        label = _recurring_label(page, first)
        usable = (
            route for route in row_routes(template, page, first) if label_of(route.steps) in ("", label)
        )
        routes = [(route.locator, route.cost) for route in usable]
        for locator, cost in routes + [anywhere] * bool(longest):
            rows = page.find(locator)
            whole = [row for row in rows if _is_like(page, row, first, longest)]
            whole = [row for row in whole if not label or _recurring_label(page, row) == label]
            if len(whole) > 1 and first in whole:
                yield len(whole) - 0.1 * (len(rows) - len(whole)) - 0.05 * cost, locator, hops


def _recurring_label(page: Page, node: Node) -> str:
    """The words before the node, if they have a colon and come again, as `Name:` does in each record."""
    labels = (page.words[text] for text in page.before(node, 1) if page.has_colon(text))
    return next((label for label in labels if page.search.index(TEXT, WORDS)[label][1:]), "")


def _is_like(page: Page, row: Node, first: Node, hops: tuple[PathStep, ...]) -> bool:
    describe = kind_of if hops and first.tag != TEXT else _lead_in
    return describe(row) == describe(first) and part_of(page, row, hops) is not None


def _lead_in(node: Node) -> tuple[str, ...]:
    """The kinds of its parent, of the sibling before it, and of itself."""
    siblings = node.parent.children if node.parent else [node]
    at = siblings.index(node)
    return kind_of(node.parent or node), *map(kind_of, siblings[max(0, at - 1) : at + 1])


def _hops_between(page: Page, first: Node, node: Node) -> tuple[PathStep, ...] | None:
    hops: list[PathStep] = []
    reached: Node | None = first
    while reached and len(hops) <= _MOST_HOPS:
        if reached.holds(node):
            return tuple(hops)
        reached = part_of(page, reached, (PathStep(",", False, ANY, (HAS_WORDS,), 1),))
        hops += [_hop(reached)._replace(filters=(HAS_WORDS,))] if reached else []
    return None


def _hop(to: Node, by_class: bool = False) -> PathStep:
    """A step to the next sibling. It checks the tag, or a missing one would give the next record's."""
    classes = [exactly("class", kind_of(to).partition(".")[2])] if by_class else []
    return PathStep(",", False, ANY, (), 1, (exactly(TAG, to.tag), *classes))
