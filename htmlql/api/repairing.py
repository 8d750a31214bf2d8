"""Repairing a wrapper after its site's redesign."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import chain

from htmlql.api.learning import Wrapper, read_pages
from htmlql.api.page import Source
from htmlql.api.session import Session, given_or_new
from htmlql.driver.garbage_collection import patient_collector
from htmlql.facts.errors import SourceError, UsageError
from htmlql.sites.wrappers.adjusting import read_wrapper
from htmlql.sites.wrappers.lessons import Pairs
from htmlql.sites.wrappers.repair.repairing import repair_wrapper


def repair(
    text_or_path: str | os.PathLike[str] | Wrapper, *sources: Source, session: Session | None = None
) -> Wrapper:
    """A new wrapper, in which the fields that the old one has lost on `sources` are learned again.

    Its `changes` say what became of each field. One that cannot surely be found is null. No file is written.
    """
    return repair_with_examples(text_or_path, (), sources, session)


def repair_with_examples(
    text_or_path: str | os.PathLike[str] | Wrapper,
    examples: Sequence[tuple[str, Pairs]],
    sources: Sequence[Source],
    session: Session | None,
) -> Wrapper:
    """As `repair`. An example is the address of one of the sources, and values for fields that are lost."""
    text, file = _text_of(text_or_path)
    problems: list[str] = []
    with patient_collector(), given_or_new(session) as opened:
        try:
            pages = read_pages(opened, sources, problems)
            known = {page.address: page for page in pages} if examples else {}
            taught = [(known[address], pairs) for address, pairs in examples]
            text, report, changes = repair_wrapper(text, file, chain(known.values(), pages), taught)
        except UsageError:
            if problems:
                raise SourceError("; ".join(problems)) from None
            raise
    report.problems += problems
    return Wrapper(text, report, changes)


def _text_of(given: object) -> tuple[str, str]:
    """A text with no rule in it is a file's name."""
    if isinstance(given, Wrapper):
        return given.text, "the wrapper"
    if not isinstance(given, str | os.PathLike):
        raise UsageError(f"a wrapper is its text or its file, not {type(given).__name__}")
    if isinstance(given, str) and "{" in given and not os.path.isfile(given):
        return given.replace("\r\n", "\n"), "the wrapper"
    return read_wrapper(given).replace("\r\n", "\n"), os.fspath(given)
