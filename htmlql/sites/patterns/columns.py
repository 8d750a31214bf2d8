"""Cells under column headings, and fields of the records in a data file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from htmlql.facts.model.objects import Attributed, List, Object, labels_of, members, text_of
from htmlql.facts.predicates.tree import NO_PARENT, Tree
from htmlql.facts.reading.html.tags import ancestors
from htmlql.sites.locating.table_rows import headings_of, is_field, is_picture, is_record
from htmlql.sites.locating.template import LONGEST_LABEL
from htmlql.sites.patterns.candidates import VARIABLE, by_path, named
from htmlql.sites.patterns.picks import Pick
from htmlql.sites.patterns.sample import Sample
from htmlql.sites.patterns.targets import Target
from htmlql.translator import build
from htmlql.translator.build import ANYTHING, NOWHERE, anywhere, group, pair
from htmlql.translator.syntax import Group, Maybe, Neighbours, Node, Variable

Path = tuple[int, ...]
"""The number of a record's field, then of each field inside it. The row's own heading has none."""
_WORDED_LINK = build.pattern("{not Image => $}<$X>")


class Cell(NamedTuple):
    target: Target
    """The whole cell, or a link's address in it."""
    record: int
    """The node of its row."""
    path: Path
    core: Node
    """What matches the cell."""
    heading: str

    @property
    def columns(self) -> tuple[Object, ...]:
        """The headings of its table, by which two cells are known to be of one."""
        return headings_of(self.target.page.view.objects[self.record], self.target.page.markup is None)

    def row_count(self) -> int:
        """The rows beside its own, and those of the page's other tables with the same headings."""
        view, columns = self.target.page.view, self.columns
        own = view.parents[self.record]
        is_data = self.target.page.markup is None
        return sum(
            headings_of(value, is_data) == columns or (is_data and view.parents[node] == own)
            for node in view.inside(self.target.page.root)
            if is_record(value := view.objects[node], is_data)
            and (is_data or _is_one_of_rows(view, node, False))
        )


def cell_of(target: Target) -> Cell | None:
    """The cell under a column heading, or the field of a data file's record, that the target is in."""
    page, view = target.page, target.page.view
    element = target.element
    if (
        target.located
        or target.is_named_link
        or (element and not {"td", "th", "tr"} & {e.tag for e in (element, *ancestors(element))})
    ):
        return None
    is_data = page.markup is None
    for node in _lineage(view, target.node):
        fields = _fields_up(view, node, is_data)
        if fields and _is_one_of_rows(view, record := view.parents[fields[0]], is_data):
            cell = view.ends[node + 1]
            path = tuple(view.member(_holder(view, field)).index(field) for field in fields)
            *above, own = (text_of(view.objects[field + 1]) for field in fields)
            # A long text above the headings is the table's title or a note.
            heading = " ".join([*(each for each in above if len(each) <= LONGEST_LABEL), own]).strip()
            break
        if not is_data and _heads_a_row(view, node) and target.node in view.inside(node + 1):
            cell, record, path, heading = node + 1, view.ends[node + 1], (), ""
            break
    else:
        return None
    if target.is_address:
        return Cell(target, record, path, _link_in(view, cell, target), heading)
    if target.is_text or target.node not in view.inside(cell):
        return Cell(Target.whole(page, cell), record, path, VARIABLE, heading)
    return Cell(target, record, path, _within(view, cell, target), heading)


def cell_parts(picks: Sequence[Pick]) -> list[Pick]:
    """The picks by their own elements and not by their columns, if two texts are in one cell. Else empty."""
    cells = {name: cell for name, target in picks if target.is_text and (cell := cell_of(target))}
    nodes = [cell.target.node for cell in cells.values()]
    parts = []
    for name, target in picks if len(set(nodes)) < len(nodes) else ():
        own = cells[name].target if name in cells and nodes.count(cells[name].target.node) == 1 else target
        element = own.element if name in cells else None
        parts.append(Pick(name, Target.of_element(target.page, element) if element else target))
    return parts


def table_pattern(sample: Sample, cells: Sequence[tuple[str, Cell]]) -> Node | None:
    """The plainest pattern that gives the table's rows and no others, or else the nearest to that."""
    # Every row has its cells, but not every cell has a link, so a link comes last and is optional.
    cells = sorted(cells, key=lambda each: each[1].target.is_address)
    names, first = [name for name, _ in cells], cells[0][1]
    best, fewest, count = None, float("inf"), first.row_count()
    for pattern in _row_patterns(cells):
        matches = sample.matches(first.target.page, pattern, names)
        if any(text_of(match[0]) == text_of(first.target.value) for match in matches):
            if (faults := abs(len(matches) - count)) < fewest:
                best, fewest = pattern, faults
            if not faults:
                break
    return best


