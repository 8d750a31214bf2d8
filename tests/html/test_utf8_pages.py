"""A page that is parsed from its own bytes reads as it does when it is decoded first."""

from itertools import product

from htmlql.facts.errors import PageError
from htmlql.facts.reading import read as reading
from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.facts.reading.formats.kinds import declared_kind
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.html.utf8_pages import sound_utf8_page

STARTS = [
    *(
        "<!doctype html>",
        "\ufeff<html>",
        "<html><meta charset=latin1>",
        "<?xml version='1.0'?><html>",
        "<rss>",
    ),
    *("<html xmlns='http://www.w3.org/1999/xhtml'><script src=a />", '{"a": "', "<html>" + "\0" * 400),
    "<!-- a --><html><title>Thé 茶</title><noscript><img src=pixel></noscript><meta>",
]
MIDDLES = [
    "<p>Thé: 6 €".encode(),
    "<p>Thé: 6".encode("cp1252"),
    ("<p>" + "茶" * 3000).encode(),
    ("<p>" + "茶" * 3000).encode()[:-1],
    ("<p>" + "茶" * 3000).encode() + b"<p>\xff",
    b"<p>\xed\xa0\x80",
]
ENDS = [b"</html>", b"</html>\xe2\x82", b"<div><a hre"]
TYPES = ["", "text/html; charset=utf-8", "text/html; charset=gb18030", "application/xhtml+xml", "text/plain"]


def outcome(document):
    warnings = []
    try:
        page = reading.read(document, ReadSettings(), warnings)
    except PageError as error:
        return str(error)
    return (page.text, page.encoding, page.convert()) if isinstance(page, Markup) else page, warnings


def test_a_page_reads_the_same_from_its_own_bytes(monkeypatch):
    documents = [
        Document(start.encode() + middle + end, None, content_type)
        for start, middle, end, content_type in product(STARTS, MIDDLES, ENDS, TYPES)
    ]
    sound = [
        each
        for each in documents
        if sound_utf8_page(each, declared_kind(each.content_type, None), ReadSettings())
    ]
    assert len(sound) >= 8
    quick = list(map(outcome, documents))
    monkeypatch.setattr(reading, "sound_utf8_page", lambda *_: None)
    assert quick == list(map(outcome, documents))


def test_utf8_wins_over_a_stale_meta_tag():
    page = "<meta charset=GB2312><p>人民网"
    for encoding in ("utf-8", "gb18030"):
        assert reading.decode(Document(page.encode(encoding)), ReadSettings())[0] == page
