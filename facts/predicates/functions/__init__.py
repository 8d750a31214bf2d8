"""The built-in functions and operators that need nothing but their arguments."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from htmlql.facts.model.decimals import as_number, plain_number
from htmlql.facts.model.objects import text_of, unstruck_text
from htmlql.facts.predicates.functions import addresses, embedded, lists, operators, texts
from htmlql.facts.predicates.functions.function import Function, NotComputable
from htmlql.facts.predicates.functions.operators import arithmetic, compare

__all__ = ["FUNCTIONS", "Function", "NotComputable", "arithmetic", "as_number", "compare", "plain_number"]


def _late(module: str, name: str) -> Callable[..., Any]:
    """A function whose module is imported at its first call: these compile many regular expressions."""
    loaded = cache(lambda: getattr(import_module(f"{__name__}.{module}"), name))
    return lambda *arguments: loaded()(*arguments)


FUNCTIONS = {
    "text": Function(1, 1, text_of),
    "unstruck": Function(1, 1, unstruck_text),
    "lower": Function(1, 1, texts.lower),
    "upper": Function(1, 1, texts.upper),
    "length": Function(1, 1, texts.length),
    "concat": Function(1, None, texts.concat),
    "replace": Function(3, 3, texts.replace, regex_at=1, check_constants=texts.check_replacement),
    "split": Function(2, 2, texts.split, regex_at=1),
    "matches": Function(2, 2, texts.matches, regex_at=1),
    "match": Function(2, 2, texts.match, regex_at=1),
    "lines": Function(1, 1, _late("lines", "lines")),
    "join": Function(2, 2, texts.join),
    "json": Function(1, 2, embedded.json, takes_settings=True),
    "html": Function(1, 2, embedded.html, takes_settings=True),
    "number": Function(1, 2, _late("numerals", "number"), check_constants=_late("numerals", "check_locale")),
    "price": Function(1, 1, _late("prices", "price")),
    "currency": Function(1, 1, _late("prices", "currency")),
    "round": Function(1, 2, operators.rounded),
    "abs": Function(1, 1, operators.absolute),
    "date": Function(1, 2, _late("dates", "date"), check_constants=_late("dates", "check_style")),
    "nth": Function(2, 2, lists.nth),
    "union": Function(2, None, lists.union),
    "intersection": Function(2, None, lists.intersection),
    "difference": Function(2, None, lists.difference),
    "coalesce": Function(1, None, lists.coalesce, takes_null=True),
    "url": Function(2, 2, addresses.url),
    "host": Function(1, 1, addresses.host),
    "path": Function(1, 1, addresses.path),
    "fragment": Function(1, 1, addresses.fragment),
    "url_escape": Function(1, 1, addresses.url_escape),
}
