"""Actions for recording a site map: forms, and the map as a file, a picture and a first query."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from htmlql.facts.errors import UsageError
from htmlql.sites.maps import Edge, PageKind, SiteMap, dump_map, parse_map, to_svg, to_text
from htmlql.sites.maps.graph import Graph
from htmlql.sites.maps.nodes import compare, label, reads, record
from htmlql.sites.patterns.heads import Form as Shape
from htmlql.sites.patterns.heads import expression
from htmlql.translator import build
from htmlql.translator.syntax import Maybe, Rule
from htmlql.translator.unparse import unparse
from htmlql.ui.workbench.desk import Desk
from htmlql.web.addresses import path_of
from htmlql.web.forms.model import Button, Field, Form, forms_of


def forms(desk: Desk, page: str) -> list[dict[str, Any]]:
    markup = desk.pages[page].kept.markup
    return [
        {"fields": list(_fields(form)), "buttons": [each.label or each.name for each in _buttons(form)]}
        for form in (forms_of(markup) if markup else ())
    ]


def _buttons(form: Form) -> list[Button]:
    return [button for button in form.buttons if not button.disabled and (button.label or button.name)]


def _fields(form: Form) -> Iterator[dict[str, Any]]:
    labels = [field.label for field in form.fields]
    for field in form.fields:
        if field.kind not in ("hidden", "file") and not field.disabled:
            yield {
                "key": field.label if field.label and labels.count(field.label) == 1 else field.name,
                "name": field.name,
                "kind": field.kind,
                "value": field.value,
                "several": field.takes_several,
                "options": _options(field),
            }


def _options(field: Field) -> list[dict[str, Any]]:
    usable = (option for option in field.options if not option.disabled)
    return [{"label": option.label or option.value, "selected": option.selected} for option in usable]


def submit(desk: Desk, page: str, fields: Mapping[str, Any], button: str | None) -> str:
    """The reply's address. A page on the web is read afresh, as its hidden fields may be good only once."""
    shown = desk.pages[page]
    if not fields and not button:
        raise UsageError("fill in a field, so that the map can tell which form this is")
    return desk.session().submit(shown.address if shown.is_live else shown.source, fields, button)


def draw_map(desk: Desk, recorded: dict[str, Any], params: Mapping[str, str]) -> dict[str, Any]:
    names = {kind["id"]: kind["name"] for kind in recorded["kinds"]}
    site = SiteMap(recorded["name"])
    for kind in recorded["kinds"]:
        patterns = list(_patterns(kind, [edge for edge in recorded["edges"] if edge["from"] == kind["id"]]))
        site.pages[kind["name"]] = PageKind(kind.get("url") and _entry(kind["url"], params), patterns)
    for edge in recorded["edges"]:
        ends = names[edge["from"]], names[edge["to"]]
        site.edges.append(Edge(*ends, edge.get("link"), edge.get("form"), edge.get("button")))
    text = dump_map(site)
    site = parse_map(text)
    graph = Graph(site)
    fields = (each for kind in recorded["kinds"] for each in kind["fields"])
    shapes = {name: shape for each in fields for name, shape in each.get("forms", {}).items()}
    unsampled = [name for name in graph.inputs if name not in (*recorded["samples"], *graph.parameters)]
    return {
        "text": text,
        "svg": to_svg(site),
        "description": to_text(site),
        "query": _first_query(graph, recorded["samples"], shapes),
        "parameters": unsampled,
    }


def _patterns(kind: dict[str, Any], edges: Sequence[dict[str, Any]]) -> Iterator[str]:
    """A kind's patterns, all but the first optional, less those whose fields a link's pattern binds."""
    chosen = [each for edge in edges for each in edge.get("choices") or () if each["text"] == edge["link"]]
    covered = {name for each in chosen for name in each.get("covers", ())}
    patterns = [each for fields in kind["fields"] for each in fields["patterns"]]
    for number, each in enumerate(patterns):
        if not covered.issuperset(each["names"]):
            choice = each["choices"][each.get("chosen", 0)]
            yield choice.get("optional", choice["text"]) if number else choice["text"]


def _entry(address: str, params: Mapping[str, str]) -> str:
    """A parameter that holds the address, or a path from the folder in which the map is saved."""
    for name, value in params.items():
        if value.rstrip("/") == address.rstrip("/"):
            return f"${name}"
    if address.startswith("file:"):
        address = path_of(address).removeprefix(os.path.join(os.getcwd(), ""))
    return address.replace("$", "$$")


def _first_query(graph: Graph, samples: Mapping[str, str], shapes: Mapping[str, Shape]) -> str | None:
    """It asks for every field, with what was typed into the forms. An input with no sample is a secret."""
    inputs = [name for name in graph.inputs if name not in graph.parameters]
    offered = [name for name in graph.fields if name not in graph.inputs]
    offered.sort(key=lambda name: [*shapes, name].index(name))
    if not offered:
        return None
    sampled = {name: build.constant(samples[name], bare=False) for name in inputs if name in samples}
    conditions = [compare(build.variable(name), "in", build.group(value)) for name, value in sampled.items()]
    asked = [build.pair(label(name), build.variable(name)) for name in inputs + offered]
    required = len(inputs) + 1
    row = build.group(*asked[:required], *(Maybe(build.NOWHERE, each) for each in asked[required:]))
    conditions.append(reads(graph.site.name, row))
    columns = record((name, expression(shapes.get(name, "object"), name)) for name in [*sampled, *offered])
    name = "found" if graph.site.name == "out" else "out"
    return (
        unparse(Rule(build.NOWHERE, name, False, build.term("[$Row]", Row=columns), tuple(conditions))) + "\n"
    )
