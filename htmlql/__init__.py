"""Query web pages as you read them.

>>> import htmlql
>>> page = htmlql.Page("<p><b>Price:</b> 6")
>>> htmlql.query("out : {$P} :- $U : {Price => $P}.", page).to_python()
['6']

The names here are the whole public interface.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from htmlql.api.editor import Editor
    from htmlql.api.finding import find
    from htmlql.api.learning import Wrapper, learn, locate
    from htmlql.api.page import Page
    from htmlql.api.query import Query
    from htmlql.api.repairing import repair
    from htmlql.api.result import CheckError, IncompleteError, Result
    from htmlql.api.session import Session, compile, convert, load_facts, query
    from htmlql.api.tables import tables
    from htmlql.facts.errors import HtmlqlError, PageError, QueryError, SourceError, UsageError
    from htmlql.facts.model.objects import Attributed, Link, List

# Each is imported on first use, so that a worker process loads only what reads pages.
_HOMES = {
    "api.editor": ("Editor",),
    "api.finding": ("find",),
    "api.learning": ("Wrapper", "learn", "locate"),
    "api.page": ("Page",),
    "api.query": ("Query",),
    "api.repairing": ("repair",),
    "api.result": ("CheckError", "IncompleteError", "Result"),
    "api.session": ("Session", "compile", "convert", "load_facts", "query"),
    "api.tables": ("tables",),
    "facts.errors": ("HtmlqlError", "PageError", "QueryError", "SourceError", "UsageError"),
    "facts.model.objects": ("Attributed", "Link", "List"),
}

__all__ = [
    "Attributed",
    "CheckError",
    "Editor",
    "HtmlqlError",
    "IncompleteError",
    "Link",
    "List",
    "Page",
    "PageError",
    "Query",
    "QueryError",
    "Result",
    "Session",
    "SourceError",
    "UsageError",
    "Wrapper",
    "compile",
    "convert",
    "find",
    "learn",
    "load_facts",
    "locate",
    "query",
    "repair",
    "tables",
]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version("htmlql")
        for module, names in _HOMES.items():
            if name in names:
                from htmlql.driver.garbage_collection import patient_collector

                with patient_collector():
                    found = globals()[name] = getattr(import_module(f"htmlql.{module}"), name)
                return found
        raise AttributeError(f"module 'htmlql' has no attribute {name!r}")
