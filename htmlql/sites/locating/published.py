"""What a page publishes for programs to read, and which of those properties mean the same."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from htmlql.facts.model.objects import Attributed, Object, members, text_of
from htmlql.facts.reading.locators.schema import check
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.readings import H1, InHead, InSchema, Reading
from htmlql.sites.locating.routes import name_words

IGNORED = r"[.,]00?\b|(?<=[.,]\d)0\b|[\W_]"
"""What two spellings of one value may differ in, besides case: signs, spaces and a price's last zeros."""
SUBJECTS = ("Recipe", "Product", "JobPosting", "Event", "Book", "Movie", "Article")
"""The types that a whole page is usually about. A recipe's page is an article too, so the order counts."""
_FURNITURE = {"BreadcrumbList", "ListItem", "WebSite", "ImageObject", "Comment", "SiteNavigationElement"}
_NAMED = ("author", "creator", "brand", "publisher", "manufacturer", "director", "hiringOrganization")


def gist(text: str) -> str:
    """The text as it is compared: `£6.50` and `6.5` both give `65`."""
    return re.sub(IGNORED, "", unicodedata.normalize("NFKC", text).lower())


class Meaning(NamedTuple):
    """A common kind of field."""

    words: str
    """The names that people give such a field, as `name_words` spells them."""
    path: tuple[str, ...]
    """The path of its schema.org property."""
    others: tuple[Reading, ...] = ()
    subject: str = ""
    """The one type that has it, if only one does."""

    def readings(self, subject: str) -> list[Reading]:
        subject = self.subject or subject
        path = {("Article", "name"): ("headline",), ("JobPosting", "name"): ("title",)}
        own = [in_schema(subject, path.get((subject, self.path[0]), self.path))] if subject else []
        return [*own, *self.others]


def _meta(kind: str, name: str) -> InHead:
    return InHead(f"meta[{kind}='{name}']")


TITLE = Meaning("title name headline heading", ("name",), (H1, _meta("property", "og:title")))
MEANINGS = (
    TITLE,
    Meaning("author writer byline creator reporter", ("author",), (_meta("name", "author"),)),
    Meaning(
        "summary description teaser lead intro standfirst excerpt abstract",
        ("description",),
        (_meta("name", "description"), _meta("property", "og:description")),
    ),
    Meaning("price cost", ("offers", "price"), subject="Product"),
    Meaning("sku", ("sku",), subject="Product"),
    Meaning("brand maker", ("brand",), subject="Product"),
    Meaning("ingredient", ("recipeIngredient",), subject="Recipe"),
    Meaning("instruction direction", ("recipeInstructions",), subject="Recipe"),
    Meaning("yield serving", ("recipeYield",), subject="Recipe"),
    Meaning("rating", ("aggregateRating", "ratingValue")),
    Meaning("isbn", ("isbn",), subject="Book"),
)


def meaning_of(name: str) -> Meaning | None:
    """The kind of field that the name stands for, if it says nothing else: `old price` is not the price."""
    words = name_words(name) - {subject.lower() for subject in SUBJECTS}
    return next((each for each in MEANINGS if words and words <= set(each.words.split())), None)


def subject_of(page: Page, names: Sequence[str] = ()) -> str:
    """The type that the page is about, by what it publishes or else by the names of its fields."""
    implied = {meaning.subject for meaning in map(meaning_of, names) if meaning}
    return next((each for each in SUBJECTS if page.items(each) or each in implied), "")


def in_schema(type_name: str, path: tuple[str, ...]) -> InSchema:
    if path[-1] == "recipeInstructions":
        return InSchema(type_name, path, "text")
    return InSchema(type_name, path, "name" if path[-1] in _NAMED else "")


def schema_readings(page: Page) -> Iterator[tuple[InSchema, float]]:
    """A reading for each schema.org property of the page, with its cost. Those of `SUBJECTS` cost least."""
    types = (
        text_of(name)
        for item in page.items("Thing")
        for each in members(item)
        if isinstance(each, Attributed) and each.attribute == "@type"
        for name in members(each.value)
    )
    known = (name for name in types if name not in _FURNITURE and name.isalpha() and not check(name))
    for type_name in dict.fromkeys([*SUBJECTS, *known]):
        rank = 0.02 * SUBJECTS.index(type_name) if type_name in SUBJECTS else 0.5
        paths = dict.fromkeys(path for item in page.items(type_name)[:5] for path in _paths(item, 3))
        for path in list(paths)[:200]:
            yield in_schema(type_name, path), 1.0 + rank + 0.15 * len(path)


def _paths(item: Object, depth: int) -> Iterator[tuple[str, ...]]:
    for each in members(item) if depth else ():
        if isinstance(each, Attributed) and not (name := text_of(each.attribute)).startswith("@"):
            is_item = any(isinstance(inner, Attributed) for inner in members(each.value))
            if not is_item or in_schema("", (name,)).inner:
                yield (name,)
            if name != "recipeInstructions":
                yield from ((name, *rest) for rest in _paths(each.value, depth - 1))
