"""Keeps the values of parameters that are passwords off the screen."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from htmlql.facts.model.notation import quote

_NAME = re.compile(r"(?i)pass(?!enger|age)|pwd|secret|token")


def names_a_password(text: str) -> bool:
    return bool(_NAME.search(text))


def masked(shown: Any, params: Mapping[str, str]) -> Any:
    """A text, or lists and dictionaries of texts, with a sign in place of each password."""
    if isinstance(shown, dict):
        return {key: masked(each, params) for key, each in shown.items()}
    if isinstance(shown, list):
        return [masked(each, params) for each in shown]
    for name, value in params.items() if isinstance(shown, str) else ():
        for spelling in (value, quote(value)[1:-1]) if value and names_a_password(name) else ():
            shown = re.sub(rf"(?<!\w){re.escape(spelling)}(?!\w)", "•••", shown)
    return shown
