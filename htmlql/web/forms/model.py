"""A page's forms as a browser holds them before anyone types."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from htmlql.facts.reading.html.controls import (
    CHOICES,
    control_label,
    control_type,
    group_label,
    option_label,
)
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.html.tags import ancestors
from htmlql.facts.reading.html.text import clean
from htmlql.web.forms.owners import CONTROLS, owners_of
from htmlql.web.forms.values import sanitized

_UPGRADING = 'head meta[http-equiv="content-security-policy" i][content*="upgrade-insecure-requests" i]'


class Option(NamedTuple):
    label: str
    value: str
    selected: bool
    disabled: bool
    place: int
    """Its control's place in the page, which orders what is sent."""


@dataclass(eq=False)
class Field:
    """One thing to fill in: a text field, a menu, or all the radio buttons or check boxes of a name."""

    kind: str
    """An input's type, `textarea` or `select`."""
    name: str
    label: str
    place: int
    attributes: Mapping[str, str | None]
    disabled: bool
    value: str = ""
    options: list[Option] = field(default_factory=list)

    @property
    def has_options(self) -> bool:
        return self.kind in (*CHOICES, "select")

    @property
    def takes_several(self) -> bool:
        return self.kind == "checkbox" or (self.kind == "select" and "multiple" in self.attributes)


class Button(NamedTuple):
    """One that submits its form."""

    kind: str
    label: str
    name: str
    value: str
    place: int
    attributes: Mapping[str, str | None]
    disabled: bool


class Form(NamedTuple):
    attributes: Mapping[str, str | None]
    fields: list[Field]
    buttons: list[Button]
    url: str | None
    """The page's address."""
    base: str | None
    encoding: str
    """The page's."""
    upgrades: bool
    """Whether the page asks that `http` addresses be requested by `https`."""


def forms_of(markup: Markup) -> list[Form]:
    elements = markup.select(None, "form")
    upgrades = bool(markup.select(None, _UPGRADING))
    page = markup.url, markup.base, markup.encoding, upgrades
    forms = {form.mem_id: Form(form.attributes, [], [], *page) for form in elements}
    controls = markup.select(None, ", ".join(CONTROLS))
    owners = owners_of(markup, elements, controls)
    for place, (control, owner) in enumerate(zip(controls, owners, strict=True)):
        if owner is not None and not any(above.tag == "datalist" for above in ancestors(control)):
            _add(forms[owner.mem_id], markup, control, place)
    return list(forms.values())


def _add(form: Form, markup: Markup, control: Element, place: int) -> None:
    attributes = control.attributes
    kind = control_type(control)
    if control.tag == "button":
        written = (attributes.get("type") or "").lower()
        kind = written if written in ("reset", "button") else "submit"
    name = attributes.get("name") or ""
    value = attributes.get("value") or ""
    disabled = _is_disabled(markup, control)
    if kind in ("submit", "image"):
        if control.tag == "input" and kind == "submit" and "value" not in attributes:
            value = "Submit"
        label = _button_label(markup, control, value)
        form.buttons.append(Button(kind, label, name, value, place, attributes, disabled))
    elif not name or kind in ("reset", "button"):
        return
    elif kind in CHOICES:
        group = next((one for one in form.fields if (one.kind, one.name) == (kind, name)), None)
        if group is None:
            form.fields.append(
                group := Field(kind, name, group_label(markup, control), place, attributes, True)
            )
        checked = "checked" in attributes
        if checked and kind == "radio":
            group.options = [option._replace(selected=False) for option in group.options]
        value = value if "value" in attributes else "on"
        group.options.append(Option(control_label(markup, control), value, checked, disabled, place))
        group.disabled &= disabled
    else:
        made = Field(kind, name, control_label(markup, control), place, attributes, disabled)
        if kind == "select":
            made.options = _options(markup, control, made)
        else:
            made.value = control.text() if kind == "textarea" else sanitized(kind, value, attributes)
        form.fields.append(made)


def _options(markup: Markup, select: Element, menu: Field) -> list[Option]:
    options = [
        Option(
            option_label(option),
            _value_sent(option),
            "selected" in option.attributes,
            any("disabled" in node.attributes for node in (option, *_groups_around(option))),
            menu.place,
        )
        for option in markup.select(select, "option")
    ]
    if menu.takes_several:
        return options
    chosen = [index for index, option in enumerate(options) if option.selected][-1:]
    size = (menu.attributes.get("size") or "").strip()
    if not chosen and not (size.isdecimal() and float(size) > 1):
        chosen = [index for index, option in enumerate(options) if not option.disabled][:1]
    return [option._replace(selected=index in chosen) for index, option in enumerate(options)]


def _value_sent(option: Element) -> str:
    """Unlike in text that is shown, a no-break space stays one."""
    if "value" in option.attributes:
        return option.attributes["value"] or ""
    return re.sub(r"[ \t\n\f\r]+", " ", option.text()).strip(" ")


def _groups_around(option: Element) -> list[Element]:
    return [above for above in ancestors(option) if above.tag == "optgroup"]


def _is_disabled(markup: Markup, control: Element) -> bool:
    """A disabled fieldset disables all but what is in its first legend."""
    if "disabled" in control.attributes:
        return True
    inner = control
    for above in ancestors(control):
        if above.tag == "fieldset" and "disabled" in above.attributes:
            child = above.first_child
            while child is not None and child.tag != "legend":
                child = child.next
            if child is None or child.mem_id != inner.mem_id:
                return True
        inner = above
    return False


def _button_label(markup: Markup, button: Element, value: str) -> str:
    attributes = button.attributes
    seen = [attributes.get("alt"), value]
    if button.tag == "button":
        seen = [button.text(), *(image.attributes.get("alt") for image in markup.select(button, "img"))]
    texts = (clean(text or "") for text in [*seen, attributes.get("aria-label"), attributes.get("title")])
    return next(filter(None, texts), "")
