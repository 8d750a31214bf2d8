"""What kind of reading one is: what it rests on, and how its text is taken."""

from __future__ import annotations

from htmlql.facts.reading.locators.oll.syntax import CONTENTS, TAG, WORDS
from htmlql.sites.locating.readings import H1, BeforeNamed, ByLabel, ByLocator, ByWording, InSchema, Reading
from htmlql.translator import build, syntax


def rests_on_layout(reading: Reading) -> bool:
    """Whether it means something only on pages that are built like the examples."""
    return isinstance(reading, ByLocator | BeforeNamed) and not reading.label and reading != H1


def is_named(reading: Reading) -> bool:
    """Whether it selects the value itself by a name, such as a column or a class, and not by a neighbour."""
    if isinstance(reading, ByLocator):
        return any(
            each.name not in (WORDS, CONTENTS, TAG)
            for step in reading.locator.steps[-1:]
            for each in step.filters
        )
    return reading.is_column if isinstance(reading, ByLabel) else not isinstance(reading, ByWording)


def can_be_struck(reading: Reading) -> bool:
    """Whether its texts keep track of what is struck out. Attributes and metadata do not."""
    if isinstance(reading, ByLocator):
        return not reading.attribute and not reading.is_plain
    return isinstance(reading, ByLabel | ByWording)


def text_expression(reading: Reading, variable: syntax.Node, unstruck: bool = False) -> syntax.Node:
    """The HTML-QL expression that gives the text of a hit, from the variable that the pattern binds."""
    function = "unstruck" if unstruck else "text"
    text = f"{function}($X)"
    if isinstance(reading, ByLabel) and reading.part == "first":
        text = f"{function}(nth($X, 1))"
    elif isinstance(reading, ByLocator) and reading.is_plain:
        return build.term("join(lines($X), $Joint)", X=variable, Joint=build.constant(reading.joint))
    elif isinstance(reading, InSchema) and reading.may_have_tags:
        text = "text(html($X))"
    return build.term(text, X=variable)
