"""Learning one record for each repeated row or card, from the values of one or two."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from htmlql.facts.model.objects import Attributed, List, Object, text_of
from htmlql.facts.reading.locators.oll import Locator, Node
from htmlql.facts.reading.locators.oll.syntax import TEXT
from htmlql.sites.locating.candidates import addresses_in
from htmlql.sites.locating.contest import first_values
from htmlql.sites.locating.indexed_page import Page, spans
from htmlql.sites.locating.readings import ByLabel, FieldScope, cells_of, is_named
from htmlql.sites.locating.rows import MOST_PAGES, MOST_ROWS, has_row_spans, weighed_rows
from htmlql.sites.locating.template import Template
from htmlql.sites.locating.ways import places_of
from htmlql.sites.wrappers.column_headings import Headings, headings_over
from htmlql.sites.wrappers.fields import Field, learn_field
from htmlql.sites.wrappers.habits import Habits, Record, habits_of, may_shift, required_fields
from htmlql.sites.wrappers.left_out import Witness, find_witness
from htmlql.sites.wrappers.runs import Hops, Places, counts_once, loose_runs, part_of, regular_run
from htmlql.sites.wrappers.second_ways import with_neighbour


class Example(NamedTuple):
    """The values of one record, and the page that has it."""

    page: Page
    record: Record

    @property
    def values(self) -> list[str]:
        return [value for values in self.record.values() for value in values]

    def places(self, inside: Node | None = None) -> Places:
        firsts = {name: values[0] for name, values in self.record.items() if values}
        return {name: [each.node for each in places_of(self.page, v, inside)] for name, v in firsts.items()}


class Rows(NamedTuple):
    """What was learned about a listing. In this module, a *home* is the row that holds an example."""

    locator: Locator | None
    """None for the rows of a table that are known by its column headings."""
    fields: list[Field]
    hops: Hops
    found: int = 0
    """How many records the locator finds on the first example's page."""
    required: Sequence[str] = ()
    """Where the locator also finds things that are no records, they show by lacking one of these fields."""
    habits: Habits = Habits()
    headings: Headings | None = None
    heading_text: tuple[str, str] | None = None
    """A field, and what it reads in the row of headings if the locator finds that too."""
    witness: Witness | None = None


def learn_rows(template: Template, examples: Sequence[Example], lists: set[str]) -> Rows | None:
    """By a table's headings if possible, else by the markup. `lists` are the fields with several values."""
    if not all(example.values for example in examples):
        return None
    columns = _by_columns(template, examples, lists)
    if columns and _reads_addresses(columns) and not has_row_spans(examples[0].page.search.nodes):
        # A second link in a cell would repeat its row. Where a cell spans rows, though, positions mislead.
        return _by_markup(template, examples, lists) or columns
    if columns and not _splits_cells(columns):
        return columns
    # Where a cell holds several values, an element of its own is safer for each than a trim.
    marked = _by_markup(template, examples, lists)
    return marked if not columns or (marked and _trims(marked) < _trims(columns)) else columns


def _splits_cells(rows: Rows) -> bool:
    """Whether two fields come from one column."""
    headings = [field.main_way.reading.label for field in rows.fields if not _is_address(field)]
    return len(set(headings)) < len(headings)


def _reads_addresses(rows: Rows) -> bool:
    return any(map(_is_address, rows.fields))


def _is_address(field: Field) -> bool:
    reading = field.main_way.reading
    return isinstance(reading, ByLabel) and reading.part == "addresses"


def _trims(rows: Rows) -> int:
    """How many fields are cut out of a longer text, or not found."""
    return sum(not field.rules or field.main_way.cut.cost > 0 for field in rows.fields)


def _by_columns(template: Template, examples: Sequence[Example], lists: set[str]) -> Rows | None:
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
    fields = [_field(template, tried, homes, examples, name, lists) for name in _names(examples)]
    readings = [rule.way.reading for field in fields for rule in field.rules]
    whole = [reading._replace(part="whole") for reading in readings if isinstance(reading, ByLabel)]
    # A heading that two columns share cannot tell them apart.
    if not all(field.rules for field in fields) or any(len(reading.hits(homes[0])) != 1 for reading in whole):
        return None
    read_in = [{f.name: texts for f in fields if (texts := _texts_taken(scope, f))} for scope in scopes]
    return Rows(None, fields, {}, habits=habits_of(fields, read_in, [each.record for each in examples]))


