"""The request that `post(url, data)` makes, with no form on any page."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from urllib.parse import urlencode

from htmlql.facts.errors import UsageError
from htmlql.facts.model.objects import Attributed, Line, List, Object, members, show, text_of
from htmlql.facts.model.plain_data import fields_of, plain_data
from htmlql.facts.reading.formats.json_data import from_python
from htmlql.web.addresses import is_remote, with_reply_mark, without_reply_mark
from htmlql.web.forms.submission import Submission
from htmlql.web.identity import digest
from htmlql.web.messages import Request

_JSON = {"Content-Type": "application/json", "Accept": "application/json, */*;q=0.8"}
_FORM = {"Content-Type": "application/x-www-form-urlencoded"}
# Not every name with `token` or `key`: a cursor such as `pageToken` is no secret, and a replay needs it.
_SECRET_NAME = (
    r"(?i).*(?:password|passwd|passphrase|pwd|secret|(?:api|access|auth|private|refresh)[-_]?(?:key|token))"
    r"|pass|pin|token|auth|authorization"
)


def prepare_post(url: str, data: Object, encoding: str | None) -> Submission:
    """Raises `UsageError`."""
    if not is_remote(url):
        raise UsageError("only an http or https address can take a POST")
    if encoding not in (None, "json", "form"):
        raise UsageError(f'the third argument of post() is "json" or "form", not {encoding!r}')
    headers, written = (_FORM, _as_form) if encoding == "form" else (_JSON, _as_json)
    url = without_reply_mark(url)
    request = Request(url, "POST", headers, written(data).encode(errors="replace"))
    secrets: set[str] = set()
    fields = from_python(json.loads(data)) if isinstance(data, str) else data
    public = show(_without_secrets(fields, secrets))
    return Submission(request, with_reply_mark(url, digest(public)[:10]), secrets - {""})


def is_graphql(data: Object) -> bool:
    if isinstance(data, str):
        return '"query"' in data
    return any(field.attribute == "query" for field in fields_of(data))


def graphql_error(reply: bytes | str) -> str | None:
    """GraphQL reports a failure with status 200, so paging would end there without a word."""
    with suppress(ValueError, RecursionError):
        match json.loads(reply):
            case {"errors": [{"message": str(message)}, *_]}:
                return f"the API reports an error: {message[:200]!r}"
    return None


def _as_json(data: Object) -> str:
    """A text is JSON already. That is the way to send what objects cannot say, such as the text "true"."""
    if not isinstance(data, str):
        return "{}" if data == List() else _json_text(plain_data(data, lambda number: number))
    try:
        json.loads(data)
    except (ValueError, RecursionError) as fault:
        raise UsageError(f"post() takes {{name => value, ...}}, or a text that is JSON: {fault}") from None
    return data


def _json_text(data: object) -> str:
    """`json.dumps` would round decimals through floats."""
    if isinstance(data, dict):
        pairs = (f"{json.dumps(name)}: {_json_text(item)}" for name, item in data.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(data, list):
        return "[" + ", ".join(map(_json_text, data)) + "]"
    if isinstance(data, str):
        return data if data in ("true", "false") else json.dumps(data)
    return "null" if data is None else str(data)


def _as_form(data: Object) -> str:
    if data != List() and not fields_of(data):
        raise UsageError("the fields of a form are written {name => value, ...}")
    return urlencode(
        [pair for field in fields_of(data) for pair in _pairs(text_of(field.attribute), field.value)],
        errors="replace",
    )


def _pairs(name: str, value: Object) -> list[tuple[str, str]]:
    """A list repeats its name. Inner fields are named `outer[inner]`, as PHP and Rails read them."""
    if fields := fields_of(value):
        return [pair for one in fields for pair in _pairs(f"{name}[{text_of(one.attribute)}]", one.value)]
    if not _is_list(value):
        return [(name, text_of(value))]
    return [
        pair
        for index, member in enumerate(members(value))
        for pair in _pairs(f"{name}[{index}]" if fields_of(member) else name, member)
    ]


def _is_list(value: Object) -> bool:
    return isinstance(value, List) and not isinstance(value, Line)


def _without_secrets(value: Object, secrets: set[str]) -> Object:
    """Adds what it takes out to `secrets`."""
    if isinstance(value, List) and _is_list(value):
        return List(_without_secrets(member, secrets) for member in value)
    if not isinstance(value, Attributed):
        return value
    if isinstance(value.value, List) or not re.fullmatch(_SECRET_NAME, text_of(value.attribute)):
        return Attributed(value.attribute, _without_secrets(value.value, secrets))
    secrets.add(text_of(value.value))
    return Attributed(value.attribute, None)
