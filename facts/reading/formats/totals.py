"""Finding the rows of a table that add up other rows."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

from htmlql.facts.model.objects import Object, Total, text_of
from htmlql.facts.reading.formats.figures import is_figure

_WORDS = (
    r"(?:grand |sub[- ]?)?(?:totals?|totale?|totaal|totalt)|sum|summe|gesamt(?:summe)?|insgesamt|summa|suma"
    r"|razem|celkem|toplam|yhteensä|i alt|итого|всего|合計|合计|总计|總計|합계"
)
_starts_like_total = re.compile(rf"(?i)(?:{_WORDS})\b").match
_is_called_total = re.compile(rf"(?i)(?:{_WORDS})\s*:?").fullmatch
_LEAST_ROWS_ADDED = 2
_LONGEST_FIGURE = 40

_Cells = Iterable[tuple[int, Object]]
"""Of one row, each with its column."""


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

    start = 0
    for number, values in enumerate(rows):
        label, is_last = values[0], number == len(rows) - 1
        if is_last:
            label = next((text for text in map(text_of, values) if text and not is_figure(text)), "")
        is_named = isinstance(label, str) and _starts_like_total(label) is not None
        # With no name, it takes a row that is set apart from the others, in a foot or by a blank first cell.
        if not is_named and not (is_last and (values[0] == "" or is_in_foot(number))):
            continue
        for first in {start, 0} if is_last else {start}:
            if _adds_up(str(label) if is_named else "", placed(number), map(placed, range(first, number))):
                values[:] = [
                    Total(each) if type(each) is str and is_figure(each) else each for each in values
                ]
        start = number + 1


def _adds_up(name: str, total: _Cells, above: Iterable[_Cells]) -> bool:
    is_named = bool(name)
    columns: dict[int, list[Decimal]] = {}
    for cells in above:
        for column, part in cells:
            if type(part) is not Total and (amount := _amount(part)) is not None:
                columns.setdefault(column, []).append(amount)
    for column, value in total:
        amounts = columns.get(column, [])
        if len(amounts) >= _LEAST_ROWS_ADDED + (not is_named) and (whole := _amount(value)):
            if abs(sum(amounts) - whole) <= is_named * abs(whole) / 200:
                return True
            if _is_called_total(name) and whole > max(amounts) and 2 * whole > sum(amounts):
                return True
    return False


def _amount(value: Object) -> Decimal | None:
    """In whichever way the column marks decimals, provided that it has at most two."""
    if not isinstance(value, str) or len(value) > _LONGEST_FIGURE or not is_figure(value):
        return None
    digits = re.search(r"(\d[\d.,' ]*?)(?:[.,](\d{1,2}))?(?![\d.,' ]*\d)", value)
    if digits is None:
        return None
    amount = Decimal(re.sub(r"\D", "", digits[1]) + "." + (digits[2] or "0"))
    return -amount if re.search("[-−–(]", value[: digits.start()]) else amount
