"""Finding the form that a user means, and filling it in."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

from htmlql.facts.errors import UsageError, did_you_mean, nearest
from htmlql.facts.reading.html.controls import CHOICES
from htmlql.facts.reading.html.text import clean
from htmlql.web.forms.model import Button, Field, Form, Option
from htmlql.web.forms.values import FORMATS, is_well_formed, sanitized

T = TypeVar("T")
Value: TypeAlias = str | os.PathLike[str]
"""A path is a file to upload. Only Python can give one, so no page's text can send a file away."""
Answers: TypeAlias = Sequence[tuple[str, Sequence[Value]]]

_YES = ("yes", "true", "on", "checked", "1")
_NO = ("no", "false", "off", "0", "")
_LISTED = 40


class Filled(NamedTuple):
    form: Form
    texts: dict[Field, Value]
    chosen: dict[Field, list[Option]]
    button: Button | None


def fill(forms: list[Form], answers: Answers, button: str | None) -> Filled:
    """An empty `button` presses none. Raises `UsageError`, listing what the page really has."""
    form = _choose(forms, [name for name, _ in answers], button or None)
    # Pressing Enter presses the first button.
    pressed = form.buttons if button is None else _buttons_named(form, button) if button else []
    filled = Filled(form, {}, {}, pressed[0] if pressed and not pressed[0].disabled else None)
    merged: dict[str, list[Value]] = {}
    for name, values in answers:
        merged.setdefault(name, []).extend(values)
    for name, values in merged.items():
        _answer(filled, name, values)
    return filled


def _choose(forms: list[Form], names: list[str], button: str | None) -> Form:
    if not forms:
        raise UsageError("the page has no form; if a script builds it, try --render")
    for name in names:
        if not any(_fields_named(form, name) for form in forms):
            fields = [one for form in forms for one in form.fields]
            raise UsageError(_unknown("field", name, [(_label(one), one.name) for one in fields]))
    found = [form for form in forms if all(_fields_named(form, name) for name in names)]
    if not found:
        each = "; ".join(
            _listing((_label(one), one.name) for one in form.fields) for form in forms if form.fields
        )
        raise UsageError(f"no one form has all of these fields. The forms have: {each}")
    if button is not None:
        buttons = [(one.label, one.name) for form in found for one in form.buttons if not one.disabled]
        found = [form for form in found if _buttons_named(form, button)]
        if not found:
            raise UsageError(_unknown("submit button", button, buttons))
    seen = [form for form in found if all(_fields_named(form, name)[0].kind != "hidden" for name in names)]
    found = seen or found
    # Logging in and signing up take the same fields. A search box repeated in the footer is no such choice.
    firsts = dict.fromkeys((form.buttons[0].label, form.buttons[0].name) for form in found if form.buttons)
    if button is None and len(firsts) > 1 and len({form.attributes.get("action") for form in found}) > 1:
        raise UsageError(f"{len(found)} forms have these fields, so name the button: {_listing(firsts)}")
    return found[0]


def _answer(filled: Filled, name: str, values: list[Value]) -> None:
    fields = _fields_named(filled.form, name)
    first = fields[0]
    if first.disabled:
        raise UsageError(f"the field {name!r} is disabled, so a browser would not send it")
    if len({one.name for one in fields}) > 1:
        names = ", ".join(dict.fromkeys(one.name for one in fields))
        raise UsageError(f"several fields are labelled {name!r}, so use one of their names: {names}")
    if first.kind == "file" and any(isinstance(value, str) for value in values):
        raise UsageError(f"the field {name!r} takes a file, which Session.submit sends from a pathlib.Path")
    if first.has_options:
        _choose_options(filled, first, name, [os.fspath(value) for value in values])
        return
    if len(values) > len(fields):
        raise UsageError(
            f"the field {name!r} takes {len(fields)} value{'s' * (len(fields) > 1)}, not {len(values)}"
        )
    for one, value in zip(fields, values or [""], strict=False):
        if one.kind == "file":
            filled.texts[one] = value
            continue
        text = os.fspath(value)
        if text and not is_well_formed(one.kind, text):
            raise UsageError(
                f"the field {name!r} takes a {one.kind} such as {FORMATS[one.kind][1]}, not {text!r}"
            )
        filled.texts[one] = sanitized(one.kind, text, one.attributes)


