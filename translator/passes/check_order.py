"""`order-doubtful`: an amount or a date in a comparison, where texts go by the alphabet."""

from __future__ import annotations

import re
from collections.abc import Iterator

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.translator import syntax

_READERS = {
    "price": r"[$€£¥₹] ?\d[\d.,]*|\d[\d.,]* ?[$€£¥₹]",
    "number": r"\d[\d.]* ?%|\d{1,3}(?:,\d{3})+(?:\.\d+)?",
    "date": r"(?:\d\d?[./-]\d\d?[./-]|\d\d? [A-Za-z]{3,9} |[A-Za-z]{3,9} \d\d?, )\d{4}",
}


def doubtful_order(comparison: syntax.Comparison) -> Iterator[Diagnostic]:
    for side in (comparison.left, comparison.right):
        text = syntax.text_constant(side) or ""
        for reader, form in _READERS.items() if text else ():
            if re.fullmatch(form, text):
                message = f"`{comparison.span.text}` compares texts, letter by letter"
                yield comparison.span.diagnostic(
                    Code.ORDER_DOUBTFUL, message, f"put {reader}(…) around each side"
                )
                return