def _table_rows(page: Page) -> Iterator[List]:
    """Rows under column headings; in data, any list of attributed objects."""
    is_data = page.markup is not page.content

    def is_cell(member: Object) -> bool:
        return isinstance(member, Attributed) and (is_data or member.joint is None)

    def search(value: Object) -> Iterator[List]:
        if isinstance(value, Attributed):
            yield from search(value.value)
        elif isinstance(value, List):
            # A title that spans all columns heads only its own table, so the row is what stands under it.
            is_titled = len(value) == 1 and not is_data and len(list(cells_of(value))) > 2
            if value and value is not page.value and all(map(is_cell, value)) and not is_titled:
                yield value
            for member in value:
                yield from search(member)

    return search(page.value)


def _row_has(row: Object, example: Example) -> bool:
    texts = [text for _, cell in cells_of(row) for text in (text_of(cell), *addresses_in(cell))]
    return all(any(spans(value, text) for text in texts) for value in example.values)


def _by_markup(template: Template, examples: Sequence[Example], lists: set[str]) -> Rows | None:
    found = located_rows(template, examples)
    return found and with_fields(template, examples, found[1], lists, found[0])


def located_rows(template: Template, examples: Sequence[Example]) -> tuple[Rows, list[Node]] | None:
    """The rows, as yet without fields, and the one that holds each example."""
    fullest = max(examples, key=lambda example: len(example.record))
    for trials in (_in_blocks(template, fullest), _in_flow(template, examples, len(fullest.record))):
        for _, locator, hops in sorted(trials, key=lambda trial: -trial[0]):
            homes = _example_rows(examples, locator, hops)
            if homes and all(counts_once(page, locator) for page in template.pages[:MOST_PAGES]):
                return Rows(locator, [], hops), homes
    return None


def _in_blocks(template: Template, example: Example) -> Iterator[tuple[float, Locator, Hops]]:
    """Scored locators for rows like the elements that hold the whole example."""
    for block in blocks_of(example)[:3]:
        run = regular_run(block, example.places(block))
        shown = [nodes[0] for nodes in example.places(block).values() if nodes and not run]
        holders = [node.parent or node if node.tag == TEXT else node for node in shown]
        for node in [run.first] if run else [block, *block.ancestors()[:-1]][:4]:
            for merit, locator in weighed_rows(template, example.page, node, holders):
                yield merit, locator, run.hops if run else {}


def _in_flow(
    template: Template, examples: Sequence[Example], fields: int
) -> Iterator[tuple[float, Locator, Hops]]:
    """Scored locators for records in flowing text, from each example that has all the fields."""
    for example in examples:
        if len(example.record) == fields:
            yield from loose_runs(template, example.page, example.places())


def blocks_of(example: Example) -> list[Node]:
    """The smallest elements that hold all of a record's values, smallest first."""
    places = [[place.node for place in places_of(example.page, value)] for value in example.values]
    found = {}
    for node in min(places, key=len)[:50]:
        outers = node.ancestors() if node.tag == TEXT else [node, *node.ancestors()]
        block = next(outer for outer in outers if all(any(map(outer.holds, nodes)) for nodes in places))
        found[block] = example.page.size(block)
    return sorted(found, key=found.__getitem__)


def _example_rows(examples: Sequence[Example], locator: Locator, hops: Hops) -> list[Node]:
    """The row that holds each example. Empty if any example has none."""
    homes: list[Node] = []
    for page, record in examples:
        wanted = [
            (hops.get(name, ()), [place.node for place in places_of(page, value)])
            for name, values in record.items()
            for value in values
        ]
        found = page.find(locator)
        # A comment holds the values of its replies too, so the inner of two rows is tried first.
        for row in found if hops else sorted(found, key=lambda row: (row.end, -row.rank)):
            parts = ((part_of(page, row, steps), nodes) for steps, nodes in wanted)
            if row not in homes and all(part and any(map(part.holds, nodes)) for part, nodes in parts):
                homes.append(row)
                break
        else:
            return []
    return homes


