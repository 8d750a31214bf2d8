"""From an old wrapper and new pages to a new wrapper, and an account of each field."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from htmlql.driver.single import answer_page
from htmlql.facts.errors import UsageError
from htmlql.facts.model.objects import members, text_of
from htmlql.sites.locating.echoes import agree
from htmlql.sites.locating.indexed_page import Page
from htmlql.sites.locating.published import TITLE, meaning_of, subject_of
from htmlql.sites.locating.readings import H1, FieldScope
from htmlql.sites.locating.routes import name_words
from htmlql.sites.locating.template import Template
from htmlql.sites.wrappers.adjusting import Adjuster
from htmlql.sites.wrappers.choosing import choice_rules
from htmlql.sites.wrappers.fields import Field
from htmlql.sites.wrappers.landmarks import choose_landmarks
from htmlql.sites.wrappers.learner import SAMPLE, learn_parts
from htmlql.sites.wrappers.lessons import Lessons, Pairs
from htmlql.sites.wrappers.listing import Rows
from htmlql.sites.wrappers.memory import CUT_OFF
from htmlql.sites.wrappers.repair.completing import completed
from htmlql.sites.wrappers.repair.old_wrapper import OldField, OldWrapper, field_of, needs_recognition
from htmlql.sites.wrappers.repair.records import records_in, still_works
from htmlql.sites.wrappers.repair.rewriting import Rewriter
from htmlql.sites.wrappers.repair.rows import relearn_rows, with_lost
from htmlql.sites.wrappers.repair.shapes import Shape
from htmlql.sites.wrappers.repair.values import (
    Clue,
    Sighting,
    constant_in,
    find_values,
    recurring_values,
    values_by_way,
    values_in,
    without_struck,
)
from htmlql.sites.wrappers.report import Change, FieldReport, Report
from htmlql.sites.wrappers.row_checks import checked_rows
from htmlql.sites.wrappers.writing import field_rules, memory_rule, recognition

_SEARCHED = 4
"""So many pages are searched for a field. The others check the rules that are learned from them."""

Examples = Sequence[tuple[Page, Pairs]]
"""Values of a page's fields, or of one of its records."""


def repair_wrapper(
    text: str, file: str, pages: Iterator[Page], examples: Examples = ()
) -> tuple[str, Report, list[Change]]:
    """The fields that the `examples` name are learned from those, once the others are repaired."""
    old = OldWrapper(text, file)
    if not old.fields and not old.columns:
        raise UsageError(f"{file} has no learned field to repair: edit its rules, or learn it again")
    sample = list(islice(pages, SAMPLE))
    if not sample:
        raise UsageError("there is no page to repair the wrapper on")
    repair = _Repair(old, sample)
    text = repair.text()
    if examples:
        repair.teach(OldWrapper(text, file), examples)
        text = repair.text()
    report = _report(text, repair, chain(sample, pages))
    return text, report, [repair.change(field, report) for field in (*old.fields, *old.columns)]


