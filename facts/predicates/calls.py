"""The built-ins that belong to one run: they warn, call the user's functions, or know its pages."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial, partialmethod
from typing import Any, TypeAlias, TypeVar

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.limits import Limits, TooManyFacts
from htmlql.facts.model.objects import Line, Link, List, Number, Object, text_of
from htmlql.facts.model.plain_data import to_python
from htmlql.facts.predicates.builtins import PURE_PREDICATES, RUN_PREDICATES
from htmlql.facts.predicates.functions import FUNCTIONS, NotComputable, arithmetic, as_number, compare
from htmlql.facts.predicates.functions.function import Doubtful, NotInThisText, Partial
from htmlql.facts.predicates.text_pages import text_page
from htmlql.facts.reading.document import ReadSettings

PLACE_BITS = 32
"""A place in a page is the page's number, from 1, above this many bits for the place within it."""

TRIAL = "trial"
"""The site given to calls that an engine makes only to build an index. Their warnings are dropped."""

_TAKE_BASE = ("url", "html")
_Value = TypeVar("_Value")
_PLAIN_READING = ReadSettings()

_Notes: TypeAlias = dict[str, tuple[str, str]]
"""For each site, what went wrong there, and an example."""


class _Doubts:
    """One site's doubts about numbers. It counts different texts, since an engine may repeat a call."""

    def __init__(self) -> None:
        self._hashes: set[int] = set()
        self._example = ("", "", "")
        """The least text, so that it does not depend on the order of evaluation; its message; advice."""

    def add(self, text: str, doubt: Doubtful) -> None:
        example = text, f"{text[:60]!r} gave {doubt.value}, passing over {doubt.passed_over}", doubt.advice
        self._example = min(example, self._example) if self._hashes else example
        self._hashes.add(hash(text))

    def diagnostic(self) -> Diagnostic:
        (_, told, advice), count = self._example, len(self._hashes)
        message = f"{count:,} different texts may mean another number: {told}" if count > 1 else told
        return Diagnostic(Code.NUMBER_DOUBTFUL, message, hint=advice, occurrences=count)


