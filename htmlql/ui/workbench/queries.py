"""Actions on a query: checking it as it is typed, and running it."""

from __future__ import annotations

import os
from typing import Any, NotRequired, TypedDict

from htmlql import Query, Session
from htmlql.facts.diagnostics import Diagnostic, Severity
from htmlql.facts.errors import QueryError
from htmlql.facts.model.notation import quote
from htmlql.translator import syntax
from htmlql.translator.parse import parse
from htmlql.translator.printer import sections
from htmlql.ui.workbench.desk import Desk
from htmlql.ui.workbench.held import Answers
from htmlql.ui.workbench.passwords import masked
from htmlql.ui.workbench.reach import paths_among
from htmlql.web.addresses import is_url


class Project(TypedDict):
    """A query with its sources and options, as a command line would give them."""

    text: str
    sources: list[str]
    file: NotRequired[str | None]
    params: NotRequired[dict[str, str]]
    wrappers: NotRequired[list[str]]
    sites: NotRequired[list[str]]


def _session(desk: Desk, project: Project) -> Session:
    return desk.running_session(project.get("wrappers", ()), project.get("sites", ()))


def _compiled(session: Session, project: Project) -> Query:
    return session.compile(project["text"], params=project.get("params"), file=project.get("file"))


def check(desk: Desk, project: Project) -> dict[str, Any]:
    """The Datalog, each part with the start and the end of the rule that it was made from."""
    # Constants go into the names of predicates too, so a password must not reach the compiler.
    params = project.get("params", {})
    query = _compiled(_session(desk, project), project | {"params": masked(params, params)})
    parts = [
        {"text": text, "rule": rule[1:] if rule and rule.source.text == query.text else None}
        for text, rule in sections(query._translation.program)
    ]
    return {"datalog": parts, "warnings": query.warnings}


def run(desk: Desk, project: Project) -> dict[str, Any]:
    """The run keeps its pages, so that a proof fetches nothing and sends no form again."""
    session = _session(desk, project)
    desk.start_logged_out(session)
    query = _compiled(session, project)
    desk.admit(query, list(project.get("params", {}).values()))
    answers = Answers(
        query.text, query.explain(*desk.sources(project["sources"])), session, project.get("params", {})
    )
    result = answers.result
    answers.view(result.name, None)
    summary = result.summary
    doubts = [each for each in result.diagnostics if each.severity == Severity.DOUBT]
    return {
        "key": desk.runs.keep(answers),
        "name": result.name,
        "names": result.names,
        "files": list(result.files),
        "warnings": [text for text in result.warnings if text not in map(str, doubts)],
        "doubts": [_doubt(each, project.get("file") or "query") for each in doubts],
        "problems": result.problems,
        "errors": result.errors,
        "pages": summary.local + summary.fetched + summary.cached,
        "skipped": summary.skipped,
        "summary": str(summary),
    }


def _doubt(doubt: Diagnostic, file: str) -> dict[str, Any]:
    """`line` and `column` are its place, if that is in the query."""
    where, *numbers = doubt.place.rsplit(":", 2)
    is_in_query = where == file and len(numbers) == 2
    place = dict(zip(("line", "column"), map(int, numbers), strict=True)) if is_in_query else {}
    return {"message": doubt.message, "hint": doubt.hint, "code": str(doubt.code), **place}


def moved(desk: Desk, text: str, file: str | None, folder: str) -> str:
    """The query for a file in `folder`: a quoted path is relative to the file that the query is in."""
    home = os.path.dirname(os.path.abspath(file)) if file else os.getcwd()
    try:
        rules = parse(text)
        named = set(desk.session().compile(text, file=file)._translation.program.named)
    except QueryError:
        return text
    spans = {node.span for rule in rules for node in syntax.walk(rule) if _is_quoted(node, named)}
    for span in sorted(spans, key=lambda span: -span.start) if home != folder else ():
        written = span.text[1:-1]
        for path in () if is_url(written) or os.path.isabs(written) else paths_among([written], home):
            is_inside = path.startswith(os.path.join(folder, ""))
            new = (os.path.relpath(path, folder) if is_inside else path) + "/" * written.endswith("/")
            text = text[: span.start] + quote(new.replace(os.sep, "/")) + text[span.end :]
    return text


def _is_quoted(node: syntax.Node, texts: set[str]) -> bool:
    return isinstance(node, syntax.Constant) and node.value in texts and node.span.text == f'"{node.value}"'
