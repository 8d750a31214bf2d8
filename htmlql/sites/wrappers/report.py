"""How a wrapper's rules fare on pages, found by running them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from htmlql.explain.wording import counted
from htmlql.facts.model.notation import printable, show
from htmlql.facts.model.objects import List, Object, members, text_of
from htmlql.sites.wrappers.adjusting import DISAGREEMENT, fired, records_of
from htmlql.web.addresses import shown

_LISTED = 3


class Change(NamedTuple):
    """What a repair did about one field."""

    field: str
    outcome: Literal["kept", "relearned", "lost"]
    way: str = ""
    samples: Sequence[str] = ()

    def __str__(self) -> str:
        if self.outcome == "lost":
            return printable(f"{self.field}: lost, since nothing on these pages is surely it")
        samples = "".join(f"\n  {brief([each])}" for each in self.samples)
        return printable(f"{self.field}: {self.outcome}{self.way and ', ' + self.way}") + samples


@dataclass
class FieldReport:
    way: str
    found: dict[str, Object] = field(default_factory=dict)
    """By address. For a field of repeated records, the list of its values, with null where one lacks it."""
    missing: list[str] = field(default_factory=list)
    ambiguous: list[str] = field(default_factory=list)


@dataclass
class Report:
    fields: dict[str, FieldReport]
    examples: Sequence[str]
    pages: int = 0
    records: int = 0
    unrecognised: list[str] = field(default_factory=list)
    unfit: dict[str, list[str]] = field(default_factory=dict)
    """The pages on which an edit cannot be made or a field's ways disagree, by the reason."""
    warnings: list[str] = field(default_factory=list)
    """Where the rules do not give what an example asks for, or give only the first of several values."""
    problems: list[str] = field(default_factory=list)
    """The pages that could not be read."""

    def note(self, address: str, results: Mapping[str, Object], row_fields: Sequence[str]) -> None:
        self.pages += 1
        recognised = bool(results.get("recognised"))
        if not recognised:
            self.unrecognised.append(address)
        rows = list(records_of(results, "rows"))
        self.records += len(rows)
        found = {text_of(each["Field"]): each["Values"] for each in records_of(results, "found")}
        tried = {text_of(each["Field"]) for each in records_of(results, "way")}
        for doubt in fired(results, DISAGREEMENT) if recognised else ():
            self.unfit.setdefault(doubt, []).append(address)
        record = next(records_of(results, "records"), {})
        for name, report in self.fields.items():
            value: Object
            if name in row_fields:
                column = List(row.get(name) or None for row in rows)
                value = column if any(column) else None
            else:
                value = record.get(name, found.get(name))
            if value is not None:
                report.found[address] = value
            elif name in tried:
                report.ambiguous.append(address)
            elif recognised:
                report.missing.append(address)

    def overview(self) -> list[str]:
        recognised = self.pages - len(self.unrecognised)
        counts = f"recognised {recognised:,} of {counted(self.pages, 'page')}"
        lines = [counts + f", with {counted(self.records, 'record')}" * bool(self.records)]
        return list(map(printable, lines + _listing("  not recognised", self.unrecognised)))

    def gaps(self) -> list[str]:
        """A line for each fault, with the pages that have it."""
        faults = {f"{name} is missing": each.missing for name, each in self.fields.items() if each.found}
        faults |= {f"{name} has several values": each.ambiguous for name, each in self.fields.items()}
        return [printable(line) for fault in (faults | self.unfit).items() for line in _listing(*fault)]

    def __str__(self) -> str:
        lines = self.overview()
        for name, report in self.fields.items():
            lines.append(f"{name}: {self._share(report)}, {report.way}")
            others = [pair for pair in report.found.items() if pair[0] not in self.examples]
            for address, value in others[:: max(1, len(others) // 2)][:2]:
                lines.append(f"  {shown(address)}: {_short(show(value))}")
            lines += _listing("  missing", report.missing) + _listing("  several values", report.ambiguous)
        for reason, addresses in self.unfit.items():
            lines += _listing(reason, addresses)
        return "\n".join(map(printable, lines))

    def _share(self, report: FieldReport) -> str:
        if self.records:
            filled = sum(value is not None for column in report.found.values() for value in members(column))
            return f"in {counted(filled, 'record')}"
        return f"on {counted(len(report.found), 'page')}"


def _listing(what: str, addresses: Sequence[str]) -> list[str]:
    more = f" and {len(addresses) - _LISTED:,} more" * (len(addresses) > _LISTED)
    return [f"{what}: {', '.join(map(shown, addresses[:_LISTED]))}{more}"] if addresses else []


def brief(values: Sequence[str]) -> str:
    return _short(show(values[0])) + f" and {len(values) - 1:,} more" * (len(values) > 1)


def _short(text: str) -> str:
    return text if len(text) <= 70 else text[:69] + "…"
