"""Small edits to a condition's text that might get it past a part that matches nothing."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, groupby
from typing import NamedTuple

from htmlql.explain.pattern_prefixes import Stage
from htmlql.facts.errors import nearest
from htmlql.facts.model.notation import quote, show
from htmlql.translator import syntax
from htmlql.translator.syntax import Anywhere, Group, Maybe, Node, Not, Span, text_constant

_MOST_WRAPPED = 12


class TextEdit(NamedTuple):
    reason: str
    changes: tuple[tuple[int, int, str], ...]
    """Each replaces the text from one offset to another."""
    reshapes: bool = False
    """It changes the kind of pattern, as `a => $X` to `a<$X>`, and counts only if all of that matches."""

    def applied_to(self, span: Span) -> str:
        text = span.text
        for start, end, replacement in sorted(self.changes, key=lambda change: change[:2], reverse=True):
            text = text[: start - span.start] + replacement + text[end - span.start :]
        return text


def _replacing(span: Span, text: str, reason: str) -> TextEdit:
    return TextEdit(reason, ((span.start, span.end, text),))


def name_in(part: Node) -> Node:
    """What a part is looked for by: its label, its locator's argument, or itself."""
    if isinstance(part, syntax.Pair):
        return name_in(part.attribute)
    if isinstance(part, syntax.Follow):
        return name_in(part.link)
    if isinstance(part, syntax.Anchored) and not isinstance(part.label, syntax.Variable):
        return part.label
    return part.arguments[0] if isinstance(part, syntax.Locator) and part.arguments else part


def compared_text(part: Node) -> tuple[Node, Node] | None:
    """Of `expression = text`: the text, and the expression."""
    if isinstance(part, syntax.Comparison) and part.operator == "=":
        for text, other in ((part.left, part.right), (part.right, part.left)):
            if text_constant(text):
                return text, other
    return None


def edits(stage: Stage, near: Sequence[str]) -> Iterator[TextEdit]:
    """The likeliest first. `near` are texts on the pages that resemble the part's label."""
    if isinstance(stage.part, syntax.Comparison):
        yield from _conversions(stage.part)
        yield from _respellings(stage.part, near)
        return
    respellings = list(_respellings(stage.part, near))
    yield from _moves(stage)
    yield from _reshapings(stage)
    yield from respellings
    if not isinstance(stage.part, syntax.Locator):
        star = _starred(stage.part).changes
        yield from (TextEdit(f"{each.reason}, with a *", each.changes + star) for each in respellings)


def _conversions(comparison: syntax.Comparison) -> Iterator[TextEdit]:
    variables = syntax.variables_in(comparison)
    choices = [[each] for each in variables]
    if len(variables) > 1:
        choices.append(variables)
    for function in ("number", "text"):
        for chosen in choices:
            names = " and ".join(each.span.text for each in chosen)
            changes = tuple(
                (each.span.start, each.span.end, f"{function}({each.span.text})") for each in chosen
            )
            yield TextEdit(f"take the {function}() of {names}", changes)


def _respellings(part: Node, near: Sequence[str]) -> Iterator[TextEdit]:
    name = (compared_text(part) or (name_in(part),))[0]
    if isinstance(name, syntax.Regex) and name.span.text.endswith("/"):
        yield _replacing(name.span, f"{name.span.text}i", "the letter case differs")
    if isinstance(name, syntax.Constant) and not name.span.text.startswith("$"):
        for text in near:
            written = show(text)
            if isinstance(part, syntax.Locator):
                written = f"@{text}" if part.kind == "@" else quote(text)
            yield _replacing(name.span, written, f"for `{name.span.text}`, write `{written}`")


def _moves(stage: Stage) -> Iterator[TextEdit]:
    """Stars and braces that make the part be sought elsewhere, from the innermost set outwards."""
    path, part = stage.path, stage.part
    if isinstance(part, syntax.Locator | Not) or len(path) == 1:
        return
    for depth in range(len(path) - 1, 0, -1):
        node, holder = path[depth], path[depth - 1]
        if isinstance(node, syntax.Locator | Maybe):
            return
        if isinstance(holder, Anywhere):
            if holder.depth is not None:
                yield TextEdit("it lies deeper than that", ((holder.span.start, node.span.start, "*"),))
            if isinstance(node, Group) and len(node.members) > 1:
                yield _scattered(holder, node)
            continue
        if isinstance(holder, Group):
            yield from _joined(holder, node)
            if isinstance(node, Group) and _has_braces(node):
                yield TextEdit("it has one pair of braces too many", _unbraced(node))
        if not isinstance(node, Anywhere) and not (isinstance(node, Group) and len(node.members) == 1):
            yield _starred(node)
        if isinstance(holder, Group):
            yield from _wrapped(holder, node)


