"""`chain-broken`: paging stopped before the last page.

A chain is a recursion in which each page leads to at most one other, as by a Next link. It is broken if such
a link is dead, if its last page looks like an error page, if the link's label is slightly off, or if the last
page has a way on that the rule did not take.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from htmlql.driver.doubts.last_pages import changed_label, never_started, signs_of_an_error
from htmlql.driver.doubts.pagers import BY_SCRIPT, way_not_taken
from htmlql.engines.relations import Relations
from htmlql.engines.seminaive import Seminaive
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.limits import Limits, TooManyFacts
from htmlql.facts.model.notation import quote
from htmlql.facts.model.objects import Link
from htmlql.facts.predicates.calls import Calls
from htmlql.facts.predicates.parts import objects_inside
from htmlql.facts.predicates.text_pages import is_text_page
from htmlql.facts.regrouping.templates import Row
from htmlql.translator.datalog import SUBMITTED, Atom, Clause, Program, RoundStep, Stratum, Term, variables
from htmlql.translator.syntax import Span
from htmlql.web.addresses import is_url, shown

if TYPE_CHECKING:
    from htmlql.driver.doubts.labels import Sample

_WAYS = "ways on"
_says_no_more = re.compile(r"[/=](?:false|null|None|undefined)$").search
"""Of an address that was made from an API's `"next": false`."""
_PAGES_COMPARED = 3
_SPELLINGS = 3
"""One page may be linked in so many spellings. A round with more members per start is a crawl, no chain."""


