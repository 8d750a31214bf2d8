"""A map file to a `SiteMap`, or an error at the place of its first mistake."""

from __future__ import annotations

import os
import re
import tomllib
import unicodedata
from collections.abc import Callable, Collection
from typing import Any, TypeVar

from htmlql.facts.errors import QueryError, SourceError, UsageError, did_you_mean, nearest
from htmlql.facts.reading.read import decode_text
from htmlql.sites.maps.fragments import TO, check_functions, expression, pattern
from htmlql.sites.maps.graph import Graph, reachable
from htmlql.sites.maps.model import VERSION, Edge, FormValue, PageKind, SiteMap
from htmlql.sites.maps.toml_spans import Path, TomlSpans
from htmlql.translator.syntax import Source, Span, variables_in
from htmlql.translator.translate import CHECKS

T = TypeVar("T")

_KINDS = {str: "a text in quotes", int: "a whole number", list: "a list in [ ]", dict: "a table"}
_NAME = re.compile(r"[^\W\d]\w*(?:[- ]\w+)*")


def load_map(path: str | os.PathLike[str], functions: Collection[str] = ()) -> SiteMap:
    """`functions` are the names of the user's own."""
    try:
        with open(path, "rb") as file:
            return parse_map(decode_text(file.read()), os.fspath(path), functions)
    except OSError as fault:
        raise SourceError(f"cannot read the site map {os.fspath(path)}: {fault.strerror}") from None


def parse_map(text: str, file: str = "map.toml", functions: Collection[str] = ()) -> SiteMap:
    source = Source(unicodedata.normalize("NFC", text).replace("\r\n", "\n"), file)
    try:
        data = _toml(source)
        return _Reader(TomlSpans(source), functions).site(data, file)
    except RecursionError:
        raise UsageError(f"{file}: the map is nested too deeply") from None


def _toml(source: Source) -> dict[str, Any]:
    try:
        return tomllib.loads(source.text)
    except ValueError as fault:
        # Before Python 3.14, tomllib gives the place only as part of its message.
        reason, _, place = str(fault).partition(" (at ")
        start = len(source.text.rstrip())
        if numbers := re.findall(r"\d+", place):
            line, column = map(int, numbers)
            start = sum(len(each) + 1 for each in source.text.split("\n")[: line - 1]) + column - 1
        hint = "a text goes in quotes, and a pattern in single ones: link = '*Next<$To>'"
        before, _, line_start = source.text[:start].rpartition("\n")
        if _is_toml(before) and _is_toml(line_start + source.text[start:].partition("\n")[0]):
            # The line is valid alone, so it clashes with an earlier one.
            hint = "each key and [table] stands once, and each edge starts with [[edges]]"
        raise Span(source, start, start + 1).error(f"this is not valid TOML: {reason}", hint) from None


def _is_toml(text: str) -> bool:
    try:
        tomllib.loads(text)
    except ValueError:
        return False
    return True


def advice(word: str, known: Collection[str], what: str) -> str:
    return did_you_mean(nearest(word, known), otherwise=f"{what}: {', '.join(known) or 'none'}")


