"""The patterns for one place, ranked by how they fare on the site's other pages."""

from __future__ import annotations

from collections.abc import Sequence

from htmlql.facts.reading.locators.oll import Node
from htmlql.sites.locating.contest import Contest
from htmlql.sites.locating.indexed_page import Page, Pointed
from htmlql.sites.locating.readings import ByLabel, FieldScope, Reading
from htmlql.sites.locating.template import Template
from htmlql.sites.locating.trimming import WHOLE


def ranked_readings(
    template: Template, page: Page, node: Node, name: str = "", rows: Sequence[FieldScope] = ()
) -> list[Reading]:
    """Those whose pattern alone gives the whole text of this place, best first.

    They are tried on the pages of `template`, or else in `rows`, one of which holds the place.
    """
    scopes = rows or [FieldScope(each) for each in template.pages]
    home = next(each for each in scopes if each.page is page and (not each.start or each.start.holds(node)))
    wanted = {home: [Pointed(page.shown(node), page.markup.rank(node.element))]}
    ways = Contest(template, scopes, name, wanted, wanted, False).ranking()
    return [
        reading
        for reading, cut in ways
        if cut == WHOLE and not (isinstance(reading, ByLabel) and reading.part == "first")
    ]
