"""Locators: the parts of a pattern that search markup, such as `css("h1")`. A new one is a line here.

Every query imports this table, so a locator's module imports what is heavy inside its functions.
"""

from htmlql.facts.reading.locators import elements, near, schema, source
from htmlql.facts.reading.locators.kind import LocatorKind

LOCATORS: dict[str, LocatorKind] = {
    "css": LocatorKind("css", elements.css, "text", check=elements.check_css),
    "oll": LocatorKind("oll", elements.oll, "text", variables=elements.oll_variables),
    "jsonld": LocatorKind("jsonld", elements.jsonld),
    "@": LocatorKind("html_attribute", elements.attribute, "text", encloses=False, is_of_element=True),
    # A predicate's name is reserved in Datalog, so these keep clear of the names that users give to results.
    "near": LocatorKind("near_wording", near.find, "text or regular expression", near.check, encloses=False),
    "schema": LocatorKind("schema_org_item", schema.find, "text", schema.check, encloses=False),
    "comments": LocatorKind("html_comment", source.comments, encloses=False),
    "markup": LocatorKind("outer_html", source.markup, encloses=False),
}
