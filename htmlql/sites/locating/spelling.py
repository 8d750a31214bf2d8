"""A text that someone typed, and that the page has in another spelling or not at all."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable

from htmlql.facts.errors import UsageError, nearest
from htmlql.facts.model.notation import quote
from htmlql.facts.model.objects import (
    Attributed,
    Link,
    List,
    Object,
    text_of,
)
from htmlql.sites.locating.indexed_page import Page

_TYPOGRAPHY = str.maketrans("‘’“”„–—‐−⁄×", '\'\'"""----/x')


def spelling_of(page: Page, text: str) -> str | None:
    """The page's own text, where `text` is that but for spaces and typography: `1/2` for `½`."""
    wanted = _typed(text)
    sizes = range(len(wanted) // 2, 2 * len(wanted) + 1)
    texts = (page.search.contents(node) for node in page.search.nodes if 0 < page.size(node) < 30)
    return next((each for each in texts if len(each) in sizes and _typed(each) == wanted), None)


def absent(page: Page, text: str, what: str) -> UsageError:
    """The error for a text that the page does not show."""
    texts = sorted({*map(page.search.contents, page.wordy), *_leaves(page.value)})
    near = nearest(text, texts, 3, 0.5)
    near += sorted((each for each in texts if text.casefold() in each.casefold()), key=len)[:3]
    listed = "".join(f"\n  {quote(each[:120])}" for each in dict.fromkeys(near))
    advice = f"; the nearest texts are:{listed}" if near else ", nor is anything like it"
    return UsageError(f"{what} {quote(text)} is not on {page.name}{advice}")


def _typed(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).split())


def _leaves(value: Object) -> Iterable[str]:
    if isinstance(value, List):
        return (leaf for member in value for leaf in _leaves(member))
    if isinstance(value, Attributed):
        return (*_leaves(value.attribute), *_leaves(value.value))
    return _leaves(value.label) if isinstance(value, Link) else (text_of(value),)
