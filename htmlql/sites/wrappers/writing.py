"""What was learned, as commented HTML-QL."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from htmlql.facts.notation import printable, quote, show
from htmlql.facts.oll import Locator
from htmlql.sites.wrappers.adjusting import HEADER, URL
from htmlql.sites.wrappers.fields import Field, Rule
from htmlql.sites.wrappers.landmarks import Landmarks
from htmlql.sites.wrappers.readings import ByLabel, ByLocator, Reading, text_expression
from htmlql.sites.wrappers.records import Rows
from htmlql.sites.wrappers.ways import Way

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
        blocks.append(_rows(learned.rows))
    return "\n\n".join(blocks) + "\n"


def description(field: Field) -> str:
    return "; or ".join(rule.way.description for rule in field.rules)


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
    heading = f"# {printable(field.name)}{' (a list)' * field.many}: {printable(description(field))}."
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
    return _rule(f"found : {{{{{URL} => $U, Field => {show(name)}, Values => {{$V}}}}}}", conditions)


def _any_match(reading: Reading) -> str:
    return reading.pattern("$").replace("{$<>}", "{<>}")


def _checks(fields: Sequence[Field], single: Sequence[Field], rows: Rows | None) -> Iterator[str]:
    yield "# Where the wrapper does not fit. If pages may lack a field, take it out of the list."
    yield f"warning : {{{quote(UNRECOGNISED)} => {{$U}}}} :- page : {{$U}}, not recognised : {{$U}}."
    if fields:
        yield _rule(
            f"warning : {{concat($F, {quote(MISSING)}) => {{$U}}}}",
            [f"$F in {_names(fields)}", "recognised : {$U}, not found : {{Url => $U, Field => $F}}"],
        )
    if single:
        yield _rule(
            f"warning : {{concat($F, {quote(TWICE)}) => {{$U}}}}",
            [f"$F in {_names(single)}", "found : {{Url => $U, Field => $F, Values => $Vs}}, length($Vs) > 1"],
        )
    if rows:
        yield 'warning : {"there are no records" => {$U}} :- recognised : {$U}, not rows : {{Url => $U}}.'
        for field in rows.fields:
            filled = f"{show(field.name)} => " + ("{$V}" if field.many else "$V")
            yield f"filled : {{$U => {{{show(field.name)}}}}} :- rows : {{{{Url => $U, {filled}}}}}, $V != null."
        yield _rule(
            'warning : {concat($F, " is missing from every record") => {$U}}',
            [f"$F in {_names(rows.fields)}", "rows : {{Url => $U}}, not filled : {$U => {$F}}"],
        )


def _records(fields: Sequence[Field]) -> str:
    variables = _variables(fields)
    head = [f"{URL} => $U", *(f"{show(field.name)} => {variables[field.name]}" for field in fields)]
    conditions = ["page : {$U}"]
    for field in fields:
        result, part = ("found", "Values") if field.many else ("value", "Value")
        member = f"Url => $U, Field => {show(field.name)}, {part} => {variables[field.name]}"
        conditions.append(f"{result} : {{?{{{member}}}}}")
    return "# One record for each page.\n" + _rule(f"records : {{{{{', '.join(head)}}}}}", conditions)


def _rows(rows: Rows) -> str:
    variables = _variables(rows.fields)
    head = [f"{URL} => $U"]
    patterns: list[str] = []
    conditions: list[str] = []
    for field in rows.fields:
        variable = variables[field.name]
        values = []
        for count, (way, _) in enumerate(field.rules):
            source = variable + "'" * (count + 1)
            patterns.append("?" + _row_reading(rows, field, way).pattern(source))
            values.append(_row_value(way, source, field.many, conditions))
        if field.many:
            head.append(f"{show(field.name)} => {{{', '.join(values)}}}")
        else:
            head.append(f"{show(field.name)} => {variable}")
            conditions.append(
                f"{variable} = " + (f"coalesce({', '.join(values)})" if values[1:] else values[0])
            )
    sources = [variables[field.name] + "'" for field in rows.fields]
    conditions.append((f"coalesce({', '.join(sources)})" if sources[1:] else sources[0]) + " != null")
    if rows.repeats:
        head.append(f"Position => {'$Row' if rows.hops else f'position({sources[0]})'}")
    comments = [f"#   {printable(field.name)}: {printable(description(field))}." for field in rows.fields]
    rule = _rule(f"rows : {{{{{', '.join(head)}}}}}", [_row_pattern(rows, patterns), *conditions])
    return "\n".join(["# One record for each row or card. A field that it lacks is null.", *comments, rule])


def _row_pattern(rows: Rows, patterns: list[str]) -> str:
    def listed(members: Iterable[str]) -> str:
        return ",".join(f"\n        {member}" for member in members)

    if rows.locator is None:
        readings = [rule.way.reading for field in rows.fields for rule in field.rules]
        columns = dict.fromkeys(
            f"{show(each.labels[0])} => $" for each in readings if isinstance(each, ByLabel)
        )
        return f"$U : {{*{{{listed([', '.join(columns), *patterns])}}}}}"
    if rows.hops:
        return f"recognised : {{$U}}, $U : {{{listed([ByLocator(_numbered(rows.locator)).pattern('$'), *patterns])}}}"
    return f"recognised : {{$U}}, $U : {{{ByLocator(rows.locator).pattern('{' + listed(patterns) + '}')}}}"


def _row_reading(rows: Rows, field: Field, way: Way) -> Reading:
    """Records with no element of their own are tied together by their number."""
    if not (rows.hops and rows.locator and isinstance(way.reading, ByLocator)):
        return way.reading
    steps = _numbered(rows.locator).steps + rows.hops[field.name] + way.reading.locator.steps
    return way.reading._replace(locator=Locator(steps))


def _numbered(locator: Locator) -> Locator:
    *outer, last = locator.steps
    return Locator((*outer, last._replace(pick="$Row")))


def _row_value(way: Way, source: str, many: bool, conditions: list[str]) -> str:
    text = way.cut.pieces(text_expression(way.reading, source))
    if way.cut.separator:
        conditions.append(f"{source.replace('$', '$Piece')} in {text}")
        text = source.replace("$", "$Piece")
    if not way.cut.keep and many:
        return text
    found = f"matches({text}, /{way.cut.keep or '(?s).+'}/)"
    if many and not way.cut.keep.startswith("^"):
        conditions.append(f"{source.replace('$', '$Part')} in {found}")
        return source.replace("$", "$Part")
    return f"nth({found}, 1)"


def _variables(fields: Sequence[Field]) -> dict[str, str]:
    found: dict[str, str] = {}
    for count, field in enumerate(fields, 1):
        name = "$" + "".join(word.capitalize() for word in re.findall(r"[A-Za-z][A-Za-z0-9]*", field.name))
        found[field.name] = name if name not in ("$", "$U", "$Row", *found.values()) else f"$Field_{count}"
    return found


def _names(fields: Sequence[Field]) -> str:
    return "{" + ", ".join(show(field.name) for field in fields) + "}"


def _rule(head: str, conditions: Sequence[str]) -> str:
    return f"{head} :-\n    " + ",\n    ".join(conditions) + "."