class _Reader:
    def __init__(self, places: TomlSpans, functions: Collection[str]) -> None:
        self.places = places
        self.functions = functions

    def site(self, data: dict[str, Any], file: str) -> SiteMap:
        # First, since a newer version may have other keys.
        if isinstance(version := data.get("version", VERSION), int) and version > VERSION:
            message = f"this map has version {version}, and this htmlql reads version {VERSION}"
            raise self.error(("version",), message, "upgrade htmlql")
        kinds = {"version": int, "name": str, "pages": dict, "edges": list, "feeds": dict}
        self.table(data, (), "a map", kinds, required=("version", "name", "pages"))
        if version < 1:
            raise self.error(("version",), "there is no such version", f"write version = {VERSION}")
        self.name(data["name"], self.places.value(("name",)))
        site = SiteMap(data["name"], file=file)
        site.pages = {name: self.page(page, ("pages", name)) for name, page in data["pages"].items()}
        site.edges = [self.edge(edge, ("edges", i), site) for i, edge in enumerate(data.get("edges", ()))]
        graph = Graph(site)
        self.check_moves(graph)
        site.feeds = {name: self.feed(own, name, graph) for name, own in data.get("feeds", {}).items()}
        return site

    def error(self, path: Path, message: str, hint: str = "") -> QueryError:
        return self.places.value(path).error(message, hint)

    def expect(self, value: object, path: Path, *kinds: type) -> None:
        if type(value) not in kinds:
            subject = f"`{path[-1]}`" if isinstance(path[-1], str) else f"each of `{path[-2]}`"
            hint = "start each edge with [[edges]]" if path == ("edges",) else ""
            wanted = " or ".join(_KINDS[kind] for kind in kinds if kind in _KINDS)
            raise self.error(path, f"{subject} must be {wanted}", hint)

    def table(
        self, data: Any, path: Path, what: str, kinds: dict[str, Any], required: Collection[str] = ()
    ) -> None:
        self.expect(data, path, dict)
        for key, value in data.items():
            if key not in kinds:
                raise self.places.key((*path, key)).error(
                    f"{what} has no key `{key}`", advice(key, kinds, "it takes")
                )
            self.expect(value, (*path, key), *(kinds[key] if isinstance(kinds[key], tuple) else [kinds[key]]))
            if isinstance(value, str) and not value.strip():
                raise self.error((*path, key), f"`{key}` is empty")
        for key in required:
            if key not in data:
                hint = f"start the file with version = {VERSION}" if key == "version" else ""
                raise self.places.key(path).error(f"{what} needs `{key}`", hint)

    def name(self, name: str, place: Span) -> None:
        if not _NAME.fullmatch(name) or {"not", "in", "null"} & {*name.split()} or name in CHECKS:
            hint = "use letters, digits and _, and none of: not, in, null, warning, error"
            raise place.error(f"a query could not read a result named `{name}`", hint)

    def parsed(self, read: Callable[[str], T], text: Any, path: Path) -> T:
        self.expect(text, path, str)
        try:
            return read(text)
        except QueryError as error:
            raise self.places.moved(error, path) from None

    def computed(self, text: Any, path: Path) -> None:
        self.parsed(lambda text: check_functions(text, self.functions), text, path)

    def page(self, data: Any, path: Path) -> PageKind:
        self.table(data, path, "a kind of page", {"url": str, "patterns": (list, str), "empty": (str, int)})
        page = PageKind(**data)
        if isinstance(data.get("patterns"), str):
            self.parsed(pattern, data["patterns"], (*path, "patterns"))
            page.patterns = [data["patterns"]]
        for index, text in enumerate(page.patterns):
            if not self.parsed(pattern, text, (*path, "patterns", index)).fields:
                hint = "name one with a variable: *Price => $Price"
                raise self.error((*path, "patterns", index), "this pattern offers no field", hint)
        if isinstance(page.empty, str):
            self.parsed(pattern, page.empty, (*path, "empty"))
        elif page.empty not in (None, 404, 410):
            raise self.error((*path, "empty"), "as a status, `empty` is 404 or 410")
        return page

    def edge(self, data: Any, path: Path, site: SiteMap) -> Edge:
        kinds = {"from": str, "to": str, "link": str, "form": dict, "button": str, "when": str, "cost": int}
        self.table(data, path, "an edge", kinds, required=("from", "to"))
        for end in ("from", "to"):
            if data[end] not in site.pages:
                hint = advice(data[end], site.pages, "the map has")
                raise self.error((*path, end), f"there is no kind of page `{data[end]}`", hint)
        edge = Edge(data.pop("from"), data.pop("to"), **data)
        if edge.cost is not None and edge.cost < 1:
            raise self.error((*path, "cost"), "`cost` counts pages, so it is at least 1")
        if edge.link is not None:
            for key in ("form", "button", "when"):
                if key in data:
                    raise self.places.key((*path, key)).error(f"an edge with a `link` takes no `{key}`")
            link = self.parsed(pattern, edge.link, (*path, "link"))
            if TO not in link.fields and not link.variable:
                hint = f"put ${TO} where the link's address is: *Next<${TO}>"
                raise self.error((*path, "link"), f"this link does not bind ${TO}", hint)
            return edge
        if not edge.form and not edge.button:
            raise self.places.key(path).error("an edge needs a `link`, or a `form` with fields or a `button`")
        edge.form = edge.form or {}
        for field, value in edge.form.items():
            self.form_value(value, (*path, "form", field))
        if edge.when is not None:
            self.parsed(pattern, edge.when, (*path, "when"))
        return edge

    def form_value(self, value: FormValue, path: Path) -> None:
        self.expect(value, path, str, int, bool, list, dict)
        if isinstance(value, dict):
            self.table(value, path, "a form's value", {"compute": str}, required=("compute",))
            self.computed(value["compute"], (*path, "compute"))
        for index, each in enumerate(value if isinstance(value, list) else ()):
            self.expect(each, (*path, index), str)

    def check_moves(self, graph: Graph) -> None:
        site = graph.site
        for move in (*graph.moves, *(move for own in graph.paging.values() for move in own)):
            if not move.edge or not (move.edge.link or move.edge.is_paging):
                continue
            for field in (field for field in move.needs if not move.offer or field not in move.offer.fields):
                path = ("edges", site.edges.index(move.edge), "link" if move.edge.link else "form")
                if move.edge.link:
                    known = graph.offered[move.edge.source]
                    message, hint = f"no pattern of `{move.source}` binds", advice(field, known, "it offers")
                else:
                    message, hint = "a form that turns the page cannot take", "bind it in the edge's `when`"
                raise self.error(path, f"{message} ${field}", hint)
        entries = [name for name, page in site.pages.items() if page.url]
        if not entries:
            raise self.places.key(("pages",)).error("no kind of page has a `url`, so the site has no way in")
        reached = reachable(entries, [(edge.source, edge.target) for edge in site.edges])
        for name in (name for name in site.pages if name not in reached):
            hint = "give it a `url`, or an edge from a page that can be reached"
            raise self.places.key(("pages", name)).error(f"nothing leads to `{name}`", hint)

    def feed(self, data: Any, name: str, graph: Graph) -> dict[str, str]:
        self.name(name, self.places.key(("feeds", name)))
        self.expect(data, ("feeds", name), dict)

        def check_fields(text: str) -> None:
            for variable in variables_in(expression(text).node):
                if variable.name not in graph.fields:
                    start = max(0, text.find(variable.span.text))
                    raise Span(Source(text), start, start + len(variable.span.text)).error(
                        f"the map has no field ${variable.name}",
                        advice(variable.name, graph.fields, "it has"),
                    )

        for field, text in data.items():
            self.computed(text, ("feeds", name, field))
            self.parsed(check_fields, text, ("feeds", name, field))
        return dict(data)
