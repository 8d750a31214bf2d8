"""Every locator worth trying for one node: from a label, from marked elements, or by position."""

from __future__ import annotations

import difflib
import math
from collections.abc import Iterator

from htmlql.facts.reading.locators.oll import Node
from htmlql.facts.reading.locators.oll.syntax import (
    ANY,
    CONTENTS,
    EACH,
    TAG,
    TEXT,
    UNDER,
    WORDS,
    Filter,
    PathStep,
    exactly,
)
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.routes import Mark, Route, Router, cheapest
from htmlql.sites.locating.template import LONGEST_LABEL, NOT_A_LABEL, Template, is_unit, kind_of, singular

_BY_POSITION = 2.0
_HEADINGS = ("h2", "h3", "h4", "h5")
_ITEMS = ("li", "p", *_HEADINGS)


def propose(template: Template, router: Router, node: Node, most: int, ancestors: bool = True) -> list[Route]:
    """Routes to the node, and with `ancestors`, to the elements around it that show the same text."""
    routes: list[Route] = []
    forms = forms_of(router.page, node, router.start) if ancestors else [node]
    for place, form in enumerate(forms):
        found = [*_from_labels(template, router, form), *_from_marks(router, form)]
        found += [*_by_own_wording(template, router, form), *_from_heading(router, form)]
        routes += (route.dearer(0.01 * place) for route in found)
    positional = [router.rigid(router.start, form, marked) for form in forms[-2:] for marked in (False, True)]
    extra = _BY_POSITION if router.start.parent is None else 0.5
    return cheapest(cheapest(routes, most) + [route.dearer(extra) for route in positional], most + 4)


def forms_of(page: Page, node: Node, start: Node) -> list[Node]:
    """The node and the elements around it that show nothing else, outermost first.

    In `<td><a>Emma</a></td>`, the text has three such forms: the `td`, the `a` and itself.
    """
    forms = [node]
    for outer in node.ancestors()[:4]:
        if outer is start or page.size(outer) != page.size(node) or page.shown(outer) != page.shown(node):
            break
        forms.append(outer)
    return forms[::-1]


def repeating(route: Route) -> Iterator[Route]:
    """Variants that take every node at one of the last three steps: `ul.li(2)` becomes `ul.li($)`."""
    for at in range(max(0, len(route.steps) - 3), len(route.steps)):
        step = route.steps[at]
        if not (step.deep and step.move == ","):
            each = step._replace(pick=None if step.deep else EACH)
            yield Route(
                (*route.steps[:at], each, *route.steps[at + 1 :]), route.cost + 0.4 * (step.tag == ANY)
            )


def to_members(template: Template, router: Router, members: list[Node]) -> Iterator[Route]:
    """Routes to every element like these inside a block around them, in whatever groups they stand."""
    outers = [each for each in members[0].ancestors()[:-1] if all(map(each.holds, members))]
    if len(members) < 2 or not outers or not router.start.holds(outers[0]):
        return
    items = [item_around(router.page, member, outers[0]) for member in members]
    tags = list(dict.fromkeys(item.tag for item in items))
    if TEXT in tags:
        return
    endings: list[tuple[PathStep, ...]] = [
        (PathStep(".", True, ANY, (exactly(TAG, *tags),)) if tags[1:] else PathStep(".", True, tags[0]),)
    ]
    if tags == ["li"] and items[0].parent:
        endings.append((PathStep(".", True, items[0].parent.tag), PathStep(".", False, "li", (), EACH)))
    if tags in (["li"], ["p"]):
        endings.append((PathStep(".", True, ANY, (exactly(TAG, "li", "p"),)),))
    for depth, outer in enumerate(filter(router.start.holds, outers[:4])):
        for route in propose(template, router, outer, 4, False)[:4] if outer is not router.start else ():
            yield from (route.then(Route(steps, 0.1 * (depth + at + 1))) for at, steps in enumerate(endings))


def item_around(page: Page, node: Node, block: Node) -> Node:
    """The list item, paragraph or heading that shows the node's text."""
    forms = [each for each in forms_of(page, node, block) if each.tag != TEXT] or [node]
    return next((each for each in forms if each.tag in _ITEMS), forms[0])


