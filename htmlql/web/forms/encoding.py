"""A filled form as the request that a browser sends (the HTML standard's form submission)."""

from __future__ import annotations

import mimetypes
import os
import re
from hashlib import sha256
from typing import NamedTuple
from urllib.parse import quote_plus

from htmlql.facts.errors import SourceError, UsageError
from htmlql.facts.model.urls import resolve
from htmlql.web.addresses import canonical, is_remote, origin_of, without_reply_mark
from htmlql.web.charsets import charset_for
from htmlql.web.forms.filling import Filled, Value
from htmlql.web.forms.model import Form
from htmlql.web.messages import Request

_URLENCODED = "application/x-www-form-urlencoded"


class FormEntry(NamedTuple):
    place: int
    kind: str
    name: str
    value: Value


def entries_of(filled: Filled) -> list[FormEntry]:
    entries = []
    for field in filled.form.fields:
        if field.disabled:
            continue
        if field.has_options:
            chosen = filled.chosen.get(field)
            entries += [
                FormEntry(option.place, field.kind, field.name, option.value)
                for option in field.options
                if not option.disabled and (option.selected if chosen is None else option in chosen)
            ]
            continue
        value = filled.texts.get(field, field.value)
        if field.kind == "hidden" and field.name.lower() == "_charset_":
            value = _charset(filled.form)[0]
        entries.append(FormEntry(field.place, field.kind, field.name, value))
        if direction := field.attributes.get("dirname"):
            written = (field.attributes.get("dir") or "").lower()
            entries.append(FormEntry(field.place, "text", direction, "rtl" if written == "rtl" else "ltr"))
    button = filled.button
    if button and button.kind == "image":
        prefix = f"{button.name}." if button.name else ""
        entries += [FormEntry(button.place, "submit", prefix + axis, "0") for axis in "xy"]
    elif button and button.name:
        entries.append(FormEntry(button.place, "submit", button.name, button.value))
    return sorted(entries, key=lambda entry: entry.place)


def request_of(filled: Filled, entries: list[FormEntry]) -> Request:
    form = filled.form

    def setting(name: str) -> str:
        overrides = filled.button.attributes if filled.button else {}
        return (overrides[f"form{name}"] if f"form{name}" in overrides else form.attributes.get(name)) or ""

    written = setting("action").strip()
    action = canonical(resolve(form.base, written, form.encoding) if written else form.url or "")
    method, enctype = setting("method").lower(), setting("enctype").lower()
    if method == "dialog" or action is None:
        raise UsageError(f"the form sends nothing to a server: its action is {written[:60]!r}")
    action = without_reply_mark(action)
    if form.upgrades:
        action = re.sub("^http:", "https:", action)
    codec = _charset(form)[1]
    headers = _provenance(form.url, action, posting=method == "post")
    if method != "post":
        return Request(f"{action.partition('?')[0]}?{_urlencoded(entries, codec)}", headers=headers)
    if enctype == "multipart/form-data":
        content_type, body = _multipart(entries, codec)
    elif enctype == "text/plain":
        lines = (_encoded(f"{entry.name}={_text(entry)}", codec) + b"\r\n" for entry in entries)
        content_type, body = enctype, b"".join(lines)
    else:
        content_type, body = _URLENCODED, _urlencoded(entries, codec).encode()
    return Request(action, "POST", headers | {"Content-Type": content_type}, body)


def _charset(form: Form) -> tuple[str, str]:
    return charset_for(form.encoding, form.attributes.get("accept-charset") or "")


def _provenance(page: str | None, action: str, *, posting: bool) -> dict[str, str]:
    """Servers check these against forged requests. Another site learns only the page's origin."""
    if not (page and is_remote(page) and is_remote(action)):
        return {}
    if page.startswith("https:") and action.startswith("http:"):
        return {"Origin": "null"} if posting else {}
    origin = origin_of(page := canonical(page) or page)
    headers = {"Referer": without_reply_mark(page) if origin == origin_of(action) else f"{origin}/"}
    return headers | {"Origin": origin} if posting else headers


def _text(entry: FormEntry) -> str:
    return entry.value if isinstance(entry.value, str) else os.path.basename(entry.value)


def _encoded(text: str, codec: str) -> bytes:
    return re.sub(r"\r\n?|\n", "\r\n", text).encode(codec, "xmlcharrefreplace")


def _urlencoded(entries: list[FormEntry], codec: str) -> str:
    def escaped(text: str) -> str:
        return quote_plus(_encoded(text, codec), "*").replace("~", "%7E")

    return "&".join(f"{escaped(entry.name)}={escaped(_text(entry))}" for entry in entries)


def _multipart(entries: list[FormEntry], codec: str) -> tuple[str, bytes]:
    """urllib3's encoder writes names only in UTF-8, and a form writes them in its own encoding."""

    def quoted(text: str) -> bytes:
        return b'"%s"' % _encoded(text, codec).replace(b"\r\n", b"%0D%0A").replace(b'"', b"%22")

    parts = []
    for entry in entries:
        head = b"Content-Disposition: form-data; name=" + quoted(entry.name)
        if entry.kind == "file":
            media_type = mimetypes.guess_type(_text(entry))[0] or "application/octet-stream"
            head += b"; filename=%s\r\nContent-Type: %s" % (quoted(_text(entry)), media_type.encode())
            body = _contents(entry.value) if entry.value else b""
        else:
            body = _encoded(_text(entry), codec)
        parts.append(b"%s\r\n\r\n%s\r\n" % (head, body))
    # From the contents, so that the same form gives the same request and is sent once.
    boundary = "----htmlql" + sha256(b"".join(parts)).hexdigest()[:24]
    mark = b"--" + boundary.encode()
    whole = b"".join(mark + b"\r\n" + part for part in parts) + mark + b"--\r\n"
    return f"multipart/form-data; boundary={boundary}", whole


def _contents(path: Value) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise SourceError(f"cannot read {os.fspath(path)}: {error.strerror}") from None
