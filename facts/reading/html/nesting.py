"""Refusing markup and objects that nest too deeply."""

from __future__ import annotations

import re
from collections import defaultdict

from htmlql.facts.errors import PageError
from htmlql.facts.limits import Limits
from htmlql.facts.model.objects import Attributed, Link, List, Object
from htmlql.facts.reading.html.lexbor import lexbor_tree

_NEVER_NEST = "area|base|br|col|embed|hr|img|input|link|meta|param|source|wbr|a|dd|dt|li|option|p|td|th|tr"
_TAGS = rf"<(/?)(?!(?i:{_NEVER_NEST})(?![^\s/>]))([a-zA-Z][^\s/>]*)"
_PARSED_UNCHECKED = 12_000
"""So many tags take lexbor a third of a second at worst, so their depth is left for the walk to check."""


def too_nested(limits: Limits) -> PageError:
    return PageError(f"elements are nested more than {limits.max_nesting:,} deep (see --max-nesting)")


def too_deep(limits: Limits) -> PageError:
    return PageError(f"objects are nested more than {limits.max_depth:,} deep (see --max-depth)")


def may_stall_lexbor(source: bytes) -> bool:
    """Whether the page has so many tags that it needs `check_nesting` before lexbor parses it."""
    if len(source) < 3 * _PARSED_UNCHECKED:
        return False
    return len(source) - len(source.replace(b"<", b"")) > _PARSED_UNCHECKED  # Faster than `count`.


def check_nesting(text: str, limits: Limits) -> None:
    """Refuse deep markup before it is parsed, because parsers take time in the square of the depth.

    Counting tags only raises a suspicion, since HTML closes many by itself. Parsing up to there settles it.
    """
    suspicious = limits.max_nesting
    opened: list[str] = []
    counts: defaultdict[str, int] = defaultdict(int)
    for tag in re.finditer(_TAGS, text):
        is_end, name = tag.groups()
        name = name.lower()
        if not is_end:
            opened.append(name)
            counts[name] += 1
            if len(opened) > suspicious:
                if _depth_at_end(text[: tag.start()] + "<i>") > limits.max_nesting:
                    raise too_nested(limits)
                suspicious *= 2
        elif counts[name]:
            while (closed := opened.pop()) != name:
                counts[closed] -= 1
            counts[name] -= 1


def _depth_at_end(text: str) -> int:
    node = lexbor_tree(text).root
    depth = 0
    while node is not None:
        node = node.last_child
        depth += 1
    return depth


def check_depth(value: Object, limits: Limits) -> None:
    level: list[Object] = [] if isinstance(value, str) else [value]
    for _ in range(limits.max_depth):
        if not level:
            return
        inner: list[Object] = []
        for member in level:
            if type(member) is Attributed:
                if type(member.attribute) is not str:
                    inner.append(member.attribute)
                if type(member.value) is not str:
                    inner.append(member.value)
            elif type(member) is Link:
                if type(member.label) is not str:
                    inner.append(member.label)
            elif isinstance(member, List):
                inner += [part for part in member if type(part) is not str]
        level = inner
    raise too_deep(limits)
