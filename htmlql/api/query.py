"""A query, parsed once, to be run any number of times."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from htmlql.api.environment import Environment
from htmlql.api.failures import raise_if_unsound, within_python_limits
from htmlql.api.page import Source, documents_of, held_document
from htmlql.api.reporting import deferred_report, report_of, result_names
from htmlql.api.result import IncompleteError, Result, unknown_result
from htmlql.driver.at_hand import AtHand, reads_only_its_sources
from htmlql.driver.prepared import Prepared
from htmlql.driver.run import Request, Run
from htmlql.engines.auto import Allowance
from htmlql.facts.errors import HtmlqlError, SourceError, UsageError
from htmlql.facts.model.objects import Object, members
from htmlql.facts.reading.read import decode_text
from htmlql.facts.tuples import NamedTuple
from htmlql.translator import syntax
from htmlql.translator.datalog import Program
from htmlql.translator.parse import parse
from htmlql.translator.translate import translate_rules

if TYPE_CHECKING:
    from htmlql.api.explaining import Explanation
    from htmlql.api.streaming import Stream
    from htmlql.sites.maps.planner import Plan


_KEPT_TRANSLATIONS = 64


class _Translation(NamedTuple):
    prepared: Prepared
    parameters: dict[str, Object]
    plan: Plan | None = None
    at_hand: AtHand | None = None

    @property
    def program(self) -> Program:
        return self.prepared.program

    @property
    def text(self) -> str:
        return self.prepared.text


class Query:
    """Made by `htmlql.compile` or `Session.compile`. It pickles, without its session's logins."""

    def __init__(
        self,
        text: str | os.PathLike[str],
        session: Environment,
        params: Mapping[str, object] | None = None,
        file: str | os.PathLike[str] | None = None,
    ) -> None:
        if isinstance(text, os.PathLike):
            file, text = text, _read(text)
        if not isinstance(text, str):
            raise UsageError(f"a query is text or a pathlib.Path, not {type(text).__name__}")
        if file is None and text.endswith(".hql") and len(text.split()) == 1:
            raise UsageError(f"a text is the query itself; for the file, pass pathlib.Path({text!r})")
        if "htmlql wrapper" in text:
            from htmlql.sites.wrappers.adjusting import check_format

            check_format(text, os.fspath(file or "the query"))
        self.text = text
        self._environment = environment = session
        self._folder = os.path.dirname(os.path.abspath(file)) if file else "."
        with within_python_limits():
            self._rules = parse(
                text, os.fspath(file or "query"), environment._settings.reading.limits.max_depth
            )
        self._parameters = _parameters(params)
        # A variable in a rule with no conditions can only be a parameter, so it may wait for `run`.
        awaited = {
            name: f"${name}" for rule in self._rules if not rule.conditions for name in syntax.names_in(rule)
        }
        if environment._sites:
            from htmlql.sites.maps.planner import awaited_parameters

            awaited |= {name: f"${name}" for name in awaited_parameters(environment._sites, self._rules)}
        self._awaits = bool(awaited.keys() - self._parameters.keys())
        self._allowance = Allowance()
        self._with_parameters: dict[str, _Translation] = {}
        self._translation = self._translate(awaited | self._parameters)

    @property
    def datalog(self) -> str:
        """The pyDatalog clauses."""
        return self._translation.text

    @property
    def plan(self) -> str:
        """The query's text, with each read of a site written out as rules."""
        return self._translation.plan.text if self._translation.plan else self.text

    @property
    def warnings(self) -> list[str]:
        return list(map(str, self._translation.program.warnings))

    def run(
        self,
        *sources: Source,
        params: Mapping[str, object] | None = None,
        result: str | None = None,
        partial: bool = False,
        **options: Any,
    ) -> Result:
        """Raises `IncompleteError` or `CheckError`, unless `partial`. `options` override the session's."""
        translation = self._with(params)
        name = _chosen_result(translation.program, result)
        run = None
        if options:
            _check_run_options(options)
        elif translation.at_hand and len(sources) == 1 and (document := held_document(sources[0])):
            with within_python_limits():
                run = translation.at_hand.run(document)
            if run and (report := deferred_report(run, name)):
                return Result(name, report)
        answer = Result(name, report_of(run or self._run(translation, sources, options), name))
        if not partial:
            raise_if_unsound(answer)
        return answer

    def stream(
        self,
        *sources: Source,
        params: Mapping[str, object] | None = None,
        result: str | None = None,
        partial: bool = False,
        **options: Any,
    ) -> Stream:
        """The rows of `run`, each as soon as it is certain, in no promised order.

        Raises `QueryError` at once if it needs the whole run, and the errors of `run` after the last row.
        """
        from htmlql.api.streaming import Stream

        _check_run_options(options)
        translation = self._with(params)
        name = _chosen_result(translation.program, result)
        request = self._request(translation, sources)
        return Stream(request, name, translation.plan, self._environment, options, is_partial=partial)

    def explain(
        self,
        *sources: Source,
        answer: Object | int = None,
        params: Mapping[str, object] | None = None,
        result: str | None = None,
        **options: Any,
    ) -> Explanation:
        """Runs the query, to prove `answer`, or without one to show where each rule's matches run out."""
        from htmlql.api.explaining import Explanation

        _check_run_options(options)
        translation = self._with(params)
        name = _chosen_result(translation.program, result)
        run = self._run(translation, sources, options, keeps_pages=True)
        rules = translation.plan.rules if translation.plan else self._rules
        return Explanation(run, rules, translation.parameters, Result(name, report_of(run, name)), answer)

    def standalone(self, *sources: Source, params: Mapping[str, object] | None = None) -> str:
        """A Python script that holds the clauses and the pages' facts, and runs them on pyDatalog."""
        from htmlql.driver.standalone import write_script

        translation = self._with(params)
        run = self._run(translation, sources, {}, keeps_pages=True)
        if run.problems:
            raise IncompleteError(run.problems)
        text = translation.plan.text if translation.plan else self.text
        return write_script(run, text, translation.parameters, translation.text)

    def load(self, *sources: Source, params: Mapping[str, object] | None = None) -> dict[str, int]:
        """Runs the query, and puts each result into this thread's pyDatalog program, for your own rules.

        Returns the predicates with their arities.
        """
        from htmlql.api.own_logic import load_results

        run = self._run(self._with(params), sources, {})
        if run.problems:
            raise IncompleteError(run.problems)
        return load_results(run)

    def _with(self, params: Mapping[str, object] | None) -> _Translation:
        """Parameters become constants of the clauses, so each set of them has its own translation."""
        if not params and not self._awaits:
            return self._translation
        parameters = self._parameters | _parameters(params)
        if (translation := self._with_parameters.get(key := repr(parameters))) is None:
            if len(self._with_parameters) >= _KEPT_TRANSLATIONS:
                self._with_parameters.clear()
            translation = self._with_parameters[key] = self._translate(parameters)
        return translation

    def _translate(self, parameters: Mapping[str, Object]) -> _Translation:
        sites, functions = self._environment._sites, self._environment._settings.functions or ()
        with within_python_limits():
            if sites:
                from htmlql.sites.maps.planner import plan

                planned = plan(self._rules, sites, parameters, functions)
                return _Translation(Prepared(planned.program, self._allowance), dict(parameters), planned)
            program = translate_rules(self._rules, parameters, functions)
        prepared, at_hand = Prepared(program, self._allowance), None
        if self._environment._may_skip_the_web and reads_only_its_sources(program):
            at_hand = AtHand(prepared, self._environment._settings)
        return _Translation(prepared, dict(parameters), at_hand=at_hand)

    def _request(
        self, translation: _Translation, sources: Iterable[Source], keeps_pages: bool = False
    ) -> Request:
        values = [each for value in translation.parameters.values() for each in members(value)]
        texts = [each for each in values if isinstance(each, str)]
        return Request(translation.prepared, documents_of(sources), self._folder, texts, keeps_pages)

    def _run(
        self,
        translation: _Translation,
        sources: tuple[Source, ...],
        options: dict[str, Any],
        keeps_pages: bool = False,
    ) -> Run:
        request = self._request(translation, sources, keeps_pages)
        with self._environment._for_a_run(options) as environment, within_python_limits():
            run = Run(request, environment._web, environment._settings).evaluate()
        if translation.plan:
            translation.plan.add_faults(run)
        return run

    def __repr__(self) -> str:
        return f"<Query for {self._translation.program.shown}>"


def _check_run_options(options: Mapping[str, Any]) -> None:
    for name in options.keys() & {"sites", "functions"}:
        raise UsageError(f"{name} take part in compiling a query: give them to compile() or Session()")


def _read(path: os.PathLike[str]) -> str:
    try:
        with open(path, "rb") as file:
            return decode_text(file.read())
    except OSError as fault:
        raise SourceError(f"{os.fspath(path)}: {fault.strerror}") from None


def _parameters(params: Mapping[str, object] | None) -> dict[str, Object]:
    if not params:
        return {}
    if not isinstance(params, Mapping) or not all(isinstance(name, str) for name in params):
        raise UsageError('params is a dictionary of names and values, as in {"Least": 5}')
    from htmlql.facts.reading.formats.json_data import from_python

    found = {}
    for name, value in params.items():
        try:
            found[name.removeprefix("$")] = from_python(
                os.fspath(value) if isinstance(value, os.PathLike) else value
            )
        except HtmlqlError as fault:
            raise UsageError(f"the parameter {name}: {fault}") from None
    return found


def _chosen_result(program: Program, result: str | None) -> str:
    if result is not None and result not in (names := result_names(program)):
        raise unknown_result(result, names)
    return result or program.shown
