"""The examples of a listing's records, and what is learned from them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from htmlql.facts.reading.locators.oll import Locator, Node
from htmlql.sites.locating.contest import first_values
from htmlql.sites.locating.heading_rows import Headings
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.places import places_of
from htmlql.sites.locating.readings import FieldScope
from htmlql.sites.locating.runs import Hops, Places
from htmlql.sites.locating.template import Template
from htmlql.sites.wrappers.fields import Field, learn_field
from htmlql.sites.wrappers.habits import Habits, Record, Required
from htmlql.sites.wrappers.left_out import Witness


class Example(NamedTuple):
    """The values of one record, and the page that has it."""

    page: Page
    record: Record

    @property
    def values(self) -> list[str]:
        return [value for values in self.record.values() for value in values]

    def places(self, inside: Node | None = None) -> Places:
        firsts = {name: values[0] for name, values in self.record.items() if values}
        return {name: [each.node for each in places_of(self.page, v, inside)] for name, v in firsts.items()}


class Rows(NamedTuple):
    """What was learned about a listing. A *home* is the row that holds an example."""

    locator: Locator | None
    """None for the rows of a table that are known by its column headings."""
    fields: list[Field]
    hops: Hops
    found: int = 0
    """How many records the locator finds on the first example's page."""
    required: Required = ()
    """Where the locator also finds things that are no records, they show by lacking these fields."""
    habits: Habits = Habits()
    headings: Headings | None = None
    heading_text: tuple[str, str] | None = None
    """A field, and what it reads in the row of headings if the locator finds that too."""
    witness: Witness | None = None
    texts_suffice: bool = False
    """Whether a required field's text is enough, even if its trim leaves nothing."""


def field_of(
    template: Template,
    scopes: Sequence[FieldScope],
    homes: Sequence[FieldScope | None],
    examples: Sequence[Example],
    name: str,
    lists: set[str],
) -> Field:
    pairs = zip(homes, examples, strict=True)
    wanted = {home: example.record[name] for home, example in pairs if home and name in example.record}
    return learn_field(template, scopes, name, wanted, name in lists)


def field_names(examples: Sequence[Example]) -> list[str]:
    return list(dict.fromkeys(name for example in examples for name in example.record))


def texts_taken(scope: FieldScope, field: Field) -> tuple[str, ...]:
    return () if field.many else tuple(first_values(field.rules, scope))
