"""Patterns for a text that only a script holds, in a literal that `json` can read."""

from __future__ import annotations

import re
from collections.abc import Iterator

from htmlql.facts.errors import PageError
from htmlql.facts.model.objects import Attributed, text_of
from htmlql.facts.reading.formats.script_data import from_script
from htmlql.facts.reading.html.origins import preorder
from htmlql.translator import build
from htmlql.translator.unparse import unparse

_ASSIGNED = re.compile(r"(?<![\w$.])([A-Za-z_$][\w$.]*)\s*=\s*(?=[{\[]|JSON\.parse)")
_MOST_NAMES = 3


def data_patterns(script: str, start: int, end: int) -> Iterator[tuple[str, int]]:
    """For the value at this place in a script: what follows `$Page :`, and how many values it takes."""
    for name in _ASSIGNED.findall(script[:start])[::-1][:_MOST_NAMES]:
        try:
            fields = [each for each in preorder(from_script(script, name)) if isinstance(each, Attributed)]
        except PageError:
            continue
        for key in [each.attribute for each in fields if text_of(each.value) == script[start:end]][-1:]:
            holder = build.pattern('{css("script") => ($Script ~ $Name)}', Name=build.regex(re.escape(name)))
            data = build.call("json", build.variable("Script"), build.constant(name, bare=False))
            inner = build.pattern("{*$Key => $X}", Key=build.constant(key))
            count = sum(each.attribute == key for each in fields)
            yield f"{unparse(holder)}, {unparse(data)} : {unparse(inner)}", count
