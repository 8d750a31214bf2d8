"""The nodes of a result that a person means by "this answer"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from htmlql.driver.doubts.labels import near_labels, texts_in
from htmlql.explain.replay import Replay
from htmlql.explain.witnesses import witness
from htmlql.facts.errors import QueryError, UsageError, did_you_mean
from htmlql.facts.model.notation import show
from htmlql.facts.model.objects import Object
from htmlql.translator import syntax
from htmlql.translator.build import ANYTHING, NOWHERE, anywhere, constant, regex
from htmlql.translator.parse import parse
from htmlql.translator.passes.expand_shorthands import expand_shorthands
from htmlql.translator.syntax import Node, Reads, Rule


def nodes_meant(replay: Replay, name: str, answer: Object | int) -> list[int]:
    """`answer` is a text or a pattern, a part of the result, or the index of one in preorder."""
    result = replay.result(name)
    value, objects = result.view.objects[result.root], result.view.objects
    nodes = result.view.inside(result.root)
    if isinstance(answer, int):
        found = [answer] if answer in nodes else []
    elif isinstance(answer, str):
        found = next(filter(None, (_matching(replay, name, each) for each in _readings(replay, answer))), [])
    else:
        found = [node for node in nodes if objects[node] is answer]
        found = found or [node for node in nodes if objects[node] == answer]
    if found:
        return found
    near = near_labels(answer, texts_in([value]), 3) if isinstance(answer, str) else []
    advice = did_you_mean(near, show, lead="; ", otherwise="" if value else ", which is empty")
    raise UsageError(
        f"{answer if isinstance(answer, str | int) else show(answer)} is not in `{name}`{advice}"
    )


def _readings(replay: Replay, text: str) -> Iterator[Node]:
    """The text itself, the pattern that it spells, the page that it names, then any text that has it."""
    if not (text := text.strip()):
        return
    yield constant(text)
    try:
        (rule,) = parse(f"asked : {{}} :- result : {text.removesuffix(',')}")
        (condition,) = expand_shorthands(rule, {}).conditions
    except (QueryError, ValueError):
        pass
    else:
        assert isinstance(condition, Reads)
        yield condition.pattern
    for address in filter(None, (text, replay.address(text))):
        yield constant(address)
        yield syntax.Anchored(NOWHERE, ANYTHING, constant(address))
    yield regex(rf"(?<!\w){re.escape(text)}(?!\w)", re.IGNORECASE)


def _matching(replay: Replay, name: str, pattern: Node) -> list[int]:
    condition = Reads(NOWHERE, name, anywhere(pattern))
    try:
        witnessed = witness(Rule(NOWHERE, "asked", False, constant(""), (condition,)))
        outcome = replay.rows(witnessed.conditions, witnessed.columns)
    except QueryError:
        return []
    result = replay.result(name)
    spots = (outcome.spot(cell) for row in outcome.rows for cell in witnessed.split(row)[2])
    return list(dict.fromkeys(spot.node for spot in spots if spot and spot.page is result))