class _Repair:
    """Finds which fields are `broken` on the sample pages, and learns those again that it can."""

    def __init__(self, old: OldWrapper, sample: Sequence[Page]) -> None:
        self.old = old
        results = {page: old.run(page) for page in sample}
        known = [page for page in sample if results[page].get("recognised")]
        self.is_redesigned = 2 * len(known) < len(sample)
        self._pages = _alike([page for page in sample if page not in known]) if self.is_redesigned else known
        self._results = [results[page] for page in self._pages]
        self._seen = [Sighting(page, results[page], old.run(page, True)) for page in self._pages[:_SEARCHED]]
        self._taught: dict[Page, list[str]] = {}
        self.broken = [field for field in old.fields if self.is_redesigned or not self._works(field)]
        self.relearned = {field.name: new for field in self.broken if (new := self._relearn(field))}
        for name in self._mistaken():
            del self.relearned[name]
        self._rows = None
        if self.is_redesigned or not all(self._column_works(field) for field in old.columns):
            self._rows = self._relearn_rows() if old.columns else None
            self.broken += [
                f for f in old.columns if self.is_redesigned or self._rows or not self._column_works(f)
            ]
            self.relearned |= {f.name: f for f in self._rows.fields if f.rules} if self._rows else {}

    def teach(self, repaired: OldWrapper, examples: Examples) -> None:
        """Learns the fields that the examples name. `repaired` reads the rest of an example's row."""
        old = {field.name: field for field in (*self.old.fields, *self.old.columns)}
        lessons = Lessons()
        lessons.lists |= {name for name, field in old.items() if field.many}
        rows: dict[Page, list[Pairs]] = {}
        for page, pairs in examples:
            if unknown := dict(pairs).keys() - old.keys():
                raise UsageError(f"the wrapper has no field {min(unknown)}, only {', '.join(old)}")
            if own := [pair for pair in pairs if old[pair[0]] in self.old.fields]:
                lessons.add_values(page, own)
            if own := [pair for pair in pairs if old[pair[0]] in self.old.columns]:
                rows.setdefault(page, []).append(own)
        for page, given in rows.items():
            for record in completed(page, given, records_in(repaired.run(page), self.old.columns)):
                lessons.add_records(page, record)
        learned = learn_parts(lessons, [page for page in self._pages if page not in lessons.pages])
        new = learned.fields
        if learned.rows:
            self._rows = with_lost(learned.rows, self.old.columns)
            new = [*new, *self._rows.fields]
        self.broken += [old[field.name] for field in new if old[field.name] not in self.broken]
        kept = {name: each for name, each in self.relearned.items() if name not in (f.name for f in new)}
        self.relearned = kept | {field.name: field for field in new if field.rules}
        for page, values in lessons.pages.items():
            self._taught.setdefault(page, []).extend(values)

    def _mistaken(self) -> list[str]:
        """Relearned fields that now read the same as another, and did not before.

        If `title` and `author` both read the `h1`, `author` is mistaken: nothing in its way suggests its
        name.
        """
        read = {
            name: [field.main_way.values(FieldScope(page)) for page in self._pages[:_SEARCHED]]
            for name, field in self.relearned.items()
        }
        before = {field.name: field.memory.values[:1] for field in self.old.fields}
        return [
            name
            for name, field in self.relearned.items()
            if any(read[other] == read[name] and before[other] != before[name] for other in read)
            and not name_words(name) & name_words(field.description)
            and not (meaning_of(name) is TITLE and any(rule.way.reading == H1 for rule in field.rules))
        ]

    def _works(self, field: OldField) -> bool:
        """Whether, on most pages that have the field, its ways agree on something like its old values."""
        shape, verdicts = Shape(field), []
        given = [next(iter(values_in(results, "found", field.name)), []) for results in self._results]
        if constant_in(field, given):
            return False
        for page, results, found in zip(self._pages, self._results, given, strict=True):
            ways = values_by_way(results, field.name)
            if ways:
                if not field.many and found and without_struck(page, found[0]) != found[0]:
                    return False
                is_value = any(map(shape.fits, found)) and (field.many or not found[1:])
                verdicts.append(is_value and all(agree(found, each, field.many) for each in ways))
        return 2 * sum(verdicts) > len(verdicts)

    def _has_values(self, field: OldField) -> bool:
        return any(values_in(results, "found", field.name) for results in self._results)

    def _column_works(self, field: OldField) -> bool:
        return any(still_works(field, results) for results in self._results)

    def _relearn(self, field: OldField) -> Field | None:
        subject = subject_of(self._pages[0], [each.name for each in self.old.fields])
        clues = self._clues(field, subject)
        if constant := constant_in(field, [clue.values if clue else () for _, clue in clues]):
            clues = self._clues(field, subject, constant)
        found = sorted(((page, clue) for page, clue in clues if clue), key=lambda pair: -pair[1].weight)
        for page, clue in found[:2]:
            if learned := self._teach(field, page, clue.values[:3], subject):
                self._taught.setdefault(page, []).extend(clue.values[:3])
                if field.many and len(learned.main_way.values(FieldScope(page))) < len(clue.values):
                    # The rule may have stopped at the list's first group.
                    longer = self._teach(field, page, [*clue.values[:2], clue.values[-1]], subject)
                    if longer and agree(longer.main_way.values(FieldScope(page)), clue.values, True):
                        return longer
                return learned
        return None

    def _clues(self, field: OldField, subject: str, ignored: str = "") -> list[tuple[Page, Clue | None]]:
        recurring = recurring_values(field, self._pages)
        return [
            (
                page,
                find_values(field, seen, subject, self._is_example(page), recurring.get(page, ""), ignored),
            )
            for page, seen in zip(self._pages, self._seen, strict=False)
        ]

    def _teach(self, field: OldField, page: Page, values: Sequence[str], subject: str) -> Field | None:
        lessons = Lessons()
        lessons.lists |= {field.name} if field.many else set()
        try:
            lessons.add_values(page, [(field.name, value) for value in values])
            learned = learn_parts(lessons, self._pages, subject).fields[0]
        except UsageError:
            return None
        # A list that is put together from single places would be cut short on other pages.
        return None if learned.rules[0].is_part else learned

    def _is_example(self, page: Page) -> bool:
        """Whether the page shows most of the values that were taught, as the same item's new page does."""
        firsts = [
            field.memory.values[0].removesuffix(CUT_OFF) for field in self.old.fields if field.memory.values
        ]
        shown = sum(bool(page.holders(value)) for value in firsts)
        return shown > 1 and 3 * shown >= 2 * len(firsts) + 1

    def _relearn_rows(self) -> Rows | None:
        found = relearn_rows(self.old.columns, self._seen, self._pages)
        if not found:
            return None
        rows, page, values = found
        lost = {field.name for field in rows.fields if not field.rules}
        if not self.is_redesigned and any(f.name in lost and self._column_works(f) for f in self.old.columns):
            return None
        self._taught.setdefault(page, []).extend(values)
        return rows

    def text(self) -> str:
        old = self.old
        misled = [field for field in self.broken if self._has_values(field) and not self.is_redesigned]
        if not self.relearned and not misled:
            return old.text
        rewriter = Rewriter(old.text, old.rules)
        if self.is_redesigned:
            template = Template(list(self._taught), self._pages)
            landmarks = choose_landmarks(template, self._taught, bool(self._rows))
            rewriter.replace(old.named("landmark", "recognised"), recognition(landmarks))
        for field in self.broken:
            if field in old.fields:
                self._rewrite_field(rewriter, field)
        if self._rows or (self.is_redesigned and any(map(needs_recognition, old.named("rows")))):
            rewriter.replace(old.row_checks, "")
            rewriter.replace(old.named("rows"), checked_rows(self._rows) if self._rows else "rows : {}.")
        if not old.named("best") and any(field.name in self.relearned for field in old.fields):
            rewriter.replace(old.named("value"), "")
            rewriter.add(choice_rules([f.name for f in old.fields if f.many]))
        elif old.fields and not any(field.name in self.relearned for field in old.fields):
            rewriter.add("way : {}." if old.named("best") else "found : {}.")
        for name, new in self.relearned.items():
            memory = [rule for rule in old.named("remembered") if field_of(rule.head) == name]
            rewriter.replace(memory, memory_rule(new), keep_comments=True)
        return rewriter.result()

    def _rewrite_field(self, rewriter: Rewriter, field: OldField) -> None:
        """A lost field keeps the rules that can do no harm, in case these pages merely lack it."""
        if new := self.relearned.get(field.name):
            rewriter.replace(field.rules, field_rules(new))
        elif self._has_values(field):
            rewriter.replace(field.rules, "")
        elif self.is_redesigned:
            rewriter.replace(list(filter(needs_recognition, field.rules)), "")

    def change(self, field: OldField, report: Report) -> Change:
        values = (each for found in report.fields[field.name].found.values() for each in members(found))
        samples = list(dict.fromkeys(text_of(each) for each in values if each))[:3]
        if new := self.relearned.get(field.name):
            return Change(field.name, "relearned", new.description, samples)
        return Change(field.name, "lost") if field in self.broken else Change(field.name, "kept", "", samples)


def _alike(pages: Sequence[Page]) -> list[Page]:
    """The largest group that is built alike. The rest are indexes and the like."""
    return max((Template([page], pages).pages for page in pages[:: 1 + len(pages) // 3]), key=len)


def _report(text: str, repair: _Repair, pages: Iterator[Page]) -> Report:
    old = repair.old
    ways = {name: field.description for name, field in repair.relearned.items()}
    report = Report(
        {f.name: FieldReport(ways.get(f.name, "as before")) for f in (*old.fields, *old.columns)}, []
    )
    program = Adjuster(text, "the repaired wrapper").program
    for page in pages:
        results = answer_page(program, page.address, page.content, (page.value,))
        report.note(page.address, results, [field.name for field in old.columns])
    lost = [field.name for field in repair.broken if field.name not in repair.relearned]
    if lost:
        report.warnings.append(
            f"{', '.join(lost)} could not be found again: give `htmlql learn` a new example"
        )
    return report
