"""What to tell the user about patterns that may not give the records which the clicks meant."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from htmlql.facts.model.notation import quote
from htmlql.facts.model.objects import text_of
from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.tags import ancestors, descendants, is_unseen
from htmlql.sites.locating.places import BESIDE_THE_CONTENT
from htmlql.sites.locating.template import kind_of
from htmlql.sites.patterns.candidates import constants_in
from htmlql.sites.patterns.counting import stray_value
from htmlql.sites.patterns.elements import folded_text, ids_of
from htmlql.sites.patterns.picks import Pick, PickGroup
from htmlql.sites.patterns.rows import Rows, lineage, row_sign, selected, signs_of
from htmlql.sites.patterns.sample import Match, Sample
from htmlql.sites.patterns.targets import Target
from htmlql.translator.syntax import Node

_NEAR = 12
"""In nodes of the page's object: about one record."""
_HOLD_NO_ROWS = BESIDE_THE_CONTENT | {"header"}
_LONGEST_QUOTE = 40


def warning_about(groups: Sequence[PickGroup]) -> str | None:
    """The gravest doubt about one selection's groups."""
    if pair := next((each.twins for each in groups if each.twins), None):
        return (
            f"${pair[0].name} and ${pair[1].name} take the same value in each row. "
            "One click is enough for a column; if they are two fields, use Teach."
        )
    return _pairing(groups) or next((each.doubt for each in groups if each.doubt), None)


def twins(picks: Sequence[Pick], matches: Sequence[Match]) -> tuple[Pick, ...]:
    """Two picks that were clicked at different values, but take the same in every match."""
    for (one, first), (other, second) in combinations(enumerate(picks), 2):
        both = [(each[one], each[other]) for each in matches if None not in (each[one], each[other])]
        differ = text_of(first.target.value) != text_of(second.target.value)
        if differ and both and all(text_of(left) == text_of(right) for left, right in both):
            return first, second
    return ()


def stray(picks: Sequence[Pick], rows: Rows, pattern: Node, matches: Sequence[Match]) -> str:
    """A doubt if the pattern seems to take a wrong part of some rows."""
    texts = ([text_of(value) for value in match if value is not None] for match in matches)
    shared = {text for own in texts for text in own if own.count(text) > 1}
    for _, target in picks:
        if text := stray_value(pattern, rows, target, shared):
            return (
                "The rows differ in their parts, so a position may give another field's value, "
                f"such as {_quoted(text)}. If it does, use Teach."
            )
    return ""


def shared_place(sample: Sample, groups: Sequence[PickGroup]) -> str:
    """A doubt if two of a page's own values, which were clicked apart, come from one place on another."""
    single = [(each.picks[0], each.choices[0].pattern) for each in groups if not each.is_in_rows]
    for pair in combinations(single, 2):
        (first, one), (second, other) = (pick for pick, _ in pair)
        if one.label or other.label or text_of(one.value) == text_of(other.value):
            continue
        for page in sample.pages:
            left, right = (sample.matches(page, pattern, [pick.name]) for pick, pattern in pair)
            text = text_of(left[0][0]) if left and left == right else ""
            if text and page.markup and folded_text(page.markup.root).count(text) == 1:
                return (
                    f"${first} and ${second} both take {_quoted(text)} on a page that lacks one. Use Teach."
                )
    return ""


def leaving_out(others: Sequence[Element], has_choice: bool) -> str:
    texts = (each.text_content or "" for each in descendants(others[0]) if each.tag == TEXT)
    example = _quoted(" ".join(" ".join(texts).split()))
    doubt = f"The first pattern leaves out {len(others):,} more like these, such as {example}."
    return doubt + " The menu has one that takes them too." * has_choice


def _quoted(text: str) -> str:
    return quote(text[:_LONGEST_QUOTE] + "…" * (len(text) > _LONGEST_QUOTE))


def left_out(sample: Sample, picks: Sequence[Pick], rows: Rows) -> list[Element]:
    """Elements with the rows' kind and values in another part of a page: a second column, or suggestions."""
    own = [(target, row) for _, target in picks if (row := rows.around(target))]
    signs, row = [signs_of(sample, *each) for each in own], own[0][1]
    if (css := kind_of(row)) == row.tag and len({each.kinds for each in signs} - {()}) < 2:
        return []  # Too little would tell such rows from any other element with their tag.
    if not any(each.kinds for each in signs) and row.parent and folded_text(row.parent) == folded_text(row):
        # The class may be a mere style of text. It is the element around that makes the value what it is.
        css = f"{kind_of(row.parent)} > {css}"
    taken = set(ids_of(rows.all()))
    holders = {outer.mem_id for each in rows.all() for outer in ancestors(each)}

    def is_apart(element: Element) -> bool:
        return element.mem_id not in holders and not any(
            each.mem_id in taken or each.tag in _HOLD_NO_ROWS or is_unseen(each)
            for each in (element, *ancestors(element))
        )

    alike = (
        each
        for page in sample.pages
        for each in selected(page, css)
        if all(sign.are_in(each) for sign in signs) and is_apart(each) and not row_sign(sample, page, each)
    )
    # Some sites have each row twice, for wide screens and for narrow ones.
    known = {"", *map(folded_text, rows.all())}
    return [each for each in alike if folded_text(each) not in known]


def _pairing(groups: Sequence[PickGroup]) -> str | None:
    """A doubt if values that may belong together could not be matched together."""
    values = {text_of(pick.target.value): pick.name for each in groups for pick in each.picks}
    for each in groups:
        for text in constants_in(each.choices[0].pattern):
            if values.get(text, each.picks[0].name) != each.picks[0].name:
                return (
                    f"${each.picks[0].name} is found by this one value of ${values[text]}, "
                    "so other rows and pages will lack it. Click in another row, or use Teach."
                )
    several = [each.picks[0] for each in groups if each.choices[0].matches > 1]
    if several[1:]:
        return (
            f"Every ${several[0].name} will be paired with every ${several[1].name}, "
            "since no row holds both. Click values of one table or one kind of card, or use Teach."
        )
    for one in (each.picks[0] for each in groups if several and each.choices[0].matches == 1):
        if not one.target.label and _follows_closely(one.target, several[0].target):
            return (
                f"This one ${one.name} will be repeated beside every ${several[0].name}, "
                "since no row holds both. If each has its own, use Teach."
            )
    return None


def _follows_closely(later: Target, earlier: Target) -> bool:
    around = {outer.mem_id for outer in lineage(earlier)[:3]}
    is_near = later.page is earlier.page and any(outer.mem_id in around for outer in lineage(later)[:3])
    is_in_flow = any(own.mem_id in around for own in lineage(later)[:1])
    return is_near and later.node > earlier.node and (is_in_flow or later.node - earlier.node < _NEAR)
