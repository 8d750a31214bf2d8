"""The action that turns clicks into patterns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import htmlql
from htmlql.sites.patterns.clicks import Choice, Pick, Picker, PickGroup
from htmlql.sites.patterns.finding import Pattern
from htmlql.ui.workbench.desk import Desk
from htmlql.ui.workbench.held import Shown


def picker_for(page: Shown) -> Picker:
    def find(node: int) -> list[Pattern]:
        return htmlql.find(page.source, node, session=page.session).found[0].patterns

    return Picker(page.address, page.value, page.markup, page.named, find)


def patterns(desk: Desk, page: str, picks: Sequence[dict[str, Any]]) -> dict[str, Any]:
    groups = picker_for(desk.pages[page]).groups([Pick(**pick) for pick in picks])
    return {
        "patterns": [
            {
                "names": [pick.name for pick in group.picks],
                "choices": [choice_data(each) for each in group.choices],
            }
            for group in groups
        ],
        "warning": pairing_warning(groups),
    }


def choice_data(choice: Choice) -> dict[str, Any]:
    return {"text": choice.text, "matches": choice.matches}


def pairing_warning(groups: Sequence[PickGroup]) -> str | None:
    names = [group.picks[0].name for group in groups if group.matches > 1]
    if len(names) < 2:
        return None
    return (
        f"Every ${names[0]} will be paired with every ${names[1]}. "
        "For one record a row, click values in the same row, or use Teach."
    )
