"""The table of commands, and what happens to one entry."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from htmlql import QueryError, UsageError
from htmlql.facts.errors import did_you_mean, nearest
from htmlql.ui.console import report_failure, say, write
from htmlql.ui.shell import browsing, querying, teaching
from htmlql.ui.shell.entries import command_in, conditions_in, is_blank
from htmlql.ui.shell.rulebook import entries_in
from htmlql.ui.shell.workspace import Workspace


class Command(NamedTuple):
    action: Callable[[Workspace, str], None]
    arguments: str
    """Those in square brackets may be left out."""
    summary: str
    completes: Literal["", "path", "page", "rule", "label", "engine"] = ""


def _help(space: Workspace, rest: str) -> None:
    lines = [_HOW_TO_ASK]
    for title, commands in _GROUPS.items():
        lines += ["", title, *map(_help_line, commands)]
    name = rest.lstrip(".")
    write("\n".join([_help_line(name)] if name in COMMANDS else lines) + "\n")


def _help_line(name: str) -> str:
    return f"  {f'.{name} {COMMANDS[name].arguments}':<25}{COMMANDS[name].summary}"


def _quit(space: Workspace, rest: str) -> None:
    space.is_finished = True


_HOW_TO_ASK = """\
Asking
  {*Price => $P}                             a pattern, tried on the loaded pages
  $U : {*Price => $P}, number($P) < 7        conditions, answered once
  cheap : {$P} :- $U : {*Price => $P}.       a rule, answered and kept"""

_GROUPS = {
    "Pages": {
        "load": Command(
            browsing.load, "SOURCE ...", "add files, folders or URLs, or the rules in a .hql", "path"
        ),
        "pages": Command(browsing.list_pages, "", "list the loaded pages"),
        "unload": Command(browsing.unload, "[SOURCE ...]", "remove these sources, or all", "path"),
        "show": Command(browsing.show, "[PAGE]", "a page as an object: what patterns match", "page"),
        "facts": Command(browsing.facts, "[PAGE]", "a page as node, edge, label and anchor facts", "page"),
        "text": Command(browsing.text, "[PAGE]", "a page as text, with numbered links", "page"),
        "follow": Command(browsing.follow, "LINK", "load the link with this number or text", "label"),
        "back": Command(browsing.back, "", "return to the page before"),
        "find": Command(browsing.find, "TEXT", "patterns that reach this text", "label"),
    },
    "Rules": {
        "rules": Command(querying.list_rules, "", "list the rules"),
        "run": Command(querying.run, "[RESULT]", "answer again", "rule"),
        "edit": Command(querying.edit, "[RULE]", "change a rule (default: the last)", "rule"),
        "drop": Command(querying.drop, "[RULE ... | all]", "remove rules, by number or result", "rule"),
        "save": Command(querying.save, "FILE", "write the rules as a query", "path"),
        "export": Command(
            querying.export, "[FILE]", "write the last result: .csv, .json, .jsonl, .cm", "path"
        ),
        "explain": Command(querying.explain, "[ANSWER]", "where matches run out, or an answer's proof"),
        "compile": Command(querying.compile_rules, "[RESULT]", "the pyDatalog clauses", "rule"),
        "set": Command(querying.set_parameter, "[NAME=VALUE]", "bind $NAME in every rule"),
        "engine": Command(querying.set_engine, "[NAME]", "auto, pydatalog or seminaive", "engine"),
        "limit": Command(querying.set_limit, "N", "show at most N rows; 0 shows all"),
    },
    "Teaching, on the current page": {
        "teach": Command(teaching.teach, "FIELD => VALUE", "name a value that the page shows"),
        "rename": Command(teaching.rename, "LABEL => NAME", "A.B is the label B inside A", "label"),
        "delete": Command(teaching.delete, "LABEL", "remove it, with its value", "label"),
        "replace": Command(teaching.replace, "LABEL => VALUE", "give it another value", "label"),
        "move": Command(teaching.move, "LABEL => LABEL", "put it under another", "label"),
        "add": Command(teaching.add, "NAME => VALUE", "add a field", "label"),
        "undo": Command(teaching.undo, "", "take back the last of these"),
        "learn": Command(teaching.learn, "[FILE]", "make a wrapper of them, use it, and save it", "path"),
    },
    "The shell": {
        "help": Command(_help, "[COMMAND]", "this list"),
        "quit": Command(_quit, "", "leave, as Ctrl-D does; Ctrl-C only cancels"),
    },
}
COMMANDS = {name: command for group in _GROUPS.values() for name, command in group.items()}
_OTHER_NAMES = {"exit": "quit", "open": "load", "list": "rules", "sources": "pages"}
NAMES = {*COMMANDS, *_OTHER_NAMES}


def carry_out(space: Workspace, entry: str) -> None:
    """Whatever goes wrong, the shell and its rules stay."""
    try:
        _dispatch(space, entry)
    except KeyboardInterrupt:
        if not space.is_interactive:
            raise
        say("cancelled")
    except BrokenPipeError:
        raise
    except Exception as error:
        space.fail(report_failure(error))


def _dispatch(space: Workspace, entry: str) -> None:
    replaced, space.replaced = space.replaced, None
    if is_blank(entry):
        return
    if command := command_in(entry, NAMES):
        _run_command(space, *command)
    elif (conditions := conditions_in(entry)) is not None:
        querying.ask(space, conditions)
    else:
        try:
            querying.add_rules(space, entries_in(entry), replaced)
        except QueryError as error:
            if not error.hint and ":" not in entry:
                error.hint = ".help shows what can be entered"
            if replaced is not None and space.is_interactive:
                space.replaced, space.next_text = replaced, entry
            raise


def _run_command(space: Workspace, name: str, rest: str) -> None:
    name = _OTHER_NAMES.get(name, name)
    starting = [name] if name in COMMANDS else [each for each in COMMANDS if each.startswith(name)]
    if len(starting) != 1:
        near = (starting if name else []) or nearest(name, COMMANDS)
        advice = did_you_mean(near, ".{}".format, otherwise=".help lists them")
        raise UsageError(f"there is no command .{name}; {advice}")
    command = COMMANDS[starting[0]]
    if not command.arguments.startswith("[") and bool(rest) != bool(command.arguments):
        raise UsageError(f"write .{starting[0]} {command.arguments or 'with nothing after it'}")
    command.action(space, rest)
