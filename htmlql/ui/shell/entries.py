"""What was typed: a command, rules to keep, or a question to answer once. And whether it is finished."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator

from htmlql.facts.errors import QueryError
from htmlql.translator.parse import parse
from htmlql.translator.passes.check_safety import bound_by, page_variable
from htmlql.translator.syntax import Comparison, variables_in

ASKED = "answer"
"""The result that a question is turned into."""

_COMMAND = re.compile(r"\s*(\.?)([A-Za-z]+|\?)(?:\s+(.*))?", re.DOTALL)
_COMMENTS = r"(?:\s|#[^\n]*)*+"
_QUESTION = re.compile(rf"{_COMMENTS}(?:(?P<pattern>(?=[{{\[*]))|\?-|(?=\$))")


def command_in(text: str, names: Collection[str]) -> tuple[str, str] | None:
    """A command's name and the rest. Its dot may be left out where no rule could be meant."""
    found = _COMMAND.fullmatch(text.strip())
    if found is None:
        return (text.split()[0][1:], "") if re.match(r"\s*\.\S", text) else None
    name, rest = "help" if found[2] == "?" else found[2].lower(), found[3] or ""
    is_plain = name in names and not re.search(r"{|:(?!//)", rest)
    return (name, rest.strip()) if found[1] or is_plain else None


def is_blank(text: str) -> bool:
    return re.fullmatch(_COMMENTS, text) is not None


def conditions_in(text: str) -> str | None:
    """A question is conditions with no head, or just a pattern for the loaded pages."""
    found = _QUESTION.match(text)
    if found is None:
        return None
    rest = text[found.end() :].strip()
    if found["pattern"] is None:
        return rest
    return f"$Page : {rest}" if rest.startswith(("{", "[")) else f"$Page : {{{rest.removesuffix('.')}}}"


def as_rule(conditions: str, name: str, parameters: Collection[str], shows_pages: bool) -> str:
    """A rule with a field for each variable. The head has a line of its own, to stay out of messages."""
    (rule, *others) = parse(f"{name} : {{}} :-\n{conditions}")
    if others:
        raise others[0].span.error("a question stands alone", "enter this rule by itself")
    pages = {page.name for page in map(page_variable, rule.conditions) if page}
    bound = set().union(*map(bound_by, rule.conditions))
    bound |= {v.name for each in rule.conditions if isinstance(each, Comparison) for v in variables_in(each)}
    written = dict.fromkeys(each.name for each in variables_in(rule) if each.name not in parameters)
    names = [each for each in written if each in bound or (shows_pages and each in pages)]
    fields = ", ".join(
        f'"{each}" => ${each}' for each in names or [each for each in written if each in pages]
    )
    return f"{name} : {{{{{fields or 'Holds => yes'}}}}} :-\n{conditions}"


def is_finished(text: str) -> bool:
    """A rule ends at its full stop, and a question once it makes sense. A mistake is shown at once."""
    if is_blank(text):
        return True
    conditions = conditions_in(text)
    rules = text if conditions is None else f"{ASKED} : {{}} :- {conditions}"
    try:
        last = parse(rules)[-1].span
    except QueryError as error:
        rest = "\n".join(re.split(r"\r\n?|\n", rules)[error.line - 1 :])[error.column - 1 :]
        return not (is_blank(rest) or text.rstrip().endswith("=>"))
    if conditions is not None:
        return not text.rstrip().endswith(",")
    return not is_blank(last.source.text[last.end :])


def split(lines: Iterable[str], commands: Collection[str]) -> Iterator[str]:
    """A script's entries. A rule with a mistake runs on to a line that ends in a full stop."""
    pending: list[str] = []
    for line in lines:
        command = command_in(line, commands)
        if command and (not pending or (command[0] in commands and line.lstrip().startswith("."))):
            if pending:
                yield "\n".join(pending)
            yield line
            pending = []
        elif pending or not is_blank(line):
            pending.append(line)
            text = "\n".join(pending)
            may_end = conditions_in(text) is not None or re.search(r"\.\s*(#.*)?$", line)
            if may_end and is_finished(text):
                yield text
                pending = []
    if pending:
        yield "\n".join(pending)
