"""`json` and `html`: a text read as a document, within the limits that hold for pages."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from htmlql.facts.errors import PageError
from htmlql.facts.model.objects import Attributed, Line, List, Number, Object, text_of
from htmlql.facts.predicates.functions.addresses import base_address
from htmlql.facts.predicates.functions.function import NotComputable, NotInThisText, Partial
from htmlql.facts.reading.document import ReadSettings

if TYPE_CHECKING:
    from htmlql.facts.reading.html.markup import Markup


def json(settings: ReadSettings, value: Object, name: Object = "") -> Object:
    from htmlql.facts.reading.formats.nuxt_data import is_flattened, unflattened
    from htmlql.facts.reading.formats.script_data import NoData, from_script, values_named

    sought = text_of(name).strip()
    if is_flattened(value):
        with _page_faults():
            value = unflattened(value, settings.limits)
    if _is_data(value):
        for found in values_named(value, sought) if sought else [value]:
            return found
        raise NotInThisText(f"it gives no data to {sought}")
    gaps: list[str] = []
    try:
        data = from_script(_within_limit(value, settings), sought, settings.limits, gaps)
    except PageError as fault:
        raise (NotInThisText if sought and isinstance(fault, NoData) else NotComputable)(str(fault)) from None
    if gaps:
        raise Partial(data, gaps[0])
    return data


def _is_data(value: Object) -> bool:
    """Whether the value is data already, as that of a script whose type is JSON is."""
    if not isinstance(value, List) or isinstance(value, Line):
        return False
    # Markup gives no numbers, only texts.
    return Number in map(type, value) or all(isinstance(member, Attributed | List) for member in value)


def html(settings: ReadSettings, value: Object, base: Object = None) -> Object:
    with _page_faults():
        return markup_of(settings, value, base).convert()


def markup_of(settings: ReadSettings, value: Object, base: Object = None) -> Markup:
    """Without a base, anchors stay as written. Raises `NotComputable`."""
    from htmlql.facts.reading.html.markup import Markup

    with _page_faults():
        text = as_page(_within_limit(value, settings))
        return Markup(text, None if base is None else base_address(base), settings)


def as_page(markup: str) -> str:
    """An API often sends rows without their table, and a parser would drop their tags."""
    has_rows = re.match(r"(?is)(?:\s|<!--.*?-->)*+<t(?:[rdh]|head|body|foot)[\s>]", markup)
    return f"<table>{markup}</table>" if has_rows else markup


def _within_limit(value: Object, settings: ReadSettings) -> str:
    text = text_of(value)
    if len(text) > settings.limits.max_bytes:
        raise PageError(f"it is larger than {settings.limits.max_bytes} bytes (--max-bytes)")
    return text


@contextmanager
def _page_faults() -> Iterator[None]:
    try:
        yield
    except PageError as fault:
        raise NotComputable(str(fault)) from None
