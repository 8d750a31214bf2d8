"""The rule that makes one record for each row or card."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from htmlql.facts.model.notation import printable
from htmlql.facts.reading.locators.oll import Locator
from htmlql.facts.reading.locators.oll.syntax import TEXT
from htmlql.sites.locating.contest import FieldRule
from htmlql.sites.locating.readings import ByLabel, ByLocator, Reading
from htmlql.sites.locating.runs import numbered
from htmlql.sites.locating.ways import Way
from htmlql.sites.wrappers.adjusting import URL
from htmlql.sites.wrappers.fields import Field, variable_names
from htmlql.sites.wrappers.listing import Rows
from htmlql.translator import build
from htmlql.translator.build import ANYTHING, NOWHERE, call, group, pair, variable
from htmlql.translator.syntax import Maybe, Node, Variable
from htmlql.translator.unparse import unparse

GROUP_HEADING = "group-heading"


class Taken(NamedTuple):
    """One way to a field, as the rules write it."""

    field: Field
    rule: FieldRule
    source: Variable
    """What its pattern binds."""
    value: Node
    conditions: list[Node]
    """Those that bind what the value needs."""


def taken_ways(rows: Rows) -> list[Taken]:
    names = variable_names(rows.fields)
    taken = []
    for field in rows.fields:
        for count, rule in enumerate(field.rules):
            source = variable(names[field.name] + "'" * count)
            taken.append(Taken(field, rule, source, *_value(rule.way, source)))
    return taken


def rows_rule(rows: Rows) -> str:
    taken = [each for each in taken_ways(rows) if not each.rule.is_check]
    head = [pair(URL, variable("U"))]
    conditions = [condition for each in taken for condition in each.conditions]
    present: dict[str, list[Node]] = {}
    for field in rows.fields:
        own = [each for each in taken if each.field is field]
        values = [each.value for each in own]
        head.append(
            pair(field.name, group(*values) if field.many else first_of(values or [build.constant(None)]))
        )
        is_trimmed = not field.many and any(rule.way.cut.keep for rule in field.rules)
        if own and not field.heads_group:
            # A row whose texts are all trimmed away is no record.
            present[field.name] = values if is_trimmed else [each.source for each in own]
        if rows.heading_text and rows.heading_text[0] == field.name:
            heading = build.constant(rows.heading_text[1])
            conditions.append(build.condition("not text($X) = $Heading", X=own[0].source, Heading=heading))
    required = [[each for name in names for each in present.get(name, ())] for names in rows.required]
    if rows.texts_suffice:
        texts: list[Node] = [each.source for each in taken if each.field.name in rows.required[0]]
        required = required if texts == required[0] else [texts, list(chain(*present.values()))]
    for needed in list(filter(None, required)) or [list(chain(*present.values()))]:
        conditions.append(build.condition("$Any != null", Any=first_of(needed)))
    rule = build.rule("rows : [$Record].", *in_rows(rows, taken), *conditions, Record=group(*head))
    comments = [printable(f"#   {field.name}: {field.description or 'lost'}.") for field in rows.fields]
    heading_line = "# One record for each row or card. A field that it lacks is null."
    helpers = [_group_rule(rows, each) for each in taken if each.field.heads_group]
    return "\n".join([*helpers, heading_line, *comments, unparse(rule)])


def _group_rule(rows: Rows, taken: Taken) -> str:
    assert rows.locator
    rule = build.rule(
        GROUP_HEADING + " : {$Entry} :- $U : {$Headings, $Rows}, position($H) < position($R).",
        Entry=_group_entry(rows.locator, build.term("last($H)")),
        Headings=taken.rule.way.reading.pattern(variable("H")),
        Rows=ByLocator(numbered(rows.locator)).pattern(variable("R")),
    )
    return f"# The last heading before each row.\n{unparse(rule)}\n"


def _group_entry(rows: Locator, heading: Node) -> Node:
    numbers = (pair(f"Row{count}", variable(name)) for count, name in enumerate(numbered(rows).variables, 1))
    return group(pair(URL, variable("U")), *numbers, pair("Heading", heading))


def in_rows(rows: Rows, taken: Sequence[Taken]) -> list[Node]:
    """The conditions that bind these ways' sources in each row of the page `$U`."""
    page = build.condition("$U : $Page", Page=_page_pattern(rows, taken))
    if not rows.locator:
        return [page]
    entries = (_group_entry(rows.locator, each.source) for each in taken if each.field.heads_group)
    headings = (build.condition(GROUP_HEADING + " : {?$Entry}", Entry=entry) for entry in entries)
    return [build.condition("recognised : {$U}"), page, *headings]


def _page_pattern(rows: Rows, taken: Sequence[Taken]) -> Node:
    """A field inside its row is matched there. A sibling, or the row itself, joins on the row's number."""
    inside: list[Node] = []
    joined: list[Node] = []
    is_grouped = any(each.field.heads_group for each in taken)
    for field, rule, source, *_ in (each for each in taken if not each.field.heads_group):
        reading = rule.way.reading
        if rows.locator and isinstance(reading, ByLocator) and (rows.hops or not reading.locator.steps):
            steps = numbered(rows.locator).steps + rows.hops.get(field.name, ()) + reading.locator.steps
            joined.append(_optional(reading._replace(locator=Locator(steps)), source))
        else:
            inside.append(_optional(reading, source))
    if rows.locator is None:
        readings = (each.rule.way.reading for each in taken)
        columns = dict.fromkeys(each.labels[0] for each in readings if isinstance(each, ByLabel))
        return group(build.anywhere(group(*(pair(column, ANYTHING) for column in columns), *inside)))
    row = ByLocator(numbered(rows.locator) if joined or is_grouped else rows.locator)
    return group(row.pattern(group(*inside) if inside else ANYTHING), *joined)


def _optional(reading: Reading, source: Node) -> Node:
    """Binds null where the row lacks the field, or has it empty."""
    is_text = isinstance(reading, ByLocator) and reading.locator.steps[-1].tag == TEXT
    is_link = isinstance(reading, ByLabel) and reading.part in ("links", "addresses")
    inner = source if is_text or is_link else build.pattern("($X ~ */./)", X=source)
    return Maybe(NOWHERE, reading.pattern(inner))


def _value(way: Way, source: Variable) -> tuple[Node, list[Node]]:
    conditions: list[Node] = []

    def each_of(values: Node, stem: str) -> Node:
        member = variable(f"{stem}_{source.name}")
        conditions.append(build.condition("$Member in $Values", Member=member, Values=values))
        return member

    value, keep = way.pieces(source), way.cut.keep
    if way.cut.separator:
        value = each_of(value, "Piece")
    if keep.startswith("^") or (way.unstruck and not keep):
        # What is wholly struck out leaves an empty text, which is no value.
        value = call("match", value, build.regex(keep or "(?s)^.+"))
    elif keep:
        value = each_of(call("matches", value, build.regex(keep)), "Part")
    return value, conditions


def first_of(values: Sequence[Node]) -> Node:
    return call("coalesce", *values) if values[1:] else values[0]
