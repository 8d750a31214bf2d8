"""Locales by name. Babel is slow to import, so English gets by without it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from htmlql.facts.predicates.functions.function import NotComputable

if TYPE_CHECKING:
    from babel import Locale


def locale_named(name: str) -> Locale:
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(name.replace("-", "_"))
    except (UnknownLocaleError, ValueError, TypeError):
        raise NotComputable(f'unknown locale {name!r}: use a code such as "de" or "pt_BR"') from None
