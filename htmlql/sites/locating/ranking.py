"""The patterns for one place, ranked by how they fare on the site's other pages."""

from __future__ import annotations

from collections.abc import Sequence

from htmlql.facts.reading.locators.oll import Node
from htmlql.sites.locating.agreement import Agreement
from htmlql.sites.locating.contest import Contest, FieldRule
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.readings import ByLabel, ByLocator, FieldScope, Reading
from htmlql.sites.locating.template import Template
from htmlql.sites.locating.trimming import WHOLE
from htmlql.sites.locating.ways import Way


def ranked_readings(
    template: Template, page: Page, node: Node, name: str = "", rows: Sequence[FieldScope] = ()
) -> list[Reading]:
    """The readings that give this node's whole text with no trimming, best first.

    They are tried on the pages of `template`, or else in `rows`, one of which holds the node.
    """
    scopes = rows or [FieldScope(each) for each in template.pages]
    home = next(each for each in scopes if each.page is page and (not each.start or each.start.holds(node)))
    wanted = {home: [page.pointed(page.shown(node), node)]}
    contest = Contest(template, scopes, name, wanted, wanted, False)
    ranking = {way: cost for way, cost in contest.ranking().items() if _is_plain(way)}
    ways = list(ranking)
    if ways and not rows:
        agreement = Agreement(template, scopes, name, wanted, False)
        rules = agreement.rules([FieldRule(ways[0])], ranking, contest.echoes, "")
        exact = (rule.way for rule in rules if not rule.is_spare and rule.way.values(home) == wanted[home])
        ways = [*filter(_is_plain, exact), *ways]
    return list(dict.fromkeys(way.reading for way in ways))


def _is_plain(way: Way) -> bool:
    """Whether the pattern alone gives the value, with no function applied to it."""
    if isinstance(way.reading, ByLocator) and way.reading.is_plain:
        return False
    return way.cut == WHOLE and not (isinstance(way.reading, ByLabel) and way.reading.part == "first")
