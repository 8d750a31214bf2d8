"""The rules that notice where a page's records are not as they were on the sample pages."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from htmlql.facts.reading.locators.oll import Locator
from htmlql.facts.reading.locators.oll.syntax import ANY, EACH, TAG, WORDS, PathStep, exactly
from htmlql.sites.locating.readings import ByLocator
from htmlql.sites.wrappers.adjusting import DISAGREEMENT
from htmlql.sites.wrappers.listing import Rows
from htmlql.sites.wrappers.rows_rule import Taken, first_of, in_rows, rows_rule, taken_ways
from htmlql.translator import build
from htmlql.translator.build import ANYTHING, condition, constant, group, regex, variable
from htmlql.translator.syntax import Node
from htmlql.translator.unparse import unparse

ROW_WARNING, ROW_DOUBT, FILLED = "row-warning", "row-doubt", "filled"
"""The learned checks have results of their own, so that `repair` can tell them from a person's."""
_ADVICE = ": give one of those as another example"


def checked_rows(rows: Rows) -> str:
    """The rule for rows, with its checks before it, since a run shows the last rule's result."""
    taken = taken_ways(rows)
    unlike = [*_gaps(rows), *_failed_trims(rows, taken), *_other_forms(rows), *_repeats(rows)]
    blocks = [
        "# Records unlike those it was learned from. If they may lack a field, take it off the list.",
        *unlike,
        *_left_out(rows),
        _passed_on(ROW_WARNING, "warning"),
    ]
    if doubts := [*_clashes(rows, taken), *_moved_columns(rows)]:
        blocks += ["", "# Records in which ways disagree.", *doubts, _passed_on(ROW_DOUBT, DISAGREEMENT)]
    return "\n".join([*blocks, "", rows_rule(rows)])


def _passed_on(result: str, check: str) -> str:
    """The rule that copies a result into one that a run reports."""
    return f"{check} : {{$Why => {{$U}}}} :- {result} : {{$Why => {{$U}}}}."


def _check(result: str, message: str, *conditions: Node) -> str:
    return unparse(build.rule(result + " : {$Why => {$U}}.", *conditions, Why=constant(message, False)))


def _of_fields(fault: str, names: Sequence[str], conditions: str) -> str:
    """A warning about each field `$F`, of these names, that meets the conditions."""
    text = ROW_WARNING + " : {concat($F, $Fault) => {$U}} :- $F in $Names, " + conditions
    return unparse(build.rule(text, Fault=constant(fault), Names=group(*map(constant, names))))


def _gaps(rows: Rows) -> Iterator[str]:
    yield FILLED + " : {$U => {$F}} :- rows : {{Url => $U, $F => {$V}}}, $V != null."
    filled = FILLED + " : {$U => {$F}}"
    names = [field.name for field in rows.fields]
    yield _of_fields(" is missing from every record", names, "rows : {{Url => $U}}, not " + filled)
    if rows.habits.everywhere:
        gap = "rows : {{Url => $U, $F => null}}, " + filled
        yield _of_fields(" is missing from some records" + _ADVICE, rows.habits.everywhere, gap)


def _repeats(rows: Rows) -> Iterator[str]:
    """Warns of two equal fields: where a record lacks a part, a position leads to the next field's value."""
    if rows.habits.distinct and rows.fields[1:]:
        same = "rows : {{Url => $U, $F => $V, $G => $V}}, $F != $G, $V != null"
        yield _of_fields(" has another field's value in some records" + _ADVICE, rows.habits.distinct, same)


def _failed_trims(rows: Rows, taken: Sequence[Taken]) -> Iterator[str]:
    """Warns where an optional field has a text, but its trim leaves nothing of it."""
    for field in rows.fields:
        own = [each for each in taken if each.field is field and not each.rule.is_check]
        is_trimmed = any(rule.way.cut.keep for rule in field.rules) and not any(
            each.conditions for each in own
        )
        if is_trimmed and not field.many and field.name not in rows.habits.everywhere:
            yield _check(
                ROW_WARNING,
                f"{field.name} is null in rows whose text is unlike the examples{_ADVICE}",
                *in_rows(rows, own),
                condition("$Text != null", Text=first_of([each.source for each in own])),
                condition("$Value = null", Value=first_of([each.value for each in own])),
            )


def _other_forms(rows: Rows) -> Iterator[str]:
    for name, form in rows.habits.forms.items():
        if name in rows.habits.one_word:
            # Every word must have the form, so that `24-7, 24-8` passes, and `24-7 (2 MB)` does not.
            form = rf"^(?>\S*?(?:{form})\S*(?: |$))+$"
        yield _check(
            ROW_WARNING,
            f"{name} is unlike the examples in some records{_ADVICE}",
            condition("rows : {{Url => $U, $Name => $V}}", Name=constant(name)),
            condition("$V != null"),
            condition("match($V, $Form) = null", Form=regex(form)),
        )


def _left_out(rows: Rows) -> Iterator[str]:
    if rows.locator and rows.witness:
        block, step, form = rows.witness
        anywhere, inside = (ByLocator(Locator((*each.steps, step))) for each in (block, rows.locator))
        sign = variable("X")
        yield _check(
            ROW_WARNING,
            "some records seem to be built otherwise, and are left out" + _ADVICE,
            condition("rows : {{Url => $U}}"),
            condition("$U : {$Any, not $Read}", Any=anywhere.pattern(sign), Read=inside.pattern(sign)),
            *([condition("match($X, $Form) != null", Form=regex(form))] if form else []),
        )


def _clashes(rows: Rows, taken: Sequence[Taken]) -> Iterator[str]:
    """Doubts a record whose two ways differ, unless one value is part of the other, as a link of a cell."""
    for other in (each for each in taken if each.rule.is_compared):
        first = next(each for each in taken if each.field is other.field)
        yield _check(
            ROW_DOUBT,
            f"two ways to {other.field.name} give different values in some records",
            *in_rows(rows, [first, other]),
            *first.conditions,
            *other.conditions,
            condition("$A = $Value", Value=first.value),
            condition("$B = $Value", Value=other.value),
            *map(condition, ("$A != null", "$B != null", "not $A in $B", "not $B in $A")),
        )


def _moved_columns(rows: Rows) -> Iterator[str]:
    if rows.headings:
        row = PathStep(".", True, rows.headings.row.tag)
        for name, (number, words) in rows.headings.columns.items():
            checks = (exactly(TAG, rows.headings.row.children[number - 1].tag), exactly(WORDS, words))
            anywhere, there = (
                ByLocator(Locator((row, PathStep(".", False, ANY, (), pick, checks))))
                for pick in (EACH, number)
            )
            yield _check(
                ROW_DOUBT,
                f"{name} is read from column {number}, which no longer has its heading",
                condition("rows : {{Url => $U}}"),
                condition(
                    "$U : {$Any, not $There}", Any=anywhere.pattern(ANYTHING), There=there.pattern(ANYTHING)
                ),
            )
