"""A list with no element of its own: the lines between `br`, from a heading to the site's next wording."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from htmlql.facts.reading.locators.oll import Locator, Node
from htmlql.facts.reading.locators.oll.outline import INLINE, words_of
from htmlql.facts.reading.locators.oll.syntax import EACH, TEXT, WORDS, PathStep
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.proposals import propose
from htmlql.sites.locating.readings import ByLocator, FieldScope, Wanted
from htmlql.sites.locating.routes import Router
from htmlql.sites.locating.template import LONGEST_LABEL, NOT_A_LABEL, Template
from htmlql.sites.locating.trimming import GROUP_NAME, NO_GROUP_NAME, WHOLE, Cut, literal
from htmlql.sites.locating.ways import Way

_EACH_TEXT = PathStep(".", False, TEXT, (), EACH)


def way_to_lines(template: Template, name: str, wanted: Wanted) -> Way | None:
    """A way that cuts the block from the heading to the next section, and splits it into lines.

    None unless each example's values are the first of those lines.
    """
    scope = next((scope for scope, values in wanted.items() if values), None)
    if scope is None:
        return None
    values, router = wanted[scope], Router(scope.page, name)
    for block, heading in _headed_blocks(template, router, values[0]):
        start = rf"(?ms)\A(?:.*?^{literal(heading)}\W*?\n|.*)"
        endings = "|".join(map(literal, _endings(template, heading, values)))
        dropped = (start, endings and rf"^(?:{endings})(?: ?:|$).*", _group_prefix(values))
        cut = Cut("|".join(filter(None, dropped)), r"\n")
        routes = sorted(propose(template, router, block, 8, False), key=lambda route: route.cost)
        ways = [Way(ByLocator(route.locator, is_plain=True, joint="\n"), cut) for route in routes]
        if fitting := [way for way in ways if all(_begins(way.values(s), v) for s, v in wanted.items())]:
            return max(fitting, key=lambda way: sum(_is_in_one_block(way, each) for each in template.pages))
    return None


def by_whole_lines(way: Way, wanted: Wanted) -> Way:
    """For a way to each text between `br`, one to each whole line, since a line may have bold or a link."""
    reading, cut, _ = way
    if not isinstance(reading, ByLocator) or reading.locator.steps[-1:] != (_EACH_TEXT,) or cut != WHOLE:
        return way
    scope, values = next((scope, values) for scope, values in wanted.items() if values)
    steps, prefix = reading.locator.steps[:-1], _group_prefix(values)

    def lines(count: int) -> Way:
        block = ByLocator(Locator(steps[:count]), is_plain=True, joint="\n")
        return Way(block, Cut(prefix and "(?m)" + prefix, r"\n"))

    has_breaks = any(map(_has_breaks, scope.page.find(Locator(steps))))
    if not has_breaks or not _begins(found := lines(len(steps)).values(scope), values):
        return way
    # The widest block with the same lines, as another page may have them in several paragraphs.
    return next(each for each in map(lines, range(1, len(steps) + 1)) if each.values(scope) == found)


def _group_prefix(values: Sequence[str]) -> str:
    """A pattern for a group's name, which `lines` joins to the group's member if it has only one."""
    return f"^{GROUP_NAME}: " * (not any(re.match(GROUP_NAME, value) for value in values))


def _headed_blocks(template: Template, router: Router, first: str) -> Iterator[tuple[Node, str]]:
    """Each block with `br` that has the first member, and the likeliest heading before it in the block."""
    page = router.page
    for node in page.holders(first)[:3]:
        block = _block_of(node)
        if block and _has_breaks(block):
            # A line with a link in it has no smaller holder than the block.
            starts = (text for text in page.inside(node) if first.startswith(page.search.contents(text)))
            before = (text for text in page.before(next(starts, node), 3) if block.holds(text))
            costs = {page.words[text]: template.label_cost(page, text) for text in before}
            labels = [words for words, cost in costs.items() if cost < NOT_A_LABEL]
            for words in sorted(
                labels, key=lambda words: (-router.discount(words), _rarity(template, words))
            ):
                yield block, words


def _block_of(node: Node) -> Node | None:
    return next((each for each in [node, *node.ancestors()] if each.tag not in (TEXT, *INLINE)), None)


def _rarity(template: Template, words: str) -> int:
    """How many pages lack these words."""
    return sum(words not in page.search.index(TEXT, WORDS) for page in template.pages)


def _endings(template: Template, heading: str, members: Sequence[str]) -> list[str]:
    """What opens the later sections: a label with its value, or a heading that most pages have."""
    found: Counter[str] = Counter()
    for page in template.pages:
        for text in page.search.index(TEXT, WORDS).get(heading, ())[:1]:
            for opening in _openings(page, text):
                line = page.search.contents(opening)
                label, _, value = line.partition(":")
                is_marked = opening.tag != TEXT or page.has_colon(opening)
                if (value or is_marked) and len(label) < LONGEST_LABEL and line not in members:
                    is_group = not value and not re.match(NO_GROUP_NAME, label.capitalize())
                    found[words_of(label)] += 0 if is_group else len(template.pages) if value else 1
    return [words for words, count in found.items() if words and 2 * count > len(template.pages)]


def _openings(page: Page, heading: Node) -> Iterator[Node]:
    """The later siblings of the heading that are set apart, by an empty line or as a whole bold line."""
    branch = next((each for each in [heading, *heading.ancestors()] if _has_breaks(each.parent)), None)
    siblings = branch.parent.children if branch and branch.parent else []
    tags = [each.tag for each in siblings] + ["br"]
    has_lines = False
    for at, node in enumerate(siblings):
        if branch and node.rank > branch.rank and page.size(node):
            is_alike = node.tag == branch.tag != TEXT and (node.tag not in INLINE or tags[at + 1] == "br")
            if has_lines and (tags[at - 2 : at] == ["br", "br"] or is_alike):
                yield node
            has_lines = True


def _has_breaks(node: Node | None) -> bool:
    return bool(node and any(child.tag == "br" for child in node.children))


def _begins(lines: Sequence[str], values: Sequence[str]) -> bool:
    """Whether the lines start with the values, passing over subheadings such as `For the top:`."""
    members = [line for line in lines if line in values or re.match(NO_GROUP_NAME, line)]
    return members[: len(values)] == list(values) if values else not lines


def _is_in_one_block(way: Way, page: Page) -> bool:
    return sum(bool(way.take([hit])) for hit in way.reading.hits(FieldScope(page))) == 1