def _row_patterns(cells: Sequence[tuple[str, Cell]]) -> Iterator[Node]:
    """Patterns for the page that bind each cell to its name, the plainest first."""
    first = cells[0][1]
    view = first.target.page.view
    record = view.objects[first.record]
    cores = [(cell.path, named(cell.core, name)) for name, cell in cells]
    fields = [(path, core) for path, core in cores if path] or [((0,), ANYTHING)]
    # Other tables may have the same first column; a further heading tells this one from them.
    others = [[((number,), ANYTHING)] for number in range(len(members(record)))]
    forms = [
        (fields, True),
        (fields, False),
        *((fields + other, False) for other in others[:4] + others[4:][-1:]),
    ]
    rows = [_of_record(record, each, is_optional) for each, is_optional in forms]
    if row_heading := next((core for path, core in cores if not path), None):
        rows = [pair(row_heading, each) for each in rows]
    elif len(fields) == 1 and isinstance(rows[0], Group):
        yield group(anywhere(rows[0].members[0]))
    if (
        not row_heading
        and view.parents[first.record] == first.target.page.root
        and not first.target.page.markup
    ):
        yield group(rows[0])
    yield from (group(anywhere(each)) for each in rows)
    if not row_heading and first.target.page.markup and all(path[1:] for path, _ in fields):
        # Tables with the same columns may each have a title of their own above those.
        stacks = {path[0]: members(record)[path[0]] for path, _ in fields}
        parts = [
            pair(ANYTHING, _of_record(stack.value, [(p[1:], c) for p, c in fields if p[0] == number], False))
            for number, stack in stacks.items()
            if isinstance(stack, Attributed)
        ]
        yield group(anywhere(group(*parts)))
    for node in _lineage(view, first.record):
        if isinstance(above := view.objects[node], Attributed) and labels_of(above):
            yield group(anywhere(pair(labels_of(above)[0], anywhere(rows[0]))))


def _of_record(record: Object, cores: Sequence[tuple[Path, Node]], later_are_optional: bool) -> Node:
    """By headings. Where a row has a heading twice, by the fields' order around one that it has once."""
    fields = [field for field in members(record) if isinstance(field, Attributed)]
    wanted: dict[int, list[Node]] = {}
    for number in dict.fromkeys(path[0] for path, _ in cores):
        own = [(path[1:], core) for path, core in cores if path[0] == number]
        below = [each for each in own if each[0]]
        wanted[number] = [_of_record(fields[number].value, below, False)] if below else [c for _, c in own]
    names = [_unique_name(field, fields) for field in fields]
    if all(names[number] is not None for number in wanted):
        pairs = [pair(names[number] or "", core) for number, own in wanted.items() for core in own]
        return group(pairs[0], *(Maybe(NOWHERE, each) if later_are_optional else each for each in pairs[1:]))
    inner = {number: _all_of(own) for number, own in wanted.items()}
    known = [number for number, name in enumerate(names) if name]
    anchor = min(known, key=lambda number: abs(number - min(inner))) if known else None
    span = [0, len(fields) - 1] if anchor is None else [anchor, *inner]
    run = []
    for number in range(min(span), max(span) + 1):
        name = ANYTHING if names[number] is None else build.constant(names[number])
        run.append(pair(name, inner.get(number, ANYTHING)) if number in (anchor, *inner) else ANYTHING)
    return Neighbours(NOWHERE, tuple(run))


def _all_of(cores: Sequence[Node]) -> Node:
    """One cell may be wanted whole, and for the address of its link."""
    first, *rest = sorted(cores, key=lambda core: not isinstance(core, Variable))
    if rest and isinstance(first, Variable):
        return build.pattern("($Whole ~ $Part)", Whole=first, Part=_all_of(rest))
    return group(first, *rest) if rest else first


def _unique_name(field: Attributed, fields: Sequence[Attributed]) -> str | None:
    """A label of the field that no other field of its row has."""
    others = {label for other in fields if other is not field for label in labels_of(other)}
    # A footnote beside a heading is numbered otherwise on the next page.
    labels = sorted(labels_of(field), key=lambda label: "[" in label)
    return next((label for label in labels if label not in others), None)


def _link_in(view: Tree, cell: int, link: Target) -> Node:
    """The pattern for a link in its cell. It passes over a linked picture, such as a flag beside a name."""
    if link.node != cell and view.parents[link.node] != cell:
        return _within(view, cell, link)
    return link.core if isinstance(view.objects[link.node + 1], Attributed) else _WORDED_LINK


def _within(view: Tree, cell: int, target: Target) -> Node:
    alone = Tree()
    alone.add(view.objects[cell])
    return by_path(alone, target.node - cell, target.core)


def _lineage(view: Tree, node: int) -> Iterator[int]:
    while node != NO_PARENT:
        yield node
        node = view.parents[node]


def _holder(view: Tree, field: int) -> int:
    """The list of which a field is a member. A lone field under a heading is its own."""
    parent = view.parents[field]
    return parent if isinstance(view.objects[parent], List) else field


def _fields_up(view: Tree, field: int, is_data: bool) -> list[int]:
    """The field, after the stacked headings above it. Empty if it is no field of a record."""
    fields: list[int] = []
    while field != NO_PARENT and is_field(view.objects[field], is_data):
        fields.insert(0, field)
        holder = _holder(view, field) if view.parents[field] != NO_PARENT else field
        if holder != field and _is_one_of_rows(view, holder, is_data):
            return fields
        if not is_data and is_picture(view.objects[field]):
            break
        field = view.parents[holder]
        if field != NO_PARENT and view.value(field) != holder:
            break
    return []


def _is_one_of_rows(view: Tree, record: int, is_data: bool) -> bool:
    parent = view.parents[record]
    if parent == NO_PARENT or not is_record(view.objects[record], is_data):
        return False
    holder = view.objects[parent]
    if not isinstance(holder, Attributed):
        return True
    if not is_data:
        return holder.joint is not None
    # In XML, each record stands under the name of its element.
    beside = () if view.parents[parent] == NO_PARENT else members(view.objects[view.parents[parent]])
    return sum(isinstance(each, Attributed) and each.attribute == holder.attribute for each in beside) > 1


def _heads_a_row(view: Tree, node: int) -> bool:
    value = view.objects[node]
    return isinstance(value, Attributed) and value.joint is not None and is_record(value.value, False)
