"""Binding patterns: which of a site's inputs a read can fill, and the route that those allow."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

from htmlql.facts.errors import QueryError
from htmlql.sites.maps.drawing import edge_text
from htmlql.sites.maps.fragments import Fragment, expression
from htmlql.sites.maps.graph import Graph, Move
from htmlql.sites.maps.loading import advice
from htmlql.sites.maps.nodes import label
from htmlql.sites.maps.reads import Asked, SiteRead, constants_in
from htmlql.sites.maps.route import Route, find_route
from htmlql.sites.maps.route_search import Router
from htmlql.translator.syntax import Variable, text_constant
from htmlql.translator.unparse import unparse


class View(NamedTuple):
    """A map as queries read it, under its own name or that of a feed."""

    graph: Graph
    fields: dict[str, Fragment]


class BoundRead(NamedTuple):
    graph: Graph
    route: Route
    fields: dict[str, Fragment]
    """The expression for each field that is asked for."""
    inputs: dict[str, Asked]
    """The route's inputs that the rule fills. Parameters fill the others."""


def views_for(read: SiteRead, views: list[View]) -> list[View]:
    """Leaves out a map whose fixed field, such as a vendor's name, is not the one asked for."""
    known = list(dict.fromkeys(field for view in views for field in view.fields))
    for asked in read.asked:
        if asked.field not in known:
            raise asked.place.error(
                f"`{read.site}` has no field {asked.field}", advice(asked.field, known, "it has")
            )
    chosen = [view for view in views if not any(_rules_out(asked, view) for asked in read.asked)]
    for view in chosen:
        for asked in (each for each in read.asked if each.is_required and each.field not in view.fields):
            written = unparse(label(asked.field))
            raise asked.place.error(
                f"{view.graph.site.file} gives `{read.site}` no {asked.field}, so its rows would be missing",
                f"write ?{written} => … to get null from that site, or add the field to its map",
            )
    return chosen


def _rules_out(asked: Asked, view: View) -> bool:
    fragment = view.fields.get(asked.field)
    fixed = fragment and text_constant(fragment.value)
    wanted = list(map(text_constant, constants_in(asked.value)))
    return bool(asked.is_required and fixed and wanted and None not in wanted and fixed not in wanted)


def bind(read: SiteRead, view: View, bound: Collection[str], parameters: Collection[str]) -> BoundRead:
    """`bound` are the variables that the rest of the rule can bind first."""
    fields = {asked.field: view.fields.get(asked.field) or expression("null") for asked in read.asked}
    offered: dict[str, Asked] = {}
    for asked in read.asked:
        is_bound = isinstance(asked.value, Variable) and asked.value.name in bound
        field = fields[asked.field].variable
        if field and asked.is_required and (is_bound or constants_in(asked.value)):
            offered.setdefault(field, asked)
    router = Router(view.graph, {*offered, *(name for name in view.graph.inputs if name in parameters)})
    required = [field for asked in read.asked if asked.is_required for field in fields[asked.field].fields]
    optional = [field for fragment in fields.values() for field in fragment.fields if field not in required]
    route = find_route(router, list(dict.fromkeys(required)), optional)
    if isinstance(route, str):
        raise _unfilled(read, view, router, route, fields)
    return BoundRead(view.graph, route, fields, {f: offered[f] for f in route.inputs if f in offered})


def _unfilled(
    read: SiteRead, view: View, router: Router, field: str, fields: Mapping[str, Fragment]
) -> QueryError:
    """Finds a route to `field` as if every input were given, and names the first input that is not."""
    graph = view.graph
    tree = Router(graph, {need for move in graph.moves for need in move.needs}).extended((), [field]) or ()
    blocked = [
        (move, need)
        for index, move in enumerate(tree)
        for need in router.lacking(move, router.fields(tree[:index]))
    ]
    if not blocked:
        return read.name.error(
            f"no one way through {graph.site.file} has all of {', '.join(fields)}",
            "they belong to different forms; ask for fewer, or let a page's pattern bind them",
        )
    move, need = blocked[0]
    wanted = next(name for name, fragment in fields.items() if field in fragment.fields)
    name = next((name for name, fragment in view.fields.items() if fragment.variable == need), None)
    hint = f"set the parameter: --set {need}=…, or params= in Python"
    if name and need not in graph.parameters:
        written = unparse(label(name))
        hint = f'write {written} => "…", or {written} => $X with another condition such as $X in {{…}}'
        if any(each.field == name and unparse(each.value) == f"${need}" for each in read.asked):
            hint += f"; or set the parameter {need}=…"
    elif need not in graph.parameters:
        hint += f'; or add {need} = "${need}" to the map\'s [feeds.{read.site}]'
    place = next((asked.value.span for asked in read.asked if asked.field == name), read.name)
    needer = f"{_described(move)} in {graph.site.file} needs" + f" to reach {wanted}" * (wanted != name)
    return place.error(f"nothing gives a value to {name or need}, which {needer}", hint)


def _described(move: Move) -> str:
    if move.edge is None:
        return f"the url of `{move.target}`"
    return f"the form from `{move.source}` to `{move.target}` ({edge_text(move.edge).removeprefix('form ')})"
