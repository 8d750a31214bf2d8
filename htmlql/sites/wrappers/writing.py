"""What was learned, as commented HTML-QL."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from htmlql.facts.model.notation import printable
from htmlql.facts.model.objects import List, Number
from htmlql.sites.locating.contest import FieldRule
from htmlql.sites.locating.forms import ONE_AMOUNT, are_amounts
from htmlql.sites.locating.readings import InSchema
from htmlql.sites.locating.trimming import WHOLE
from htmlql.sites.wrappers.adjusting import HEADER, URL
from htmlql.sites.wrappers.choosing import choice_rules
from htmlql.sites.wrappers.fields import Field, variable_names
from htmlql.sites.wrappers.landmarks import Landmarks
from htmlql.sites.wrappers.listing import Rows
from htmlql.sites.wrappers.row_checks import checked_rows
from htmlql.translator import build
from htmlql.translator.build import ANYTHING, condition, constant, group, pair, variable
from htmlql.translator.syntax import Node
from htmlql.translator.unparse import unparse

MISSING = " is missing"
TWICE = " matches more than once"
UNRECOGNISED = "the page is not like the wrapper's examples"
MEMORY_HEADING = "# What `htmlql repair` looks for after a redesign."


class Learned(NamedTuple):
    examples: Sequence[str]
    landmarks: Landmarks
    fields: Sequence[Field]
    helpers: Sequence[Field]
    """Fields that only the edits read."""
    edits: Sequence[str]
    rows: Rows | None


def write_wrapper(learned: Learned) -> str:
    every = [*learned.fields, *learned.helpers]
    examples = printable(", ".join(learned.examples))
    blocks = [
        f"{HEADER}\n# Learned from {examples}.\n"
        "# Run it as a query, or give it to --wrapper to adjust pages.",
        "page : {$U} :- $U : {}.",
        recognition(learned.landmarks),
        *map(field_rules, every),
    ]
    single = [field for field in every if not field.many]
    if every:
        blocks.append(choice_rules([field.name for field in every if field.many]))
    if learned.edits:
        blocks.append("\n".join(["# The edits that --wrapper makes.", *learned.edits]))
    blocks.append("\n".join(_checks(every, single, learned.rows)))
    if remembered := [*every, *(learned.rows.fields if learned.rows else ())]:
        blocks.append("\n".join([MEMORY_HEADING, *map(memory_rule, remembered)]))
    if learned.fields or not learned.rows:
        blocks.append(_records(learned.fields))
    if learned.rows:
        blocks.append(checked_rows(learned.rows))
    return "\n\n".join(blocks) + "\n"


def _rule(text: str, *more_conditions: Node, **nodes: Node) -> str:
    return unparse(build.rule(text, *more_conditions, **nodes))


def recognition(landmarks: Landmarks) -> str:
    if not landmarks.readings:
        return "# The examples have no landmarks.\nrecognised : {$U} :- $U : {}."
    lines = [f"# The wrapper is for pages with at least {landmarks.needed} of these landmarks."]
    for name, reading in landmarks.readings.items():
        lines.append(
            _rule(
                "landmark : {$U => {$Name}} :- $U : {$P}.", Name=constant(name), P=reading.pattern(ANYTHING)
            )
        )
    enough = "recognised : {$U} :- landmark : {$U => $Found}, length($Found) >= $Needed."
    lines.append(_rule(enough, Needed=constant(Number(landmarks.needed))))
    return "\n".join(lines)


def field_rules(field: Field) -> str:
    lines = []
    number = 0
    for at, rule in enumerate(field.rules):
        number += not (rule.is_part and number)
        spare = ", on pages that are not recognised" * rule.is_spare
        check = ", as a check" * rule.is_check
        lines.append(
            printable(f"# {field.name}{' (a list)' * field.many}: {rule.way.description}{spare}{check}.")
        )
        lines.append(_way(field.name, number, rule, field.rules[at - 1]))
    return "\n".join(lines)


def memory_rule(field: Field) -> str:
    values, wording = (group(*(constant(text) for text in texts)) for texts in field.memory)
    text = "remembered : {{Field => $Name, Values => $Values, Wording => $Wording}}."
    return _rule(text, Name=constant(field.name), Values=values, Wording=wording)


def _way(name: str, number: int, rule: FieldRule, previous: FieldRule) -> str:
    reading, cut, _ = rule.way
    conditions = [condition("$U : {$P}", P=reading.pattern(variable("X")))]
    if rule.is_spare or rule.way.needs_recognition:
        conditions.append(condition("not " * rule.is_spare + "recognised : {$U}"))
    conditions += [condition("not $U : {$P}", P=earlier.pattern(ANYTHING)) for earlier in rule.unless]
    if rule.is_check:
        conditions += _has_value(previous)
    text = rule.way.pieces(variable("X"))
    if cut.keep:
        steps = (
            ["$Piece in $Text", "$V in matches($Piece, $Keep)"]
            if cut.separator
            else ["$V in matches($Text, $Keep)"]
        )
    elif cut == WHOLE and isinstance(reading, InSchema) and not reading.may_have_tags:
        steps = ["$V = $Text"]
    else:
        steps = ["$V in $Text" if cut.separator else "$V = $Text", '$V != ""']
    conditions += [condition(step, Text=text, Keep=build.regex(cut.keep)) for step in steps]
    head = "way : {{Url => $U, Field => $Name, Way => $N, Values => $Values}}."
    values = (build.listing if rule.repeats else group)(variable("V"))
    return _rule(head, *conditions, Name=constant(name), N=constant(Number(number)), Values=values)


def _has_value(rule: FieldRule) -> Iterator[Node]:
    """The conditions that the rule reaches a text, and that its trim leaves something of it."""
    reading, cut, _ = rule.way
    is_trimmed = bool(cut.keep) and not cut.separator
    yield condition("$U : {$P}", P=reading.pattern(variable("First") if is_trimmed else ANYTHING))
    if is_trimmed:
        text = rule.way.pieces(variable("First"))
        yield condition("match($Text, $Keep) != null", Text=text, Keep=build.regex(cut.keep))


def _checks(fields: Sequence[Field], single: Sequence[Field], rows: Rows | None) -> Iterator[str]:
    yield "# Where the wrapper does not fit. If pages may lack a field, take it out of the list."
    yield _rule(
        "warning : {$Why => {$U}} :- page : {$U}, not recognised : {$U}.", Why=constant(UNRECOGNISED, False)
    )
    if fields:
        yield _warning(MISSING, fields, "recognised : {$U}", "not way : {{Url => $U, Field => $F}}")
    if single:
        yield _warning(
            TWICE, single, "way : {{Url => $U, Field => $F}}", "not found : {{Url => $U, Field => $F}}"
        )
    if prices := [field for field in single if are_amounts(field.name, field.memory.values)]:
        value = "value : {{Url => $U, Field => $F, Value => $V}}"
        yield _warning(" is not one amount", prices, value, f"match($V, /{ONE_AMOUNT}/) = null")
    if rows:
        yield 'warning : {"there are no records" => {$U}} :- recognised : {$U}, not rows : {{Url => $U}}.'


def _warning(fault: str, fields: Sequence[Field], *conditions: str) -> str:
    """For each field `$F` and page `$U` that meet the conditions."""
    text = "warning : {concat($F, $Fault) => {$U}} :- $F in $Names."
    names = constant(List(field.name for field in fields))
    return _rule(text, *map(condition, conditions), Fault=constant(fault), Names=names)


def _records(fields: Sequence[Field]) -> str:
    values = {name: variable(each) for name, each in variable_names(fields).items()}
    record = group(pair(URL, variable("U")), *map(pair, values, values.values()))
    one = "value : {?{Url => $U, Field => $Name, Value => $V}}"
    many = "found : {?{Url => $U, Field => $Name, Values => $V}}"
    reads = (
        condition(many if each.many else one, Name=constant(each.name), V=values[each.name])
        for each in fields
    )
    return (
        "# One record for each page. A run shows the last rule's result, so add rules above this one.\n"
        + _rule("records : {$Record} :- page : {$U}.", *reads, Record=record)
    )
