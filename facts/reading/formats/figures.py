"""Telling a cell that holds a figure from one that holds words."""

from htmlql.facts.regexes import LazyRegex

_CURRENCY = r"(?:[A-Z]{0,3}\$|[€£¥₹₩₪₽₺]|USD|EUR|GBP|CHF|RMB|JPY|kr\.?|zł|Kč|Rs\.?)"
_UNIT = r"(?:%|x|bps?|pts?\.?|¢)"
_NOTE = r"(?: ?(?:\(\w{1,2}\)|\[\w{1,2}\]|[*†‡]+))*"

is_figure = LazyRegex(
    rf"[-−–+(]? ?{_CURRENCY}? ?[-−–+(]? ?\.?\d[\d.,' ⁰¹²³⁴-⁹]*\)? ?(?:{_UNIT}|{_CURRENCY})?\)?{_NOTE}"
).fullmatch
is_year = LazyRegex(rf"(?:19|20)\d\d[⁰¹²³⁴-⁹]*{_NOTE}").fullmatch
is_nil = LazyRegex(rf"{_CURRENCY}? ?(?:[-−–—]+|[Nn]/?[AaMm]|[Nn]il|\*+) ?%?").fullmatch
"""What stands in a column of figures where there is none."""
is_currency = LazyRegex(_CURRENCY).fullmatch
opens_figure = LazyRegex(rf"[-−(]? ?{_CURRENCY} ?\(?|\(").fullmatch
closes_figure = LazyRegex(rf"(?:\) ?{_UNIT}?|{_UNIT} ?\)?){_NOTE}").fullmatch
has_year = LazyRegex(r"(?<!\d)(?:19|20)\d\d(?!\d)").search
