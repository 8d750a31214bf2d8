"""Records that are the rows of a table, read by its column headings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from htmlql.facts.model.objects import Attributed, List, Object, text_of
from htmlql.sites.locating.candidates import addresses_in, cells_of
from htmlql.sites.locating.indexed_page import Page, spans
from htmlql.sites.locating.readings import ByLabel, FieldScope
from htmlql.sites.locating.rows import MOST_PAGES, MOST_ROWS
from htmlql.sites.locating.table_rows import is_record
from htmlql.sites.locating.template import Template
from htmlql.sites.wrappers.habits import habits_of
from htmlql.sites.wrappers.listing import Example, Rows, field_names, field_of, texts_taken


def by_headings(template: Template, examples: Sequence[Example], lists: set[str]) -> Rows | None:
    scopes = [FieldScope(page, row=row) for page in template.pages[:MOST_PAGES] for row in _table_rows(page)]
    homes: list[FieldScope] = []
    for example in examples:
        fitting = (
            s for s in scopes if s.page is example.page and s not in homes and _row_has(s.row, example)
        )
        homes += islice(fitting, 1)
    if len(homes) < len(examples):
        return None
    cells = cells_of(homes[0].row)
    headings = {names for names, cell in cells if any(spans(v, text_of(cell)) for v in examples[0].values)}
    scopes = [scope for scope in scopes if headings <= {names for names, _ in cells_of(scope.row)}]
    tried = list(dict.fromkeys(homes + scopes[: MOST_PAGES * MOST_ROWS]))
    fields = [field_of(template, tried, homes, examples, name, lists) for name in field_names(examples)]
    readings = [rule.way.reading for field in fields for rule in field.rules]
    whole = [reading._replace(part="whole") for reading in readings if isinstance(reading, ByLabel)]
    # A heading that two columns share cannot tell them apart.
    if not all(field.rules for field in fields) or any(len(reading.hits(homes[0])) != 1 for reading in whole):
        return None
    read_in = [{f.name: texts for f in fields if (texts := texts_taken(scope, f))} for scope in scopes]
    return Rows(None, fields, {}, habits=habits_of(fields, read_in, [each.record for each in examples]))


def _table_rows(page: Page) -> Iterator[List]:
    """Rows under column headings; in data, any list of attributed objects."""
    is_data = page.markup is not page.content

    def search(value: Object) -> Iterator[List]:
        if isinstance(value, Attributed):
            yield from search(value.value)
        elif isinstance(value, List):
            # A title that spans all columns heads only its own table, so the row is what stands under it.
            is_titled = len(value) == 1 and not is_data and len(list(cells_of(value))) > 2
            if value is not page.value and is_record(value, is_data) and not is_titled:
                yield value
            for member in value:
                yield from search(member)

    return search(page.value)


def _row_has(row: Object, example: Example) -> bool:
    texts = [text for _, cell in cells_of(row) for text in (text_of(cell), *addresses_in(cell))]
    return all(any(spans(value, text) for text in texts) for value in example.values)