def _choose_options(filled: Filled, field: Field, name: str, texts: list[str]) -> None:
    usable = [option for option in field.options if not option.disabled]
    # One box may be named by its own label, and answered yes or no.
    boxes = usable if len(field.options) == 1 else _best(usable, name, lambda option: [option.label])
    answer = _folded("".join(texts))
    is_option = len(field.options) > 1 and name in (field.name, field.label)
    if field.kind in CHOICES and boxes and not is_option and len(texts) < 2 and answer in (*_YES, *_NO):
        before = filled.chosen.get(field, [option for option in usable if option.selected])
        others = [option for option in before if option != boxes[0]]
        ticked = answer in _YES or texts == [boxes[0].value]
        filled.chosen[field] = [*(others if field.takes_several else []), boxes[0]] if ticked else others
        return
    if len(texts) > 1 and not field.takes_several:
        raise UsageError(f"the field {name!r} takes one option, not {len(texts)}")
    filled.chosen[field] = []
    for text in texts:
        found = _best(usable, text, lambda option: [option.label, option.value])
        if not found:
            raise UsageError(
                _unknown(f"option of {name!r}", text, [(one.label, one.value) for one in usable])
            )
        filled.chosen[field].append(found[0])


def _fields_named(form: Form, name: str) -> list[Field]:
    def names(field: Field) -> list[str]:
        return [field.name, field.label, *(field.attributes.get(key) or "" for key in ("placeholder", "id"))]

    found = _best(form.fields, name, names)
    if not found:
        choices = [field for field in form.fields if field.kind in CHOICES]
        found = [field for field in choices if _best(field.options, name, lambda option: [option.label])]
    # A check box often has a hidden twin that sends "no".
    return [field for field in found if field.kind != "hidden" and not field.disabled] or found


def _buttons_named(form: Form, name: str) -> list[Button]:
    usable = [button for button in form.buttons if not button.disabled]
    return _best(usable, name, lambda one: [one.label, one.value, one.name, one.attributes.get("id") or ""])


def _best(things: list[T], wanted: str, names: Callable[[T], list[str]]) -> list[T]:
    """Exact spellings beat loose ones, and among those, earlier names beat later ones."""
    ranked: dict[tuple[bool, int], list[T]] = {}
    loose = _folded(wanted)
    for thing in things:
        for rank, name in enumerate(names(thing)):
            if name == wanted or (loose and _folded(name) == loose):
                ranked.setdefault((name != wanted, rank), []).append(thing)
    return ranked[min(ranked)] if ranked else []


def _folded(text: str) -> str:
    return clean(text).strip(" :*").casefold()


def _label(field: Field) -> str:
    return field.label or (
        field.options[0].label if field.kind in CHOICES and len(field.options) == 1 else ""
    )


def _unknown(what: str, name: str, real: list[tuple[str, str]]) -> str:
    near = nearest(name, [text for pair in real for text in pair if text])
    guess = f" ({did_you_mean(near, repr)})" if near else ""
    return f"{name!r} is no {what}{guess}. There are: {_listing(real) or 'none'}"


def _listing(pairs: Iterable[tuple[str, str]]) -> str:
    """Each label, with the name or value that stands for it."""
    texts = list(
        dict.fromkeys(
            f"{label!r} ({name!r})" if label and name and label != name else repr(label or name)
            for label, name in pairs
        )
    )
    more = f" and {len(texts) - _LISTED} more" if len(texts) > _LISTED else ""
    return ", ".join(texts[:_LISTED]) + more
