"""Object notation: how objects are written, and read back."""

from htmlql.facts.notation.parser import CM_HEADER, parse, parse_cm
from htmlql.facts.notation.printer import pretty, printable, quote, show, web_object

__all__ = ["CM_HEADER", "parse", "parse_cm", "pretty", "printable", "quote", "show", "web_object"]
