"""The stand-ins that keep a run's start short, held to what they stand in for."""

import copy
import inspect
import pickle
import re
import typing

import pytest

from htmlql.facts.regexes import LazyRegex
from htmlql.facts.tuples import NamedTuple


def offer_class(base):
    class Offer(base):
        """A price."""

        name: str
        count: int = 1
        unit: str = "kg"

        @property
        def shown(self):
            return f"{self.count} {self.unit}"

    return Offer


def matched(offer):
    kind = type(offer)
    match offer:
        case kind(name, count, unit="kg"):
            return name, count


@pytest.mark.parametrize(
    "use",
    [
        lambda kind: (kind("tea"), kind("tea", unit="g"), kind(count=2, name="tea"), kind._make("abc")),
        lambda kind: (kind("tea").count, kind("tea").shown, hash(kind("tea")), kind("tea")._asdict()),
        lambda kind: (kind._fields, kind._field_defaults, kind.__doc__, kind.__module__),
        lambda kind: list(inspect.signature(kind).parameters),
        lambda kind: (kind("tea")._replace(unit="g"), copy.deepcopy(kind("tea", 3))),
        lambda kind: matched(kind("tea")),
        lambda kind: kind(),
        lambda kind: kind("tea", 1, "g", 4),
        lambda kind: kind("tea", price=6),
        lambda kind: setattr(kind("tea"), "name", "coffee"),
        lambda kind: setattr(kind("tea"), "price", 6),
    ],
)
def test_a_named_tuple_acts_as_that_of_typing(use):
    def outcome(base):
        try:
            return repr(use(offer_class(base)))
        except (TypeError, AttributeError) as fault:
            return type(fault)

    assert outcome(NamedTuple) == outcome(typing.NamedTuple)


def test_a_named_tuple_pickles_and_refuses_mistakes():
    from htmlql.facts.limits import Limits

    restored = pickle.loads(pickle.dumps(Limits(max_pages=3)))
    assert type(restored) is Limits and restored == Limits(max_pages=3)
    with pytest.raises(ValueError, match="no field pages"):
        restored._replace(pages=3)
    with pytest.raises(TypeError, match="without a default"):

        class Misordered(NamedTuple):
            first: int = 0
            second: int


@pytest.mark.parametrize("method", ["match", "fullmatch", "search", "findall", "split"])
@pytest.mark.parametrize("text", ["", "AB", "a-b", "-ab-"])
def test_a_lazy_regex_acts_as_a_compiled_one(method, text):
    lazy, compiled = LazyRegex("[ab]+", re.IGNORECASE), re.compile("[ab]+", re.IGNORECASE)
    assert repr(getattr(lazy, method)(text)) == repr(getattr(compiled, method)(text))
    assert lazy.sub("x", text) == compiled.sub("x", text)
