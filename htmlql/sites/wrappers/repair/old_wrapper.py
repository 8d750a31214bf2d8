"""What a wrapper's text knows about its fields, in either format and however it was edited."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from htmlql.driver.single import answer_page
from htmlql.facts.model.objects import Object, members, text_of
from htmlql.facts.reading.locators.oll import parse_locator
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.proposals import label_of
from htmlql.sites.locating.routes import name_words
from htmlql.sites.wrappers.adjusting import URL, Adjuster, checked_wrapper
from htmlql.sites.wrappers.memory import Memory
from htmlql.sites.wrappers.row_checks import FILLED, ROW_DOUBT, ROW_WARNING
from htmlql.sites.wrappers.rows_rule import GROUP_HEADING
from htmlql.translator import syntax
from htmlql.translator.parse import parse
from htmlql.translator.syntax import Node, Rule, text_constant, walk

Results = dict[str, Object]
_TRIMS = ("match", "matches")


class OldField(NamedTuple):
    name: str
    many: bool
    memory: Memory
    """Its wording includes the labels in its rules."""
    markup: frozenset[str]
    """The words of the classes and ids in its rules."""
    trims: Sequence[str]
    rules: Sequence[Rule] = ()
    """The rules of a page's field. A record's field has none, being part of the one rule for rows."""
    attribute: str = ""
    """The HTML attribute that it reads, if any."""
    is_unstruck: bool = False
    """Whether it passes over what is struck out."""


class OldWrapper:
    def __init__(self, text: str, file: str) -> None:
        self._program = checked_wrapper(text, file).program
        self.text = text
        self.rules = parse(text, file)
        self._trusting = Adjuster(f"recognised : {{$U}} :- $U : {{}}.\n{text}", file).program
        self.columns = [field for rule in self.named("rows")[:1] for field in self._row_fields(rule)]
        self.fields = list(self._page_fields())

    def named(self, *names: str) -> list[Rule]:
        return [rule for rule in self.rules if rule.name in names and not rule.is_file]

    @property
    def row_checks(self) -> list[Rule]:
        """The rules that were learned together with the one for rows."""
        own = (ROW_WARNING, ROW_DOUBT, FILLED)
        others = (rule for rule in self.rules if rule.name not in own)
        passing_on = (rule for rule in others if any(_reads(rule, name) for name in own))
        return [*self.named(*own, GROUP_HEADING), *passing_on]

    def run(self, page: Page, trusting: bool = False) -> Results:
        """With `trusting`, as if the page were recognised, so that markup that has survived is read too."""
        return answer_page(
            self._trusting if trusting else self._program, page.address, page.content, (page.value,)
        )

    def _page_fields(self) -> Iterator[OldField]:
        reads = (each for rule in self.rules for each in walk(rule) if isinstance(each, syntax.Reads))
        lists = {field_of(each) for each in reads if each.result == "found"}
        rules = self.named("way", "found")
        columns = {field.name for field in self.columns}
        remembered = (name for name in map(field_of, self.named("remembered")) if name not in columns)
        for name in dict.fromkeys(filter(None, [*(field_of(rule.head) for rule in rules), *remembered])):
            own = [rule for rule in rules if field_of(rule.head) == name]
            parts = [condition for rule in own for condition in rule.conditions]
            yield self._field(name, name in lists, parts)._replace(rules=own)

    def _row_fields(self, rule: Rule) -> Iterator[OldField]:
        optional = [each for part in rule.conditions for each in walk(part) if isinstance(each, syntax.Maybe)]
        records = list(syntax.children(rule.head))
        for pair in syntax.children(records[0]) if records else ():
            name = text_constant(pair.attribute) if isinstance(pair, syntax.Pair) else None
            if isinstance(pair, syntax.Pair) and name and name != URL and not _is_position(pair.value):
                # The pieces that are cut from `$Price` are called `$Piece_Price` or `$Part_Price`.
                names = {re.sub("^(?:Piece|Part)_", "", each) for each in syntax.names_in(pair.value)}
                parts = [pair.value, *(each for each in optional if syntax.names_in(each) & names)]
                yield self._field(name, isinstance(pair.value, syntax.Group), parts)

    def _field(self, name: str, many: bool, parts: Iterable[Node]) -> OldField:
        nodes = [node for part in parts for node in walk(part)]
        paths = [parse_locator(_argument(node)).steps for node in nodes if _is_locator(node, "oll")]
        labels = [*map(label_of, paths), *(_argument(node) for node in nodes if _is_locator(node, "near"))]
        inner = (node.inner for node in nodes if isinstance(node, syntax.Anywhere | syntax.Maybe))
        labels += [text_constant(node.attribute) or "" for node in inner if isinstance(node, syntax.Pair)]
        marks = (each for steps in paths for step in steps[-2:] for each in step.filters)
        names = ("".join(each.patterns[0]) for each in marks if each.name in ("class", "id", "itemprop"))
        values, wording = (self._remembered(name, part) for part in ("Values", "Wording"))
        memory = Memory(values, list(dict.fromkeys(filter(None, [*wording, *labels]))))
        calls = (node for node in nodes if isinstance(node, syntax.Call) and node.name in _TRIMS)
        trims = [
            each.pattern.pattern
            for call in calls
            for each in call.arguments
            if isinstance(each, syntax.Regex)
        ]
        attribute = next((_argument(node) for node in nodes if _is_locator(node, "@")), "")
        if any(isinstance(node, syntax.Anchored) and syntax.names_in(node.anchor) for node in nodes):
            attribute = "href"
        is_unstruck = any(isinstance(node, syntax.Call) and node.name == "unstruck" for node in nodes)
        markup = frozenset(name_words(" ".join(names)))
        return OldField(name, many, memory, markup, trims, (), attribute, is_unstruck)

    def _remembered(self, name: str, part: str) -> list[str]:
        rules = (rule for rule in self.named("remembered") if field_of(rule.head) == name)
        values = (value for rule in rules for value in _values_of(rule.head, part))
        constants = (each for value in values for each in walk(value) if isinstance(each, syntax.Constant))
        return [text_of(member) for each in constants for member in members(each.value)]


def field_of(node: Node) -> str | None:
    """The name in `Field => name`."""
    names = (value for value in _values_of(node, "Field") if isinstance(value, syntax.Constant))
    return next((text_of(each.value) for each in names), None)


def needs_recognition(rule: Rule) -> bool:
    return _reads(rule, "recognised")


def _reads(rule: Rule, result: str) -> bool:
    return any(isinstance(each, syntax.Reads) and each.result == result for each in rule.conditions)


def _values_of(node: Node, attribute: str) -> Iterator[Node]:
    pairs = (each for each in walk(node) if isinstance(each, syntax.Pair))
    return (pair.value for pair in pairs if text_constant(pair.attribute) == attribute)


def _is_position(value: Node) -> bool:
    """The first format kept equal rows apart with a field of their positions."""
    return any(isinstance(each, syntax.Call) and each.name == "position" for each in walk(value))


def _is_locator(node: Node, kind: str) -> bool:
    return isinstance(node, syntax.Locator) and node.kind == kind and bool(_argument(node))


def _argument(locator: Node) -> str:
    return text_constant(next(syntax.children(locator))) or ""
