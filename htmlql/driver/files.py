"""What the quoted heads and `file(name)` heads of a finished run hold."""

from __future__ import annotations

import os
import re
import weakref
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from htmlql.driver.page_work import OpenPage, PageJob
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import PageError, SourceError
from htmlql.facts.model.objects import Attributed, Object, members, text_of
from htmlql.facts.reading.formats.kinds import DATA_EXTENSIONS
from htmlql.facts.reading.read import has_structure
from htmlql.translator.datalog import Program, ResultPlan
from htmlql.web.addresses import shown
from htmlql.web.spool import Spool, Spooled

if TYPE_CHECKING:
    from htmlql.web.visit import Visit

_WEB_PAGE = rb"(?i)\s{0,200}<(?:!doctype html|html)"
_LISTED = 3


class SpooledFiles(Mapping[str, Object | bytes]):
    """Documents wait on disk, and each is read when it is looked up."""

    def __init__(self, files: Mapping[str, Object | bytes]) -> None:
        self._files: dict[str, Object | bytes | Spooled] = dict(files)
        self._spool = Spool()
        weakref.finalize(self, self._spool.close)

    def add(self, name: str, content: Object | bytes) -> None:
        self._files[name] = (
            self._spool.keep(content, None, "", storable=False) if isinstance(content, bytes) else content
        )

    def __getitem__(self, name: str) -> Object | bytes:
        found = self._files[name]
        return self._spool.read(found.offset, found.size) if isinstance(found, Spooled) else found

    def __contains__(self, name: object) -> bool:
        return name in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def __repr__(self) -> str:
        return f"<{len(self):,} files>"


def collect_files(
    program: Program, value_of: Callable[[str], Object], visit: Visit, job: PageJob
) -> tuple[Mapping[str, Object | bytes], list[Diagnostic]]:
    """The content of each file, and why any is left out."""
    plans = [plan for plan in program.results.values() if plan.kind in ("file", "copy")]
    quoted = {
        plan.name: _only_copy(plan.name, value_of(plan.name), visit, job)
        if plan.kind == "copy"
        else value_of(plan.name)
        for plan in plans
        if not plan.is_keyed_by_file
    }
    if len(quoted) == len(plans):
        return quoted, []
    files, refusals = SpooledFiles(quoted), []
    for name, claims in _claims([plan for plan in plans if plan.is_keyed_by_file], value_of).items():
        (is_copy, content), *others = claims
        try:
            if not name:
                raise PageError("its name is null or empty")
            if others or name in quoted:
                raise PageError(f"{len(claims) + (name in quoted)} different documents have that name")
            written = _copy(name, text_of(content), visit, job) if is_copy else content
            if isinstance(written, bytes) and not has_structure("", name) and re.match(_WEB_PAGE, written):
                raise PageError("it is a web page: perhaps an error page, or one to log in")
            files.add(name, written)
        except PageError as fault:
            sources = [shown(text_of(address)) for is_address, address in claims if is_address]
            message = f"{repr(name) if name else 'a file'} was not written: {fault}"
            message += f" ({', '.join(sources[:_LISTED])})" if sources else ""
            hint = "put what tells them apart in the name" if name and others else ""
            place = next(iter(claims.values())).heads[0].rule
            refusals.append(
                place.diagnostic(Code.FILE_REFUSED, message, hint)._replace(occurrences=len(claims))
            )
    return files, refusals


def _claims(
    plans: list[ResultPlan], value_of: Callable[[str], Object]
) -> dict[str, dict[tuple[bool, Object], ResultPlan]]:
    """For each name, what would be written there: the address of a document to copy, or an object."""
    claims: dict[str, dict[tuple[bool, Object], ResultPlan]] = {}
    for plan in plans:
        for entry in members(value_of(plan.name)):
            assert isinstance(entry, Attributed)
            claims.setdefault(text_of(entry.attribute), {}).setdefault(
                (plan.kind == "copy", entry.value), plan
            )
    return claims


def _only_copy(name: str, matched: Object, visit: Visit, job: PageJob) -> Object | bytes:
    addresses = list(map(text_of, members(matched)))
    if len(addresses) == 1:
        return _copy(name, addresses[0], visit, job)
    reason = "; ".join(visit.summary.problems)
    if addresses:
        reason = f"{', '.join(map(shown, addresses[:_LISTED]))}; file(name) : … gives each a name of its own"
    raise SourceError(f"{name} can copy one document, but {len(addresses)} match{reason and ': '}{reason}")


def _copy(name: str, address: str, visit: Visit, job: PageJob) -> Object | bytes:
    """Between two files of one kind, the bytes. Into a data file of another kind, the page's object."""
    (reply,) = visit.fetch([address])
    assert reply.content
    document = reply.content.load(job.settings.limits)
    extension = os.path.splitext(name)[1].lower()
    if document.converted or (extension in DATA_EXTENSIONS and not reply.address.lower().endswith(extension)):
        return OpenPage(reply.address, document, job, reply.remote).whole()
    return document.body.encode() if isinstance(document.body, str) else document.body
