"""The forms of pattern that lowering treats in a way of their own."""

from __future__ import annotations

import re

from htmlql.facts.reading.document import Focus
from htmlql.translator import syntax
from htmlql.translator.syntax import (
    Anchored,
    Anywhere,
    Binding,
    Constant,
    Either,
    Follow,
    Group,
    Maybe,
    Node,
    Not,
    Pair,
    Regex,
    Variable,
    text_constant,
)


def label_of(pattern: Node) -> str | None:
    """A label that whatever matches the pattern must have."""
    if isinstance(pattern, Binding):
        return label_of(pattern.inner)
    if isinstance(pattern, Follow):
        return label_of(pattern.link)
    if isinstance(pattern, Pair | Anchored):
        return text_constant(pattern.attribute if isinstance(pattern, Pair) else pattern.label)
    return text_constant(pattern)


def needs_whole_list(pattern: Node, is_bound: bool = False) -> bool:
    """Whether `*` must try it on whole lists only: `*{A, not B}` would match the lone `A` in `{A, B}`."""
    if isinstance(pattern, Binding):
        return needs_whole_list(pattern.inner, True)
    return isinstance(pattern, Group) and (
        is_bound
        or any(isinstance(member, Not | Maybe) or is_whole_list_group(member) for member in pattern.members)
    )


def is_whole_list_group(member: Node) -> bool:
    return isinstance(member, Group) and needs_whole_list(member)


def focus_of(pattern: Node) -> Focus | None:
    """For a member of a page's set: the part of the page that it needs, unless that is all of it."""
    if isinstance(pattern, Pair) and label_of(pattern) == "Title":
        return Focus(frozenset(), title=True)
    if not isinstance(pattern, Anywhere) or pattern.depth is not None:
        return None
    fields = pattern.inner.members if isinstance(pattern.inner, Group) else (pattern.inner,)
    # The first field must be there, or any list at all would match.
    sought = [*fields[:1], *(each.inner if isinstance(each, Not | Maybe) else each for each in fields[1:])]
    pairs = [option for field in sought for option in _options(field)]
    names = [name for pair in pairs if isinstance(pair, Pair) for name in _options(pair.attribute)]
    labels = [text_constant(name) for name in names if not isinstance(name, Regex)]
    words = [
        word for name in names if isinstance(name, Regex) for word in required_words(name.pattern.pattern)
    ]
    if not (names and all(isinstance(pair, Pair) for pair in pairs) and all(labels) and all(words)):
        return None
    return Focus(frozenset(filter(None, labels)), together=len(fields) > 1, words=frozenset(words))


def required_words(regex: str) -> list[str]:
    """For each alternative, a run of letters that any match of it contains, or else an empty text."""
    # Flags and numbered characters change what the letters around them mean.
    if re.search(r"\(\?(?!:|P<)|\\[xuUN\d]", regex):
        return [""]
    bare, groups = re.sub(r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]", " ", regex), 1
    while groups:
        bare, groups = re.subn(r"\([^()]*\)", " ", bare)
    required = re.sub(r"[A-Za-z](?=[?*{])", " ", bare)
    return [
        max(re.findall("[A-Za-z]{3,}", each), key=len, default="").lower() for each in required.split("|")
    ]


def _options(pattern: Node) -> list[Node]:
    if isinstance(pattern, Either):
        return [each for option in pattern.options for each in _options(option)]
    return [pattern]


def seeks_fields(pattern: Node) -> bool:
    """`*{A => …, B => …}`, which may also match the list in which it stands. One field needs no list."""
    fields = pattern.inner if isinstance(pattern, Anywhere) else None
    return isinstance(fields, Group) and len(fields.members) > 1 and all(map(_is_field, fields.members))


def _is_field(pattern: Node) -> bool:
    if isinstance(pattern, Either):
        return all(map(_is_field, pattern.options))
    if isinstance(pattern, Binding):
        return _is_field(pattern.inner)
    return isinstance(pattern, Pair) and _is_label(pattern.attribute)


def _is_label(pattern: Node) -> bool:
    return all(isinstance(option, Constant | Regex) for option in _options(pattern))


def without_tests(pattern: Node) -> Node:
    """A copy without what could depend on other conditions or pages: `not`, `?`, and a link's page."""
    if isinstance(pattern, Not | Maybe):
        # `?$` always holds, but keeps `needs_whole_list` true of the set around it.
        return Maybe(pattern.span, Variable(pattern.span, ""))
    if isinstance(pattern, Follow):
        return without_tests(pattern.link)
    return syntax.with_children(pattern, without_tests)


def regex_text(regex: Regex) -> str:
    text = regex.pattern.pattern
    return f"(?i){text}" if regex.pattern.flags & re.IGNORECASE else text