def label_of(steps: tuple[PathStep, ...]) -> str:
    """The wording that a route is anchored at, if any."""
    filters = (each for step in steps for each in step.filters)
    texts = ((each.name, "".join(each.patterns[0])) for each in filters)
    # A filter on contents may give only the shape of a value. As a label, it has the colon.
    labels = (text for name, text in texts if name in (WORDS, UNDER) or (name, text[-1:]) == (CONTENTS, ":"))
    return next((label for label in labels if any(map(str.isalpha, label))), "")


def _from_labels(template: Template, router: Router, node: Node) -> Iterator[Route]:
    """Routes that go on from one of the three likeliest labels before the node."""
    page = router.page
    labels = []
    for distance, text in enumerate(page.before(node, 40)):
        cost = template.label_cost(page, text)
        if cost < NOT_A_LABEL and router.start.holds(text):
            common = next(outer for outer in text.ancestors() if outer.holds(node))
            # Blocks get moved whole, so a label is safest in a small block that it shares with the node.
            cost += min(0.2 * math.log2(max(1, page.size(common) - page.size(node))), 1.0) * (cost > 0.3)
            cost += 1.0 + 0.15 * distance if distance else 0.0
            cost += 2.0 * is_unit(page, text)
            namesakes = page.search.index(TEXT, WORDS)[page.words[text]]
            # A weak label that recurs, like "buy" in each row, may as well belong to the item before.
            cost += 1.5 * (
                template.label_cost(page, text) > 0.5 and sum(map(router.start.holds, namesakes[:50])) > 2
            )
            labels.append((cost - 2 * router.discount(page.words[text]), text))
    for cost, text in sorted(labels, key=lambda label: label[0])[:3]:
        onwards = router.onwards(text, node)
        for anchor in _anchors(template, router, text):
            yield from (anchor.then(route).dearer(cost) for route in onwards)


def _from_heading(router: Router, node: Node) -> Iterator[Route]:
    """From a heading that has the field's name among other words, as in `Ingredients for four`."""
    for text in router.page.before(node, 4):
        heading = next((each for each in text.ancestors()[:3] if each.tag in _HEADINGS), None)
        words = router.page.words[text].split()
        if heading and router.start.holds(heading) and not heading.holds(node) and len(words) > 1:
            for word in [each for each in words if each.isalpha() and router.discount(each)][:1]:
                for entry in router.entries(heading, Mark((Filter(CONTENTS, (("", word, ""),)),), 0.3)):
                    yield from map(entry.then, router.onwards(heading, node)[:4])


def _anchors(template: Template, router: Router, text: Node) -> list[Route]:
    """Routes to a label, narrowed down where its words also stand elsewhere."""
    words = router.page.words[text]
    spellings = [Mark((exactly(WORDS, words),), 0.0)]
    if variants := spellings_of(template, router.page, text)[1:]:
        spellings.append(Mark((exactly(WORDS, words, *variants),), 0.1))
    routes = [route for mark in spellings for route in router.entries(text, mark)]
    whole = router.page.search.contents(text)
    repeated = any(len(page.search.index(TEXT, WORDS).get(words, ())) > 1 for page in template.pages)
    if not repeated:
        return routes[::2]
    if whole.endswith(":"):
        routes += router.entries(text, Mark((exactly(CONTENTS, whole),), 0.1))[:1]
    label = PathStep(".", True, TEXT, spellings[-1].filters)
    scopes = []
    for depth, outer in enumerate(text.ancestors()[:-1]):
        if router.start.holds(outer):
            for mark in router.marks(outer)[:1] + [Mark((), 0.5)] * (depth == 0):
                for entry in router.entries(outer, mark._replace(cost=0.3 + 0.3 * mark.cost))[:1]:
                    scopes.append(entry.then(Route((label,), 0.02 * depth)))
    alone = [scope for scope in scopes if router.page.find(scope.locator, router.start) == [text]]
    return routes + cheapest(alone, 2)


