"""Headings in the middle of a table, which give the figures below them to other periods."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain, groupby

from htmlql.facts.reading.formats.figures import has_year, is_figure, is_nil, is_year
from htmlql.facts.reading.html.grid import Cell, Row, overlap
from htmlql.facts.regexes import LazyRegex
from htmlql.facts.tuples import NamedTuple

names_unit = LazyRegex(r"(?i)\(|.*\bin (?:thousands|millions|billions)\b").match
_has_period = LazyRegex(r"(?i)\b(?:ended|ending|as (?:of|at)|FY ?'?\d\d)\b").search
_WIDEST_STEP = 10
"""Between the years of neighbouring columns."""

Texts = dict[Cell, str]
"""Each cell's text, read once."""


class Block(NamedTuple):
    headings: list[Row]
    body: list[Row]


def blocks(first: Block, left: int, texts: Texts, is_bold: Callable[[Cell], bool]) -> list[Block]:
    """The body, cut at each new set of headings. Those that only repeat the last set are dropped.

    The figures start at the column `left`.
    """
    known = {texts[cell] for cell in chain(*first.headings)}

    def over(row: Row) -> Row:
        """Its cells that stand over the figures."""
        return [cell for cell in row if cell.extent.stop > left]

    def may_be_headings(row: Row) -> bool:
        """`Maturity | 2027 | 2029` is data, so a label must be a heading's own, or the years bold."""
        names = [texts[cell] for cell in over(row)]
        if not names or (row[0].column == 0 and row[0] in over(row)):
            return False
        if any((is_figure(name) or is_nil(name)) and not is_year(name) for name in names):
            return False
        label = texts[row[0]]
        return (
            row[0] in over(row) or label in known or bool(names_unit(label)) or all(map(is_bold, over(row)))
        )

    def stands_over(run: list[Row], below: list[Row]) -> bool:
        """Whether the rows name a period, and cover most of the next row of figures."""
        dated = [cell for row in run for cell in over(row) if _is_period(texts[cell])]
        years = [int(texts[cell][:4]) for cell in dated if is_year(texts[cell])]
        if years and max(years) - min(years) > _WIDEST_STEP * (len(years) - 1):
            return False  # Subtotals such as 1998 and 2015.
        amounts = ([c for c in row[1:] if is_figure(texts[c]) or is_nil(texts[c])] for row in below)
        figures = next(filter(None, amounts), [])
        covered = sum(any(_meet(figure, cell) for cell in chain(*run)) for figure in figures)
        return bool(dated) and 2 * covered > len(figures)

    is_dated = any(map(_is_period, known))
    runs = [
        (key, list(run)) for key, run in groupby(first.body, lambda row: is_dated and may_be_headings(row))
    ]
    found = [Block(first.headings, [])]
    for number, (is_candidate, run) in enumerate(runs):
        said = {_written(row, texts) for row in found[-1].headings}
        new = [row for row in run if _written(row, texts) not in said]
        below = runs[number + 1][1] if number + 1 < len(runs) else []
        named = [row for row in run if len(row) > 1 or not names_unit(texts[row[0]])]
        if is_candidate and any(row in new for row in named) and found[-1].body and stands_over(named, below):
            found.append(Block(_completed(named, found[-1].headings, over), []))
        else:
            found[-1].body.extend(new)
    return found


def _completed(new: list[Row], old: list[Row], over: Callable[[Row], Row]) -> list[Row]:
    """One row said anew, such as the date above `Level 1 | Level 2`, leaves the other rows in force."""
    alike = [
        row for row in old if len(over(row)) == len(over(new[0])) and all(map(_meet, over(row), over(new[0])))
    ]
    if len(new) > 1 or len(alike) != 1:
        return new
    return [new[0] if row is alike[0] else row for row in old]


def _is_period(text: str) -> bool:
    return bool(has_year(text) or _has_period(text))


def _meet(one: Cell, other: Cell) -> bool:
    return overlap(one.extent, other.extent)


def _written(row: Row, texts: Texts) -> tuple[str, ...]:
    return tuple(texts[cell] for cell in row)
