"""A query as a Python script that holds its clauses and its pages' facts, and how such a script runs."""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from htmlql.driver.evaluation import Evaluation
from htmlql.driver.page_work import OpenPage, PageJob, as_markup, compares_places
from htmlql.driver.run import Run
from htmlql.driver.single import OfflineWorld
from htmlql.facts.errors import INCOMPLETE, PageError, UsageError
from htmlql.facts.model.notation import parse, pretty, show
from htmlql.facts.model.objects import Attributed, Line, Number, Object, Struck
from htmlql.facts.predicates.builtins import LOCATOR_PREDICATES
from htmlql.facts.predicates.flatten import Fact, flatten, unflatten
from htmlql.facts.predicates.page_view import PageView
from htmlql.facts.predicates.tree import NO_PARENT
from htmlql.facts.reading.locators.kind import Found
from htmlql.translator.datalog import Const, Program, reachable_atoms
from htmlql.translator.printer import print_program
from htmlql.translator.translate import translate

FORMAT = 1

_REGENERATED = (
    "warning: CLAUSES was not used, so any edit to it has no effect; the clauses were made again from QUERY. "
    "Another version of htmlql wrote this script, or an edit removed a predicate or changed its arity. "
    "`htmlql compile --standalone` writes a script that fits this version."
)

_SCRIPT = '''\
"""An HTML-QL query as pyDatalog clauses, with the facts of its pages. It reads no file and no network.

htmlql's driver hands the clauses to pyDatalog round by round, and regroups what they derive.
"""

from htmlql.driver.standalone import replay

QUERY = {query}

PARAMETERS = {parameters!r}

CLAUSES = {clauses}

# What the run asked of the web: its sources, where references lead, statuses, and replies.
WEB = {{
{web}}}

FACTS = {{
{facts}}}

if __name__ == "__main__":
    print(replay({format}, QUERY, PARAMETERS, CLAUSES, WEB, FACTS))
'''


def write_script(run: Run, query: str, parameters: Mapping[str, Object], clauses: str) -> str:
    """`run` must have kept its pages."""
    evaluation = run.evaluation
    if own := [
        name for name in evaluation.program.functions.values() if name in (run.settings.functions or {})
    ]:
        raise UsageError(f"a standalone script cannot hold your function {own[0]}()")
    web = {
        "sources": list(run.pages.sources),
        "addresses": dict(sorted(run.pages.resolved.items())),
        "statuses": evaluation.statuses(),
        "replies": _in_notation(evaluation.replies()),
        "posts": _in_notation(evaluation.posts()),
    }
    facts = []
    for address in evaluation.page_numbers:
        if task := (run.pages.tasks or {}).get(address):
            try:
                page = OpenPage.of(task, run.job)
                lines = [f"        {fact!r},\n" for fact in _all_facts(evaluation.program, page)]
            except PageError:
                continue
            facts += [f"    {address!r}: [\n", *lines, "    ],\n"]
    return _SCRIPT.format(
        query=_long_text(query),
        parameters={name: show(value) for name, value in parameters.items()},
        clauses=_long_text(clauses),
        web="".join(f"    {name!r}: {value!r},\n" for name, value in web.items()),
        facts="".join(facts),
        format=FORMAT,
    )


def _in_notation(replies: Mapping[Any, str | None]) -> dict[Any, str | None]:
    return {(page, show(data), how): reply for (page, data, how), reply in replies.items()}


def _long_text(text: str) -> str:
    """A Python literal that keeps the lines."""
    escaped = "".join(each if each in "\n'" else repr(each)[1:-1] for each in text)
    return '"""\\\n' + escaped.replace('""', '"\\"').rstrip("\n") + '\n"""'


def _all_facts(program: Program, page: OpenPage) -> Iterator[Fact]:
    """Runs every locator inside every located element, since edited clauses may ask for any of them."""
    view = PageView(page.address, as_markup(page.parsed), page.whole)
    atoms = reachable_atoms([each.clause for each in program.page_clauses], program.helpers)
    locators = dict.fromkeys(
        (atom.predicate, tuple(str(term.value) for term in atom.arguments if isinstance(term, Const)))
        for atom in atoms
        if atom.predicate in LOCATOR_PREDICATES
    )
    if reads_object := any(atom.predicate == "page" for atom in atoms):
        yield ("page", *view.page()[0])
    elements = [number for _, number in view.document()] if locators else []
    yield from (("document", page.address, number) for number in elements)
    if elements and reads_object and compares_places(program):
        yield from (("origin", node, view.origin(node)) for node in view.inside(view.page()[0][1]))
    seen = set(elements)
    for element in elements:
        yield ("rank", element, *view.rank(element))
        if element != elements[0]:
            yield ("content", element, view.content(element))
        for predicate, constants in locators:
            answer = view.locate(predicate, element, *constants)
            for row in answer if isinstance(answer, list) else [] if answer is None else [answer]:
                found, *numbers = row if isinstance(row, tuple) else (row,)
                yield (predicate, element, *constants, found, *map(int, numbers))
                if found not in seen:
                    seen.add(found)
                    elements.append(found)
    for node, value in enumerate(view.objects):
        if view.parents[node] == NO_PARENT:
            yield from flatten(view, node)
        if isinstance(value, Attributed) and value.joint != ": ":
            yield ("joint", node, value.joint)
        if isinstance(text := value.text if isinstance(value, Line) else value, Struck):
            yield ("standing", node, text.standing)


