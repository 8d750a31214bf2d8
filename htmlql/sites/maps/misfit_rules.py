"""Writes the rules that derive misfits: pages that do not look as the map says."""

from __future__ import annotations

from functools import cache

from htmlql.facts.diagnostics import Diagnostic
from htmlql.sites.maps.fragments import pattern
from htmlql.sites.maps.graph import Move, Offer, is_private
from htmlql.sites.maps.misfits import Misfit, Visited, fault
from htmlql.sites.maps.model import SiteMap
from htmlql.sites.maps.rows import Rows, page_of
from htmlql.sites.maps.script import record


class MisfitWriter:
    def __init__(self, site: SiteMap, rows: Rows) -> None:
        self.checks: list[Misfit | Visited] = []
        self._site = site
        self._rows = rows
        self._pages: dict[str, str] = {}

    def _subject(self, kind: str) -> str:
        return f"{self._site.file}: a `{kind}` page"

    def arrive(self, kind: str, result: str, must_exist: bool) -> None:
        column = self._rows.variable(page_of(kind))
        self._pages[kind] = self._rows.read(result, [page_of(kind)])
        empty = self._site.pages[kind].empty
        self.checks.append(Visited(result, column, self._subject(kind), empty, must_exist))

    def _misfit(self, kind: str, conditions: list[str], diagnostic: Diagnostic) -> None:
        result = self._rows.define([kind, "misfits"], f"${self._rows.variable(page_of(kind))}", conditions)
        self.checks.append(Misfit(result, diagnostic))

    def fit(self, offer: Offer) -> None:
        """Derives the pages that a required pattern does not match, perhaps since the site has changed."""
        rows, kind = self._rows, self._site.pages[offer.page]
        conditions = [
            self._pages[offer.page],
            *rows.present([page_of(offer.page)]),
            f"not {rows.match(offer)[0][0]}",
        ]
        if isinstance(kind.empty, str):
            empty = pattern(kind.empty).written(cache(rows.names.new))
            conditions.append(f"not ${rows.variable(page_of(offer.page))} : {{{empty}}}")
        fields = [field for field in offer.fields if not is_private(field)]
        lacked = ", ".join(fields) or f"link {' '.join(offer.fragment.span.text.split())}"
        is_certain = kind.empty is not None and bool(fields or not kind.patterns)
        self._misfit(
            offer.page, conditions, fault(f"{self._subject(offer.page)} has no {lacked}", is_certain)
        )

    def pairing(self, move: Move, other: Offer, fields: list[str]) -> None:
        """Derives the pages whose links and rows form a cross product, as no field joins them."""
        assert move.offer
        rows, page = self._rows, page_of(other.page)
        keys = [page, *(field for field in move.offer.fields if field in other.fields)]
        links, names = rows.match(move.offer)
        found, own = rows.match(other, keys)
        name, count, links_count = (
            rows.variable(page),
            rows.variable("row count"),
            rows.variable("link count"),
        )
        counts = [
            *((rows.variable(key), f"${names.get(key, name)}") for key in keys),
            (links_count, f"count_distinct(page(${names[move.needs[0]]}))"),
            (count, f"count_distinct({record((own[field], f'${own[field]}') for field in fields)})"),
        ]
        body = [self._pages[other.page], *rows.present([page]), *links, *found]
        result = rows.define([other.page, "counts"], record(counts), body)
        message = (
            f"{self._subject(other.page)} has several links to `{move.target}` and several rows, and "
            "each link was paired with each row; bind the row's fields in the link's pattern"
        )
        several = [
            rows.read(result, [page, "link count", "row count"]),
            f"${links_count} > 1",
            f"${count} > 1",
        ]
        self._misfit(other.page, several, fault(message, False))
