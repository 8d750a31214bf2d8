"""What a rule's head is, once compiled: the shape that each match's columns are poured into."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from htmlql.facts.model.objects import Attributed, List, Object
from htmlql.facts.tuples import NamedTuple

Row: TypeAlias = tuple[Any, ...]


class Column:
    """A variable of the head: the value in this column of a match."""

    __slots__ = ("number",)

    def __init__(self, number: int) -> None:
        self.number = number

    def of(self, row: Row) -> Object:
        value: Object = row[self.number]
        return value


class Fixed:
    """A constant of the head."""

    __slots__ = ("value",)

    def __init__(self, value: Object) -> None:
        self.value = value

    def of(self, row: Row) -> Object:
        return self.value


Leaf: TypeAlias = Column | Fixed


class Aggregate(NamedTuple):
    name: str
    over: Leaf
    site: str


class Computed(NamedTuple):
    """A function of aggregates, such as `round(avg($P), 2)`."""

    function: str
    arguments: tuple[Summary, ...]
    site: str


class ListTemplate(NamedTuple):
    """`[…]`. Its matches fill it one after another, and nothing merges."""

    members: tuple[Member, ...]
    identity: tuple[int, ...] | None = None
    """Matches that agree in these columns fill it once. They differ only for the rest of the head."""


Summary: TypeAlias = Leaf | Aggregate | Computed | ListTemplate
"""One value for all the matches of a group."""


class Member(NamedTuple):
    """`a => b => tail`. A set with no attribute before it is a record."""

    attributes: tuple[Leaf, ...]
    tail: Summary | SetTemplate


class SetTemplate(NamedTuple):
    members: tuple[Member, ...]


def summaries_in(member: Member) -> Iterator[Summary]:
    """Its attributes and tails, through every set."""
    yield from member.attributes
    if isinstance(member.tail, SetTemplate):
        for inner in member.tail.members:
            yield from summaries_in(inner)
    else:
        yield member.tail


def grouping_columns(summary: Summary) -> Iterator[Column]:
    """The columns that a computed value uses outside its aggregates."""
    if isinstance(summary, Column):
        yield summary
    elif isinstance(summary, Computed):
        for argument in summary.arguments:
            yield from grouping_columns(argument)


class Shape(NamedTuple):
    """How the members of a result lie in the columns of a relation, so that reading it is a plain join."""

    kind: str = "value"
    """`value`: the member whole. `pair`: attribute and value. `record`: the values of `fields`."""
    fields: tuple[str, ...] = ()
    attributes: int = 1
    """Of a pair. `$A => $B => $C` has two."""

    @property
    def width(self) -> int:
        return {"value": 1, "pair": self.attributes + 1}.get(self.kind, len(self.fields))

    def split(self, member: Any) -> Row:
        if self.kind == "record":
            return tuple([field.value for field in member])
        cells = []
        for _ in range(self.attributes if self.kind == "pair" else 0):
            cells.append(member.attribute)
            member = member.value
        return (*cells, member)

    def join(self, row: Row) -> Object:
        if self.kind == "record":
            return List(map(Attributed, self.fields, row))
        member: Object = row[-1]
        for attribute in row[-2::-1]:
            member = Attributed(attribute, member)
        return member

    def template(self, tails: Sequence[Column | SetTemplate]) -> SetTemplate:
        """Of a set of such members, with these in their columns."""
        if self.kind == "record":
            fields = zip(self.fields, tails, strict=True)
            return SetTemplate((Member((), SetTemplate(tuple(Member((Fixed(n),), t) for n, t in fields))),))
        attributes = tuple(each for each in tails[:-1] if isinstance(each, Column))
        return SetTemplate((Member(attributes, tails[-1]),))


class Nesting(NamedTuple):
    """How members such as `$A => {$B}` lie in flat rows: one for each member of an inner set."""

    outer: Shape
    column: int
    """The column of `outer` that holds the set. In a row, the columns of `inner` take its place."""
    inner: Shape

    @property
    def width(self) -> int:
        return self.outer.width - 1 + self.inner.width

    @property
    def inner_columns(self) -> range:
        return range(self.column, self.column + self.inner.width)

    @property
    def key_columns(self) -> list[int]:
        return [column for column in range(self.width) if column not in self.inner_columns]

    def template(self) -> SetTemplate:
        """It groups the rows into members."""
        tails: list[Column | SetTemplate] = list(map(Column, self.key_columns))
        tails.insert(self.column, self.inner.template(list(map(Column, self.inner_columns))))
        return self.outer.template(tails)
