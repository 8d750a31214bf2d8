"""The rules entered so far. A rule's number is the line it starts on, so that messages and lists agree."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from htmlql.facts.errors import QueryError, UsageError, did_you_mean, nearest
from htmlql.facts.model.notation import quote
from htmlql.translator.parse import parse
from htmlql.translator.passes.find_constants import find_addresses
from htmlql.translator.passes.stratify import reads_of
from htmlql.translator.syntax import Constant, Node, walk
from htmlql.web.addresses import is_url


class Entry(NamedTuple):
    text: str
    name: str
    reads: frozenset[str]


def entries_in(text: str, file: str = "query") -> list[Entry]:
    return [
        Entry(f"{rule.span.text}.", rule.name, frozenset(read.result for _, read in reads_of(rule)))
        for rule in parse(text, file)
    ]


class Rulebook:
    """Immutable, so a rule that is refused or cancelled leaves nothing behind."""

    def __init__(self, entries: Sequence[Entry] = ()) -> None:
        self.entries = tuple(entries)
        self.names = list(dict.fromkeys(entry.name for entry in entries))

    def numbered(self) -> Iterator[tuple[int, Entry]]:
        line = 1
        for entry in self.entries:
            yield line, entry
            line += entry.text.count("\n") + 1

    def needed_by(self, names: Collection[str]) -> set[str]:
        """These results and all that they read, whether defined or not."""
        needed, size = set(names), 0
        while size != len(needed):
            size = len(needed)
            needed.update(*(entry.reads for entry in self.entries if entry.name in needed))
        return needed

    def text_for(self, names: Collection[str]) -> str:
        """Only what these results need. Other rules leave their lines empty."""
        needed = self.needed_by(names)
        texts = (each.text if each.name in needed else "\n" * each.text.count("\n") for each in self.entries)
        return "\n".join(texts)

    def indexes_of(self, word: str) -> list[int]:
        """The rules that `word` names, by a line number or by their result."""
        found = [
            index
            for index, (line, entry) in enumerate(self.numbered())
            if entry.name == word or (word.isdecimal() and 0 <= int(word) - line <= entry.text.count("\n"))
        ]
        if not found:
            advice = did_you_mean(nearest(word, self.names), str, otherwise=".rules lists them")
            raise UsageError(f"there is no rule {word}; {advice}")
        return found

    def without(self, indexes: Collection[int]) -> Rulebook:
        return Rulebook([entry for index, entry in enumerate(self.entries) if index not in indexes])


def nodes_at(error: QueryError, text: str) -> list[Node]:
    """The parts of these rules that start where the error points."""
    place = f"{error.line}:{error.column}"
    return [node for rule in parse(text) for node in walk(rule) if node.span.place == place]


def moved(text: str, old_folder: str, new_folder: str, file: str = "query") -> str:
    """A query's relative paths start from its own folder, so they change when it moves to another."""
    rules = parse(text, file)
    text = rules[0].span.source.text
    if os.path.realpath(old_folder) == os.path.realpath(new_folder):
        return text
    paths = {
        path: os.path.relpath(os.path.join(old_folder, path), new_folder)
        for path in find_addresses(rules)
        if not is_url(path) and not os.path.isabs(path) and os.path.isfile(os.path.join(old_folder, path))
    }
    constants = [
        node for rule in rules for node in walk(rule) if isinstance(node, Constant) and not node.bare
    ]
    for constant in sorted(constants, key=lambda node: -node.span.start):
        if isinstance(constant.value, str) and constant.value in paths:
            text = text[: constant.span.start] + quote(paths[constant.value]) + text[constant.span.end :]
    return text
