"""Learning one record for each repeated row or card, from the values of one or two."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from htmlql.facts.reading.locators.oll import Locator, Node
from htmlql.facts.reading.locators.oll.syntax import TEXT
from htmlql.sites.locating.heading_rows import Headings, headings_over
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.places import places_of
from htmlql.sites.locating.proposals import forms_of
from htmlql.sites.locating.readings import ByLabel, FieldScope
from htmlql.sites.locating.rows import MOST_PAGES, MOST_ROWS, has_row_spans, weighed_rows
from htmlql.sites.locating.runs import Hops, are_alike, counts_once, loose_runs, part_of, regular_run, widened
from htmlql.sites.locating.template import Template
from htmlql.sites.locating.traits import is_named
from htmlql.sites.wrappers.fields import Field
from htmlql.sites.wrappers.habits import Record, Required, habits_of, may_shift, required_fields
from htmlql.sites.wrappers.intruders import intruders_among, lacked_by
from htmlql.sites.wrappers.left_out import find_witness
from htmlql.sites.wrappers.listing import Example, Rows, field_names, field_of, texts_taken
from htmlql.sites.wrappers.second_ways import with_steadier_way
from htmlql.sites.wrappers.table_records import by_headings


def learn_rows(template: Template, examples: Sequence[Example], lists: set[str]) -> Rows | None:
    """By a table's headings if possible, else by the markup. `lists` are the fields with several values."""
    if not all(example.values for example in examples):
        return None
    columns = by_headings(template, examples, lists)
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


def _by_markup(template: Template, examples: Sequence[Example], lists: set[str]) -> Rows | None:
    found = located_rows(template, examples)
    return found and with_fields(template, examples, found[1], lists, found[0])


def located_rows(template: Template, examples: Sequence[Example]) -> tuple[Rows, list[Node]] | None:
    """The rows, as yet without fields, and the one that holds each example."""

    def best(trials: Iterable[tuple[float, Locator, Hops]]) -> tuple[Rows, list[Node]] | None:
        for _, locator, hops in sorted(trials, key=lambda trial: -trial[0]):
            homes = _example_rows(examples, locator, hops)
            if homes and all(counts_once(page, locator) for page in template.pages[:MOST_PAGES]):
                return Rows(locator, [], hops), homes
        return None

    fullest = max(examples, key=lambda example: len(example.record))
    blocks = best(_in_blocks(template, fullest))
    page = examples[0].page
    holders = page.find(blocks[0].locator) if blocks and blocks[0].locator else []
    if blocks and not any(child.tag == "br" for holder in holders for child in holder.children):
        return blocks
    flow = best(_in_flow(template, examples, len(fullest.record)))
    return flow if flow and (not blocks or _are_lines(page, holders, *flow)) else blocks


def _are_lines(page: Page, blocks: Sequence[Node], rows: Rows, homes: Sequence[Node]) -> bool:
    """Whether blocks, such as a paragraph for each day, hold several records that read like the example."""
    assert rows.locator
    own, holders = page.find(rows.locator), set(blocks)
    lines = [row for row in own if row.parent in holders and are_alike(page, rows.hops, row, homes[0])]
    return 5 * len(lines) >= 4 * len(own) and len(lines) >= 1.5 * len({row.parent for row in lines})


def _in_blocks(template: Template, example: Example) -> Iterator[tuple[float, Locator, Hops]]:
    """Scored locators for rows like the elements that hold the whole example."""
    for block in blocks_of(example)[:3]:
        run = regular_run(block, example.places(block))
        shown = [nodes[0] for nodes in example.places(block).values() if nodes and not run]
        holders = [node.parent or node if node.tag == TEXT else node for node in shown]
        for node in [run.first] if run else [block, *block.ancestors()[:-1]][:4]:
            for merit, locator in weighed_rows(template, example.page, node, holders):
                yield (merit, widened(example.page, run, locator), run.hops) if run else (merit, locator, {})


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
        block = block if places[1:] else _row_of_column(example.page, block) or block
        found[block] = example.page.size(block)
    return sorted(found, key=found.__getitem__)


