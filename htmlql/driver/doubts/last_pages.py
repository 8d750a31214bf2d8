"""Signs that the page at which a chain ended is not its true last one. `pagers` looks for a way on."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.errors import did_you_mean, nearest
from htmlql.facts.model.notation import quote, show
from htmlql.facts.model.objects import text_of
from htmlql.translator.syntax import Span

if TYPE_CHECKING:
    from htmlql.driver.doubts.labels import Sample

_SAYS_IT_FAILED = (
    r"(?i)something went wrong|too many requests|rate.limit|try again later|access denied"
    r"|an error (?:has )?occurred|temporarily unavailable|(?:under|for) maintenance"
    r"|session (?:has )?(?:expired|timed out)"
)


def signs_of_an_error(page: Sample, earlier: Sample) -> str | None:
    """Why a page without rows seems to be an error page, judged by the `earlier` pages of its chain."""
    if _are_unlike(page, earlier):
        return "it has nothing in common with the pages before it"
    excuses = _excuses(page) - _excuses(earlier)
    return f"it has no rows, and says {quote(min(excuses))}" if excuses else None


def changed_label(labels: Iterable[str], page: Sample, earlier: Sample) -> str | None:
    """As when the link that was `Next` is `Next »` on this page."""
    for label in labels:
        alike = {text for text in page.links if _bare(text) == _bare(label) != ""}
        if alike and label not in alike and label in earlier.links and (new := alike - earlier.links):
            return f"its link is {show(min(new))}, not {show(label)}"
    return None


def never_started(labels: Iterable[tuple[str, Span]], sample: Sample) -> Iterator[Diagnostic]:
    """A one-page listing has no Next link, so this is a doubt only if a page has nearly that label."""
    for label, span in labels:
        if not (bare := _bare(label)) or label in sample.links or label in sample.fields:
            continue
        spellings = {_bare(text): text for text in sorted(sample.links | sample.fields)}
        if near := [bare] if bare in spellings else nearest(bare, spellings, cutoff=0.85):
            message = f"the chain of pages never starts, since no page has {show(label)}"
            yield span.diagnostic(Code.CHAIN_BROKEN, message, did_you_mean([spellings[near[0]]], show))
            return


def _are_unlike(page: Sample, usual: Sample) -> bool:
    """Whether they share no label, as with an error page. An empty last page still has its site's menu."""
    if not any(page.values) or not usual.values:
        return False
    return (page.fields | page.links).isdisjoint((usual.fields | usual.links) - {"Title"})


def _excuses(pages: Sample) -> set[str]:
    return {said for value in pages.values for said in re.findall(_SAYS_IT_FAILED, text_of(value))}


def _bare(label: str) -> str:
    """`Next page »` and `next_url` both give `next`."""
    return re.sub(r"[\W_]|(?<=.)(page|url|link)", "", label.casefold())
