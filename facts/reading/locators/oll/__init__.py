"""OLL, XRover's object locator language: paths over the markup of a page."""

from htmlql.facts.reading.locators.oll.outline import Node
from htmlql.facts.reading.locators.oll.parser import parse_locator
from htmlql.facts.reading.locators.oll.search import Search
from htmlql.facts.reading.locators.oll.syntax import Locator

__all__ = ["Locator", "Node", "Search", "parse_locator"]
