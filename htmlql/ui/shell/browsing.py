"""The commands that load pages and look at them."""

from __future__ import annotations

import os
import shlex
import shutil

import htmlql
from htmlql import IncompleteError, UsageError
from htmlql.explain.wording import counted
from htmlql.facts.model.objects import text_of
from htmlql.facts.predicates.flatten import fact_lines
from htmlql.facts.predicates.tree import Tree
from htmlql.ui.console import say, write
from htmlql.ui.shell.library import PAGES_OPENED, LoadedPage
from htmlql.ui.shell.querying import load_rules
from htmlql.ui.shell.readable import Readable
from htmlql.ui.shell.workspace import Workspace

_WIDEST_TEXT = 100


def paths_in(rest: str) -> list[str]:
    """As a Unix shell splits them, though one path with spaces needs no quotes."""
    try:
        words = [rest] if os.path.exists(os.path.expanduser(rest)) else shlex.split(rest)
    except ValueError:
        raise UsageError("a quotation mark is not closed") from None
    return list(map(os.path.expanduser, words))


def load(space: Workspace, rest: str) -> None:
    for source in sorted(paths_in(rest), key=lambda source: source.lower().endswith(".hql")):
        if source.lower().endswith(".hql"):
            load_rules(space, source)
            continue
        problems = space.library.load(space.session, source)
        count, first = len(space.library.sources[source]), space.library.current.name
        many = f"{'at least ' * (count == PAGES_OPENED)}{counted(count, 'page')}; the current one is "
        say(f"loaded {many * (count > 1)}{first}")
        _tell(space, problems)


def _tell(space: Workspace, problems: list[str]) -> None:
    for problem in problems:
        say(problem, "incomplete")
        space.fail(IncompleteError.exit_status)


def unload(space: Workspace, rest: str) -> None:
    space.library.unload(paths_in(rest) or list(space.library.sources))
    say(f"{counted(len(space.library.sources), 'source')} left")


def list_pages(space: Workspace, rest: str) -> None:
    current = space.library.current
    numbers = {page.address: number for number, page in enumerate(space.library.pages, 1)}
    for source, pages in space.library.sources.items():
        if len(pages) > 1:
            write(f"{source}{f' (the first {PAGES_OPENED})' * (len(pages) == PAGES_OPENED)}:\n")
        for page in pages:
            write(
                f"{'*' if page.address == current.address else ' '}{numbers[page.address]:>3}  {page.name}\n"
            )


def page_named(space: Workspace, rest: str) -> LoadedPage:
    """Makes the page that `rest` names the current one, and returns it."""
    if rest:
        space.library.visit(space.session, " ".join(paths_in(rest)))
    return space.library.current


def show(space: Workspace, rest: str) -> None:
    space.show(page_named(space, rest).value, tables=False)


def facts(space: Workspace, rest: str) -> None:
    page = page_named(space, rest)
    write("".join(f"{line}\n" for line in fact_lines(page.address, page.value, Tree())))


def text(space: Workspace, rest: str) -> None:
    width = min(shutil.get_terminal_size().columns, _WIDEST_TEXT)
    write(Readable(page_named(space, rest).value).text(max(width, 30)) + "\n")


def follow(space: Workspace, rest: str) -> None:
    links, wanted = Readable(space.library.current.value).links, rest.strip("[]")
    if wanted.isdecimal():
        found = links[int(wanted) - 1 : int(wanted)] if int(wanted) else []
    else:
        found = [link for link in links if text_of(link).casefold() == wanted.casefold()]
    if not found:
        raise UsageError(f"there is no link {wanted}; .text numbers the page's {counted(len(links), 'link')}")
    space.library.follow(space.session, found[0])
    text(space, "")


def back(space: Workspace, rest: str) -> None:
    space.library.back()
    text(space, "")


def find(space: Workspace, rest: str) -> None:
    is_quoted = len(rest) > 2 and rest[0] == rest[-1] and rest[0] in "\"'"
    sought, current = rest[1:-1] if is_quoted else rest, space.library.current
    findings = htmlql.find(current.source, sought, session=space.session)
    if not findings.found and len(space.library.pages) > 1:
        findings = htmlql.find(list(space.library.sources), sought, session=space.session)
    write(f"{findings}\n")
    _tell(space, findings.problems)
