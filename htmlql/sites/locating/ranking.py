"""The patterns for one place, ranked by how they fare on the site's other pages."""

from __future__ import annotations

from htmlql.facts.reading.locators.oll import Node
from htmlql.sites.locating.contest import Contest
from htmlql.sites.locating.indexed_page import Page, Pointed
from htmlql.sites.locating.readings import ByLabel, FieldScope, Reading
from htmlql.sites.locating.template import Template
from htmlql.sites.locating.trimming import WHOLE


def ranked_readings(template: Template, page: Page, node: Node, name: str = "") -> list[Reading]:
    """Those whose pattern alone gives the whole text of this place, best first. `page` is in `template`."""
    scopes = {each: FieldScope(each) for each in template.pages}
    wanted = {scopes[page]: [Pointed(page.shown(node), page.markup.rank(node.element))]}
    ways = Contest(template, list(scopes.values()), name, wanted, wanted, False).ranking()
    return [
        reading
        for reading, cut in ways
        if cut == WHOLE and not (isinstance(reading, ByLabel) and reading.part == "first")
    ]
