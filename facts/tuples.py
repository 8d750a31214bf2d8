"""`typing.NamedTuple`, at a tenth of the cost of defining one.

A run defines about a hundred. `typing` compiles each field's annotation and each class's constructor, which
took a sixth of a one-page run. Here annotations are left to type checkers, and a constructor is compiled once
for each number of fields.
"""

from collections import namedtuple
from collections.abc import Iterable
from functools import cache
from types import FunctionType
from typing import TYPE_CHECKING, Any


@cache
def _model(width: int) -> Any:
    """A named tuple whose constructor and getters serve all others of its width."""
    return namedtuple("Model", [f"field{number}" for number in range(width)])


def _constructor(name: str, fields: tuple[str, ...], defaults: tuple[object, ...]) -> FunctionType:
    model = _model(len(fields)).__new__
    code = model.__code__.replace(co_varnames=("_cls", *fields), co_qualname=name)
    return FunctionType(code, model.__globals__, "__new__", defaults)


class _Record(tuple[Any, ...]):
    __slots__ = ()
    _fields: tuple[str, ...]

    @classmethod
    def _make(cls, values: Iterable[object]) -> Any:
        return cls(*values)  # type: ignore[arg-type]

    def _replace(self, /, **changes: object) -> Any:
        changed = tuple.__new__(type(self), map(changes.pop, self._fields, self))
        if changes:
            raise ValueError(f"{type(self).__name__} has no field {', '.join(changes)}")
        return changed

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True))

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self._asdict().items())
        return f"{type(self).__name__}({fields})"


def _define(name: str, body: dict[str, Any]) -> type:
    # From Python 3.14 on, only a class can tell its annotations.
    fields = tuple(body.get("__annotations__") or type(name, (), body).__annotations__)
    defaults = {field: body[field] for field in fields if field in body}
    if tuple(defaults) != fields[len(fields) - len(defaults) :]:
        raise TypeError(f"in {name}, a field without a default follows one with a default")
    model = _model(len(fields))
    getters = {field: getattr(model, own) for field, own in zip(fields, model._fields, strict=True)}
    additions = {
        "__slots__": (),
        "__new__": _constructor(name, fields, tuple(defaults.values())),
        "__match_args__": fields,
        "_fields": fields,
        "_field_defaults": defaults,
    }
    return type(name, (_Record,), body | getters | additions)


class _Defining(type):
    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
        return _define(name, body) if bases else super().__new__(cls, name, bases, body)


if TYPE_CHECKING:
    from typing import NamedTuple as NamedTuple
else:

    class NamedTuple(metaclass=_Defining):
        pass
