"""The rule that makes one record for each row or card."""

from __future__ import annotations

from collections.abc import Iterable

from htmlql.facts.model.notation import printable, show
from htmlql.facts.reading.locators.oll import Locator
from htmlql.facts.reading.locators.oll.syntax import TEXT
from htmlql.sites.wrappers.adjusting import URL
from htmlql.sites.wrappers.fields import Field
from htmlql.sites.wrappers.readings import ByLabel, ByLocator, Reading, text_expression
from htmlql.sites.wrappers.records import Rows
from htmlql.sites.wrappers.rule_text import rule_text, variables_for
from htmlql.sites.wrappers.ways import Way


def rows_rule(rows: Rows) -> str:
    variables = variables_for(rows.fields)
    head = [f"{URL} => $U"]
    patterns: list[str] = []
    conditions: list[str] = []
    for field in rows.fields:
        values = []
        for count, (way, _) in enumerate(field.rules):
            variable = variables[field.name] + "'" * count
            patterns.append("?" + _reading(rows, field, way).pattern(_unless_empty(way.reading, variable)))
            values.append(_value(way, variable, conditions))
        value = f"{{{', '.join(values)}}}" if field.many else _first_of(values)
        head.append(f"{show(field.name)} => {value}")
    sources = [
        variables[field.name] + "'" * count for field in rows.fields for count in range(len(field.rules))
    ]
    conditions.append(f"{_first_of(sources)} != null")
    if rows.repeats:
        head.append(f"Position => {_first_of([f'position({source})' for source in sources])}")
    comments = [f"#   {printable(field.name)}: {printable(field.description)}." for field in rows.fields]
    rule = rule_text(f"rows : {{{{{_lines(head)}}}}}", [_page_condition(rows, patterns), *conditions])
    return "\n".join(["# One record for each row or card. A field that it lacks is null.", *comments, rule])


def _page_condition(rows: Rows, patterns: list[str]) -> str:
    if rows.locator is None:
        readings = [rule.way.reading for field in rows.fields for rule in field.rules]
        columns = dict.fromkeys(show(each.labels[0]) for each in readings if isinstance(each, ByLabel))
        return f"$U : {{*{{{_lines([', '.join(f'{column} => $' for column in columns), *patterns])}}}}}"
    if rows.hops:
        members = _lines([ByLocator(_numbered(rows.locator)).pattern("$"), *patterns])
    else:
        members = ByLocator(rows.locator).pattern("{" + _lines(patterns) + "}")
    return f"recognised : {{$U}}, $U : {{{members}}}"


def _reading(rows: Rows, field: Field, way: Way) -> Reading:
    """Records with no element of their own are tied together by their number."""
    if not (rows.hops and rows.locator and isinstance(way.reading, ByLocator)):
        return way.reading
    steps = _numbered(rows.locator).steps + rows.hops[field.name] + way.reading.locator.steps
    return way.reading._replace(locator=Locator(steps))


def _numbered(locator: Locator) -> Locator:
    """The steps that take each node bind its number instead."""
    steps = list(locator.steps)
    each = [at for at, step in enumerate(steps) if step.pick == "$" or (step.deep and step.pick is None)]
    for count, at in enumerate(reversed(each)):
        steps[at] = steps[at]._replace(pick="$Row" + "'" * count)
    return Locator(tuple(steps))


def _unless_empty(reading: Reading, variable: str) -> str:
    is_text = (
        isinstance(reading, ByLocator)
        and reading.locator.steps[-1:]
        and reading.locator.steps[-1].tag == TEXT
    )
    is_link = isinstance(reading, ByLabel) and reading.part == "links"
    return variable if is_text or is_link else f'({variable} ~ {{not ""}})'


def _value(way: Way, variable: str, conditions: list[str]) -> str:
    """The expression for the head. What it needs bound goes into `conditions`."""
    text = way.cut.pieces(text_expression(way.reading, variable))
    if way.cut.separator:
        conditions.append(f"$Piece_{variable[1:]} in {text}")
        text = f"$Piece_{variable[1:]}"
    if not way.cut.keep:
        return text
    found = f"matches({text}, /{way.cut.keep}/)"
    if way.cut.keep.startswith("^"):
        return f"nth({found}, 1)"
    conditions.append(f"$Part_{variable[1:]} in {found}")
    return f"$Part_{variable[1:]}"


def _first_of(values: list[str]) -> str:
    return f"coalesce({', '.join(values)})" if values[1:] else values[0]


def _lines(members: Iterable[str]) -> str:
    return ",".join(f"\n        {member}" for member in members)
