"""Writes a route as a chain of rules, one for each move.

Each rule reads the rows of the one before and adds a column for the page reached, like the supplementary
predicates of magic sets. So the fields of one row stay together from page to page.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from htmlql.sites.maps.fragments import Fragment, form_value
from htmlql.sites.maps.graph import Graph, Move, Offer
from htmlql.sites.maps.misfit_rules import MisfitWriter
from htmlql.sites.maps.nodes import compare, make_rule, not_null, record
from htmlql.sites.maps.pushdown import Pushdown
from htmlql.sites.maps.route import Route
from htmlql.sites.maps.rows import Rows, page_of
from htmlql.translator.build import call, constant, rename_variables, variable
from htmlql.translator.syntax import Node


class RouteWriter:
    def __init__(
        self, graph: Graph, route: Route, rows: Rows, fields: Mapping[str, Fragment], keeps_equal_rows: bool
    ) -> None:
        self.checker = MisfitWriter(graph.site, rows)
        self._paging = graph.paging
        self._starts = set(graph.parameters)
        self._steps = route.steps
        self._offers = [action for action, _ in route.steps if isinstance(action, Offer)]
        self._rows = rows
        self._fields = fields
        self._keeps_equal_rows = keeps_equal_rows
        self._asked = {field for fragment in fields.values() for field in fragment.fields}
        self._kept = {*self._asked, *route.inputs}
        self._places: list[str] = []
        rows.bound += route.inputs

    def write(self, result: str, pushdown: Pushdown) -> None:
        rows = self._rows
        pushdown.start(rows)
        for index, (action, is_optional) in enumerate(self._steps):
            if isinstance(action, Move):
                rows.body += pushdown.conditions(rows)
            if is_optional:
                rows.settle("rows", self._live(index))
            if isinstance(action, Move):
                self._move(action, is_optional, self._live(index + 1))
            else:
                self._take(action, is_optional)
        columns = [(name, rows.renamed(own.value)) for name, own in self._fields.items()]
        columns += [(f"{rows.name(f)} #", rows.variable(f)) for f in dict.fromkeys(self._places)]
        rows.rules.append(make_rule(result, record(columns), rows.body))
        self._check()

    def _live(self, index: int) -> set[str]:
        """The columns that the answer, or a step from this one on, still needs."""
        live = set(self._kept)
        for action, _ in self._steps[index:]:
            live.update(
                (*self._start(action), *action.needs)
                if isinstance(action, Move)
                else (page_of(action.page), *action.fields)
            )
        return live

    def _take(self, offer: Offer, is_optional: bool) -> None:
        rows, page = self._rows, page_of(offer.page)
        keys = [page, *(field for field in offer.fields if field in rows.bound)]
        new = [field for field in offer.fields if field not in rows.bound]
        conditions = [*rows.present([page]), *rows.match(offer, rows.bound)[0]]
        rows.nullable.update(field for field in new if field not in offer.certain)
        for field in [f for f in new if self._keeps_equal_rows and f in self._asked and f in offer.certain]:
            # Equal rows are one member of a result, but an aggregate must count each.
            place = f"{field} at"
            conditions.append(compare(rows.variable(place), "=", call("position", rows.variable(field))))
            new.append(place)
            self._places += [page, place]
            self._kept.update(self._places)
        if is_optional and not new:
            return  # It could neither add a field nor rule a row out.
        if is_optional:
            body = [rows.read(rows.result, keys), *conditions]
            rows.join(rows.define([offer.page, "fields"], rows.record([*keys, *new]), body), keys, new, True)
        else:
            rows.body += conditions
            rows.bound += new

    def _start(self, move: Move) -> list[str]:
        """The column of the page that a move leaves. Of a paged series, only the first has the form."""
        if move.source is None:
            return []
        is_on_first = not move.offer and move.source != move.target and self._is_paged(move.source)
        return [f"first {move.source}" if is_on_first else page_of(move.source)]

    def _is_paged(self, kind: str) -> bool:
        return kind in self._paging and any(offer.page == kind for offer in self._offers)

    def _address(self, move: Move, names: Mapping[str, str]) -> Node:
        """`names` has the variables of those fields that do not use their column's."""
        if move.edge and move.edge.form is not None:
            fields = record((name, form_value(value)) for name, value in move.edge.form.items())
            button = [constant(move.edge.button, bare=False)] if move.edge.button else []
            address = call("submit", variable(*self._start(move)), fields, *button)
        else:
            address = call("page", move.address or variable(move.needs[0]))
        return rename_variables(address, lambda field: names.get(field) or self._rows.name(field))

    def _move(self, move: Move, is_optional: bool, live: set[str]) -> None:
        rows, kind = self._rows, move.target
        page = f"first {kind}" if self._is_paged(kind) else page_of(kind)
        keys, values = [*self._start(move), *move.needs], {page: self._address(move, {})}
        if is_optional:
            body = [rows.read(rows.result, keys), *rows.present(keys)] if rows.record(keys).members else []
            arrival = rows.define([kind], rows.record([*keys, page], values), body)
            rows.join(arrival, keys, [page], True)
        else:
            rows.body += rows.present(keys)
            rows.settle(kind, live, values)
            arrival = rows.result
        if page != page_of(kind):
            arrival = self._turn_pages(kind, page, arrival)
            if is_optional:
                rows.settle("rows", {page, *live})
            rows.join(arrival, [page], [page_of(kind)], is_optional)
        is_fixed = not move.edge and not {*move.needs} - self._starts
        self.checker.arrive(kind, arrival, must_exist=is_fixed)
        # The map's author saw a fixed page, and so chose not to turn it.
        if not is_fixed and kind not in self._paging:
            self.checker.unpaged(kind, arrival, [offer for offer in self._offers if offer.page == kind])

    def _turn_pages(self, kind: str, first: str, arrival: str) -> str:
        """The transitive closure of paging. It is a result of its own so that rows keep their order."""
        rows, page = self._rows, page_of(kind)
        start = rows.record([first, page], {page: rows.variable(first)})
        series = rows.define([kind, "series"], start, [rows.read(arrival, [first])])
        for move in self._paging[kind]:
            body, names = rows.match(move.offer) if move.offer else ([], {})
            body += [
                not_null(variable(names[f])) for f in move.needs if move.offer and f not in move.offer.certain
            ]
            member = rows.record([first, page], {page: self._address(move, names)})
            rows.rules.append(make_rule(series, member, [rows.read(series, [first, page]), *body]))
        return series

    def _check(self) -> None:
        """Writes the misfit rules: for pages that lack a required pattern, and for cross products."""
        moves = [action for action, _ in self._steps if isinstance(action, Move)]
        guards = [move.offer for move in moves if move.is_form]
        for action, is_optional in self._steps:
            if isinstance(action, Offer) and not is_optional and action not in guards:
                self.checker.fit(action)
        for kind in dict.fromkeys(offer.page for offer in self._offers):
            if len(unjoined := self._unjoined(kind, moves)) > 1:
                self.checker.apart(kind, unjoined)
        links = [move for move in moves if move.offer and move.offer not in guards]
        for index, move in enumerate(links):
            assert move.offer
            later_needs = {field for later in links[index + 1 :] for field in later.needs}
            told_apart = (self._asked | later_needs) - {*move.offer.fields}
            for other in self._offers:
                if other.page == move.source and (fields := [f for f in other.fields if f in told_apart]):
                    self.checker.pairing(move, other, fields)

    def _unjoined(self, kind: str, moves: list[Move]) -> dict[Offer, list[str]]:
        """The patterns of a kind that share no field with another, each with the fields that are asked."""
        links = [move.offer for move in moves]
        own = [offer for offer in self._offers if offer.page == kind and offer not in links]
        uses = Counter(field for offer in own for field in offer.fields)
        alone = (offer for offer in own if all(uses[field] == 1 for field in offer.fields))
        return {offer: asked for offer in alone if (asked := [f for f in offer.fields if f in self._asked])}
