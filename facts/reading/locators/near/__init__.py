"""`near("Sold by")`: the value that a reader takes for a wording, whether or not the model sees a label.

`wordings` finds the wording in the page's `lines`. Its value is the rest of the line (`values`), or else the
cell or block that `tables` and `layout` give it. `search` joins these steps.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from htmlql.facts.reading.locators.kind import Found, SearchedPage

if TYPE_CHECKING:
    from htmlql.facts.reading.html.element import Element


def find(page: SearchedPage, inside: Element | None, wording: str | re.Pattern[str]) -> list[Found]:
    from htmlql.facts.reading.locators.near.search import Search

    if (scope := inside or page.markup.body) is None:
        return []
    if (key := ("near", scope.mem_id)) not in page.cache:
        page.cache[key] = Search(page.markup, scope)
    found: list[Found] = page.cache[key].find(wording)
    return found


def check(wording: str) -> str | None:
    return None if re.search(r"[^\s:：\xad\u200b\ufeff]", wording) else "the wording is empty"
