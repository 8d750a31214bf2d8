"""Actions for recording a site map: links, forms, and the map as a file, a picture and a first query."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from htmlql.facts.errors import UsageError
from htmlql.facts.model.objects import Link, labels_of
from htmlql.facts.reading.html.element import Element
from htmlql.facts.reading.html.tags import ancestors
from htmlql.sites.maps import Edge, PageKind, SiteMap, dump_map, parse_map, to_svg, to_text
from htmlql.sites.maps.graph import Graph
from htmlql.sites.maps.nodes import compare, make_rule, reads, record
from htmlql.sites.patterns.clicks import Pick, PickGroup
from htmlql.sites.patterns.selectors import is_row
from htmlql.translator import build
from htmlql.translator.syntax import Node
from htmlql.translator.unparse import unparse
from htmlql.ui.workbench.desk import Desk
from htmlql.ui.workbench.picking import choice_data, pairing_warning, picker_for
from htmlql.web.addresses import path_of
from htmlql.web.forms.model import Button, Field, Form, forms_of

_NEXT = re.compile(r"(?i)\W*(?:next|older|more)(?: (?:page|posts|results))?\W*|[>›»→]+")
_MENUS = ("nav", "footer", "aside")
_LEVELS_IN_A_ROW = 4
_MOST_CHOICES = 5


def link_patterns(desk: Desk, page: str, node: int, picks: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """For the link around a node: that link by its label, or all like it, with the `picks` of their rows."""
    picker = picker_for(desk.pages[page])
    tree = picker.tree
    while node > 0 and not isinstance(tree.objects[node], Link):
        node = tree.parents[node]
    link, pick = tree.objects[node], Pick(node, "To", takes_address=True)
    if not isinstance(link, Link) or not picker.elements:
        raise UsageError("this is not a link on a web page")
    element = picker.element_of(pick)
    labels = [text for text in labels_of(link) if text]
    alike = picker.like_its_element(pick)
    by_label = picker.by_link_label(labels[0], pick) if labels else []
    is_paging = "next" in (element.attributes.get("rel") or "").split() or any(map(_NEXT.fullmatch, labels))
    is_one_of_many = not is_paging and _is_one_of_many(element, link.url, picker.address)
    if not (choices := alike + by_label if is_one_of_many else by_label + alike):
        raise UsageError("no pattern reaches this link")
    groups = picker.adding(picker.groups([Pick(**each) for each in picks]), PickGroup([pick], choices))
    choices = list(dict.fromkeys(groups[-1].choices + choices))
    return {
        "choices": [choice_data(choice) for choice in choices[:_MOST_CHOICES]],
        "isPaging": is_paging,
        "isOneOfMany": is_one_of_many,
        "warning": pairing_warning(groups),
    }


def _is_one_of_many(link: Element, target: str, page: str) -> bool:
    """A menu's links also stand in a list, but alone in their items, and lead to pages beside this one."""
    around = list(ancestors(link))
    rows = list(filter(is_row, around[:_LEVELS_IN_A_ROW]))
    if not rows or any(outer.tag in _MENUS for outer in around):
        return False
    is_beside = "?" not in target and target.rstrip("/").rpartition("/")[0] == page.rpartition("/")[0]
    return not is_beside or rows[0].text().split() != link.text().split()


def forms(desk: Desk, page: str) -> list[dict[str, Any]]:
    shown = desk.pages[page]
    return [
        {"fields": list(_fields(form)), "buttons": [each.label or each.name for each in _buttons(form)]}
        for form in (forms_of(shown.markup, "utf-8") if shown.markup else ())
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
    return shown.session.submit(shown.address if shown.is_live else shown.source, fields, button)


def draw_map(desk: Desk, recorded: dict[str, Any], params: Mapping[str, str]) -> dict[str, Any]:
    names = {kind["id"]: kind["name"] for kind in recorded["kinds"]}
    site = SiteMap(recorded["name"])
    for kind in recorded["kinds"]:
        patterns = [each["choices"][0]["text"] for fields in kind["fields"] for each in fields["patterns"]]
        site.pages[kind["name"]] = PageKind(kind.get("url") and _entry(kind["url"], params), patterns)
    for edge in recorded["edges"]:
        ends = names[edge["from"]], names[edge["to"]]
        site.edges.append(Edge(*ends, edge.get("link"), edge.get("form"), edge.get("button")))
    text = dump_map(site)
    site = parse_map(text)
    graph = Graph(site)
    unsampled = [name for name in graph.inputs if name not in (*recorded["samples"], *graph.parameters)]
    return {
        "text": text,
        "svg": to_svg(site),
        "description": to_text(site),
        "query": _first_query(graph, recorded["samples"]),
        "parameters": unsampled,
    }


def _entry(address: str, params: Mapping[str, str]) -> str:
    """A parameter that holds the address, or a path from the folder in which the map is saved."""
    if name := next(
        (name for name, value in params.items() if value.rstrip("/") == address.rstrip("/")), None
    ):
        return f"${name}"
    if address.startswith("file:"):
        address = path_of(address).removeprefix(os.path.join(os.getcwd(), ""))
    return address.replace("$", "$$")


def _first_query(graph: Graph, samples: Mapping[str, str]) -> str | None:
    """It asks for every field, with what was typed into the forms. An input with no sample is a secret."""
    inputs = [name for name in graph.inputs if name not in graph.parameters]
    offered = [name for name in graph.fields if name not in graph.inputs]
    if not offered:
        return None

    def fields(names: Sequence[str]) -> Node:
        return record((name, build.variable(name)) for name in names)

    sampled = {name: build.constant(samples[name], bare=False) for name in inputs if name in samples}
    conditions = [compare(build.variable(name), "in", build.group(value)) for name, value in sampled.items()]
    conditions.append(reads(graph.site.name, fields(inputs + offered)))
    name = "found" if graph.site.name == "out" else "out"
    return unparse(make_rule(name, fields([*sampled, *offered]), conditions)) + "\n"