def with_fields(
    template: Template,
    examples: Sequence[Example],
    homes: list[Node],
    lists: set[str],
    rows: Rows,
    others: Collection[Node | None] = (),
) -> Rows:
    """Learns the rows' fields and checks. `others` are matches of the locator that are no records."""
    assert rows.locator
    every = [(page, row) for page in template.pages[:MOST_PAGES] for row in page.find(rows.locator)]
    every = [(page, row) for page, row in every if row not in others]
    own = [(example.page, home) for example, home in zip(examples, homes, strict=True)]
    first = examples[0]
    headings = None
    if not rows.hops:
        headings = headings_over(first.page, first.page.find(rows.locator), homes[0], first.places(homes[0]))
    if headings:
        title = first.page.search.contents(headings.row)
        every = [(page, row) for page, row in every if page.search.contents(row) != title]
    tried = dict.fromkeys(own + every[:: 1 + len(every) // (3 * MOST_ROWS)])
    fields = []
    read_in: dict[tuple[Page, Node], dict[str, tuple[str, ...]]] = {key: {} for key in every}
    for name in _names(examples):
        parts = {(page, row): part_of(page, row, rows.hops.get(name, ())) for page, row in [*own, *every]}
        scopes = {key: FieldScope(key[0], part) for key, part in parts.items() if part}
        here = [scopes[key] for key in tried if key in scopes]
        field = _field(template, here, [scopes.get(key) for key in own], examples, name, lists)
        if not (rows.hops or headings or field.many) and first.record.get(name):
            field = field._replace(rules=with_neighbour(field.rules, here))
        fields.append(field)
        for key in read_in.keys() & scopes.keys():
            if texts := _texts_taken(scopes[key], fields[-1]):
                read_in[key][name] = texts
    taught = [each.record for each in examples]
    required = [] if lists else required_fields(list(read_in.values()), taught, _table_ends(read_in))
    records = {key: texts for key, texts in read_in.items() if texts and set(required) <= set(texts)}
    sample = [FieldScope(page, row) for page, row in tried]
    loose = [field.name for field in fields if may_shift(field, fields, sample)]
    habits = habits_of(fields, list(records.values()), taught, loose)
    found = sum(page is first.page for page, _ in records)
    rows = rows._replace(fields=fields, found=found, required=required, habits=habits)
    if not rows.hops and rows.locator:
        rows = rows._replace(
            witness=find_witness(template, first.page, homes[0], rows.locator, fields, habits.forms)
        )
    return _with_headings(rows, first.page, headings) if headings else rows


def _table_ends(read_in: Mapping[tuple[Page, Node], Record]) -> list[Record]:
    """Of each table, the first and the last row from which anything is read."""
    rows = ((row, record) for (_, row), record in read_in.items() if record and row.tag == "tr")
    tables = ([record for _, record in run] for _, run in groupby(rows, lambda pair: pair[0].parent))
    return [record for table in tables if table[2:] for record in (table[0], table[-1])]


def _with_headings(rows: Rows, page: Page, headings: Headings) -> Rows:
    """Notes the column of each field that is read by position, so that a moved column is noticed."""
    assert rows.locator
    fields, columns, read = [], {}, []
    for field in rows.fields:
        if field.rules and field.name in headings.columns:
            reading = field.rules[0].way.reading
            if not reading.label and not is_named(reading):
                columns[field.name] = headings.columns[field.name]
            read += [
                (field.name, hit.text) for hit in reading.hits(FieldScope(page, headings.row)) if hit.text
            ]
            wording = [headings.columns[field.name][1], *field.memory.wording]
            field = field._replace(memory=field.memory._replace(wording=wording))
        fields.append(field)
    text = next(iter(read), None) if headings.row in page.find(rows.locator) else None
    return rows._replace(fields=fields, headings=headings._replace(columns=columns), heading_text=text)


def _field(
    template: Template,
    scopes: Sequence[FieldScope],
    homes: Sequence[FieldScope | None],
    examples: Sequence[Example],
    name: str,
    lists: set[str],
) -> Field:
    pairs = zip(homes, examples, strict=True)
    wanted = {home: example.record[name] for home, example in pairs if home and name in example.record}
    return learn_field(template, scopes, name, wanted, name in lists)


def _names(examples: Sequence[Example]) -> list[str]:
    return list(dict.fromkeys(name for example in examples for name in example.record))


def _texts_taken(scope: FieldScope, field: Field) -> tuple[str, ...]:
    return () if field.many else tuple(first_values(field.rules, scope))
