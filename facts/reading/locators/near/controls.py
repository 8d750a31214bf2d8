"""A wording among controls: a field's label has a value, and an entry of a menu has none."""

from __future__ import annotations

import re

from htmlql.facts.reading.html.controls import option_label
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.html.tags import descendants, is_unseen
from htmlql.facts.reading.html.text import clean
from htmlql.facts.reading.locators.near.lines import CONTROLS, shows_value
from htmlql.facts.reading.locators.near.nodes import CELLS, is_same, nearest, path_to
from htmlql.facts.reading.locators.near.wordings import Wording

_END_OF_SCALE = "(?:low|high|new|old)(?:est)?"
_IS_DIRECTION = re.compile(
    rf"(?i)\(?(?:{_END_OF_SCALE}\W+(?:(?:to\W+)?{_END_OF_SCALE}|first)|[az]\W+(?:to\W+)?[az]|(?:a|de)scending)\W*"
).fullmatch
_IS_SORT_CLASS = re.compile(r"(?:(?<![a-zA-Z])s|S)ort(?:by|ing|er)?(?![a-z])").search


def is_in_menu(wording: Wording, value: Element) -> bool:
    """Whether both the wording and its value are links or buttons, as in `Home  Delivery  Returns`."""
    own, other = path_to(wording.line.node_at(wording.start), None), path_to(value, None)
    control, next_control = nearest(own, ("a", "button")), nearest(other, ("a", "button"))
    if wording.has_colon or control is None or next_control is None or is_same(control, next_control):
        return False
    cell = nearest(own, CELLS)
    is_label_cell = cell is not None and cell.tag in ("th", "dt") and not is_same(cell, nearest(other, CELLS))
    return control.tag == next_control.tag and not is_label_cell


def is_order(wording: Wording) -> bool:
    """Whether it is a choice of how to sort, as `Price: Low to High`. Classes tell that in any language."""
    line = wording.line
    if _IS_DIRECTION(line.text, wording.value_start):
        return True
    own, other = (path_to(line.node_at(at), None)[1:6] for at in (wording.start, wording.value_start))
    is_one_choice = is_same(*(nearest(path, ("a", "button", "label", "li")) for path in (own, other)))
    if not is_one_choice or nearest(own, CELLS) or re.search(r"(?i)sort|\d", line.text):
        return False
    return any(_IS_SORT_CLASS(each.attributes.get("class") or "") for each in own)


def labelled_by(markup: Markup, wording: Wording, scope: Element) -> Element | None:
    """The field that a `label` names, unless the label shows a value in an element of its own."""
    line = wording.line
    node = line.node_at(wording.start)
    label = nearest(path_to(node, scope), ("label",))
    field = markup.by_id(name) if label and (name := label.attributes.get("for")) else None
    if label is None or field is None or field.tag not in CONTROLS or not shows_value(field):
        return None
    if wording.start != line.start or any(map(is_unseen, path := path_to(field, scope))):
        return None
    value = line.node_at(min(wording.value_start, len(line.text) - 1))
    is_shown = not is_same(value, node) and is_same(label, nearest(path_to(value, scope), ("label",)))
    is_shown = is_shown and wording.value_start < len(line.text)
    return field if is_same(path[-1].parent, scope) and not is_shown else None


def shown_in(control: Element) -> str:
    """What is typed in a field, or chosen in a menu."""
    if control.tag != "select":
        return clean(control.text() or control.attributes.get("value") or "")
    options = [each for each in descendants(control) if each.tag == "option"]
    chosen = [each for each in options if "selected" in each.attributes] or options[:1]
    return ", ".join(map(option_label, chosen))