def _reshapings(stage: Stage) -> Iterator[TextEdit]:
    part = stage.part
    if isinstance(part, syntax.Pair) and text_constant(part.attribute) and "=>" in part.span.text:
        label, value = part.attribute.span.text, part.value.span.text
        star = "" if isinstance(stage.path[-2], Anywhere) else "*"
        shapes = {f"[{label}, {value}]": "a text before its value"}
        if isinstance(part.value, syntax.Variable):
            shapes = {f"{label}<{value}>": "a link"} | shapes
        for text, kind in shapes.items():
            yield _replacing(part.span, star + text, f"`{label}` is no label there, but {kind}")._replace(
                reshapes=True
            )


def _starred(node: Node) -> TextEdit:
    what = "the set" if isinstance(node, Group) else f"`{name_in(node).span.text}`"
    return TextEdit(f"{what} lies deeper, so it needs a *", ((node.span.start, node.span.start, "*"),))


def _has_braces(group: Group) -> bool:
    """The set that a dot stands for has none."""
    return bool(group.members) and group.span.start < group.members[0].span.start


def _unbraced(group: Group) -> tuple[tuple[int, int, str], ...]:
    opening = (group.span.start, group.members[0].span.start, "")
    closing = (group.members[-1].span.end, group.span.end, "")
    return opening, closing


def _scattered(star: Anywhere, group: Group) -> TextEdit:
    """`*{A, B}` as `*A, *B`."""
    inner = (each.inner if isinstance(each, Not | Maybe) else each for each in group.members)
    stars = tuple((each.span.start, each.span.start, "*") for each in inner if not isinstance(each, Anywhere))
    reason = "these are not members of one list, so each needs its own *"
    return TextEdit(reason, ((star.span.start, group.span.start, ""), *_unbraced(group), *stars))


def _joined(holder: Group, member: Node) -> Iterator[TextEdit]:
    """`*A, B` as `*{A, B}`. Two stars would pair each row's A with every row's B."""
    index = holder.members.index(member)
    before = holder.members[index - 1]
    if index and isinstance(before, Anywhere) and not isinstance(member, Anywhere):
        start = before.inner.span.start
        is_set = isinstance(before.inner, Group) and _has_braces(before.inner)
        opening = (before.inner.span.end - 1, before.inner.span.end, "") if is_set else (start, start, "{")
        for last in holder.members[index : index + _MOST_WRAPPED]:
            closing = (last.span.end, last.span.end, "}")
            yield TextEdit("these are members of one inner list, so they need braces", (opening, closing))


def rows_kept_apart(condition: Node) -> Iterator[tuple[Node, TextEdit]]:
    """`*A, *B` as `*{A, B}`, the longest run first, each with its first member."""
    for group in (node for node in syntax.walk(condition) if isinstance(node, Group)):
        for is_starred, members in groupby(group.members, _is_starred_field):
            run = list(members) if is_starred else []
            for start, end in sorted(
                combinations(range(len(run) + 1), 2), key=lambda ends: ends[0] - ends[1]
            ):
                if end - start > 1 and (start == 0 or end == len(run)):
                    first, *others = run[start:end]
                    last = others[-1].span.end
                    stars = [(each.span.start, each.span.start + 1, "") for each in others]
                    braces = [(first.span.start, first.span.start + 1, "*{"), (last, last, "}")]
                    reason = "each * searches alone, so the fields of different rows are paired"
                    yield first, TextEdit(reason, (*stars, *braces))


def _is_starred_field(member: Node) -> bool:
    is_starred = (
        isinstance(member, Anywhere) and member.depth is None and isinstance(member.inner, syntax.Pair)
    )
    return is_starred and bool(syntax.names_in(member))


def _wrapped(holder: Group, member: Node) -> Iterator[TextEdit]:
    """`A, B` as `{A, B}` and as `*{A, B}`."""
    index = holder.members.index(member)
    for last in holder.members[index + 1 : index + _MOST_WRAPPED]:
        for opening, reason in (("{", "braces"), ("*{", "braces and a *")):
            changes = ((member.span.start, member.span.start, opening), (last.span.end, last.span.end, "}"))
            yield TextEdit(f"these are members of one inner list, so they need {reason}", changes)


def near_selectors(selector: str, names: Collection[str]) -> list[str]:
    """The selector with each class, id or tag that the pages lack changed to the nearest that they have."""

    def mended(word: re.Match[str]) -> str:
        if word[0][0] in "[:" or word[0] in names:
            return word[0]
        bare = word[0].lstrip(".#")
        other_kind = [sign + bare for sign in ".#" if sign + bare in names]
        return (other_kind or nearest(word[0], names, cutoff=0.7) or [word[0]])[0]

    changed = re.sub(r"\[[^\]]*\]|:[\w-]+(?:\([^)]*\))?|[.#]?[\w-]+", mended, selector)
    return [each for each in dict.fromkeys([changed, re.sub(r"\s*>\s*", " ", changed)]) if each != selector]
