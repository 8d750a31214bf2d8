"""The controls of a form, and the labels by which a reader knows them."""

from __future__ import annotations

from itertools import dropwhile, islice
from typing import Protocol
from weakref import proxy

from htmlql.facts.limits import Limits
from htmlql.facts.reading.document import PartialTable
from htmlql.facts.reading.html.control_labels import AROUND_A_LABEL, has_heading_row, nodes_from, own_text
from htmlql.facts.reading.html.element import TEXT, Element
from htmlql.facts.reading.html.labels import could_be_label
from htmlql.facts.reading.html.tags import (
    ANCHOR,
    BUTTON,
    CONTROL,
    FORM,
    HEADING,
    KINDS,
    Nearest,
    ancestors,
    breaks_lines,
    descendants,
    is_unseen,
)
from htmlql.facts.reading.html.text import clean

BUTTONS = ("submit", "reset", "image", "button")
CHOICES = ("radio", "checkbox")


class ReadablePage(Protocol):
    """What the converter asks of a `Markup`."""

    root: Element
    limits: Limits
    partial_tables: list[PartialTable]

    @property
    def body(self) -> Element | None: ...
    @property
    def is_spreadsheet(self) -> bool: ...
    def address(self, reference: str) -> str: ...
    def select(self, element: Element | None, css: str) -> list[Element]: ...
    def tagged(self, tag: str) -> list[Element]: ...
    def rank(self, element: Element) -> int: ...
    def by_id(self, name: str) -> Element | None: ...
    def controls(self, form: Element | None) -> Controls: ...


def control_label(markup: ReadablePage, element: Element) -> str:
    """The label of a field or a menu, or of one radio button or check box."""
    return markup.controls(owner(element)).labels.get(element.mem_id, "")


def group_label(markup: ReadablePage, element: Element) -> str:
    """The label of all the radio buttons or check boxes that share this one's name."""
    controls = markup.controls(owner(element))
    group = controls.groups.get(element.mem_id)
    return controls.group_labels[group[0].mem_id] if group else ""


def option_label(option: Element) -> str:
    return clean(option.attributes.get("label") or option.text())


def option_value(option: Element) -> str:
    attributes = option.attributes
    return (attributes["value"] or "") if "value" in attributes else " ".join(option.text().split())


def owner(element: Element) -> Element | None:
    return next((above for above in ancestors(element) if above.tag == "form"), None)


def control_type(element: Element) -> str:
    if element.tag != "input":
        return str(element.tag)
    return (element.attributes.get("type") or "text").strip().lower()


