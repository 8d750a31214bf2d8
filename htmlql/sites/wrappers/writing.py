"""What was learned, as commented HTML-QL."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from htmlql.facts.model.notation import printable, quote, show
from htmlql.sites.wrappers.adjusting import HEADER, URL
from htmlql.sites.wrappers.fields import Field, Rule
from htmlql.sites.wrappers.landmarks import Landmarks
from htmlql.sites.wrappers.readings import Reading, text_expression
from htmlql.sites.wrappers.records import Rows
from htmlql.sites.wrappers.rows_rule import rows_rule
from htmlql.sites.wrappers.rule_text import rule_text, variables_for

MISSING = " is missing"
TWICE = " matches more than once"
UNRECOGNISED = "the page is not like the wrapper's examples"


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
        _recognition(learned.landmarks),
        *map(_field, every),
    ]
    if single := [field for field in every if not field.many]:
        blocks.append(
            "# A single field has a value only where all its matches agree.\n"
            "value : {{Url => $U, Field => $F, Value => nth($Vs, 1)}} :-\n"
            "    found : {{Url => $U, Field => $F, Values => $Vs}}, length($Vs) = 1."
        )
    if learned.edits:
        blocks.append("\n".join(["# The edits that --wrapper makes.", *learned.edits]))
    blocks.append("\n".join(_checks(every, single, learned.rows)))
    if learned.fields or not learned.rows:
        blocks.append(_records(learned.fields))
    if learned.rows:
        blocks.append(rows_rule(learned.rows))
    return "\n\n".join(blocks) + "\n"


def _recognition(landmarks: Landmarks) -> str:
    lines = ["page : {$U} :- $U : {}.", ""]
    if not landmarks.readings:
        return "\n".join([*lines, "# The examples have no landmarks.", "recognised : {$U} :- page : {$U}."])
    lines.append(f"# The wrapper is for pages with at least {landmarks.needed} of these landmarks.")
    for name, reading in landmarks.readings.items():
        lines.append(f"landmark : {{$U => {{{show(name)}}}}} :- $U : {{{reading.pattern('$')}}}.")
    lines.append(f"recognised : {{$U}} :- landmark : {{$U => $Found}}, length($Found) >= {landmarks.needed}.")
    return "\n".join(lines)


def _field(field: Field) -> str:
    heading = f"# {printable(field.name)}{' (a list)' * field.many}: {printable(field.description)}."
    return "\n".join([heading, *(_found(field.name, rule) for rule in field.rules)])


def _found(name: str, rule: Rule) -> str:
    reading, cut = rule.way
    # Wording vouches for a value wherever it stands, but markup does so only on the site's own pages.
    conditions = [f"$U : {{{reading.pattern('$X')}}}" + ", recognised : {$U}" * (not reading.label)]
    conditions += [f"not $U : {{{_any_match(earlier)}}}" for earlier in rule.unless]
    text = cut.pieces(text_expression(reading, "$X"))
    if cut.keep and cut.separator:
        conditions += [f"$Piece in {text}", f"$V in matches($Piece, /{cut.keep}/)"]
    elif cut.keep:
        conditions.append(f"$V in matches({text}, /{cut.keep}/)")
    else:
        conditions.append(f'$V {"in" if cut.separator else "="} {text}, $V != ""')
    return rule_text(f"found : {{{{{URL} => $U, Field => {show(name)}, Values => {{$V}}}}}}", conditions)


def _any_match(reading: Reading) -> str:
    return reading.pattern("$").replace("{$<>}", "{<>}")


def _checks(fields: Sequence[Field], single: Sequence[Field], rows: Rows | None) -> Iterator[str]:
    yield "# Where the wrapper does not fit. If pages may lack a field, take it out of the list."
    yield f"warning : {{{quote(UNRECOGNISED)} => {{$U}}}} :- page : {{$U}}, not recognised : {{$U}}."
    if fields:
        yield rule_text(
            f"warning : {{concat($F, {quote(MISSING)}) => {{$U}}}}",
            [f"$F in {_names(fields)}", "recognised : {$U}, not found : {{Url => $U, Field => $F}}"],
        )
    if single:
        yield rule_text(
            f"warning : {{concat($F, {quote(TWICE)}) => {{$U}}}}",
            [f"$F in {_names(single)}", "found : {{Url => $U, Field => $F, Values => $Vs}}, length($Vs) > 1"],
        )
    if rows:
        yield 'warning : {"there are no records" => {$U}} :- recognised : {$U}, not rows : {{Url => $U}}.'
        for field in rows.fields:
            filled = f"{show(field.name)} => " + ("{$V}" if field.many else "$V")
            head = f"filled : {{$U => {{{show(field.name)}}}}}"
            yield f"{head} :- rows : {{{{Url => $U, {filled}}}}}, $V != null."
        yield rule_text(
            'warning : {concat($F, " is missing from every record") => {$U}}',
            [f"$F in {_names(rows.fields)}", "rows : {{Url => $U}}, not filled : {$U => {$F}}"],
        )


def _records(fields: Sequence[Field]) -> str:
    variables = variables_for(fields)
    head = [f"{URL} => $U", *(f"{show(field.name)} => {variables[field.name]}" for field in fields)]
    conditions = ["page : {$U}"]
    for field in fields:
        result, part = ("found", "Values") if field.many else ("value", "Value")
        member = f"Url => $U, Field => {show(field.name)}, {part} => {variables[field.name]}"
        conditions.append(f"{result} : {{?{{{member}}}}}")
    return "# One record for each page.\n" + rule_text(f"records : {{{{{', '.join(head)}}}}}", conditions)


def _names(fields: Sequence[Field]) -> str:
    return "{" + ", ".join(show(field.name) for field in fields) + "}"
