"""Adjusting the current page's object by hand, and learning a wrapper from that."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import dropwhile
from tempfile import TemporaryDirectory

import htmlql
from htmlql import Editor, UsageError
from htmlql.facts.model.notation import parse
from htmlql.facts.model.objects import Attributed, List, Object, members, text_of
from htmlql.ui.console import say, say_each
from htmlql.ui.shell.querying import output_path
from htmlql.ui.shell.workspace import Adjustment, Lesson, Workspace

_QUOTED = r'"(?:\\.|[^"\\])*"'


def _sides(rest: str, usage: str) -> tuple[str, str]:
    found = re.fullmatch(rf"((?:{_QUOTED}|[^\"])+?)\s*(?:=>|=)\s*(.*)", rest, re.DOTALL)
    if found is None:
        raise UsageError(f"write {usage}")
    return found[1], found[2]


def _value(text: str) -> Object:
    return parse(text) if text.startswith(('"', "{")) else text


def _place(text: str) -> list[str] | list[int]:
    """Labels joined by dots, or the numbers of members, from 1."""
    if re.fullmatch(r"[1-9]\d*(\.[1-9]\d*)*", text):
        return [int(number) - 1 for number in text.split(".")]
    steps = re.findall(rf"\s*({_QUOTED}|(?:[^.]|\.(?=\s|$)|(?<=\d)\.(?=\d))+)", text)
    return [text_of(_value(step.strip())) for step in steps]


def _has_labels(*places: str) -> bool:
    return all(isinstance(step, str) for place in places for step in _place(place))


def _lesson(space: Workspace) -> Lesson:
    page = space.library.current
    return space.lessons.setdefault(page.address, Lesson(page.source, [], []))


def _adjust(space: Workspace, change: Callable[[Editor], Editor], is_general: bool = False) -> None:
    page = space.library.current
    adjusted = change(Editor(page.value)).value
    lesson, general = _lesson(space), change if is_general else None
    lesson.adjustments.append(Adjustment(page.value, adjusted, general, len(lesson.fields)))
    page.value = adjusted
    say("changed; .show has the page as it is now, and .learn makes a wrapper that does this to all")


def rename(space: Workspace, rest: str) -> None:
    place, name = _sides(rest, ".rename LABEL => NAME")
    if not name:
        raise UsageError("write the new name after =>")
    _adjust(space, lambda editor: editor.rename(_place(place), text_of(_value(name))), _has_labels(place))


def delete(space: Workspace, rest: str) -> None:
    _adjust(space, lambda editor: editor.delete(_place(rest)), _has_labels(rest))


def replace(space: Workspace, rest: str) -> None:
    place, value = _sides(rest, ".replace LABEL => VALUE")
    _adjust(space, lambda editor: editor.replace(_place(place), _value(value)))


def move(space: Workspace, rest: str) -> None:
    place, under = _sides(rest, ".move LABEL => LABEL, or .move LABEL => for the top")
    _adjust(space, lambda editor: editor.move(_place(place), _place(under)), _has_labels(place, under))


def add(space: Workspace, rest: str) -> None:
    place, value = _sides(rest, ".add NAME => VALUE, or .add LABEL.NAME => VALUE")
    *under, name = map(str, _place(place))
    _adjust(space, lambda editor: editor.add(name, _value(value), under))


def teach(space: Workspace, rest: str) -> None:
    name, value = _sides(rest, ".teach FIELD => VALUE, with the value as the page shows it")
    field = (text_of(_value(name)), text_of(_value(value)))
    # Learning it alone refuses a value that is not on the page now, and not after many more.
    if field[1]:
        htmlql.learn([(space.library.current.source, [field])], session=space.session)
    _lesson(space).fields.append(field)
    say("noted; .learn makes a wrapper that finds it on all pages")


def undo(space: Workspace, rest: str) -> None:
    lesson = _lesson(space)
    if lesson.adjustments and lesson.adjustments[-1].fields_before == len(lesson.fields):
        space.library.current.value = lesson.adjustments.pop().before
    elif lesson.fields:
        lesson.fields.pop()
    else:
        raise UsageError("there is nothing to undo on this page")
    say("undone")


def _wanted(lesson: Lesson, lessons: Collection[Lesson]) -> Object:
    """The page as edited, plus the general edits made on other pages, less the fields that were taught."""
    taught = {name for each in lessons for name, _ in each.fields}
    edited = members(lesson.adjustments[-1].after)
    editor = Editor(List(dropwhile(lambda m: isinstance(m, Attributed) and m.attribute in taught, edited)))
    for other in (each for each in lessons if each is not lesson):
        for change in filter(None, (each.general for each in other.adjustments)):
            with suppress(UsageError):
                change(editor)
    return editor.value


def learn(space: Workspace, rest: str) -> None:
    lessons = space.lessons.values()
    examples: list[tuple[object, object]] = [(each.source, each.fields) for each in lessons if each.fields]
    examples += [(each.source, _wanted(each, lessons)) for each in lessons if each.adjustments]
    if not examples:
        raise UsageError(
            "there is nothing to learn from; first .teach, .rename, .delete, .replace, .move or .add"
        )
    folder = "" if rest else space.closing.enter_context(TemporaryDirectory())
    path = output_path(space, rest) if rest else os.path.join(folder, "wrapper.hql")
    wrapper = htmlql.learn(examples, *space.library.sources, session=space.session)
    wrapper.save(path)
    space.use_wrapper(path)
    say(str(wrapper.report))
    say_each(wrapper.report.warnings, "warning")
    say_each(wrapper.report.problems, "incomplete")
    saved = f", and is saved in {path}" if rest else "; .learn FILE saves it"
    say(f"the wrapper now adjusts the pages{saved}")
