"""Pages for the converter's tests: written ones, seeded random ones, and the corpora."""

import random
from pathlib import Path

import pytest

from htmlql.facts.limits import Limits
from htmlql.facts.reading.document import Document, ReadSettings
from htmlql.facts.reading.html.markup import Markup
from htmlql.facts.reading.read import decode

PARSERS = ("lexbor", "html5lib")
CORPORA = Path(__file__).resolve().parents[2] / "shared" / "corpora"
needs_corpora = pytest.mark.skipif(not CORPORA.is_dir(), reason="../shared/corpora is absent")


def parsed(html, parser="lexbor", url=None, **limits):
    return Markup(html, url, ReadSettings(parser, limits=Limits(**limits)))


def corpus_pages(step):
    """Every `step`th page of the corpora, parsed."""
    for path in sorted(CORPORA.rglob("*.htm*"))[::step]:
        yield path, parsed(decode(Document(path.read_bytes()), ReadSettings())[0])


_NAMES = ["Area", "Net weight", "Größe", "total", "Net", "Price (net)"]
_PARAGRAPH = "The harbour stays closed until the spring, when the new wall is expected to be finished."
_ODD_TEXTS = [
    *("5 km", "12:30", " ", "", ":", ", ", " | ", "x", "&nbsp;", "A :: B", "•", "：", "It rains. So:"),
    *("$", "7", ")", "%", "2024", "Total", "19", "the minister then added:", _PARAGRAPH, _PARAGRAPH),
    *("Ar", "ea", "weight", "Net\n  weight", "Net&nbsp;weight", "<!-- c -->", "<br>", "<br>", "<hr>"),
]
_RARE_TEXTS = ["Gro\u0308ße", "Ar\xadea", "\u0308", "\x01", "\x00", "\u200b Area"]
_EMPTY = [
    *("<img src=i>", "<img src=i alt=Area>", "<img alt=Net>", "<a href=e aria-label=Area></a>"),
    *(
        "<input name=Area>",
        "<input type=radio name=r>",
        "<input type=checkbox>",
        "<iframe name=Area src=f></iframe>",
    ),
    *(
        "<select><option>Area</select>",
        "<script>Area</script>",
        "<area href=m alt=Area>",
        "<span class=label>Area</span><span class=value>5</span>",
        "<div class=key>Net</div><div class=val>5</div>",
    ),
]
_COMMON_TAGS = [
    "div",
    "div",
    "div",
    "p",
    "span",
    "b",
    "b",
    "i",
    "a href=u",
    "h2",
    "h3",
    "div class=card",
    "li",
]
_RARE_TAGS = [
    *("section", "article", "form", "label", "pre", "button", "details", "summary", "figure", "figcaption"),
    *(
        "span hidden",
        "span style=font-weight:bold",
        "div style='display:none'",
        "a",
        "a href=#n",
        "sup",
        *(
            "del",
            "p",
            "p",
            "div class=old-price",
            "span class=sr-only",
            "span aria-hidden=true",
            "span class=a",
        ),
        "dd",
        "fieldset",
        "legend",
        "object",
    ),
]
_CELLS = ["td"] * 8 + [
    "th",
    "th",
    "td colspan=2",
    "td rowspan=2",
    "th colspan=3",
    "th rowspan=0",
    "td hidden",
    "td class=label",
    "td class=value",
]


def random_page(seed):
    """Small, dense in labels, and often badly nested."""
    pick = random.Random(seed)

    def several(make, most):
        return "".join(make() for _ in range(pick.randint(1, most)))

    def wrap(tag, inside):
        return f"<{tag}>{inside}" + ("" if pick.random() < 0.03 else f"</{tag.split()[0]}>")

    def leaf():
        roll = pick.random()
        if roll < 0.4:
            return pick.choice(_NAMES) + pick.choice(["", "", ":", ": ", ": 7"])
        return pick.choice(_ODD_TEXTS if roll < 0.9 else _EMPTY if roll < 0.997 else _RARE_TEXTS)

    def content(depth):
        return several(lambda: node(depth - 1), 3 if pick.random() < 0.5 else 1)

    def rows(depth):
        return several(lambda: wrap("tr", several(lambda: wrap(pick.choice(_CELLS), content(depth)), 3)), 3)

    def node(depth):
        roll = pick.random()
        if depth <= 0 or roll < 0.25:
            return leaf()
        if roll < 0.35:
            return wrap("p", wrap(pick.choice("bi"), pick.choice(_NAMES) + ":") + pick.choice(["", " 5"]))
        if roll < 0.43:
            groups = ["tbody"] * 6 + ["thead", "tfoot"]
            caption = wrap("caption", leaf()) if pick.random() < 0.15 else ""
            return wrap("table", caption + several(lambda: wrap(pick.choice(groups), rows(depth - 1)), 2))
        if roll < 0.49:
            return wrap("ul", several(lambda: wrap(pick.choice(["li"] * 5 + ["ul"]), content(depth)), 3))
        if roll < 0.52:
            return wrap("dl", several(lambda: wrap(pick.choice(["dt", "dd"]), content(depth)), 4))
        return wrap(pick.choice(_COMMON_TAGS if roll < 0.92 else _RARE_TAGS), content(depth))

    return several(lambda: wrap("div", content(5)), 3)
