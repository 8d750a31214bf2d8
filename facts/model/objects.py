"""The objects of HTML-CM, and how they print. Text is `str` and null is `None`.

`==` on objects means *identical*: the same members in the same order. The language's looser
*equal* is in `equality.py`.
"""

from __future__ import annotations

from decimal import Decimal
from itertools import chain
from operator import attrgetter
from typing import Any, TypeAlias

from htmlql.facts.model.quoting import show_text, show_url


class Number(Decimal):
    """An exact decimal. `6.00` and `6` are equal numbers but not identical ones."""

    __slots__ = ()
    __hash__ = Decimal.__hash__

    def __eq__(self, other: object) -> bool:
        if type(other) is Number:
            return not self.compare_total(other)
        return Decimal.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __str__(self) -> str:
        return format(self, "f")

    def __repr__(self) -> str:
        return f"Number('{self}')"


class Struck(str):
    """A text that the page shows crossed out, wholly or in part. Equality and printing ignore that."""

    standing: str
    """What is not crossed out."""


class Total(str):
    """A figure in a table's totals row. Equality and printing ignore that."""

    __slots__ = ()


class Repeated(str):
    """A column heading that its row has more than once. Equality and printing ignore that."""

    __slots__ = ()


def struck(text: str, standing: str = "") -> Struck:
    made = Struck(text)
    made.standing = standing
    return made


class _InNotation:
    __slots__ = ()

    def __str__(self) -> str:
        return pretty(self)  # type: ignore[arg-type]


class Link(_InNotation):
    """`label<url>`."""

    __slots__ = __match_args__ = ("label", "url")

    def __init__(self, label: Object, url: str) -> None:
        self.label = label
        self.url = url

    def __eq__(self, other: object) -> bool:
        return type(other) is Link and self.url == other.url and self.label == other.label

    def __hash__(self) -> int:
        return hash((self.label, self.url))

    def __reduce__(self) -> tuple[type[Link], tuple[Object, str]]:
        return Link, (self.label, self.url)

    def __repr__(self) -> str:
        return f"Link({self.label!r}, {self.url!r})"


class Attributed(_InNotation):
    """`attribute => value`.

    `joint` is what a reader sees between the two: `": "` in a labelled line and a space under a
    heading. It is `None` where the attribute is not on the page (`Image`, a cell's column), so that
    the object's text is its value's alone. Equality and printing ignore it.
    """

    __slots__ = ("attribute", "joint", "value")
    __match_args__ = ("attribute", "value")

    def __init__(self, attribute: Object, value: Object, joint: str | None = ": ") -> None:
        self.attribute = attribute
        self.value = value
        self.joint = joint

    def __eq__(self, other: object) -> bool:
        return type(other) is Attributed and self.attribute == other.attribute and self.value == other.value

    def __hash__(self) -> int:
        return hash((self.attribute, self.value))

    def __reduce__(self) -> tuple[type[Attributed], tuple[Object, Object, str | None]]:
        return Attributed, (self.attribute, self.value, self.joint)

    def __repr__(self) -> str:
        return f"Attributed({self.attribute!r}, {self.value!r})"


class List(_InNotation, tuple["Object", ...]):
    """`{a, b, c}`, with order and duplicates kept."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"List({list(self)!r})"


class Line(List):
    """The parts of one line, with the line's own text, which equality and printing ignore."""

    text: str


class LargeList(List):
    """Remembers its hash, which every set and index that it passes through would work out again."""

    _hash: int | None = None

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = tuple.__hash__(self)
        return self._hash

    def __reduce__(self) -> tuple[object, ...]:
        if {Attributed}.issuperset(map(type, self)):
            # Pickling each field as an object takes twice as long.
            return _unpickled, (_HASH_SEED, self._hash, *zip(*map(_parts_of_field, self), strict=True))
        return _unpickled, (_HASH_SEED, self._hash, tuple(self))


PLAIN_LISTS = frozenset({List, LargeList})
"""The types of the lists that are not lines."""
_HASH_SEED = hash(("seed", None))
"""The same in two processes only if they hash alike, as a forked worker and its parent do."""
_parts_of_field = attrgetter("attribute", "value", "joint")


def _unpickled(seed: int, known_hash: int | None, *columns: tuple[Any, ...]) -> LargeList:
    """From one column of members, or from the three that make fields."""
    made = LargeList(map(Attributed, *columns) if len(columns) > 1 else chain(*columns))
    if seed == _HASH_SEED:
        made._hash = known_hash
    return made


def line(parts: list[Object], text: str) -> Line:
    made = Line(parts)
    made.text = text
    return made


