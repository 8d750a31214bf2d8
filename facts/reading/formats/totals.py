"""Finding the rows of a table that add up other rows."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from operator import itemgetter

from htmlql.facts.model.objects import Object, Total, text_of
from htmlql.facts.reading.formats.figures import is_figure
from htmlql.facts.regexes import LazyRegex

_WORDS = (
    r"(?:grand |sub[- ]?)?(?:totals?|totale?|totaal|totalt)|sum|summe|gesamt(?:summe|ergebnis|betrag)?"
    r"|insgesamt|summa|suma|razem|celkem|toplam|yhteensä|i alt|итого|всего|合計|合计|总计|總計|합계"
)
_LINE_LIKE_TOTAL = LazyRegex(rf"(?i)\n(?:{_WORDS})\b")
_is_called_total = LazyRegex(rf"(?i)(?:{_WORDS})\s*:?").fullmatch
_may_be_total = LazyRegex(r"(?i)(?:all|overall|combined|altogether|world|ensemble|alle|[Σ∑])(?!\w)").match
_LEAST_ROWS_ADDED = 2
_LONGEST_FIGURE = 40

_Cells = Iterable[tuple[int, Object]]
"""The cells of one row, each with its column."""


def mark_totals(
    rows: Sequence[list[Object]],
    columns_of: Callable[[int], Iterable[int]] | None = None,
    is_in_foot: Callable[[int], bool] = lambda _: False,
) -> None:
    """Makes the figures of each totals row `Total`s. A name alone is not enough: Total is a company too.

    The two functions take a row's index. `columns_of` is for a table in which cells span columns.
    """

    def placed(number: int) -> _Cells:
        values = rows[number]
        return zip(columns_of(number), values, strict=True) if columns_of else enumerate(values)

    def mark(number: int, name: str, parts: range) -> None:
        if _adds_up(name, placed(number), map(placed, parts), is_last=number == last):
            rows[number][:] = [
                Total(each) if type(each) is str and is_figure(each) else each for each in rows[number]
            ]

    start, last = 0, len(rows) - 1
    for number in range(len(rows)) if last < 1 or _may_name_a_total(rows) else (0, last):
        values = rows[number]
        label = values[0]
        if number == last or label == "":
            label = next((text for text in map(text_of, values) if text and not is_figure(text)), "")
        name = label if isinstance(label, str) and _is_like_total(label) else ""
        # With no such name, it takes a row that is set apart from the others.
        is_apart = number in (0, last) and _may_be_total(text_of(label))
        if not (name or is_apart or (number == last and (values[0] == "" or is_in_foot(number)))):
            continue
        if not number:
            mark(number, name, range(1, len(rows)))
        for first in {start, 0} if number == last else {start}:
            mark(number, name, range(first, number))
        start = number + 1


def _may_name_a_total(rows: Sequence[list[Object]]) -> bool:
    """One search of all labels, which spares most tables a look at each row."""
    labels = [label if isinstance(label, str) else "-" for label in map(itemgetter(0), rows)]
    lines = "\n" + "\n".join(labels)
    return "" in labels or "total" in lines.lower() or bool(_LINE_LIKE_TOTAL.search(lines))


def _is_like_total(label: str) -> bool:
    """`Total due`, or `North Total` as a spreadsheet names a group's."""
    return bool(_LINE_LIKE_TOTAL.match(f"\n{label}")) or label[-7:].rstrip(":s").lower().endswith("total")


def _adds_up(name: str, total: _Cells, parts: Iterable[_Cells], is_last: bool) -> bool:
    is_named, is_called_total = bool(name), bool(_is_called_total(name))
    columns: dict[int, list[Decimal]] = {}
    for cells in parts:
        for column, part in cells:
            if type(part) is not Total and (amount := _amount(part)) is not None:
                columns.setdefault(column, []).append(amount)
    for column, value in total:
        amounts = columns.get(column, [])
        if not amounts or not (whole := _amount(value)):
            continue
        if len(amounts) >= _LEAST_ROWS_ADDED + (not is_named):
            if abs(sum(amounts) - whole) <= is_named * abs(whole) / 200:
                return True
            # Tax or a discount may stand between. At the end of a table, the name counts for more.
            share = whole / (sum(amounts) or whole)
            if is_called_total and whole > max(amounts) and not 0 < share <= (0.5 if is_last else 0.8):
                return True
    return False


def _amount(value: Object) -> Decimal | None:
    """A figure's value. A point or a comma is the decimal mark only before one or two last digits."""
    if not isinstance(value, str) or len(value) > _LONGEST_FIGURE or not is_figure(value):
        return None
    digits = re.search(r"(\d[\d.,' ]*?)(?:[.,](\d{1,2}))?(?![\d.,' ]*\d)", value)
    if digits is None:
        return None
    amount = Decimal(re.sub(r"\D", "", digits[1]) + "." + (digits[2] or "0"))
    return -amount if re.search("[-−–(]", value[: digits.start()]) else amount
