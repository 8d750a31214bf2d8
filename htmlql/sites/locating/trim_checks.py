"""How far a way's trim is believed, and the guard that a way gets if it has no trim."""

from __future__ import annotations

import re
from collections.abc import Sequence

from htmlql.facts.reading.locators.oll import Node
from htmlql.sites.locating.readings import FieldScope, Hit, is_counted
from htmlql.sites.locating.routes import Router
from htmlql.sites.locating.template import Template
from htmlql.sites.locating.traits import is_named
from htmlql.sites.locating.trimming import HAS_CURRENCY, HAS_DIGIT, NO_AMOUNT, PLAIN_FIGURE, WHOLE, is_numeric
from htmlql.sites.locating.ways import Way


def cost_of_trim(way: Way, template: Template, router: Router, is_shown_alone: bool) -> float:
    """People copy what they see, so a place that shows just the value is likelier than one to be trimmed.

    Not so if the trim drops a label that has the field's name.
    """
    is_called_so = bool(router.discount(way.cut.keep)) and ":" in way.cut.keep.replace("(?:", "")
    if template.has_data(way.cut.keep):
        # As `^By Ann Lee on (.+)` for a date, where the author was taught too.
        return 2.0
    return -0.6 if is_called_so else 1.2 * (is_shown_alone and way.cut != WHOLE)


def is_picked_by_trim(way: Way, reached: Sequence[Hit], value: str) -> bool:
    """Whether only the words beside a name single it out of many texts. Those are this page's own."""
    if not way.cut.keep or ":" in way.cut.keep or is_numeric(value):
        return False
    return len({hit.text for hit in reached}) > 2


def guarded(
    way: Way, examples: Sequence[str], values: Sequence[str], are_amounts: bool, is_in_row: bool
) -> Way:
    """Makes a numeric field require a digit, so that a missing value is not replaced by its neighbour."""
    if way.cut.keep or is_named(way.reading) or not all(map(_is_figure, examples)):
        return way
    # Under a label, "n/a" is a value like another. Found by counting, it is probably a neighbour.
    needed = 0.6 if is_counted(way.reading) else 1.0
    usual = sum(any(map(str.isdigit, value)) for value in values) >= needed * len(values)
    have_signs = [re.match(HAS_CURRENCY, each) for each in examples]
    keep = HAS_DIGIT if are_amounts or any(have_signs) or way.reading.label else PLAIN_FIGURE
    keep = HAS_CURRENCY if are_amounts and is_in_row and all(have_signs) else keep
    return way._replace(cut=way.cut._replace(keep=keep)) if usual else way


def guarded_from_prices(way: Way, scope: FieldScope, hits: Sequence[Hit]) -> Way:
    """Where a counted text is absent, its way would read the price that the next such element has."""
    if way.cut.keep or way.reading.label or is_named(way.reading):
        return way
    page = scope.page
    texts = (
        text for hit in hits if hit.node and re.match(NO_AMOUNT, hit.text) for text in page.inside(hit.node)
    )
    pairs = ((text, later) for text in texts for later in page.after(text, 1))
    is_next = any(
        _tags(text) == _tags(later) and not re.match(NO_AMOUNT, page.words[later]) for text, later in pairs
    )
    return way._replace(cut=way.cut._replace(keep=NO_AMOUNT)) if is_next else way


def _tags(text: Node) -> list[str]:
    return [each.tag for each in text.ancestors()[:2]]


def _is_figure(value: str) -> bool:
    """Whether it is mostly digits or starts with one, as `No. 24-7` and `5 minutes` do."""
    return is_numeric(value) or (value[:1].isdigit() and value.count(" ") < 4)
