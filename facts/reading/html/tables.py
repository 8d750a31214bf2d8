"""A table as items: its caption and titles, over its rows."""

from __future__ import annotations

from htmlql.facts.model.objects import Object
from htmlql.facts.reading.document import PartialTable
from htmlql.facts.reading.html.base_reader import BaseReader
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.grid import row_groups
from htmlql.facts.reading.html.layout_tables import plain_pairs, read_rows
from htmlql.facts.reading.html.outline import Item, fold, fold_labels, objects_of, under
from htmlql.facts.reading.html.tags import children


def read_table(reader: BaseReader, node: Element) -> None:
    captions = [reader.title(child) for child in children(node) if child.tag == "caption"]
    titles, items = table_rows(reader, node)
    for name, joint in reversed(captions + titles):
        if name != "":
            items = [under(name, fold(items), joint)]
    reader.items += items


def table_rows(reader: BaseReader, node: Element) -> tuple[list[tuple[Object, str]], list[Item]]:
    """For a table, a group of rows or one row: the names in its title rows, and the items of the others."""
    groups = row_groups(node) if node.tag == "table" else [node]
    if len(groups) == 1 and groups[0].tag == "tbody" and (pairs := plain_pairs(reader, groups[0])):
        reader.slots += 2 * len(pairs)
        return [], pairs
    # Most of today's pages have no other kind of table, and start sooner without these.
    from htmlql.facts.reading.html.headings import lay_out
    from htmlql.facts.reading.html.records import Records
    from htmlql.facts.reading.html.table_doubts import missing_rows

    slots, emphasis = reader.slots, reader.emphasis
    reader.slots = reader.emphasis = 0
    layout = lay_out(reader, groups)
    names = [reader.title(row[0].node) for row in layout.titles]
    if layout.headings:
        items = [item for part in (layout, *layout.later) for item in Records(reader, part).items()]
        if items and (doubts := missing_rows("", node, layout)):
            reader.markup.partial_tables.append(PartialTable(objects_of(items), doubts))
    else:
        labels = reader.lone_labels
        items = read_rows(reader, layout.grid)
        if reader.lone_labels > labels and len(items) > 1:
            items = fold_labels(items)
            reader.lone_labels = labels
    reader.slots += slots
    reader.emphasis = emphasis
    return names, items
