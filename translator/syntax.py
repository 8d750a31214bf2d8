"""The syntax tree of HTML-QL. Patterns, expressions and templates share the nodes that look alike."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import ClassVar, TypeVar, dataclass_transform

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import QueryError, line_and_column
from htmlql.facts.model.objects import Object
from htmlql.facts.regrouping.aggregates import AGGREGATORS
from htmlql.facts.tuples import NamedTuple

AGGREGATES = tuple(AGGREGATORS)


class Source(NamedTuple):
    text: str
    file: str = "query"


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def place(self) -> str:
        return "{}:{}".format(*line_and_column(self.source.text, self.start))

    def to(self, last: Span) -> Span:
        return Span(self.source, self.start, last.end)

    def error(self, message: str, hint: str = "") -> QueryError:
        return QueryError(
            message, self.source.text, self.start, self.end - self.start, hint, self.source.file
        )

    def diagnostic(self, code: Code, message: str, hint: str = "") -> Diagnostic:
        return Diagnostic(code, message, f"{self.source.file}:{self.place}", hint)


@dataclass_transform(eq_default=False)
class _Fields:
    """Gives a class a constructor for its annotations. A `dataclass` would compile one at every start."""

    __match_args__: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        cls.__match_args__ += tuple(cls.__annotations__)  # type: ignore[misc]

    def __init__(self, *values: object, **named: object) -> None:
        fields = self.__match_args__
        for field, value in zip(fields[: len(values)], values, strict=True):
            setattr(self, field, value)
        for field in fields[len(values) :]:
            setattr(self, field, named.pop(field) if field in named else getattr(type(self), field))
        if named:
            raise TypeError(f"{type(self).__name__} has no field {', '.join(named)}")


class Node(_Fields):
    span: Span


class Variable(Node):
    name: str
    """Empty for `$`."""


class Constant(Node):
    value: Object
    bare: bool = False


class Regex(Node):
    pattern: re.Pattern[str]
    groups: tuple[Variable, ...]


class Anchored(Node):
    """`label<anchor>`; a missing half is `$`."""

    label: Node
    anchor: Node


class Pair(Node):
    """`attribute => value`."""

    attribute: Node
    value: Node


class Group(Node):
    """`{…}`."""

    members: tuple[Node, ...]


class Neighbours(Node):
    """`[…]` in a pattern."""

    members: tuple[Node, ...]


class Listing(Node):
    """`[…]` in a head: its members once for each match. Like an aggregate, it needs all of a group's."""

    members: tuple[Node, ...]


class Anywhere(Node):
    """`*inner` and `*^depth inner`."""

    inner: Node
    depth: int | None = None


class Either(Node):
    options: tuple[Node, ...]


class Binding(Node):
    """`(variable ~ inner)`."""

    variable: Node
    inner: Node


class Not(Node):
    """Of a condition, or of a member of a set."""

    inner: Node


class Maybe(Node):
    """`?inner`."""

    inner: Node


class Follow(Node):
    """`link : page`."""

    link: Node
    page: Node


class Dotted(Node):
    """`first.rest`, until shorthands are expanded."""

    first: Node
    rest: Node | None


class Locator(Node):
    """`kind(arguments) => inner`; `@name` has the kind `@`."""

    kind: str
    arguments: tuple[Node, ...]
    inner: Node
    numbers: tuple[Node, ...] = ()
    """The variables of an OLL expression."""


class Call(Node):
    """A function, an aggregate, or an operator named by its sign."""

    name: str
    arguments: tuple[Node, ...]
    is_own: bool = False
    """The user has a function of this name, which wins over a built-in. `expand_shorthands` sets it."""


class OnPage(Node):
    """`page : pattern`."""

    page: Node
    pattern: Node


class Reads(Node):
    """`result : pattern`."""

    result: str
    pattern: Node


class Matches(Node):
    """`subject ~ pattern`."""

    subject: Node
    pattern: Node


class Comparison(Node):
    """Also `in`."""

    operator: str
    left: Node
    right: Node


class Rule(Node):
    name: str
    is_file: bool
    head: Node
    conditions: tuple[Node, ...]
    file_name: Node | None = None
    """Of `file(name) : …`, until `key_by_file_name` moves it into the head."""
    is_keyed_by_file: bool = False


def children(node: Node) -> Iterator[Node]:
    """In the order written."""
    for field in vars(node).values():
        if isinstance(field, Node):
            yield field
        elif type(field) is tuple:
            yield from field


def walk(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        current = waiting.pop()
        yield current
        waiting += reversed(list(children(current)))


SomeNode = TypeVar("SomeNode", bound=Node)


def replace(node: SomeNode, **changes: object) -> SomeNode:
    return type(node)(**vars(node) | changes)  # type: ignore[arg-type]


def with_children(node: SomeNode, change: Callable[[Node], Node]) -> SomeNode:
    changed: dict[str, object] = {}
    for name, field in vars(node).items():
        if isinstance(field, Node):
            changed[name] = change(field)
        elif type(field) is tuple:
            changed[name] = tuple(map(change, field))
    return replace(node, **changed) if changed else node


def variables_in(node: Node) -> list[Variable]:
    return [found for found in walk(node) if isinstance(found, Variable) and found.name]


def names_in(node: Node) -> set[str]:
    return {variable.name for variable in variables_in(node)}


def builtin_called(node: Node) -> str:
    """The name of the built-in function that this node calls. Empty for any other node."""
    return node.name if isinstance(node, Call) and not node.is_own else ""


def is_aggregate(node: Node) -> bool:
    return isinstance(node, Listing) or builtin_called(node) in AGGREGATORS


def has_aggregate(node: Node) -> bool:
    return any(map(is_aggregate, walk(node)))


def is_scalar(node: Node) -> bool:
    """Whether one match settles this part of a head: it is no set, and has no list or aggregate."""
    return not isinstance(node, Group) and not has_aggregate(node)


def split_member(member: Node) -> tuple[list[Node], Node]:
    """`a => b => tail` as its attributes and its tail."""
    attributes = []
    while isinstance(member, Pair):
        attributes.append(member.attribute)
        member = member.value
    return attributes, member


def text_constant(node: Node) -> str | None:
    return node.value if isinstance(node, Constant) and isinstance(node.value, str) else None


def is_wildcard(node: Node) -> bool:
    return isinstance(node, Variable) and not node.name