def spellings_of(template: Template, page: Page, text: Node) -> list[str]:
    """A label's words, then those that stand in for them on other pages, as `Authors` does for `Author`."""
    words = page.words[text]
    found = [words]
    kinds = [kind_of(outer) for outer in text.ancestors()[:2]]
    for other in template.pages:
        index = other.search.index(TEXT, WORDS)
        if not any(known in index for known in found):
            for near in difflib.get_close_matches(
                words, [each for each in index if each[:3] == words[:3]], 2, 0.85
            ) or [each for each in index if singular(each) == singular(words)]:
                same_place = [kind_of(outer) for outer in index[near][0].ancestors()[:2]] == kinds
                numbered = any(map(str.isdigit, near + words))
                if same_place and not numbered and near not in page.search.index(TEXT, WORDS):
                    found.append(near)
    return found


def _from_marks(router: Router, node: Node) -> Iterator[Route]:
    """Routes from an element with a class, an id or the like, around the node or just before it."""
    outers = [outer for outer in [node, *node.ancestors()] if router.start.holds(outer)][:-1]
    marked = [(outer, marks) for outer in outers if (marks := router.marks(outer))]
    named = [pair for pair in marked[4:] if pair[1][0].cost < 1.0]
    for depth, (outer, marks) in enumerate(marked[:4] + named[:2]):
        descents = router.descents(outer, node)
        for mark in marks:
            for entry in router.entries(outer, mark):
                yield from (entry.then(route).dearer(0.05 * depth) for route in descents)
    if node.tag != TEXT:
        yield from router.entries(node, Mark((), 2.2 if router.start.parent is None else 1.3))
    for outer in outers[:3]:
        siblings = outer.parent.children if outer.parent else []
        at = siblings.index(outer)
        for earlier in siblings[max(0, at - 2) : at]:
            for mark in router.marks(earlier)[:1]:
                # An `h1` is a sure place, but what follows it is not.
                for entry in router.entries(earlier, mark._replace(cost=max(mark.cost, 0.0)))[:1]:
                    yield from (
                        entry.then(route).dearer(0.7) for route in _from_neighbour(router, earlier, node)
                    )


def _from_neighbour(router: Router, earlier: Node, node: Node) -> list[Route]:
    """A route that does not name its goal costs more: where the value is absent, it reads what follows."""

    def is_blind(route: Route) -> bool:
        return all(each.name == WORDS for step in route.steps for each in step.filters)

    return cheapest([route.dearer(0.4 * is_blind(route)) for route in router.onwards(earlier, node)], 4)


def _by_own_wording(template: Template, router: Router, node: Node) -> Iterator[Route]:
    """By wording that the node starts with (`Price: 5`), or that follows it in one block (`5 reviews`)."""
    page = router.page
    label, colon, rest = page.search.contents(node).partition(":")
    if (
        node.tag == TEXT
        and colon
        and rest.startswith(" ")
        and label[:1].isalpha()
        and len(label) < LONGEST_LABEL
        and not template.is_data(page.words.get(node, ""))
    ):
        mark = Mark((Filter(CONTENTS, ((label + colon, ""),)),), 0.3 - router.discount(label))
        yield from router.entries(node, mark)
    for text in page.after(node, 1):
        common = next(outer for outer in text.ancestors() if outer.holds(node))
        cost = template.label_cost(page, text)
        small = page.size(common) == page.size(node) + 1 and router.start.holds(common)
        if small and cost < NOT_A_LABEL and not page.has_colon(text):
            words = page.words[text]
            spellings, cost = [words], 0.4 + 0.6 * cost
            if is_unit(page, text):
                # It is as good as a label, but may be singular on one page and plural on the next.
                spellings += [singular(words), singular(words) + "s"] * (" " not in words)
                cost = min(cost, 0.5)
            ending = Filter(WORDS, tuple(("", each) for each in dict.fromkeys(spellings)))
            mark = Mark((ending,), cost - router.discount(words))
            for entry in router.entries(common, mark):
                yield from map(entry.then, router.descents(common, node)[:2])
