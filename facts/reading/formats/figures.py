"""Telling a cell that holds a figure from one that holds words."""

import re

_CURRENCY = r"(?:[A-Z]{0,3}\$|[€£¥₹₩₪₽₺]|USD|EUR|GBP|CHF|RMB|JPY)"
_UNIT = r"(?:%|x|bps?|pts?\.?|¢)"
_NOTE = r"(?: ?(?:\(\w{1,2}\)|\[\w{1,2}\]|[*†‡]+))*"

is_figure = re.compile(
    rf"[-−–+(]? ?{_CURRENCY}? ?[-−–+(]? ?\.?\d[\d.,' ⁰¹²³⁴-⁹]*\)? ?(?:{_UNIT}|{_CURRENCY})?\)?{_NOTE}"
).fullmatch
is_year = re.compile(rf"(?:19|20)\d\d[⁰¹²³⁴-⁹]*{_NOTE}").fullmatch
is_nil = re.compile(rf"{_CURRENCY}? ?(?:[-−–—]+|[Nn]/?[AaMm]|[Nn]il|\*+) ?%?").fullmatch
"""What stands in a column of figures where there is none."""
opens_figure = re.compile(rf"\(? ?{_CURRENCY} ?\(?|\(").fullmatch
closes_figure = re.compile(rf"(?:\) ?{_UNIT}?|{_UNIT} ?\)?){_NOTE}").fullmatch
has_year = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)").search
