"""Rules and questions, and the commands that run, list, keep and explain them."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from htmlql import QueryError, SourceError, UsageError
from htmlql.driver.evaluation import ENGINES
from htmlql.explain.wording import counted
from htmlql.facts.reading.read import decode_text
from htmlql.output import formats
from htmlql.output.sink import WholeResult
from htmlql.output.whole_files import write_whole
from htmlql.translator.passes.check_safety import page_variable
from htmlql.ui.console import is_terminal, say, say_each, write
from htmlql.ui.progress import progress_bar
from htmlql.ui.shell.entries import ASKED, as_rule
from htmlql.ui.shell.rulebook import Entry, Rulebook, entries_in, moved, nodes_at
from htmlql.ui.shell.workspace import Asked, Workspace


def ask(space: Workspace, conditions: str) -> None:
    name = ASKED
    while name in space.rules.needed_by(space.rules.names):
        name += "_"
    try:
        rule = as_rule(conditions, name, space.parameters, len(space.library.pages) > 1)
        _answer(space, space.query_for(name, Rulebook([*space.rules.entries, *entries_in(rule)])))
    except QueryError as error:
        # Its line and column are those of a rule that the user never saw.
        raise UsageError(str(error).removeprefix(f"{error.file}:{error.line}:{error.column}: ")) from None


def add_rules(space: Workspace, entries: Sequence[Entry], replaced: int | None = None) -> None:
    """Answers the rules, and keeps them unless they have a mistake or their run is cancelled."""
    before = list(space.rules.entries)
    start = len(before) if replaced is None else replaced
    others = before[:start] + before[start + 1 :]
    new = [entry for entry in entries if entry not in others]
    book = Rulebook([*others[:start], *new, *others[start:]])
    name = entries[-1].name
    awaited = {entry.name: space.awaited(entry.name, book) for entry in entries}
    earlier, space.rules = space.rules, book
    if gap := awaited[name]:
        advice = gap.hint and f"; {gap.hint} .edit changes the rule"
        say(f"the rule is kept, but {gap.message} yet{advice}", "warning")
        return
    try:
        _answer(space, space.query_for(name, book))
    except KeyboardInterrupt:
        space.rules, space.asked = earlier, None
        raise
    lines = [str(line) for line, entry in book.numbered() if entry.name == name]
    if len(lines) > 1 and len(entries) == 1 and replaced is None and name not in entries[0].reads:
        say(f"`{name}` now merges the rules {', '.join(lines)}; .drop {lines[0]} removes the first", "hint")


def _answer(space: Workspace, asked: Asked) -> None:
    query = space.compile(asked.text)
    try:
        space.answer(asked, query)
    except QueryError as error:
        if not space.library.sources and any(map(page_variable, nodes_at(error, asked.text))):
            error.hint = "name a file, a folder or a URL after .load, and then .run"
        raise


def load_rules(space: Workspace, path: str) -> None:
    try:
        text = decode_text(Path(path).read_bytes())
    except OSError as error:
        raise SourceError(f"cannot read {path}: {error.strerror}") from None
    entries = entries_in(moved(text, os.path.dirname(path) or ".", ".", path), path)
    new = [entry for entry in entries if entry not in space.rules.entries]
    space.rules, space.asked = Rulebook([*space.rules.entries, *new]), None
    say(f"loaded {counted(len(new), 'rule')}; .run answers them")


def list_rules(space: Workspace, rest: str) -> None:
    if not space.rules.entries:
        say("there are no rules yet")
    for line, entry in space.rules.numbered():
        write(f"{line:>3}  " + entry.text.replace("\n", "\n     ") + "\n")


def _chosen(space: Workspace, rest: str) -> list[int]:
    count = len(space.rules.entries)
    if not count:
        raise UsageError("there are no rules yet")
    if rest in space.rules.names:
        return space.rules.indexes_of(rest)
    if rest == "all":
        return list(range(count))
    words = rest.replace(",", " ").split()
    return sorted({index for word in words for index in space.rules.indexes_of(word)}) or [count - 1]


def drop(space: Workspace, rest: str) -> None:
    indexes = _chosen(space, rest)
    space.rules, space.asked = space.rules.without(indexes), None
    say(f"dropped {counted(len(indexes), 'rule')}; {len(space.rules.entries)} left")


def edit(space: Workspace, rest: str) -> None:
    space.replaced = _chosen(space, rest)[-1]
    space.next_text = space.rules.entries[space.replaced].text


def save(space: Workspace, rest: str) -> None:
    if not space.rules.entries:
        raise UsageError("there are no rules to save; a question without a head is not kept")
    path = output_path(space, rest)
    text = "".join(f"{entry.text}\n" for entry in space.rules.entries)
    write_whole(path, moved(text, ".", os.path.dirname(path) or "."))
    say(f"saved {counted(len(space.rules.entries), 'rule')} in {path}")


def output_path(space: Workspace, rest: str) -> str:
    path = os.path.expanduser(rest.strip("\"'"))
    loaded = [*space.library.sources, *(page.name for page in space.library.pages)]
    if os.path.realpath(path) in map(os.path.realpath, loaded):
        raise UsageError(f"{path} is a loaded page, and would be overwritten")
    return path


def run(space: Workspace, rest: str) -> None:
    _answer(space, space.about(rest))


def export(space: Workspace, rest: str) -> None:
    result = space.result
    if result is None:
        raise UsageError("there is no result yet; enter a rule, or .run")
    if result.errors:
        raise UsageError("no file was written, since an error rule fired")
    if result.name in result.files or (
        result.files and (not rest or os.path.isdir(os.path.expanduser(rest)))
    ):
        result.write_files(os.path.expanduser(rest) or ".")
        say(f"wrote {', '.join(result.files)}")
    elif rest:
        path = output_path(space, rest)
        formats.save([WholeResult(result.name, result.value)], path)
        say(f"wrote {counted(len(result), 'row')} to {path}")
    else:
        raise UsageError("name the file: .export FILE.csv, or .json, .jsonl or .cm")
    say_each(result.problems, "incomplete")


def compile_rules(space: Workspace, rest: str) -> None:
    write(space.compile(space.about(rest).text).datalog.rstrip("\n") + "\n")


def explain(space: Workspace, rest: str) -> None:
    asked = space.about()
    with progress_bar() as progress:
        explanation = space.compile(asked.text).explain(
            *space.library.sources,
            answer=rest or None,
            result=asked.name,
            engine=space.engine,
            progress=progress,
        )
        text = str(explanation)
    write(f"{text}\n")


def set_parameter(space: Workspace, rest: str) -> None:
    name, equals, value = (part.strip() for part in rest.removeprefix("$").partition("="))
    if not rest:
        write("".join(f"${name} = {value}\n" for name, value in space.parameters.items()))
    elif not equals or not name.rstrip("'").isidentifier():
        raise UsageError("write .set NAME=VALUE, or .set NAME= to free the variable again")
    elif value:
        space.parameters[name] = value[1:-1] if len(value) > 1 and value[0] == value[-1] == '"' else value
    else:
        space.parameters.pop(name, None)


def set_engine(space: Workspace, rest: str) -> None:
    if rest and rest.lower() not in ENGINES:
        raise UsageError(f"the engine is one of {', '.join(ENGINES)}, not {rest}")
    space.engine = rest.lower() or space.engine
    say(f"the engine is {space.engine}")


def set_limit(space: Workspace, rest: str) -> None:
    if not rest.replace(",", "").isdecimal():
        raise UsageError("write .limit N for at most N rows, or .limit 0 for all")
    space.most_rows = int(rest.replace(",", ""))
    if space.result is not None and is_terminal(sys.stdout):
        space.show_result(space.result)
