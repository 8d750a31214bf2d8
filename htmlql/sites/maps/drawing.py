"""A map as text and as Graphviz DOT, and the wording that every drawing shares."""

from __future__ import annotations

import textwrap

from htmlql.facts.model.notation import printable
from htmlql.sites.maps.fragments import form_value
from htmlql.sites.maps.graph import Graph
from htmlql.sites.maps.model import Edge, SiteMap
from htmlql.translator.unparse import unparse

_WIDTH = 34


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def edge_text(edge: Edge) -> str:
    if edge.link is not None:
        return _one_line(f"link {edge.link}")
    fields = ", ".join(f"{name} = {unparse(form_value(value))}" for name, value in (edge.form or {}).items())
    return _one_line(f"form {fields}" + (f" [{edge.button}]" if edge.button else ""))


def edge_lines(edge: Edge) -> list[str]:
    return textwrap.wrap(edge_text(edge), _WIDTH, max_lines=3, placeholder=" …")


def page_lines(graph: Graph, name: str) -> list[str]:
    """Its name, then its URL and fields."""
    url = _one_line(graph.site.pages[name].url or "")
    return [
        _one_line(name),
        *textwrap.wrap(url and f"at {url}", _WIDTH, max_lines=2, placeholder="…"),
        *textwrap.wrap(", ".join(graph.offered[name]), _WIDTH),
    ]


def to_text(site: SiteMap) -> str:
    graph = Graph(site)
    lines = [f"site {site.name}"]
    if graph.inputs:
        lines.append(f"  takes {', '.join(graph.inputs)}")
    for name, fields in site.feeds.items():
        lines.append(f"  feeds {name} with {_one_line(', '.join(fields))}")
    for name, page in site.pages.items():
        lines += ["", _one_line(f"page {name}" + (f" at {page.url}" if page.url else ""))]
        if graph.offered[name]:
            lines.append(f"  offers {', '.join(graph.offered[name])}")
        for edge in (edge for edge in site.edges if edge.source == name):
            target = "next page" if edge.is_paging else _one_line(edge.target)
            lines.append(f"  -> {target}, by {edge_text(edge)}")
    return "\n".join(lines) + "\n"


def to_dot(site: SiteMap) -> str:
    graph = Graph(site)
    numbers = {name: number for number, name in enumerate(site.pages)}
    lines = [f"digraph {_dot_text([site.name])} {{", "  node [shape=box, style=rounded];"]
    for name, page in site.pages.items():
        entry = ", peripheries=2" if page.url else ""
        lines.append(f"  page{numbers[name]} [label={_dot_text(page_lines(graph, name))}{entry}];")
    for edge in site.edges:
        style = ", style=dashed" if edge.link is None else ""
        ends = f"page{numbers[edge.source]} -> page{numbers[edge.target]}"
        lines.append(f"  {ends} [label={_dot_text(edge_lines(edge))}{style}];")
    return "\n".join([*lines, "}"]) + "\n"


def _dot_text(lines: list[str]) -> str:
    escaped = (line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
    return '"' + "\\n".join(escaped) + '"'
