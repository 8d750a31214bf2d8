"""What became of each page of a run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import get_args

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.web.addresses import shown
from htmlql.web.outcome import Cause, Fate, Reason

_LISTED = 20
_NO_PAGES: dict[Fate, int] = dict.fromkeys(get_args(Fate), 0)


class Summary:
    """Each address counts once. `str()` is the closing line of a run."""

    def __init__(self) -> None:
        self.skips: dict[str, str] = {}
        """Addresses that are definitely no page for this run, with the reason."""
        self.failures: dict[str, str] = {}
        """Addresses that were needed and could not be read, with the reason."""
        self._causes: dict[str, Cause] = {}
        self._notices: list[Diagnostic] = []
        self._fates: dict[str, Fate] = {}
        self._counts = _NO_PAGES.copy()

    def count(self, address: str, fate: Fate, reason: Reason) -> None:
        """A page that was read may still be skipped or fail, and one that failed stays failed."""
        earlier = self._fates.get(address)
        if earlier is not None:
            if earlier in (fate, "failed") or fate not in ("skipped", "failed"):
                return
            self._counts[earlier] -= 1
            self.skips.pop(address, None)
        self._fates[address] = fate
        self._counts[fate] += 1
        if fate == "skipped":
            self.skips[address] = str(reason)
            self._causes[address] = reason.cause
        elif fate == "failed":
            self.failures[address] = str(reason)

    def forget(self, addresses: Iterable[str]) -> None:
        """Frees the memory of pages that will not come up again. They stay in the counts."""
        for address in addresses:
            if self._fates.get(address) not in ("skipped", "failed"):
                self._fates.pop(address, None)

    def absorb(self, other: Summary) -> None:
        """Adds the summary of other pages of this run, such as those that a worker read."""
        for fate, count in other._counts.items():
            self._counts[fate] += count
        self._fates |= other._fates
        self._causes |= other._causes
        self.skips |= other.skips
        self.failures |= other.failures
        self._notices += [notice for notice in other._notices if notice not in self._notices]

    def skip_cause(self, address: str) -> Cause | None:
        """None unless the address was skipped."""
        return self._causes[address] if address in self.skips else None

    def warn(self, code: Code, message: str) -> None:
        if (notice := Diagnostic(code, message)) not in self._notices:
            self._notices.append(notice)

    def warn_unstored(self, folder: str, reason: str) -> None:
        if all(notice.code != Code.NOT_STORED for notice in self._notices):
            self.warn(Code.NOT_STORED, f"pages are not being stored in {folder}: {reason}")

    def warn_unarchived(self, statuses: Mapping[str, int]) -> None:
        if missing := sorted(statuses.keys() - self.failures.keys()):
            pages = "1 page" if len(missing) == 1 else f"{len(missing):,} pages"
            first = f"{shown(missing[0])}: HTTP {statuses[missing[0]]}"
            self.warn(
                Code.DATA_BROKEN, f"the archive holds only a server's error for {pages} (first {first})"
            )

    def add(self, notices: Iterable[Diagnostic]) -> None:
        self._notices += notices

    def doubt_resumed(self, ages: Mapping[str, float]) -> None:
        """`ages` has the seconds since each reply was stored."""
        replies = "1 reply was" if len(ages) == 1 else f"{len(ages):,} replies were"
        minutes, first = max(ages.values()) // 60 + 1, shown(next(iter(ages)))
        message = f"{replies} taken from an interrupted run, up to {minutes:,.0f} min old (first {first})"
        hint = "the next run asks the server again"
        self._notices.append(Diagnostic(Code.RESUMED, message, hint=hint, occurrences=len(ages)))

    @property
    def warnings(self) -> list[str]:
        """Trouble that leaves the answer complete, such as a repository that cannot be written."""
        return list(map(str, self._notices))

    @property
    def diagnostics(self) -> list[Diagnostic]:
        if not self.failures:
            return list(self._notices)
        return [*self._notices, *(Diagnostic(Code.PAGE_FAILED, problem) for problem in self.problems)]

    def addresses_read(self) -> set[str]:
        return self._fates.keys() - self.skips.keys() - self.failures.keys()

    @property
    def local(self) -> int:
        return self._counts["local"]

    @property
    def fetched(self) -> int:
        return self._counts["fetched"]

    @property
    def cached(self) -> int:
        return self._counts["cached"]

    @property
    def skipped(self) -> int:
        return self._counts["skipped"]

    @property
    def failed(self) -> int:
        return self._counts["failed"]

    @property
    def problems(self) -> list[str]:
        """Why the run is incomplete: every failure, or for very many, the first of each kind and a count."""
        ordered = sorted(self.failures.items())
        if len(ordered) <= _LISTED:
            return [f"{shown(address)}: {reason}" for address, reason in ordered]
        alike: dict[str, list[str]] = {}
        for address, reason in ordered:
            alike.setdefault(reason, []).append(address)
        kinds = sorted(alike.items(), key=lambda kind: -len(kind[1]))
        lines = [
            f"{shown(first)}{f' and {len(others):,} more' if others else ''}: {reason}"
            for reason, (first, *others) in kinds[:_LISTED]
        ]
        if rest := sum(len(addresses) for _, addresses in kinds[_LISTED:]):
            lines.append(f"{rest:,} more pages failed")
        return lines

    def __str__(self) -> str:
        parts = [f"{self.local:,} local"] if self.local else []
        parts += [f"{self.fetched:,} fetched", f"{self.cached:,} cached", f"{self.skipped:,} skipped"]
        reasons = Counter(self.skip_cause(address) or text for address, text in self.skips.items())
        if reasons:
            commonest = sorted(reasons.items(), key=lambda pair: (-pair[1], pair[0]))[:6]
            parts[-1] += f" ({', '.join(f'{count:,} {reason}' for reason, count in commonest)})"
        return f"pages: {', '.join(parts)}, {self.failed:,} failed"

    def __repr__(self) -> str:
        return f"<Summary of {self}>"