class Calls:
    """A method that can warn takes a `site` first: the place of the call in the query."""

    def __init__(
        self,
        resolve: Callable[[str], str | None],
        own_functions: Mapping[str, Callable[..., Any]] | None = None,
        most_calls: int = Limits().max_facts,
        settings: ReadSettings = _PLAIN_READING,
    ) -> None:
        self.places_before = array("q", [0, 0])
        """For each page's number, how many places the pages before it have."""
        self.settings = settings
        self.saved_from: Mapping[str, str] = {}
        """For each saved page, the address that `--base` gives it."""
        self._doubts: defaultdict[str, _Doubts] = defaultdict(_Doubts)
        self._troubles: _Notes = {}
        self._misses: _Notes = {}
        self.answered: set[str] = set()
        """The sites at which a call has had a value."""
        self._calls_left = most_calls
        self._resolve = resolve
        self._own_functions = own_functions or {}
        self._functions: dict[str, Callable[..., Object]] = {}

    @property
    def troubles(self) -> _Notes:
        return {
            site: miss for site, miss in self._misses.items() if site not in self.answered
        } | self._troubles

    def warn(self, site: str, message: str, example: Object) -> None:
        _note(self._troubles, site, message, example)

    def has_trial_warned(self) -> bool:
        """Whether a call at the site `TRIAL` has warned since this was last asked. Forgets the warning."""
        if not (self._troubles or self._misses or self._doubts):
            return False
        found = [notes.pop(TRIAL, None) for notes in (self._troubles, self._misses, self._doubts)]
        return any(found)

    def diagnostics(self) -> Iterator[tuple[str, Diagnostic]]:
        """The warnings and doubts, each with its site. The caller fills in their `place`."""
        self.has_trial_warned()  # Drops what a trial left, if a limit ended the run during one.
        for site, (message, example) in self.troubles.items():
            is_news = example and repr(example[:30])[:-1] not in message
            told = f"{message} (for example, on {example!r})" if is_news else message
            yield site, Diagnostic(Code.NOT_COMPUTABLE, told)
        for site, doubts in self._doubts.items():
            yield site, doubts.diagnostic()

    def builtin(self, predicate: str, functions: Mapping[str, str]) -> Callable[..., Any]:
        """The Python for a built-in that reads no page. `functions` maps predicates to HTML-QL functions."""
        if predicate in functions:
            return self.function(functions[predicate])
        return getattr(self, predicate) if predicate in RUN_PREDICATES else PURE_PREDICATES[predicate][0]

    def is_own(self, name: str) -> bool:
        """Whether the user gave the function of this name."""
        return name in self._own_functions

    def function(self, name: str) -> Callable[..., Object]:
        if name not in self._functions:
            self._functions[name] = self._total(name)
        return self._functions[name]

    def _total(self, name: str) -> Callable[..., Object]:
        """The function made total: where it has no value, it warns and gives null."""
        compute: Callable[..., Object] = partial(arithmetic, name)
        takes_null = False
        if name in self._own_functions:
            # Cached, since a clause may be evaluated more than once, and the function may not be pure.
            compute = partial(_raising, cache(partial(_call_own, self._own_functions[name])))
        elif name in FUNCTIONS:
            compute, takes_null = FUNCTIONS[name].call, FUNCTIONS[name].takes_null
            if FUNCTIONS[name].takes_settings:
                compute = partial(compute, self.settings)
            if name in _TAKE_BASE:
                compute = partial(self._with_base, compute)
        elif name == "page":
            compute = self._page
        title = f"{name}()" if name.isidentifier() else f"`{name}`"

        def call(site: str, *arguments: Any) -> Object:
            self._calls_left -= 1
            if self._calls_left < 0:
                raise TooManyFacts
            if not takes_null:
                for argument in arguments:
                    if argument is None:
                        return None
            try:
                value = compute(*arguments)
            except Doubtful as doubt:
                self._doubts[site].add(text_of(arguments[0]), doubt)
                return doubt.value
            except Partial as part:
                self.warn(site, f"{title} {part.gap}", "")
                value = part.value
            except NotComputable as fault:
                notes = self._misses if isinstance(fault, NotInThisText) else self._troubles
                _note(notes, site, f"{title} gave null: {fault}", arguments[0] if arguments else "")
                return None
            self.answered.add(site)
            return value

        return call

    def _with_base(self, compute: Callable[..., _Value], text: Object, *bases: Object) -> _Value:
        """As a base, a saved page stands for the address that it came from."""
        return compute(
            text, *(self.saved_from.get(each, each) if isinstance(each, str) else each for each in bases)
        )

    def text_page(self, site: str, function: str, *arguments: Object) -> str | None:
        address = partial(text_page, site, function)
        return self._with_base(address, *arguments) if function in _TAKE_BASE else address(*arguments)

    def _page(self, reference: Object) -> str:
        text = reference.url if isinstance(reference, Link) else text_of(reference)
        return self._resolve(text) or text.partition("#")[0]

    def page_of(self, reference: Object) -> str | None:
        if isinstance(reference, str | Link):
            return self._resolve(reference if isinstance(reference, str) else reference.url)
        return None

    def address(self, site: str, reference: Object) -> str | None:
        if not isinstance(reference, str | Link | None):
            self.warn(site, "a page must be a URL, a path or a link", reference)
        return self.page_of(reference)

    def position(self, place: int | None) -> Number | None:
        if place is None:
            return None
        page, within = divmod(place, 1 << PLACE_BITS)
        return as_number(self.places_before[page] + within + 1)

    def _ordered(self, operator: str, site: str, left: Object, right: Object) -> bool:
        try:
            return compare(operator, left, right)
        except NotComputable as fault:
            self.warn(site, f"`{operator}` was false: {fault}", "")
            return False

    less = partialmethod(_ordered, "<")
    at_most = partialmethod(_ordered, "<=")
    greater = partialmethod(_ordered, ">")
    at_least = partialmethod(_ordered, ">=")


def _note(notes: _Notes, site: str, message: str, example: Object) -> None:
    # The least is kept, so that the example does not depend on the order of evaluation.
    trouble = (message, text_of(example)[:60])
    notes[site] = min(trouble, notes.get(site, trouble))


def _raising(compute: Callable[..., Object | NotComputable], *arguments: Object) -> Object:
    value = compute(*arguments)
    if isinstance(value, NotComputable):
        raise NotComputable(*value.args)
    return value


def _call_own(function: Callable[..., Any], *arguments: Object) -> Object | NotComputable:
    from htmlql.facts.reading.formats.json_data import from_python

    try:
        return from_python(function(*map(_as_argument, arguments)))
    except Exception as fault:
        return NotComputable(f"{type(fault).__name__}: {fault}")


def _as_argument(value: Object) -> Any:
    if isinstance(value, str | Link | Line):
        return text_of(value)
    if isinstance(value, List) and all(isinstance(member, str | Link | Line) for member in value):
        return list(map(text_of, value))
    return to_python(value)