class _RecordedPage(PageView):
    """Answers from a script's facts what a `PageView` finds in markup."""

    def __init__(self, url: str, facts: Sequence[Fact]) -> None:
        super().__init__(url, None, lambda: None)
        for value in unflatten(
            fact for fact in facts if fact[0] in ("node", "edge", "label", "anchor", "joint", "standing")
        ):
            self.add(value)
        self._said: dict[tuple[Any, ...], list[tuple[Any, ...]]] = defaultdict(list)
        for fact in facts:
            width = 1 + (LOCATOR_PREDICATES[fact[0]].inputs if fact[0] in LOCATOR_PREDICATES else 1)
            self._said[fact[:width]].append(fact[width:])
        self._root = next((root for (root,) in self._said["page", url]), None)
        self._elements = {fact[1]: Found(None) for fact in facts if fact[0] == "rank"}
        self._contents = {fact[1]: fact[2] for fact in facts if fact[0] == "content"}

    def document(self) -> list[tuple[str, int]]:
        return [(self.url, number) for (number,) in self._said["document", self.url]]

    def locate(self, predicate: str, number: int, *constants: str) -> Any:
        kind, rows = LOCATOR_PREDICATES[predicate], self._said[predicate, number, *constants]
        if kind.is_of_element:
            return rows[0][0] if rows else None
        return [(found, *map(Number, numbers)) if kind.variables else found for found, *numbers in rows]

    def origin(self, node: int) -> int:
        rank: int = self._said["origin", node][0][0]
        return rank

    def rank(self, number: int) -> tuple[int, str]:
        rank, name = self._said["rank", number][0]
        return rank, name

    def _places_among_finds(self) -> Callable[[int], tuple[int, str]]:
        return self.rank  # There are no elements to compare, only their recorded ranks.


def _fit_the_program(clauses: str, program: Program) -> bool:
    """Whether the clauses have every predicate that the driver will ask for, with the same arity."""
    # Comments and text constants may hold brackets and commas, so they are blanked first.
    code = re.sub(r"""#.*|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\"""", "_", clauses)
    written = {
        (name, len(re.findall(r"[^,]+", terms))) for name, terms in re.findall(r"(\w+)\(([^()]*)\)", code)
    }
    asked = {clause.head.predicate for clause in program.clauses()}
    asked.update(view for plan in program.results.values() for view in plan.views.values())
    atoms = (atom for clause in program.clauses() for atom in (clause.head, *clause.body))
    return written >= {(atom.predicate, len(atom.arguments)) for atom in atoms if atom.predicate in asked}


def replay(
    version: int,
    query: str,
    parameters: Mapping[str, str],
    clauses: str,
    web: Mapping[str, Any],
    facts: Mapping[str, Sequence[Fact]],
) -> str:
    """The answer in object notation. Scripts call this, so its name and arguments stay as they are."""
    if version > FORMAT:
        raise SystemExit(f"this script has format {version}, which needs a newer htmlql")
    program = translate(query, parameters={name: parse(value) for name, value in parameters.items()})
    if not _fit_the_program(clauses, program):
        # The facts do not depend on how the query is translated, so the script can still answer.
        print(_REGENERATED, file=sys.stderr)
        clauses = print_program(program)
    job = PageJob(program, clauses_text=clauses)
    world = OfflineWorld(job, web, lambda url: _RecordedPage(url, facts[url]) if url in facts else None)
    evaluation = Evaluation(program, world, "pydatalog", lambda: clauses).run()
    answer = pretty(evaluation.answers[program.shown].value)
    if evaluation.problems:
        print(answer)
        for problem in evaluation.problems:
            print(f"incomplete: {problem.message}", file=sys.stderr)
        raise SystemExit(INCOMPLETE)
    return answer
