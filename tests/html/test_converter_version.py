"""Stored objects are keyed by `CONVERTER_VERSION`, so it must grow whenever a page converts differently."""

import hashlib
import json
from pathlib import Path

from html_pages import parsed

from htmlql.facts.model.objects import Attributed, Line, Link, List
from htmlql.facts.reading.html import CONVERTER_VERSION

PAGES = json.loads(Path(__file__).with_name("pinned_pages.json").read_text("utf-8"))
"""A frozen sample of written and random pages, so that adding a case elsewhere leaves the digest alone."""
DIGESTS = {2: "35aa0535af11b92e", 3: "82acdfd91559a15a"}


def stored_form(value):
    """With the joints and the lines' texts, which are stored but not printed."""
    if isinstance(value, Attributed):
        return {
            "attribute": stored_form(value.attribute),
            "value": stored_form(value.value),
            "joint": value.joint,
        }
    if isinstance(value, Link):
        return {"label": stored_form(value.label), "url": value.url}
    if isinstance(value, List):
        return {"members": list(map(stored_form, value)), "text": isinstance(value, Line) and value.text}
    return value


def test_the_version_grows_when_the_output_changes():
    objects = [stored_form(parsed(page, url="http://site.test/a/b.html").convert()) for page in PAGES]
    digest = hashlib.sha256(json.dumps(objects).encode()).hexdigest()[:16]
    assert DIGESTS.get(CONVERTER_VERSION) == digest, f"raise CONVERTER_VERSION, and add its digest {digest}"
    assert list(DIGESTS.values()).count(digest) == 1, "add a page that this version converts differently"