Object: TypeAlias = str | Number | Link | Attributed | List | None


def members(value: Object) -> tuple[Object, ...]:
    """A list's members. Anything else is a list of one."""
    return value if isinstance(value, List) else (value,)


def text_of(value: Object) -> str:
    """What a reader sees."""
    if isinstance(value, str):
        return value
    if isinstance(value, Link):
        return text_of(value.label)
    if isinstance(value, Attributed):
        shown = text_of(value.value)
        if value.joint is None:
            return shown
        return f"{text_of(value.attribute)}{value.joint}{shown}".strip()
    if isinstance(value, Line):
        return value.text
    if isinstance(value, List):
        return " ".join(filter(None, map(text_of, value)))
    return "" if value is None else str(value)


def unstruck_text(value: Object) -> str:
    """`text_of`, less what is crossed out."""
    if isinstance(value, Link):
        return unstruck_text(value.label)
    if isinstance(value, Attributed):
        shown = unstruck_text(value.value)
        if value.joint is None:
            return shown
        return f"{unstruck_text(value.attribute)}{value.joint}{shown}".strip()
    if isinstance(value, List) and not isinstance(value, Line):
        return " ".join(filter(None, map(unstruck_text, value)))
    text = text_of(value)
    return text.standing if isinstance(text, Struck) else text


def labels_of(value: Object) -> tuple[str, ...]:
    """The texts that a constant or a regular expression can match this object by."""
    if isinstance(value, str):
        return (value,)
    if type(value) is Attributed or type(value) is Link:
        name = value.attribute if type(value) is Attributed else name_of(value)
        if isinstance(name, str):
            return (name,)
        return tuple(dict.fromkeys(text for face in faces(value) for text in labels_of(face)))
    if type(value) is Line:
        return (value.text,)
    return (str(value),) if type(value) is Number else ()


def name_of(value: Link | Attributed) -> Object:
    return value.label if isinstance(value, Link) else value.attribute


def faces(value: Link | Attributed) -> list[Object]:
    """What a link or an attributed object is known by: its name, the name's members, an image's alt."""
    name = name_of(value)
    found = [name, *name] if isinstance(name, List) else [name]
    return found + [
        face.value for face in found if isinstance(face, Attributed) and face.attribute == "Image"
    ]


def show(value: Object) -> str:
    """The object on one line, as HTML-QL that parses back to the identical object."""
    if isinstance(value, str):
        return show_text(value)
    if isinstance(value, Attributed):
        return f"{_attribute(value)} => {show(value.value)}"
    if isinstance(value, List):
        return "{" + ", ".join(map(show, value)) + "}"
    if isinstance(value, Link):
        label = show(value.label)
        if isinstance(value.label, Attributed | Link) or label.startswith("-"):
            label = f"({label})"
        return f"{label}<{show_url(value.url)}>"
    return "null" if value is None else str(value)


def _attribute(value: Attributed) -> str:
    shown = show(value.attribute)
    return f"({shown})" if isinstance(value.attribute, Attributed) else shown


LINE_WIDTH = 100


def pretty(value: Object, width: int = LINE_WIDTH) -> str:
    """The object with each list that is too long for a line broken into one member a line."""
    lines: list[str] = []
    _lay_out(value, "", "", width, lines)
    return "\n".join(lines)


def _lay_out(value: Object, indent: str, ending: str, width: int, lines: list[str]) -> None:
    opening = indent
    while isinstance(value, Attributed):
        opening += f"{_attribute(value)} => "
        value = value.value
    if not isinstance(value, List) or not value:
        lines.append(f"{opening}{show(value)}{ending}")
    elif _columns_left(value, width) >= 0 and len(whole := f"{opening}{show(value)}{ending}") <= width:
        lines.append(whole)
    else:
        lines.append(opening + "{")
        for count, member in enumerate(value, 1):
            _lay_out(member, indent + "  ", "," if count < len(value) else "", width, lines)
        lines.append(indent + "}" + ending)


def _columns_left(value: Object, columns: int) -> int:
    """At most this many remain after `value`. It stops below 0, so as not to measure a long list."""
    if isinstance(value, str):
        return columns - len(value)
    if isinstance(value, Link):
        return _columns_left(value.label, columns - len(value.url) - 2)
    if isinstance(value, Attributed):
        return _columns_left(value.value, _columns_left(value.attribute, columns - 4))
    if isinstance(value, List):
        for member in value:
            if columns < 0:
                break
            columns = _columns_left(member, columns - 2)
    return columns