class Chains:
    """Watches one recursive stratum.

    A recursion keeps its members, but not which led to which. To trace that, its clauses are run once more.
    """

    def __init__(self, program: Program, stratum: Stratum, calls: Calls, limits: Limits) -> None:
        self._program, self._calls, self._limits = program, calls, limits
        self._growing = {program.results[name].views["growing"] for name in stratum.results}
        self._of_pages = {page.clause.head.predicate for page in program.page_clauses}
        self._members = set(self._growing)
        """The relations that hold the recursion's members, or parts read from inside them."""
        self._steps: list[Clause] = []
        """The clauses that derive a new member from a member."""
        self._fetches: list[Clause] = []
        """The clauses that derive a wanted page from a member."""
        for step in stratum.steps:
            for clause in filter(self._member_read, step.clauses):
                if step.kind == "read":
                    self._members.add(step.predicate)
                elif step.kind in ("match", "page"):
                    (self._steps if step.kind == "match" else self._fetches).append(clause)
        self._link_steps = [clause for clause in self._steps if self._is_told_by_a_page(clause)]
        self._is_chain = bool(self._link_steps)
        self._unmatched = list(self._link_steps)
        """The link steps whose pattern has matched on no page so far."""
        self._reached: set[Hashable] = set()
        """The values that a step derived. A dead start is not among them: it is reported as a dead link."""
        self._ends: dict[str, str] = {}
        """Each address at which a chain broke, with the reason."""
        self._postponed_trace: Callable[[], None] = lambda: None
        """Tracing costs a second evaluation, so it waits until some end is in doubt."""
        self._asked: set[Hashable] = set()
        """The pages that the recursion read. In a stream, only those of its latest part."""
        self._last: set[str] = set()
        """The pages that led nowhere, or only to themselves."""
        self._last_with_matches: set[str] = set()
        """Those of them on which another rule is known to have matched. In a stream, some are not known."""

    def _member_read(self, clause: Clause) -> Atom | None:
        return next((atom for atom in clause.body if atom.predicate in self._members), None)

    def _is_told_by_a_page(self, clause: Clause) -> bool:
        """Whether the new member comes from a page or a form's reply.

        A counter such as `$N + 1` only guesses that there is another page, so a 404 is its proper end.
        """
        needed = set(variables(clause.head.arguments))
        for atom in reversed(clause.body):
            if atom.predicate in self._of_pages:
                if needed.intersection(atom.arguments[1:]):
                    return True
            elif atom.predicate not in self._members and needed.intersection(atom.arguments[atom.inputs :]):
                if atom.kind == "helper" or atom.predicate == SUBMITTED:
                    return True
                needed.update(variables(atom.arguments))
        return False

    def note(self, relations: Relations, dead_end: Callable[[str], str | None], is_whole: bool) -> None:
        """Takes in the finished recursion if `is_whole`, and else the part of it that a stream now holds.

        `dead_end` gives the reason why an address could not be read, if it could not.
        """
        if is_whole and self._is_chain:
            rounds = [list(map(len, relations[name].batches)) or [0] for name in self._growing]
            self._is_chain = max(map(max, rounds)) <= _SPELLINGS * sum(sizes[0] for sizes in rounds)
        if not self._is_chain:
            return
        self._unmatched = [
            clause
            for clause in self._unmatched
            if any(atom.predicate in self._of_pages and not relations[atom.predicate] for atom in clause.body)
        ]
        if not (self._fetches or self._unmatched):
            return  # It reads only named files, so no chain of pages can break.
        self._note_last_pages(relations)
        if is_whole and not any(map(dead_end, self._addresses(relations))):
            self._postponed_trace = partial(self._trace, relations, dead_end)
        else:
            self._trace(relations, dead_end)

    def _trace(self, relations: Relations, dead_end: Callable[[str], str | None]) -> None:
        try:
            self._follow(relations, dead_end)
        except TooManyFacts:
            self._is_chain = False

    def _own_page_clauses(self) -> set[str]:
        clauses = [*self._steps, *self._fetches]
        return self._of_pages.intersection(atom.predicate for clause in clauses for atom in clause.body)

    def _note_last_pages(self, relations: Relations) -> None:
        ways = (row for name in self._own_page_clauses() for row in relations[name])
        leading = {row[0] for row in ways if row[0] not in map(_target, row[1:])}
        asked = {row[0] for clause in self._fetches for row in relations[clause.head.predicate]}
        self._asked = asked
        self._last = {address for address in (self._last | asked) - leading if not is_text_page(address)}
        self._last_with_matches |= self._last & {row[0] for name in self._of_pages for row in relations[name]}

    def _addresses(self, relations: Relations) -> set[str]:
        """What may be an address that the recursion reached."""
        of_pages = self._own_page_clauses()
        names = {*self._growing, *of_pages, *(clause.head.predicate for clause in self._fetches)}
        cells = {cell for name in names for row in relations[name] for cell in row if type(cell) is not int}
        found = (
            part for cell in cells for part in ([cell] if isinstance(cell, str) else objects_inside(cell))
        )
        texts = {
            part.url if isinstance(part, Link) else part for part in found if isinstance(part, str | Link)
        }
        return {text for text in texts if ":" in text}

    def _follow(self, relations: Relations, dead_end: Callable[[str], str | None]) -> None:
        """Checks that each member leads to one other, and notes the links that were dead."""
        onward: dict[Row, set[Row]] = {}
        for clause in self._steps:
            for member, found in self._ways(clause, clause.head.arguments, clause.body, relations).items():
                onward.setdefault(member, set()).update(found)
                self._reached.update(*found)
        self._is_chain = all(len(found) == 1 for found in onward.values())
        for clause in self._fetches if self._is_chain else ():
            asking = next(
                atom for atom in clause.body if atom.arguments[atom.inputs :] == clause.head.arguments
            )
            if asking.predicate != "address":
                continue
            body = tuple(atom for atom in clause.body if atom is not asking)
            is_linked = any(atom.predicate in self._of_pages for atom in body)
            for member, found in self._ways(clause, asking.arguments[:1], body, relations).items():
                (reference,), *others = found
                self._is_chain &= not others
                is_no_start = is_linked or not self._reached.isdisjoint(member)
                is_meant = is_no_start and isinstance(reference, str) and not _says_no_more(reference)
                if is_meant and (reason := dead_end(reference)):
                    self._ends[reference] = reason

    def _ways(
        self, clause: Clause, terms: tuple[Term, ...], body: tuple[Atom, ...], relations: Relations
    ) -> dict[Row, set[Row]]:
        """For each member that the clause reads, the values of these terms."""
        read = self._member_read(clause)
        assert read
        traced = Clause(Atom(_WAYS, (*read.arguments, *terms), 0, "stored"), body, clause.rule)
        engine = Seminaive(self._program, relations, self._calls, {})
        ways: dict[Row, set[Row]] = {}
        width = len(read.arguments)
        for row in engine.derive(RoundStep("match", _WAYS, (traced,)), {}, True, self._limits.max_facts):
            row = tuple(map(_target, row))
            ways.setdefault(row[:width], set()).add(row[width:])
        engine.end_stratum()
        return ways

    def diagnostics(self, sample: Sample) -> Iterator[Diagnostic]:
        earlier = sample.only(sample.addresses - self._last).first(_PAGES_COMPARED)
        for address in sorted(self._last & sample.addresses) if self._is_chain and earlier.addresses else ():
            if not self._ends and (reason := self._fault_of_last(sample.only({address}), earlier)):
                self._postponed_trace()
                self._ends[address] = reason
        if self._is_chain and self._ends:
            yield self._cut_off(self._link_steps[0].rule, sample)
        first_pages = sample.first(_PAGES_COMPARED)
        unmatched = self._unmatched if self._is_chain else ()
        misspelled = [
            each for clause in unmatched for each in never_started(self._labels_in(clause.rule), first_pages)
        ]
        yield from misspelled
        if self._is_chain and not self._ends and not misspelled:
            rule = self._link_steps[0].rule
            followed = set() if self._unmatched else {label for label, _ in self._labels_in(rule)}
            for address in sorted(self._last & sample.addresses):
                if doubt := way_not_taken(rule, followed, address, sample, earlier):
                    self._postponed_trace()
                    yield from [doubt] if self._is_chain else []
                    return

    def repeats(self, sample: Sample) -> Iterator[Diagnostic]:
        """A page that came twice under two addresses, as the first does when the last cursor is empty."""
        if self._is_chain and (twins := sample.twins()) and self._asked.issuperset(twins):
            first, again = (shown(address)[:120] for address in twins)
            message = f"the chain of pages reached {again}, which is {first} again, so its rows count twice"
            hint = 'stop the chain before it, with a test such as `$Next != ""`'
            yield self._link_steps[0].rule.diagnostic(Code.ROWS_MULTIPLIED, message, hint)

    def _fault_of_last(self, page: Sample, earlier: Sample) -> str | None:
        """Why a page that led nowhere may not be the true last one, judged by the `earlier` pages."""
        own = self._own_page_clauses()
        others = tuple(
            index
            for index, each in enumerate(self._program.page_clauses)
            if each.clause.head.predicate not in own
        )
        is_barren = page.addresses.isdisjoint(self._last_with_matches) and not page.all_match(others)
        fault = signs_of_an_error(page, earlier) if is_barren and earlier.all_match(others) else None
        labels = (label for label, _ in self._labels_in(self._link_steps[0].rule))
        return fault or changed_label(labels, page, earlier)

    def _labels_in(self, rule: Span) -> Iterator[tuple[str, Span]]:
        for label, span in self._program.labels:
            if span.source == rule.source and rule.start <= span.start < rule.end:
                yield label, span

    def _cut_off(self, rule: Span, sample: Sample) -> Diagnostic:
        reference, count = min(self._ends), len(self._ends)
        where = shown(self._calls.page_of(reference) or reference)[:120]
        chains = (
            "the chain of pages ends" if count == 1 else f"{count:,} chains of pages end too early, the first"
        )
        reason, hint = self._ends[reference], "any pages after it are missing from the answer"
        if reference.lower().startswith("javascript:"):
            hint = BY_SCRIPT
        elif ":" not in reference.partition("?")[0] and all(each[:4] == "http" for each in sample.addresses):
            where, reason = quote(reference[:120]), "it is no whole address"
            hint = "url($Next, $Page) resolves a relative one, and concat(…) puts a cursor into one"
        message = f"{chains} at {where} ({reason})"
        return rule.diagnostic(Code.CHAIN_BROKEN, message, hint)._replace(occurrences=count)


def _target(cell: object) -> object:
    """The links above and below a listing are one way on, whatever their labels and fragments."""
    text = cell.url if isinstance(cell, Link) else cell
    return text.partition("#")[0] if isinstance(text, str) and is_url(text) else text
