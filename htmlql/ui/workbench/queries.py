"""Actions on a query: checking it as it is typed, and running it."""

from __future__ import annotations

from typing import Any, NotRequired, TypedDict

from htmlql import Query
from htmlql.translator.printer import sections
from htmlql.ui.workbench.desk import Desk
from htmlql.ui.workbench.held import Answers


class Project(TypedDict):
    """A query with its sources and options, as a command line would give them."""

    text: str
    sources: list[str]
    file: NotRequired[str | None]
    params: NotRequired[dict[str, str]]
    wrappers: NotRequired[list[str]]
    sites: NotRequired[list[str]]


def _compiled(desk: Desk, project: Project) -> Query:
    session = desk.running_session(project.get("wrappers", ()), project.get("sites", ()))
    return session.compile(project["text"], params=project.get("params"), file=project.get("file"))


def check(desk: Desk, project: Project) -> dict[str, Any]:
    """The Datalog, each part with the start and the end of the rule that it was made from."""
    query = _compiled(desk, project)
    parts = [
        {"text": text, "rule": rule[1:] if rule and rule.source.text == query.text else None}
        for text, rule in sections(query._translation.program)
    ]
    return {"datalog": parts, "warnings": query.warnings}


def run(desk: Desk, project: Project) -> dict[str, Any]:
    """The run keeps its pages, so that a proof fetches nothing and sends no form again."""
    query = _compiled(desk, project)
    desk.admit(query, list(project.get("params", {}).values()))
    answers = Answers(query.text, query.explain(*desk.sources(project["sources"])))
    result = answers.result
    answers.view(result.name, None)
    summary = result.summary
    return {
        "key": desk.runs.keep(answers),
        "name": result.name,
        "names": result.names,
        "files": list(result.files),
        "warnings": result.warnings,
        "problems": result.problems,
        "errors": result.errors,
        "pages": summary.local + summary.fetched + summary.cached,
        "skipped": summary.skipped,
        "summary": str(summary),
    }
