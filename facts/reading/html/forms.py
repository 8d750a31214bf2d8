"""Forms and their controls as objects."""

from __future__ import annotations

from htmlql.facts.model.objects import Attributed, List, Object
from htmlql.facts.reading.html.base_reader import BaseReader
from htmlql.facts.reading.html.controls import (
    BUTTONS,
    CHOICES,
    control_type,
    option_label,
    option_value,
    owner,
)
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.outline import fold, value_of
from htmlql.facts.reading.html.tags import Attributes, descendants
from htmlql.facts.reading.html.text import clean, join_preformatted

FORM_NAMES = frozenset(
    ("Form", "Text Field", "Text Area", "Radio Buttons", "Check Boxes", "Menu")
    + ("Label", "Name", "Type", "Value", "Options", "Selected")
)
"""The attributes that forms add to a page."""


def read_form(reader: BaseReader, node: Element) -> None:
    outer = reader.taken, reader.filters_text, reader.in_form
    enter_form(reader, node)
    items = fold(reader.contents(node))
    reader.taken, reader.filters_text, reader.in_form = outer
    if items:
        reader.items.append(Attributed("Form", value_of(items), None))


def enter_form(reader: BaseReader, form: Element) -> None:
    reader.taken = reader.markup.controls(form).taken
    reader.filters_text = reader.filters_text or bool(reader.taken)
    reader.in_form = True


def is_implied(button: Attributes) -> bool:
    return (button.get("type") or "submit").lower() != "button"


def read_control(reader: BaseReader, node: Element) -> None:
    kind = control_type(node)
    if kind in BUTTONS or (kind == "hidden" and not reader.in_form):
        return
    if kind in CHOICES and node.mem_id in reader.markup.controls(owner(node)).followers:
        return
    # One inside a heading comes just before it, and leaves the heading's name plain.
    reader.end_line()
    reader.items.append(control_object(reader, node))


def control_object(reader: BaseReader, node: Element) -> Attributed:
    kind = control_type(node)
    attributes = node.attributes
    controls = reader.markup.controls(owner(node))
    label = controls.labels.get(node.mem_id, "")
    name = attributes.get("name") or ""

    def fields(element: Element, **values: Object) -> List:
        return List(
            Attributed(key, reader.sourced(value, element) if isinstance(value, str) else value, None)
            for key, value in values.items()
        )

    def option(element: Element, label: str, value: str, chosen: str) -> List:
        selected = {"Selected": "yes"} if chosen in element.attributes else {}
        return fields(element, Label=label, Value=value, **selected)

    if kind in CHOICES:
        group = controls.groups.get(node.mem_id, [node])
        options = List(
            option(member, controls.labels.get(member.mem_id, ""), _choice_value(member), "checked")
            for member in group
        )
        label = controls.group_labels.get(group[0].mem_id, "")
        title = "Radio Buttons" if kind == "radio" else "Check Boxes"
        return Attributed(title, fields(node, Label=label, Name=name, Options=options), None)
    if node.tag == "select":
        entries = (entry for entry in descendants(node) if entry.tag == "option")
        options = List(
            option(entry, option_label(entry), option_value(entry), "selected") for entry in entries
        )
        return Attributed("Menu", fields(node, Label=label, Name=name, Options=options), None)
    if node.tag == "textarea":
        value = join_preformatted([node.text()])
        return Attributed("Text Area", fields(node, Label=label, Name=name, Value=value), None)
    written = attributes.get("type") or "text"
    value = clean(attributes.get("value") or "")
    return Attributed("Text Field", fields(node, Label=label, Name=name, Type=written, Value=value), None)


def _choice_value(control: Element) -> str:
    return control.attributes.get("value", "on") or ""
