"""The actions that turn clicks into patterns, and that count the pages which those fit."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from typing import Any, TypedDict

from htmlql.explain.places import KeptPage
from htmlql.facts.errors import PageError, UsageError
from htmlql.facts.model.objects import Object, text_of
from htmlql.sites.patterns import links
from htmlql.sites.patterns.candidates import as_members, named
from htmlql.sites.patterns.doubts import warning_about
from htmlql.sites.patterns.fields import reaching
from htmlql.sites.patterns.heads import field_for
from htmlql.sites.patterns.picks import Choice, optional
from htmlql.sites.patterns.sample import matches_on
from htmlql.translator import build, syntax
from htmlql.translator.unparse import unparse
from htmlql.ui.workbench.clicks import Click, Pointing, Surroundings, other_pages
from htmlql.ui.workbench.desk import Desk, label

_MOST_CHOICES = 5
_MOST_FITTED, _MOST_FETCHED = 300, 12
_SECONDS_TO_FIT = 10


class Written(TypedDict):
    """A pattern as the browser holds it."""

    text: str
    names: list[str]
    isInRows: bool


def patterns(
    desk: Desk, page: str, picks: Sequence[Click], around: Surroundings | None = None
) -> dict[str, Any]:
    """`fields` has each pick as a field of a head. `lacking` has how many rows of how many lack one."""
    with desk.pointing():
        pointing = Pointing(desk, page, picks, around)
        groups = pointing.writer.groups(pointing.picks)
        fields = {pick.name: field_for(pointing.writer, each, pick) for each in groups for pick in each.picks}
        values = {name: own for each in groups for name, own in pointing.writer.values(each).items()}
    titles = [field.title for field in fields.values()]
    return {
        "patterns": [
            {
                "names": [pick.name for pick in each.picks],
                "isInRows": each.is_in_rows,
                "choices": [_choice_data(choice) for choice in each.choices],
            }
            for each in groups
        ],
        "fields": {
            name: unparse(build.pair(title if title and titles.count(title) == 1 else name, value))
            for name, (title, _, value) in fields.items()
        },
        "lacking": {name: [own.count(None), len(own)] for name, own in values.items() if None in own},
        "forms": {name: field.form for name, field in fields.items()},
        "warning": warning_about(groups),
    }


def link_patterns(
    desk: Desk,
    page: str,
    node: int,
    picks: Sequence[Click],
    around: Surroundings | None = None,
    name: str = "To",
    address: str | None = None,
) -> dict[str, Any]:
    """For the link around a node: that link by its label, or all like it, with the `picks` of their rows."""
    with desk.pointing():
        click = Click(node=node, name=name, takes_address=True, address=address)
        pointing = Pointing(desk, page, [*picks, click], around)
        writer, sample, (_, link) = pointing.writer, pointing.writer.sample, pointing.picks[-1]
        is_paging = links.is_paging(sample, link)
        groups = writer.groups(pointing.picks[-1:] if is_paging else pointing.picks)
        own = next(each for each in groups if each.picks[-1].name == name)
        is_one_of_many = not is_paging and (len(own.picks) > 1 or links.is_one_of_many(sample, link))
        pager = list(reaching(sample, link, links.paging_patterns(link)))[:1] if is_paging else []
        single = [Choice(each, len(sample.matches(link.page, each))) for each in pager]
        single += writer.choices(links.by_label(link))[:1]
        of_rows = (each for each in own.choices if each.matches >= own.choices[0].matches)
        alike = [_choice_data(each) | {"covers": [pick.name for pick in own.picks]} for each in of_rows]
        alone = [_choice_data(each._replace(pattern=named(each.pattern, name))) for each in single]
        leads_to = _addresses(writer.values(own)[name]) if is_one_of_many else [str(link.value)]
    choices: dict[str, dict[str, Any]] = {}
    for each in alike + alone if is_one_of_many else alone + alike:
        choices.setdefault(each["text"], each)
    return {
        "choices": list(choices.values())[:_MOST_CHOICES],
        "isPaging": is_paging,
        "isOneOfMany": is_one_of_many,
        "leadsTo": leads_to,
        "warning": warning_about(groups) if is_one_of_many else None,
    }


def fit(desk: Desk, page: str, written: Sequence[Written], around: Surroundings) -> dict[str, Any]:
    """Tries the patterns on as many pages as it can in a few seconds, and stops at the next click."""
    if not written:
        raise UsageError("there is no pattern to try")
    turn, deadline = desk.clicks, time.monotonic() + _SECONDS_TO_FIT
    tried, misfits = 0, []
    with other_pages(desk, desk.pages[page], around, _MOST_FITTED, _MOST_FETCHED) as (pages, known):
        for each in pages:
            tried += 1
            try:
                notes = [note for pattern in written for note in _faults(desk, each, pattern)]
            except PageError as fault:
                notes = [str(fault)]
            if notes:
                misfits.append(
                    {"address": each.address, "label": label(each.address), "note": "; ".join(notes)}
                )
            if desk.clicks != turn or time.monotonic() > deadline:
                break
    return {"tried": tried, "known": known, "misfits": sorted(misfits, key=lambda each: each["label"])}


def _faults(desk: Desk, page: KeptPage, pattern: Written) -> Iterator[str]:
    names = pattern["names"]
    matches = matches_on(page, f"{{{pattern['text']}}}", names, desk.run_settings)
    for number, name in enumerate(names):
        if all(match[number] is None for match in matches):
            yield f"no {name}"
    if len(matches) > 1 and not pattern["isInRows"]:
        yield f"{len(matches)} values for {names[0]}"


def _addresses(values: Sequence[Object]) -> list[str]:
    return list(dict.fromkeys(map(text_of, filter(None, values))))[:_MOST_FITTED]


def _choice_data(choice: Choice) -> dict[str, Any]:
    """`optional` is the text for a field that a page may lack."""
    members = as_members(choice.pattern)
    return {"text": _listed(members), "optional": _listed(optional(members)), "matches": choice.matches}


def _listed(members: Sequence[syntax.Node]) -> str:
    return ", ".join(map(unparse, members))
