"""The rule that makes one record for each row or card."""

from __future__ import annotations

from htmlql.facts.model.notation import printable
from htmlql.facts.reading.locators.oll import Locator
from htmlql.facts.reading.locators.oll.syntax import TEXT
from htmlql.sites.locating.readings import ByLabel, ByLocator, Reading, text_expression
from htmlql.sites.locating.ways import Way
from htmlql.sites.wrappers.adjusting import URL
from htmlql.sites.wrappers.fields import Field, variable_names
from htmlql.sites.wrappers.records import Rows
from htmlql.translator import build
from htmlql.translator.build import ANYTHING, NOWHERE, call, group, pair, variable
from htmlql.translator.syntax import Maybe, Node, Variable
from htmlql.translator.unparse import unparse

UNTRIMMED = "untrimmed"
_UNLIKE = " is null in rows whose text is unlike the examples: give one of those as another example"
_FIRST_OR_NULL = 'nth(union($All, json("[null]")), 1)'
"""A plain `nth` of no match would warn too, without naming the field."""


def rows_rule(rows: Rows) -> str:
    names = variable_names(rows.fields)
    head = [pair(URL, variable("U"))]
    taken: list[tuple[Field, Reading, Variable]] = []
    conditions: list[Node] = []
    present: list[list[Node]] = []
    # A row whose texts are all trimmed away is no record.
    by_values = rows.is_whole or all(rule.way.cut.keep for field in rows.fields for rule in field.rules)
    checks = []
    for field in rows.fields:
        values = []
        for count, way in enumerate(rule.way for rule in field.rules):
            source = variable(names[field.name] + "'" * count)
            taken.append((field, way.reading, source))
            values.append(_value(way, source, conditions))
        value = _first_of(values or [build.constant(None)])
        head.append(pair(field.name, group(*values) if field.many else value))
        sources = [source for each, _, source in taken if each is field]
        is_trimmed = not field.many and any(rule.way.cut.keep for rule in field.rules)
        if is_trimmed and not any(rule.way.cut.separator for rule in field.rules):
            checks += _trim_check(rows, [each for each in taken if each[0] is field], value)
        present += [values if is_trimmed and by_values else [*sources]] if sources else []
    for needed in present if rows.is_whole else [[each for options in present for each in options]]:
        conditions.append(build.condition("$Any != null", Any=_first_of(needed)))
    text = "rows : [$Record] :- " + "recognised : {$U}, " * bool(rows.locator) + "$U : $Page."
    rule = build.rule(text, *conditions, Record=group(*head), Page=_page_pattern(rows, taken))
    comments = [printable(f"#   {field.name}: {field.description or 'lost'}.") for field in rows.fields]
    if checks:
        warning = build.rule(
            f"warning : {{concat($F, $Fault) => {{$U}}}} :- {UNTRIMMED} : {{$F => {{$U}}}}.",
            Fault=build.constant(_UNLIKE),
        )
        checks = [
            "# The rows that have a field's text, but not in the learned form.",
            *checks,
            unparse(warning),
            "",
        ]
    heading = "# One record for each row or card. A field that it lacks is null."
    return "\n".join([*checks, heading, *comments, unparse(rule)])


def _trim_check(rows: Rows, taken: list[tuple[Field, Reading, Variable]], value: Node) -> list[str]:
    """The rule for the pages on which a row has the field's text, and trimming leaves nothing of it."""
    field = taken[0][0]
    if not all(rule.way.cut.keep.startswith("^") for rule in field.rules if rule.way.cut.keep):
        return []
    text = f"{UNTRIMMED} : {{$Name => {{$U}}}} :- " + "recognised : {$U}, " * bool(rows.locator)
    rule = build.rule(
        text + "$U : $Page, $Text != null, $Value = null.",
        Name=build.constant(field.name),
        Page=_page_pattern(rows, taken),
        Text=_first_of([source for _, _, source in taken]),
        Value=value,
    )
    return [unparse(rule)]


def _page_pattern(rows: Rows, taken: list[tuple[Field, Reading, Variable]]) -> Node:
    """A field inside its row is matched there. A sibling, or the row itself, joins on the row's number."""
    inside: list[Node] = []
    joined: list[Node] = []
    for field, reading, source in taken:
        if rows.locator and isinstance(reading, ByLocator) and (rows.hops or not reading.locator.steps):
            steps = _numbered(rows.locator).steps + rows.hops.get(field.name, ()) + reading.locator.steps
            joined.append(_optional(reading._replace(locator=Locator(steps)), source))
        else:
            inside.append(_optional(reading, source))
    if rows.locator is None:
        columns = dict.fromkeys(each.labels[0] for _, each, _ in taken if isinstance(each, ByLabel))
        return group(build.anywhere(group(*(pair(column, ANYTHING) for column in columns), *inside)))
    row = ByLocator(_numbered(rows.locator) if joined else rows.locator)
    return group(row.pattern(group(*inside) if inside else ANYTHING), *joined)


def _numbered(locator: Locator) -> Locator:
    """The steps that take each node bind its number instead."""
    steps = list(locator.steps)
    each = [at for at, step in enumerate(steps) if step.pick == "$" or (step.deep and step.pick is None)]
    for count, at in enumerate(reversed(each)):
        steps[at] = steps[at]._replace(pick="$Row" + "'" * count)
    return Locator(tuple(steps))


def _optional(reading: Reading, source: Node) -> Node:
    """Binds null where the row lacks the field, or has it empty."""
    is_text = isinstance(reading, ByLocator) and reading.locator.steps[-1].tag == TEXT
    is_link = isinstance(reading, ByLabel) and reading.part == "links"
    inner = source if is_text or is_link else build.pattern("($X ~ */./)", X=source)
    return Maybe(NOWHERE, reading.pattern(inner))


def _value(way: Way, source: Variable, conditions: list[Node]) -> Node:
    """The expression for the head. What it needs bound goes into `conditions`."""

    def each_of(values: Node, stem: str) -> Node:
        member = variable(f"{stem}_{source.name}")
        conditions.append(build.condition("$Member in $Values", Member=member, Values=values))
        return member

    text = way.cut.pieces(text_expression(way.reading, source))
    if way.cut.separator:
        text = each_of(text, "Piece")
    if not way.cut.keep:
        return text
    found = call("matches", text, build.regex(way.cut.keep))
    return build.term(_FIRST_OR_NULL, All=found) if way.cut.keep.startswith("^") else each_of(found, "Part")


def _first_of(values: list[Node]) -> Node:
    return call("coalesce", *values) if values[1:] else values[0]
