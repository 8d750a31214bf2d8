"""What a query's condition asks of a site."""

from __future__ import annotations

from typing import NamedTuple

from htmlql.sites.maps.nodes import reads
from htmlql.translator import syntax
from htmlql.translator.build import constant
from htmlql.translator.passes.check_safety import without_not
from htmlql.translator.syntax import Constant, Group, Maybe, Node, Not, Pair, Reads, Span, replace


class Asked(NamedTuple):
    """One member of the record."""

    field: str
    place: Span
    value: Node
    is_required: bool
    is_plain: bool
    """Whether `value` has no `not` or `?`, whose meaning would change in another rule."""


class SiteRead(NamedTuple):
    condition: Node
    site: str
    name: Span
    asked: list[Asked]
    is_positive: bool
    """False under `not` and `?`, where a missing row can be an answer."""
    nulls: dict[Span, Node]
    """`Field => null` for each `not Field => $`, since a plan's rows have every field."""

    def reading(self, result: str) -> Node:
        """The condition, as a read of the result that its plan derives."""

        def change(node: Node) -> Node:
            node = self.nulls.get(node.span) or syntax.with_children(node, change)
            return replace(node, result=result) if isinstance(node, Reads) else node

        return change(self.condition)


def site_read(condition: Node) -> SiteRead:
    read = without_not(condition)
    assert isinstance(read, Reads)
    record, is_positive = read.pattern, condition is read
    if isinstance(record, Group) and len(record.members) == 1:
        record = record.members[0]
    elif not isinstance(record, syntax.Anywhere):
        raise _not_a_record(read, record)
    while isinstance(record, Not | Maybe | syntax.Anywhere):
        record, is_positive = record.inner, is_positive and isinstance(record, syntax.Anywhere)
    if not isinstance(record, Group) or not record.members:
        raise _not_a_record(read, record)
    asked: list[Asked] = []
    nulls: dict[Span, Node] = {}
    for member in record.members:
        pair = member.inner if isinstance(member, Not | Maybe) else member
        if not isinstance(pair, Pair) or not (field := syntax.text_constant(pair.attribute)):
            raise _not_a_record(read, member)
        if isinstance(member, Not) and syntax.is_wildcard(pair.value):
            nulls[member.span] = replace(pair, value=constant(None))
        is_plain = not any(isinstance(node, Not | Maybe) for node in syntax.walk(pair.value))
        may_be_null = isinstance(pair.value, Constant) and pair.value.value is None
        is_required = member is pair and not may_be_null
        asked.append(Asked(field, pair.attribute.span, pair.value, is_required, is_plain))
    name = read.span._replace(end=read.span.start + len(read.span.text.partition(":")[0].rstrip()))
    return SiteRead(condition, read.result, name, asked, is_positive, nulls)


def _not_a_record(read: Reads, node: Node) -> Exception:
    hint = f"write {read.result} : {{{{Field => $X, …}}}}; `htmlql map` lists the fields"
    if isinstance(node, Group) and node.members and all(isinstance(each, Group) for each in node.members):
        return node.span.error(
            "under `not`, a site is read one record at a time",
            "join the records in another rule, and negate that",
        )
    return node.span.error(
        "a site is read by naming the fields of a record, since they decide what is fetched", hint
    )


def split_records(condition: Node) -> list[Node]:
    """`site : {a, b}` as `site : {a}, site : {b}`, since each record has a plan of its own."""
    if not isinstance(condition, Reads) or not isinstance(condition.pattern, Group):
        return []
    members = condition.pattern.members
    if len(members) < 2 or any(isinstance(member, Pair) for member in members):
        return []
    return [reads(condition.result, member) for member in members]


def is_position(node: Node) -> bool:
    return syntax.builtin_called(node) == "position"


def constants_in(value: Node) -> list[Constant]:
    """The values that a pattern lists, if it does no more than that."""
    options = value.options if isinstance(value, syntax.Either) else (value,)
    constants = [option for option in options if isinstance(option, Constant)]
    return constants if len(constants) == len(options) else []
