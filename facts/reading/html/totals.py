"""Finding the rows of a table that add up other rows."""

from __future__ import annotations

import re
from decimal import Decimal
from itertools import islice

from htmlql.facts.model.objects import Object, Total, text_of
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.figures import is_figure
from htmlql.facts.reading.html.grid import Row
from htmlql.facts.reading.html.tags import ancestors

_WORDS = (
    r"(?:grand |sub[- ]?)?(?:totals?|totale?|totaal|totalt)|sum|summe|gesamt(?:summe)?|insgesamt|summa|suma"
    r"|razem|celkem|toplam|yhteensä|i alt|итого|всего|合計|合计|总计|總計|합계"
)
_starts_like_total = re.compile(rf"(?i)(?:{_WORDS})\b").match
_is_called_total = re.compile(rf"(?i)(?:{_WORDS})\s*:?").fullmatch
_LEAST_ROWS_ADDED = 2
_LONGEST_FIGURE = 40

_ReadRow = tuple[Row, list[Object]]


def mark_totals(rows: list[_ReadRow]) -> None:
    """Makes the figures of each totals row `Total`s. A name alone is not enough: Total is a company too."""
    start = 0
    for number, (_, values) in enumerate(rows):
        label = values[0]
        if number == len(rows) - 1:
            label = next((text for text in map(text_of, values) if text and not is_figure(text)), "")
        elif not (isinstance(label, str) and _starts_like_total(label)):
            continue
        parts = (rows[start:number], rows[:number]) if number == len(rows) - 1 else (rows[start:number],)
        if any(_adds_up(str(label), rows[number], above) for above in parts):
            values[:] = [Total(each) if type(each) is str and is_figure(each) else each for each in values]
        start = number + 1


def _adds_up(label: str, total: _ReadRow, above: list[_ReadRow]) -> bool:
    row, values = total
    is_named = _starts_like_total(label) is not None
    # With no name, it takes a row that is set apart from the others, in a foot or by a blank first cell.
    is_set_apart = values[0] == "" or _is_in_foot(row[0].node)
    if not is_named and not is_set_apart:
        return False
    columns: dict[int, list[Decimal]] = {}
    for cells, parts in above:
        for cell, part in zip(cells, parts, strict=True):
            if type(part) is not Total and (amount := _amount(part)) is not None:
                columns.setdefault(cell.column, []).append(amount)
    for cell, value in zip(row, values, strict=True):
        amounts = columns.get(cell.column, [])
        if len(amounts) >= _LEAST_ROWS_ADDED + (not is_named) and (whole := _amount(value)):
            if abs(sum(amounts) - whole) <= is_named * abs(whole) / 200:
                return True
            if _is_called_total(label) and whole > max(amounts) and 2 * whole > sum(amounts):
                return True
    return False


def _is_in_foot(cell: Element) -> bool:
    return any(above.tag == "tfoot" for above in islice(ancestors(cell), 2))


def _amount(value: Object) -> Decimal | None:
    """In whichever way the column marks decimals, provided that it has at most two."""
    if not isinstance(value, str) or len(value) > _LONGEST_FIGURE or not is_figure(value):
        return None
    digits = re.search(r"(\d[\d.,' ]*?)(?:[.,](\d{1,2}))?(?![\d.,' ]*\d)", value)
    if digits is None:
        return None
    amount = Decimal(re.sub(r"\D", "", digits[1]) + "." + (digits[2] or "0"))
    return -amount if re.search("[-−–(]", value[: digits.start()]) else amount
