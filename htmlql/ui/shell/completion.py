"""Completes commands and their arguments, and in a rule, the labels of the loaded pages."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from htmlql.driver.evaluation import ENGINES
from htmlql.facts.model.notation import printable, show
from htmlql.facts.predicates.functions import FUNCTIONS
from htmlql.facts.reading.locators import LOCATORS
from htmlql.translator.passes.check_rules import RUN_FUNCTIONS
from htmlql.translator.syntax import AGGREGATES
from htmlql.ui.shell.commands import COMMANDS
from htmlql.ui.shell.workspace import Workspace

_MOST_OFFERED = 200
_CALLS = [
    f"{name}("
    for name in (*filter(str.isidentifier, LOCATORS), *FUNCTIONS, *AGGREGATES, *RUN_FUNCTIONS)
    if name.isidentifier()
]


class Completions(Completer):
    def __init__(self, space: Workspace) -> None:
        self._space = space

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        before = document.text_before_cursor.lstrip()
        found = self._in_command(before, complete_event) if before.startswith(".") else self._in_rule(before)
        return islice(found, _MOST_OFFERED)

    def _in_command(self, before: str, event: CompleteEvent) -> Iterator[Completion]:
        name, space, rest = before[1:].partition(" ")
        if not space:
            for each, command in COMMANDS.items():
                if each.startswith(name):
                    yield Completion(each, -len(name), display_meta=command.summary)
            return
        kind, last = COMMANDS[name].completes if name in COMMANDS else "", rest.rpartition(" ")[2]
        if kind == "path":
            found = PathCompleter(expanduser=True).get_completions(Document(last), event)
            for path in (each for each in found if each.display_text.isprintable()):
                ending = "/" * path.display_text.endswith("/")
                yield Completion(path.text + ending, path.start_position, path.display)
        elif kind == "label":
            yield from self._labels(re.split(r"=>|\.", rest)[-1].lstrip(), is_quoted=False)
        elif kind:
            pages = [page.name for page in self._space.library.pages]
            choices = {"page": pages, "rule": self._space.rules.names, "engine": list(ENGINES)}[kind]
            yield from (
                Completion(each, -len(last)) for each in choices if last in each and each.isprintable()
            )

    def _in_rule(self, before: str) -> Iterator[Completion]:
        if variable := re.search(r"\$\w*$", before):
            known = [
                *re.findall(r"\$\w+", before[: variable.start()]),
                *(f"${n}" for n in self._space.parameters),
            ]
            yield from _starting(variable[0], known, "")
            return
        line = before.rpartition("\n")[2]
        is_in_quotes = len(re.findall(r'(?<!\\)"', line)) % 2
        typed = (
            line[line.rindex('"') :]
            if is_in_quotes
            else re.split(r"[^\w -]|\bnot |\bin |:-", line)[-1].lstrip()
        )
        if before.count("{") + before.count("[") > before.count("}") + before.count("]") or before.startswith(
            "*"
        ):
            yield from self._labels(typed, is_quoted=True)
        else:
            yield from _starting(typed, self._space.rules.names, "result")
        if typed:
            yield from _starting(typed, _CALLS, "function")

    def _labels(self, typed: str, is_quoted: bool) -> Iterator[Completion]:
        library, start = self._space.library, typed.removeprefix('"').casefold()
        pages = [library.current, *library.pages] if library.pages else []
        for label in dict.fromkeys(label for page in pages for label in page.labels):
            if label.casefold().startswith(start):
                text = show(label) if is_quoted or not label.isprintable() else label
                yield Completion(text, -len(typed), printable(label), "label")


def _starting(typed: str, words: Iterable[str], kind: str) -> Iterator[Completion]:
    for word in dict.fromkeys(words):
        if word.startswith(typed) and word.isprintable():
            yield Completion(word, -len(typed), display_meta=kind)
