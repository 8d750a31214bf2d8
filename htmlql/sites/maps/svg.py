"""A map as a picture that needs no other tool.

The kinds of page stand in one column. An edge to the next one down is a straight arrow. Any other leaves by
the right side on a row of its own, where its label stands, and runs in a lane beyond all labels. So no line
crosses a box or a label.
"""

from __future__ import annotations

import unicodedata
from html import escape

from htmlql.sites.maps.drawing import edge_lines, page_lines
from htmlql.sites.maps.graph import Graph
from htmlql.sites.maps.model import Edge, SiteMap

# In pixels: a letter's width, a line's height, the padding, and the distance between lanes.
_LETTER, _LINE, _PAD, _LANE = 7.3, 16, 12, 14
_INK, _PAPER, _ENTRY, _PLAIN = "#24364b", "#ffffff", "#dcecfb", "#f4f6f8"


def to_svg(site: SiteMap) -> str:
    picture = _Picture(site)
    width, height = picture.lanes_at + _LANE * picture.lanes + _PAD, picture.height + _PAD
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" font-family="monospace" font-size="12" fill="{_INK}">'
    )
    background = f'<rect width="100%" height="100%" fill="{_PAPER}"/>'
    return "\n".join([opening, f"<title>{escape(site.name)}</title>", background, *picture.parts, "</svg>\n"])


def _width(lines: list[str]) -> int:
    letters = (sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in line) for line in lines)
    return round(_LETTER * max(letters, default=0)) + 2 * _PAD


def _in_walking_order(site: SiteMap) -> list[str]:
    waiting = [*site.pages][::-1] + [name for name, page in site.pages.items() if page.url][::-1]
    order: dict[str, None] = {}
    while waiting:
        if (name := waiting.pop()) not in order:
            order[name] = None
            waiting += [edge.target for edge in reversed(site.edges) if edge.source == name]
    return list(order)


class _Picture:
    def __init__(self, site: SiteMap) -> None:
        graph, order = Graph(site), _in_walking_order(site)
        self.site = site
        self.parts: list[str] = []
        self.right = _PAD + _width([line for name in order for line in page_lines(graph, name)])
        self.lanes_at = self.right + _PAD + _width([line for edge in site.edges for line in edge_lines(edge)])
        self.height = _PAD
        self.starts: dict[int, int] = {}
        self.ends: dict[int, int] = {}
        edges = dict(enumerate(site.edges))
        down: dict[str, Edge] = {}
        for name, below in zip(order, order[1:], strict=False):
            number = next((key for key, e in edges.items() if (e.source, e.target) == (name, below)), None)
            if number is not None:
                down[name] = edges.pop(number)
        for name in order:
            self._box(name, page_lines(graph, name), edges)
            if name in down:
                self._straight(down[name])
            elif name != order[-1]:
                self.height += 2 * _PAD
        self.lanes = len(edges)
        for lane, number in enumerate(sorted(edges, key=lambda key: abs(self.starts[key] - self.ends[key]))):
            start, end = self.starts[number], self.ends[number]
            self._line(
                f"M{self.right} {start}H{self.lanes_at + lane * _LANE}V{end}H{self.right + 8}", edges[number]
            )
            self.parts.append(f'<path d="M{self.right} {end}l9 -4v8z"/>')

    def _box(self, name: str, lines: list[str], edges: dict[int, Edge]) -> None:
        top = row = self.height
        for number, edge in edges.items():
            if edge.source == name:
                self._text(self.right + _PAD, row, edge_lines(edge))
                row = self.starts[number] = row + _LINE * len(edge_lines(edge)) + 4
            if edge.target == name:
                row = self.ends[number] = row + _LINE
        self.height = max(row + _PAD, top + _LINE * len(lines) + _PAD + 4)
        fill = _ENTRY if self.site.pages[name].url else _PLAIN
        self.parts.append(
            f'<rect x="{_PAD}" y="{top}" width="{self.right - _PAD}" height="{self.height - top}" rx="6" '
            f'fill="{fill}" stroke="{_INK}"/>'
        )
        self._text(2 * _PAD, top + 4, lines[:1], ' font-weight="bold"')
        self._text(2 * _PAD, top + 4 + _LINE, lines[1:])

    def _straight(self, edge: Edge) -> None:
        top, lines = self.height, edge_lines(edge)
        self.height += _LINE * len(lines) + 2 * _PAD
        self._line(f"M{3 * _PAD} {top}V{self.height - 8}", edge)
        self.parts.append(f'<path d="M{3 * _PAD} {self.height}l-4 -9h8z"/>')
        self._text(4 * _PAD, top + 6, lines)

    def _line(self, course: str, edge: Edge) -> None:
        dashes = ' stroke-dasharray="5 3"' if edge.link is None else ""
        self.parts.append(f'<path d="{course}" fill="none" stroke="{_INK}"{dashes}/>')

    def _text(self, x: int, top: int, lines: list[str], style: str = "") -> None:
        for number, line in enumerate(lines, 1):
            shown = escape("".join(filter(str.isprintable, line)))
            self.parts.append(f'<text x="{x}" y="{top + number * _LINE}"{style}>{shown}</text>')
