"""How a picked value goes into a head, so that its column holds what a reader sees."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from htmlql.facts.model.objects import Link, Number, Object, text_of
from htmlql.facts.predicates.functions.lines import lines
from htmlql.facts.reading.html.tags import children
from htmlql.sites.patterns.columns import cell_of
from htmlql.sites.patterns.elements import folded_text, ids_of
from htmlql.sites.patterns.picks import Pick, PickGroup
from htmlql.sites.patterns.rows import lineage
from htmlql.sites.patterns.targets import Target
from htmlql.sites.patterns.writer import PatternWriter
from htmlql.translator import build
from htmlql.translator.syntax import Node

Form = Literal["object", "text", "words"]
_EXPRESSIONS = {"object": "$X", "text": "text($X)", "words": 'join(lines($X), " ")'}


class Field(NamedTuple):
    title: str
    """The heading of its column, or its label. Empty if it has neither."""
    form: Form
    expression: Node


def field_for(writer: PatternWriter, group: PickGroup, pick: Pick) -> Field:
    name, target = pick
    form = _form(writer.taken(target), writer.values(group)[name])
    value = expression(form, name)
    title = "" if target.is_address else cell.heading if (cell := cell_of(target)) else target.label
    if not cell_of(target) and title in (text_of(each.target.value) for each in group.picks):
        title = ""  # A term above its definition is one record's own.
    title = title or _aria_heading(target)
    return Field(title, form, build.term("[$Each]", Each=value) if name in group.lists else value)


def _aria_heading(target: Target) -> str:
    """The column's heading, in a table that is made of other elements with ARIA roles."""
    roles = {each.attributes.get("role"): each for each in reversed(lineage(target))}
    cell, table = roles.get("cell") or roles.get("gridcell"), roles.get("table") or roles.get("grid")
    if not (cell and cell.parent and table and target.page.markup) or target.is_address:
        return ""
    cells, headings = ids_of(children(cell.parent)), target.page.markup.select(table, "[role=columnheader]")
    return folded_text(headings[cells.index(cell.mem_id)]) if len(cells) == len(headings) else ""


def _form(target: Target, values: Iterable[Object]) -> Form:
    """Whether to give the value as it is, as its text, or as its text without the names of pictures.

    `values` are what the pattern gave: cells of one column may be texts, links, or lines with a flag.
    """
    composite = [value for value in values if not isinstance(value, str | Number | None)]
    is_picture = isinstance(target.value, Link) and target.page.view.objects[target.node - 1] == "Image"
    if (
        not composite
        or target.page.markup is None
        or is_picture
        or (target.value and not lines(target.value))
    ):
        return "object"
    has_pictures = any(
        " ".join(map(text_of, lines(each))).split() != text_of(each).split() for each in composite
    )
    return "words" if has_pictures else "text"


def expression(form: Form, name: str) -> Node:
    return build.term(_EXPRESSIONS[form], X=build.variable(name))
