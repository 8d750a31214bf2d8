"""Object notation: how objects are written, and read back."""

from htmlql.facts.model.notation.parser import CM_HEADER, parse, parse_cm
from htmlql.facts.model.notation.printer import web_object
from htmlql.facts.model.objects import pretty, show
from htmlql.facts.model.quoting import printable, quote

__all__ = ["CM_HEADER", "parse", "parse_cm", "pretty", "printable", "quote", "show", "web_object"]