def _row_of_column(page: Page, node: Node) -> Node | None:
    """The table's row, if the node fills a cell that is unlike another: cells are then no records."""
    cell = forms_of(page, node, page.search.root)[0]
    others = (each for each in cell.parent.children if page.size(each)) if cell.parent else ()
    return cell.parent if cell.tag == "td" and not all(are_alike(page, {}, cell, o) for o in others) else None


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
    intruders = set() if rows.hops else intruders_among(every, first, homes[0]) - set(own)
    every = [row for row in every if row not in intruders]
    blanks = [FieldScope(*row) for row in sorted(intruders, key=lambda row: row[1].rank)[:MOST_ROWS]]
    tried = dict.fromkeys(own + every[:: 1 + len(every) // (3 * MOST_ROWS)])
    fields = []
    read_in: dict[tuple[Page, Node], dict[str, tuple[str, ...]]] = {key: {} for key in every}
    found_in: dict[str, dict[tuple[Page, Node], FieldScope]] = {}
    for name in field_names(examples):
        parts = {(page, row): part_of(page, row, rows.hops.get(name, ())) for page, row in [*own, *every]}
        scopes = found_in[name] = {key: FieldScope(key[0], part) for key, part in parts.items() if part}
        here = [scopes[key] for key in tried if key in scopes]
        known = [scopes.get(key) for key in own]
        field = field_of(template, here, known, examples, name, lists)
        if any(texts_taken(blank, field) for blank in blanks):
            # Taught that the intruders lack it, it may get a rule that passes them over at no loss.
            lacking = [*examples, *(Example(blank.page, {name: []}) for blank in blanks)]
            strict = field_of(template, [*here, *blanks], [*known, *blanks], lacking, name, lists)
            if all(texts_taken(scope, strict) == texts_taken(scope, field) for scope in here):
                field = strict
        if not (rows.hops or headings or field.many) and first.record.get(name):
            field = field._replace(rules=with_steadier_way(field.rules, here))
        fields.append(field)
        for key in read_in.keys() & scopes.keys():
            if texts := texts_taken(scopes[key], fields[-1]):
                read_in[key][name] = texts
    taught = [each.record for each in examples]
    labelled = [field.name for field in fields if field.rules and field.main_way.reading.label]
    required = [] if lists else required_fields(list(read_in.values()), taught, _ends(read_in), labelled)
    required = required or lacked_by(blanks, fields, read_in.values())
    records = {key: read for key, read in read_in.items() if read and _has(read, required)}
    sample = [FieldScope(page, row) for page, row in tried]
    loose = [field.name for field in fields if may_shift(field, fields, sample)]
    habits = habits_of(fields, list(records.values()), taught, loose)
    found = sum(page is first.page for page, _ in records)
    rows = rows._replace(fields=fields, found=found, required=required, habits=habits)
    if len(required) == 1:
        needed = (field for field in fields if field.name in required[0])
        strays = ((f, at) for f in needed for key, at in found_in[f.name].items() if key not in records)
        hits = (hit for field, at in strays for rule in field.rules for hit in rule.way.reading.hits(at))
        rows = rows._replace(texts_suffice=not any(hit.text for hit in hits))
    if not rows.hops and rows.locator:
        rows = rows._replace(
            witness=find_witness(template, first.page, homes[0], rows.locator, fields, habits.forms)
        )
    return _with_headings(rows, first.page, headings) if headings else rows


def _has(record: Record, required: Required) -> bool:
    return not any(set(names).isdisjoint(record) for names in required)


def _ends(read_in: Mapping[tuple[Page, Node], Record]) -> list[Record]:
    """Of each table, the first and last row that gives anything. Of other rows, such a one that is a link."""
    filled = (key for key, record in read_in.items() if record)
    runs = (list(run) for _, run in groupby(filled, lambda key: key[1].parent))
    ends = (key for run in runs if run[2:] for key in (run[0], run[-1]))
    return [read_in[page, row] for page, row in ends if row.tag == "tr" or _is_bare_link(row)]


def _is_bare_link(row: Node) -> bool:
    """As `Back to top` is. A card with nothing but a name has more markup."""
    inner = row.children[0].children if [each.tag for each in row.children] == ["a"] else []
    return [each.tag for each in inner] == [TEXT]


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
