"""OLL, XRover's object locator language: paths over the markup of a page."""

from htmlql.facts.oll.outline import Node, Outline
from htmlql.facts.oll.parser import parse_locator
from htmlql.facts.oll.search import Search, locate
from htmlql.facts.oll.syntax import Locator

__all__ = ["Locator", "Node", "Outline", "Search", "locate", "parse_locator"]
