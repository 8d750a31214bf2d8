"""From a page and a user's answers to a request, and the address that stands for its reply."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import NamedTuple

from htmlql.facts.errors import UsageError
from htmlql.facts.model.objects import Attributed, Line, List, Object, members, text_of
from htmlql.web.addresses import canonical, is_remote, with_reply_mark
from htmlql.web.forms.encoding import entries_of, request_of
from htmlql.web.forms.filling import Answers, Value, fill
from htmlql.web.forms.model import Form
from htmlql.web.identity import digest
from htmlql.web.messages import Request


class Submission(NamedTuple):
    request: Request
    address: str
    """Of the reply: the URL itself for a GET with no password, or else the action with a digest."""
    secrets: set[str]
    former_address: str | None = None
    """The address as older archives have it. Their digests left out hidden values that the user set."""

    @property
    def is_plain_link(self) -> bool:
        return self.address == self.request.url


def prepare(forms: list[Form], answers: Answers, button: str | None) -> Submission:
    """Raises `UsageError`."""
    filled = fill(forms, answers, button)
    entries = entries_of(filled)
    request = request_of(filled, entries)
    if not is_remote(request.url) and (request.method != "GET" or is_remote(filled.form.url or "")):
        raise UsageError("the form's action is a local file, which cannot take it")
    request = request._replace(url=canonical(request.url) or request.url)
    secrets = {str(entry.value) for entry in entries if entry.kind == "password" and entry.value}
    if request.method == "GET" and not (secrets and is_remote(request.url)):
        return Submission(request, request.url, secrets)
    action = request.url if request.method == "POST" else request.url.partition("?")[0]
    # Without passwords and the page's hidden tokens, the address is safe to show, and the same on every run.
    told = [f"{entry.name}={entry.value}" for entry in entries if entry.kind not in ("password", "hidden")]
    chosen = [f"{field.name}={value}" for field, value in filled.texts.items() if field.kind == "hidden"]
    address, former = (with_reply_mark(action, digest(*texts)[:10]) for texts in (told + chosen, told))
    return Submission(request, address, secrets, former)


def answers_in(fields: Object) -> Answers:
    answers = []
    for member in members(fields):
        if not isinstance(member, Attributed):
            raise UsageError("the fields of submit() are written {name => value, ...}")
        value = member.value
        several = value if isinstance(value, List) and not isinstance(value, Line) else [value]
        answers.append((text_of(member.attribute), [text_of(one) for one in several if one is not None]))
    return answers


def answers_from_python(fields: Mapping[str, object]) -> Answers:
    def converted(value: object) -> Value:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return value if isinstance(value, os.PathLike) else str(value)

    if not isinstance(fields, Mapping):
        raise UsageError("the fields of submit() are a dict from labels or names to values")
    answers = []
    for name, value in fields.items():
        several = value if isinstance(value, list | tuple | set | frozenset) else [value]
        answers.append((str(name), [converted(one) for one in several if one is not None]))
    return answers
