"""Writes the rules that derive misfits: pages that do not look as the map says."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache

from htmlql.facts.diagnostics import Diagnostic
from htmlql.facts.model.objects import Number
from htmlql.sites.maps.fragments import pattern
from htmlql.sites.maps.graph import Move, Offer, is_private
from htmlql.sites.maps.misfits import Check, Misfit, Unpaged, Visited, fault
from htmlql.sites.maps.model import SiteMap
from htmlql.sites.maps.nodes import compare, make_rule, record
from htmlql.sites.maps.rows import Rows, page_of
from htmlql.translator.build import NOWHERE, call, constant, rename_variables, variable
from htmlql.translator.syntax import Node, Not, OnPage
from htmlql.translator.unparse import unparse


class MisfitWriter:
    def __init__(self, site: SiteMap, rows: Rows) -> None:
        self.checks: list[Check] = []
        self._site = site
        self._rows = rows
        self._pages: dict[str, Node] = {}

    def _subject(self, kind: str) -> str:
        return f"{self._site.file}: a `{kind}` page"

    def arrive(self, kind: str, result: str, must_exist: bool) -> None:
        """Notes that `result` has the pages of this kind that the plan reads."""
        column = self._rows.name(page_of(kind))
        self._pages[kind] = self._rows.read(result, [page_of(kind)])
        empty = self._site.pages[kind].empty
        self.checks.append(Visited(result, column, self._subject(kind), empty, must_exist))

    def unpaged(self, kind: str, result: str, offers: Sequence[Offer]) -> None:
        """Notes that these patterns read the pages in `result`, and that no edge turns those."""
        if patterns := [offer.fragment for offer in offers if offer.fields]:
            self.checks.append(Unpaged(result, self._rows.name(page_of(kind)), self._subject(kind), patterns))

    def _misfit(self, kind: str, conditions: list[Node], diagnostic: Diagnostic) -> None:
        result = self._rows.define([kind, "misfits"], self._rows.variable(page_of(kind)), conditions)
        self.checks.append(Misfit(result, diagnostic))

    def fit(self, offer: Offer) -> None:
        """Derives the pages that a required pattern does not match, perhaps since the site has changed."""
        rows, kind, page = self._rows, self._site.pages[offer.page], page_of(offer.page)
        conditions = [self._pages[offer.page], *rows.present([page]), Not(NOWHERE, rows.match(offer)[0][0])]
        if isinstance(kind.empty, str):
            empty = rename_variables(pattern(kind.empty).node, cache(rows.names.new))
            conditions.append(Not(NOWHERE, OnPage(NOWHERE, rows.variable(page), empty)))
        fields = [field for field in offer.fields if not is_private(field)]
        lacked = ", ".join(fields) or f"link {', '.join(map(unparse, offer.fragment.node.members))}"
        message = f"{self._subject(offer.page)} has no {lacked}"
        is_certain = kind.empty is not None and bool(fields or not kind.patterns)
        self._misfit(offer.page, conditions, fault(message, is_certain))

    def apart(self, kind: str, offers: Mapping[Offer, list[str]]) -> None:
        """Derives the pages where two patterns that no field joins both have several rows.

        `offers` has the fields that are asked of each.
        """
        rows, page, counts = self._rows, page_of(kind), ""
        columns = [page, "pattern number", "row count"]
        for number, (offer, fields) in enumerate(offers.items()):
            found, own = rows.match(offer)
            row = record((own[field], variable(own[field])) for field in fields)
            values = {"pattern number": constant(Number(number)), "row count": call("count_distinct", row)}
            member, body = rows.record(columns, values), [self._pages[kind], *rows.present([page]), *found]
            if counts:
                rows.rules.append(make_rule(counts, member, body))
            counts = counts or rows.define([kind, "counts"], member, body)
        lists = rows.define(
            [kind, "lists"],
            rows.record([page, "list count"], {"list count": call("count", rows.variable("pattern number"))}),
            [rows.read(counts, columns), self._several("row count")],
        )
        names = ", ".join(fields[0] for fields in offers.values())
        message = (
            f"{self._subject(kind)} has several rows for two of its patterns ({names}), and each was "
            "paired with each; put the fields of one row in one pattern"
        )
        conditions = [rows.read(lists, [page, "list count"]), self._several("list count")]
        self._misfit(kind, conditions, fault(message, False))

    def _several(self, count: str) -> Node:
        return compare(self._rows.variable(count), ">", constant(Number(1)))

    def pairing(self, move: Move, other: Offer, fields: list[str]) -> None:
        """Derives the pages whose links and rows form a cross product, as no field joins them."""
        assert move.offer
        rows, page = self._rows, page_of(other.page)
        keys = [page, *(field for field in move.offer.fields if field in other.fields)]
        links, names = rows.match(move.offer)
        found, own = rows.match(other, keys)
        address = call("page", variable(names[move.needs[0]]))
        row = record((own[field], variable(own[field])) for field in fields)
        counts = {"link count": call("count_distinct", address), "row count": call("count_distinct", row)}
        values = {key: variable(names.get(key, rows.name(page))) for key in keys} | counts
        member = record((rows.name(field), value) for field, value in values.items())
        body = [self._pages[other.page], *rows.present([page]), *links, *found]
        result = rows.define([other.page, "counts"], member, body)
        message = (
            f"{self._subject(other.page)} has several links to `{move.target}` and several rows, and "
            "each link was paired with each row; bind the row's fields in the link's pattern"
        )
        several = map(self._several, counts)
        self._misfit(other.page, [rows.read(result, [page, *counts]), *several], fault(message, False))
