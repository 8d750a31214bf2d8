"""The page predicates, defined over node, edge, label and anchor. A program prints those that it uses.

A role or kind is compared after its literal, not written in it: pyDatalog would scan every fact that has it.
The recursive ones are left-recursive walks along a tree, the only recursion that pyDatalog is safe with.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

PRELUDE = {
    "is_list": """
        is_list(N) <= node(N, Kind) & (Kind == 'list')""",
    "attribute": """
        attribute(N, A) <= edge(N, Role, A) & (Role == 'attribute')""",
    "value": """
        value(N, V) <= edge(N, Role, V) & (Role == 'value')""",
    "caption": """
        caption(N, C) <= edge(N, Role, C) & (Role == 'label')""",
    "member": """
        # Anything that is not a list is a list of one.
        member(L, M) <= is_list(L) & edge(L, Position, M)
        member(N, N) <= node(N, Kind) & (Kind != 'list')""",
    "member_of": """
        member_of(M, L) <= edge(L, Position, M) & is_list(L)
        member_of(N, N) <= node(N, Kind) & (Kind != 'list')""",
    "next_member": """
        next_member(L, M, N) <= is_list(L) & edge(L, I, M) & (J == I + 1) & edge(L, J, N)""",
    "field": """
        field(L, Text, M) <= member(L, M) & label(M, Found) & (Found == Text)""",
    "side": """
        # Beside =>, a pattern matches a list or one of its members.
        side(N, N) <= node(N, Kind)
        side(L, M) <= is_list(L) & edge(L, Position, M)""",
    "link": """
        # A link pattern also matches an attributed object, by its attribute.
        link(N, N) <= anchor(N, Url)
        link(N, L) <= attribute(N, A) & side(A, L) & anchor(L, Url)""",
    "plain": """
        plain(N) <= node(N, Kind) & (Kind != 'link') & (Kind != 'attributed')""",
    "inside": """
        inside(N, N) <= node(N, Kind)
        inside(N, D) <= inside(N, P) & edge(P, Role, D)""",
    "depth": """
        # How many attributed objects lie between a node and one inside it.
        depth(N, N, 0) <= node(N, Kind)
        depth(N, D, I) <= depth(N, P, I) & node(P, Kind) & (Kind != 'attributed') & edge(P, Role, D)
        depth(N, D, J) <= depth(N, P, I) & attribute(P, A) & edge(P, Role, D) & (J == I + 1)""",
    "within": """
        within(N, Most, D) <= depth(N, D, I) & (I <= Most)""",
    "around": """
        around(N, N) <= node(N, Kind)
        around(N, A) <= around(N, C) & edge(A, Role, C)""",
    "labelled": """
        labelled(Root, Text, N) <= label(N, Text) & around(N, Top) & (Top == Root)""",
    "below": """
        below(Root, N) <= node(N, Kind) & (N != Root)
        below(N, N) <= node(N, Kind) & (Kind != 'list')""",
    "mark": """
        mark(N, Text) <= attribute(N, A) & label(N, Text)
        mark(N, None) <= anchor(N, Url)""",
    "record_mark": """
        record_mark(L, Mark) <= is_list(L) & edge(L, I, R) & is_list(R) & edge(R, J, M) & mark(M, Mark)""",
    "whole": """
        # What `*` tries a set with `not` or `?` on: a list, a value, or a lone field among records like it.
        whole(N, N) <= node(N, Kind)
        whole(Top, N) <= is_list(N)
        whole(Top, N) <= value(Field, N)
        whole(Top, N) <= mark(N, Mark) & edge(L, Position, N) & record_mark(L, Mark)""",
}


def prelude_for(predicates: Iterable[str]) -> list[str]:
    """The lines that define these predicates, and those that they use in turn."""
    needed = [name for name in predicates if name in PRELUDE]
    for name in needed:
        needed += [
            used for used in re.findall(r"(\w+)\(", PRELUDE[name]) if used in PRELUDE and used not in needed
        ]
    return [
        line.strip() for name, text in PRELUDE.items() if name in needed for line in text.strip().splitlines()
    ]