class Controls:
    """The controls inside one form, or those outside every form. Keys are `mem_id`s."""

    def __init__(self, markup: ReadablePage, form: Element | None) -> None:
        self.labels: dict[int, str] = {}
        self.groups: dict[int, list[Element]] = {}
        self.group_labels: dict[int, str] = {}
        """By the group's first member."""
        self.followers: set[int] = set()
        """The members of a group after the first that is seen, where the group stands."""
        self.taken: dict[int, int] = {}
        """The text nodes that the labels came from, each with its control."""
        self._markup = proxy(markup)  # A cycle would keep each parsed page alive until a collection.
        self._cell_around = Nearest(lambda above: above.tag in ("td", "th"))
        self._table_around = Nearest(lambda above: above.tag == "table")
        self._headed: dict[int, bool] = {}
        """For each table, whether it has column headings."""
        self._fieldset_around = Nearest(lambda above: above.tag == "fieldset")
        self._group_around = Nearest(lambda above: above.attributes.get("role") in ("radiogroup", "group"))
        found = markup.select(form, "input, select, textarea")
        if form is None:
            form_around = Nearest(lambda above: above.tag == "form")
            found = [control for control in found if form_around(control) is None]
        found = [control for control in found if control_type(control) not in (*BUTTONS, "hidden")]
        self._read_label_elements(form, found)
        by_name: dict[tuple[str, str | int], list[Element]] = {}
        for control in found:
            if (kind := control_type(control)) in CHOICES:
                group = by_name.setdefault((kind, control.attributes.get("name") or control.mem_id), [])
                group.append(control)
                self.groups[control.mem_id] = group
        unseen_around = Nearest(is_unseen)
        for group in by_name.values():
            self._label_choices(group)
            seen = dropwhile(lambda control: is_unseen(control) or unseen_around(control) is not None, group)
            self.followers.update(control.mem_id for control in islice(seen, 1, None))
        for control in found:
            if (members := self.groups.get(control.mem_id)) is None:
                self._label_field(control)
            elif members[0] is control and control.mem_id not in self.group_labels:
                self.group_labels[control.mem_id] = self._group_label(members)

    def _read_label_elements(self, form: Element | None, controls: list[Element]) -> None:
        by_id = {control.attributes.get("id"): control for control in reversed(controls)}
        known = {control.mem_id for control in controls}
        for label in self._markup.select(form, "label") if controls else ():
            target = label.attributes.get("for")
            inside = (node for node in descendants(label, seen_only=False) if node.mem_id in known)
            control = (by_id.get(target) if target else None) or next(inside, None)
            if control is None:
                continue
            text, nodes, has_link = own_text(label)
            if earlier := self.labels.get(control.mem_id):
                if control_type(control) not in CHOICES:
                    continue
                # A group's label is often written as one more label of its first button.
                self.group_labels[control.mem_id] = earlier
            self.labels[control.mem_id] = text
            if not has_link and not is_unseen(control):
                self._claim(nodes, control)
        for control in controls:
            if not self.labels.get(control.mem_id):
                self.labels[control.mem_id] = self._aria_label(control)

    def _claim(self, nodes: list[Element], control: Element) -> None:
        """Under column headings, a text in another cell than the control's stays that cell's value."""
        own = self._cell_around(control)
        for node in nodes:
            cell = self._cell_around(node)
            is_elsewhere = (
                cell is not None and cell.tag == "td" and (own is None or own.mem_id != cell.mem_id)
            )
            if not (is_elsewhere and self._is_under_headings(node)):
                self.taken[node.mem_id] = control.mem_id

    def _is_under_headings(self, node: Element) -> bool:
        if (table := self._table_around(node)) is None:
            return False
        if table.mem_id not in self._headed:
            self._headed[table.mem_id] = has_heading_row(table)
        return self._headed[table.mem_id]

    def _aria_label(self, element: Element) -> str:
        attributes = element.attributes
        if attributes.get("aria-label"):
            return clean(attributes["aria-label"] or "")
        named = (self._markup.by_id(name) for name in (attributes.get("aria-labelledby") or "").split())
        return " ".join(own_text(node)[0] for node in named if node is not None).strip()

    def _label_field(self, control: Element) -> None:
        if not self.labels[control.mem_id]:
            beside = "" if is_unseen(control) else self._take(control, forward=False)
            self.labels[control.mem_id] = beside or clean(control.attributes.get("placeholder") or "")

    def _label_choices(self, group: list[Element]) -> None:
        bare = [control for control in group if not self.labels[control.mem_id] and not is_unseen(control)]
        # In `Yes <input> No <input>` the last button has nothing after it.
        labels_lead = len(bare) > 1 and not self._beside(bare[-1], forward=True)[0]
        for control in bare:
            self.labels[control.mem_id] = self._take(control, forward=not labels_lead)

    def _group_label(self, group: list[Element]) -> str:
        first = group[0]
        above: Element | None = first
        while above is not None and (above := self._group_around(above)) is not None:
            if label := self._aria_label(above):
                return label
        if not is_unseen(first) and (label := self._take(first, forward=False)):
            return label
        fieldset = self._fieldset_around(first)
        if fieldset is None:
            return ""
        members = {control.mem_id for control in group}
        legend = ""
        for node in descendants(fieldset):
            if node.tag == "legend":
                legend = legend or own_text(node)[0]
            elif node.mem_id in self.labels and node.mem_id not in members:
                return ""
        return legend

    def _take(self, control: Element, *, forward: bool) -> str:
        text, nodes = self._beside(control, forward=forward)
        self._claim(nodes, control)
        return text

    def _beside(self, control: Element, *, forward: bool) -> tuple[str, list[Element]]:
        """The nearest line of text on one side, if it can be a label, and its nodes."""
        texts: list[str] = []
        nodes: list[Element] = []
        has_text = left_row = False
        # Text in or beside a column's heading names the column.
        cell = self._cell_around(control)
        if cell is not None and cell.tag == "th":
            return "", []
        for node in nodes_from(control, forward):
            tag = node.tag
            kind = KINDS.get(tag)
            if tag == TEXT:
                text = node.text_content or ""
                if node.mem_id not in self.taken:
                    texts.append(text)
                    nodes.append(node)
                    has_text = has_text or bool(text.strip().strip(AROUND_A_LABEL))
                elif text.strip() and (has_text or self.taken[node.mem_id] != control.mem_id):
                    # A group's label stands before its first button's own, but never past another's.
                    break
            elif kind == ANCHOR and "href" in node.attributes:
                return "", []
            elif kind in (CONTROL, BUTTON):
                if control_type(node) != "hidden":
                    break
            elif breaks_lines(tag):
                left_row = left_row or tag == "tr"
                if has_text or kind in (FORM, HEADING) or tag in ("legend", "fieldset", "caption", "summary"):
                    break
                if (forward and tag != "td") or (left_row and tag == "th"):
                    break
        label = clean("".join(texts if forward else reversed(texts))).strip(AROUND_A_LABEL)
        return (label, nodes) if could_be_label(label) else ("", [])
