"""A session's options, checked and made into what a run needs: its web, its maps and its settings."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any

from htmlql.driver.evaluation import ENGINES
from htmlql.driver.run import RunSettings
from htmlql.facts.diagnostics import DOUBTS, DoubtPolicy
from htmlql.facts.errors import UsageError, did_you_mean, nearest
from htmlql.facts.limits import Limits
from htmlql.facts.reading.document import ReadSettings
from htmlql.facts.reading.read import check_encoding
from htmlql.translator.passes.check_rules import RESERVED_NAMES
from htmlql.web.settings import WebSettings
from htmlql.web.web import Web

if TYPE_CHECKING:
    from htmlql.sites.maps import SiteMap

_Path = str | os.PathLike[str]
_RUN_OPTIONS = {
    "engine",
    "jobs",
    "scheduler",
    "functions",
    "wrappers",
    "sites",
    "progress",
    "strict",
    "expect",
}
"""Those that change neither fetching nor reading, so that a run with them can share the session's web."""
_NAMED = {*_RUN_OPTIONS, "parser", "encoding", "http"}
_PARSERS = ("lexbor", "html5lib")


class Environment:
    """The base of `Session`. Its members begin with `_` to stay out of that class's public interface."""

    def __init__(self, options: Mapping[str, Any], loaded: Environment | None = None) -> None:
        """`loaded` is an environment with the same maps and wrappers, whose files need not be read again."""
        _check(options)
        self._options = dict(options)
        limits = Limits(**{name: options[name] for name in Limits._fields if name in options})
        reading = ReadSettings(options["parser"], options["encoding"], limits)
        web = {name: options[name] for name in WebSettings._fields if name in options}
        web |= {name: _several(web[name]) for name in ("allow", "deny") if name in web}
        if web.get("cache", True) is None:
            web["cache"] = False
        fetching = WebSettings(**web)
        self._new_web = partial(Web, fetching, reading, options["http"])
        self._web = self._new_web()
        maps, wrappers = ([], []) if loaded else (_several(options["sites"]), _several(options["wrappers"]))
        self._sites: list[SiteMap] = [_load_map(path, options["functions"] or {}) for path in maps]
        adjusters = [(os.fspath(path), _load_wrapper(path)) for path in wrappers]
        if loaded:
            self._sites, adjusters = loaded._sites, list(loaded._settings.wrappers)
        chosen = {name: options[name] for name in RunSettings._fields if name in options}
        doubts = DoubtPolicy(bool(options.get("strict")), frozenset(_several(options.get("expect"))))
        self._settings: RunSettings = RunSettings(**chosen)._replace(
            reading=reading, wrappers=adjusters, doubts=doubts
        )
        self._may_skip_the_web = not (
            fetching.bears_on_held_pages or self._settings.progress or self._settings.scheduler is not None
        )
        """Whether a page that the caller holds needs only to be read."""
        self._isolates_runs = False
        """Set by `htmlql.compile`, whose session nobody closes: each run then gets a web of its own."""
        self._idle: list[Environment] = []
        """The copies that such runs have finished with."""

    def _web_for_workers(self) -> Callable[[], Web]:
        """Workers skip the default repository, where they would wait for each other. A chosen one stays."""
        settings, reading, _ = self._new_web.args
        return partial(
            Web,
            settings._replace(cache=False, offline=False) if settings.cache is True else settings,
            reading,
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_web": None, "_idle": []}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _web=state["_new_web"]())

    @contextmanager
    def _for_a_run(self, options: Mapping[str, Any]) -> Iterator[Environment]:
        """This environment, or one with a run's own options. Logins carry over if all are `_RUN_OPTIONS`."""
        if not options and not self._isolates_runs:
            yield self
            return
        if options:
            is_loaded = self._isolates_runs and options.keys().isdisjoint({"sites", "wrappers", "functions"})
            varied = Environment({**self._options, **options}, self if is_loaded else None)
        else:
            varied = self._idle_copy()
        if not self._isolates_runs and options.keys() <= _RUN_OPTIONS:
            varied._web = self._web
            yield varied
            return
        try:
            yield varied
        finally:
            # Closing forgets the connections and cookies, so a later run finds it as good as new.
            varied._web.close()
            if not options:
                self._idle.append(varied)

    def _idle_copy(self) -> Environment:
        try:
            return self._idle.pop()
        except IndexError:
            return copy(self)


def _several(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | os.PathLike) else list(value or ())


def _load_wrapper(path: _Path) -> Any:
    from htmlql.sites.wrappers import load_wrapper

    return load_wrapper(path)


def _load_map(path: _Path, functions: Mapping[str, object]) -> SiteMap:
    from htmlql.sites.maps import load_map

    return load_map(path, functions)


def _check(options: Mapping[str, Any]) -> None:
    known = {*_NAMED, *WebSettings._fields, *Limits._fields}
    for name in options.keys() - known:
        raise UsageError(f"there is no option {name}" + did_you_mean(nearest(name, known), str, lead="; "))
    for name, choices in (("engine", ENGINES), ("parser", _PARSERS)):
        if options[name] not in choices:
            raise UsageError(f"{name} is one of {', '.join(choices)}, not {options[name]!r}")
    for name in ("jobs", *Limits._fields):
        value = options.get(name, 1)
        if not (isinstance(value, int) and value > 0) and (name, value) != ("jobs", None):
            raise UsageError(f"{name} must be a whole number above 0, not {value!r}")
    if options["progress"] and not callable(options["progress"]):
        raise UsageError("progress is a function, which is called with the pages done and the pages known")
    if not isinstance(functions := options["functions"] or {}, Mapping):
        raise UsageError('functions is a dictionary of names and functions, as in {"slug": slug}')
    for name, function in functions.items():
        if name in RESERVED_NAMES or not str(name).isidentifier() or not callable(function):
            raise UsageError(
                f"{name!r} cannot be your function: it must be callable, with a free one-word name"
            )
    for code in _several(options.get("expect")):
        if code not in DOUBTS:
            advice = did_you_mean(nearest(str(code), DOUBTS), otherwise=f"there are {', '.join(DOUBTS)}")
            raise UsageError(f"there is no doubt `{code}` to expect; {advice}")
    if options["encoding"]:
        check_encoding(options["encoding"])
