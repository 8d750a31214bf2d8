"""Which form each control belongs to."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Mapping
from contextlib import suppress
from html.parser import HTMLParser

from htmlql.facts.reading.html.controls import owner
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.markup import Markup

CONTROLS = ("input", "select", "textarea", "button")


def owners_of(markup: Markup, forms: list[Element], controls: list[Element]) -> list[Element | None]:
    found = [owner(control) for control in controls]
    if forms and any(form is None for form in found):
        # `<table><form><tr>` leaves an empty form in the tree. A browser still gives it the controls
        # written before `</form>`, and only the source can tell which those are.
        source = _OpenForms(markup.text)
        for place, control in enumerate(controls):
            written = source.forms[_signature(control.tag, control.attributes)]
            number = written.popleft() if written else None
            if found[place] is None and number is not None and number < len(forms):
                found[place] = forms[number]
    for place, control in enumerate(controls):
        if "form" in control.attributes:
            named = markup.by_id(control.attributes["form"] or "")
            found[place] = named if named is not None and named.tag == "form" else None
    return found


class _OpenForms(HTMLParser):
    """For each control in the source, the number of the form that had been opened and not yet closed."""

    CDATA_CONTENT_ELEMENTS = ("script", "style", "textarea", "title", "template", "iframe", "noframes", "xmp")  # type: ignore[misc]

    def __init__(self, text: str) -> None:
        super().__init__()
        self.forms: dict[tuple[str | None, ...], deque[int | None]] = defaultdict(deque)
        self._open: int | None = None
        self._count = 0
        # Some versions of Python assert on a malformed `<![`.
        with suppress(AssertionError):
            self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "form" and self._open is None:
            self._open = self._count
            self._count += 1
        elif tag in CONTROLS:
            self.forms[_signature(tag, dict(reversed(attrs)))].append(self._open)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)

    def handle_endtag(self, tag: str) -> None:
        if tag == "form":
            self._open = None


def _signature(tag: str | None, attributes: Mapping[str, str | None]) -> tuple[str | None, ...]:
    return tag, *(attributes.get(name) or "" for name in ("name", "type", "id"))
