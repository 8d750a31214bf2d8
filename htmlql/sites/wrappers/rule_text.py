"""The layout of learned rules, and their variables' names."""

from __future__ import annotations

import re
from collections.abc import Sequence

from htmlql.sites.wrappers.fields import Field


def rule_text(head: str, conditions: Sequence[str]) -> str:
    return f"{head} :-\n    " + ",\n    ".join(conditions) + "."


def variables_for(fields: Sequence[Field]) -> dict[str, str]:
    found: dict[str, str] = {}
    for count, field in enumerate(fields, 1):
        name = "$" + "".join(word.capitalize() for word in re.findall(r"[A-Za-z][A-Za-z0-9]*", field.name))
        found[field.name] = name if name not in ("$", "$U", "$Row", *found.values()) else f"$Field_{count}"
    return found
