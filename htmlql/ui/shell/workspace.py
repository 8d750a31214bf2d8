"""What a shell remembers, and how it shows a result."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any, NamedTuple

from htmlql import Editor, Page, Query, QueryError, Result, Session, UsageError
from htmlql.facts.diagnostics import Code
from htmlql.facts.errors import did_you_mean, nearest
from htmlql.facts.model.objects import PLAIN_LISTS, Attributed, List, Object
from htmlql.output.formats import render
from htmlql.output.ordering import arrange
from htmlql.translator.syntax import Reads
from htmlql.translator.translate import CHECKS
from htmlql.ui.console import draw, is_terminal, report, say, write
from htmlql.ui.progress import progress_bar
from htmlql.ui.shell.library import Library
from htmlql.ui.shell.rulebook import Rulebook, entries_in, nodes_at
from htmlql.web.addresses import shown


class Asked(NamedTuple):
    text: str
    name: str


class Adjustment(NamedTuple):
    before: Object
    after: Object
    general: Callable[[Editor], Editor] | None
    """The change, where it goes by labels alone and so is meant for every page."""
    fields_before: int
    """How many fields had been taught, so that `.undo` can tell which came last."""


class Lesson(NamedTuple):
    """What was taught on one page."""

    source: str | Page
    fields: list[tuple[str, str]]
    adjustments: list[Adjustment]


class Workspace:
    def __init__(
        self,
        new_session: Callable[..., Session],
        options: Mapping[str, Any],
        is_interactive: bool,
        closing: ExitStack,
    ) -> None:
        """`new_session` has the command line's `options`, and takes others that override them."""
        self.closing = closing
        self.is_interactive = is_interactive
        self.session = closing.enter_context(new_session())
        self.engine: str = options.get("engine", "auto")
        self.lessons: dict[str, Lesson] = {}
        self.library = Library()
        self.rules = Rulebook()
        self.parameters: dict[str, str] = {}
        self.most_rows = 50 if is_terminal(sys.stdout) else 0
        self.asked: Asked | None = None
        self.result: Result | None = None
        self.status = 0
        """The exit status of the first entry that went wrong."""
        self.next_text = ""
        """What the next prompt starts with."""
        self.replaced: int | None = None
        """The rule that the next one entered takes the place of."""
        self.is_finished = False
        self._new_session = new_session
        self._wrappers = options.get("wrappers", [])
        self._site_inputs = _inputs_by_site(options["sites"]) if "sites" in options else {}

    def use_wrapper(self, path: str) -> None:
        """Applies this wrapper after the command line's, in place of any learned before."""
        self.session = self.closing.enter_context(self._new_session(wrappers=[*self._wrappers, path]))
        self.library.reload(self.session)

    def about(self, name: str = "") -> Asked:
        """The query for a result, or else the last one."""
        if name:
            name = self.rules.entries[self.rules.indexes_of(name)[0]].name
        elif self.asked and self.asked.name not in self.rules.names:
            return self.asked
        elif self.asked or self.rules.names:
            name = self.asked.name if self.asked else self.rules.entries[-1].name
        else:
            raise UsageError("there is no query yet; enter a rule or a pattern first")
        return self.query_for(name, self.rules)

    def query_for(self, name: str, book: Rulebook) -> Asked:
        checks = [check for check in CHECKS if check in book.names and not self.awaited(check, book)]
        return Asked(book.text_for([name, *checks]), name)

    def awaited(self, name: str, book: Rulebook) -> QueryError | None:
        """The error, if the result reads one that is not defined yet. Any other mistake is raised."""
        text, known = book.text_for([name]), {*book.names, *self._site_inputs}
        try:
            self.compile(text)
        except QueryError as error:
            for node in nodes_at(error, text):
                if isinstance(node, Reads) and node.result not in known:
                    error.hint = did_you_mean(nearest(node.result, book.needed_by([name]) & known))
                    return error
            raise
        return None

    def compile(self, text: str) -> Query:
        """Passes only the parameters that the query or its sites use, since others would bring a warning."""
        inputs = (self._site_inputs.get(name, ()) for entry in entries_in(text) for name in entry.reads)
        names = set(re.findall(r"\$(\w+'*)", text)).union(*inputs)
        used = {name: value for name, value in self.parameters.items() if name in names}
        return self.session.compile(text, params=used)

    def answer(self, asked: Asked, query: Query) -> None:
        self.asked, self.result = asked, None
        with progress_bar() as progress:
            result = self.result = query.run(
                *self.library.sources, result=asked.name, partial=True, engine=self.engine, progress=progress
            )
        self.show_result(result)
        result.diagnostics[:] = [
            each._replace(hint=".explain shows what fails") if each.code == Code.ANSWER_EMPTY else each
            for each in result.diagnostics
        ]
        self.fail(report(result))

    def show_result(self, result: Result) -> None:
        if result.name in result.files:
            say(f"`{result.name}` is a file; .export writes it")
            return
        value = arrange(result.value, None, self.most_rows or None)
        self.show(value if result.name in self.rules.names else _with_paths(value))
        if self.most_rows and len(result) > self.most_rows:
            say(f"these are the first of {len(result):,} rows; see more with .limit, or .export them")

    def show(self, value: Object, *, tables: bool = True) -> None:
        if is_terminal(sys.stdout):
            draw(value, tables=tables)
        else:
            write(render(value, "text"))

    def fail(self, status: int) -> None:
        self.status = self.status or status


def _inputs_by_site(paths: list[str]) -> dict[str, set[str]]:
    """For each name that these maps answer to, the fields that a parameter can fill."""
    from htmlql.sites.maps import load_map
    from htmlql.sites.maps.graph import Graph

    inputs: dict[str, set[str]] = {}
    for graph in map(Graph, map(load_map, paths)):
        for name in graph.views():
            inputs.setdefault(name, set()).update(graph.inputs)
    return inputs


def _with_paths(value: Object) -> Object:
    """The answer to a question names local pages as the shell's other messages do."""
    if isinstance(value, List) and type(value) in PLAIN_LISTS:
        return List(map(_with_paths, value))
    if isinstance(value, Attributed):
        return Attributed(value.attribute, _with_paths(value.value), value.joint)
    return shown(value) if isinstance(value, str) and value.startswith("file:///") else value
