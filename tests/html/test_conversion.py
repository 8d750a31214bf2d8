"""Each `.toml` file here lists pages with the objects that they must become, on both parsers."""

import tomllib
from pathlib import Path

import pytest
from html_pages import PARSERS, parsed

from htmlql.facts.model.notation import parse, show
from htmlql.facts.model.objects import text_of

CASES = [
    pytest.param(case, id=f"{path.stem}: {name}")
    for path in sorted(Path(__file__).parent.glob("*.toml"))
    for name, case in tomllib.loads(path.read_text("utf-8")).items()
]


def unquoted(value):
    """Everything read from HTML is text, so a case need not quote its numbers."""
    return show(value).replace('"', "")


@pytest.mark.parametrize("parser", PARSERS)
@pytest.mark.parametrize("case", CASES)
def test_case(case, parser):
    markup = parsed(case["html"], parser)
    value = markup.content(markup.select(None, case["css"])[0]) if "css" in case else markup.convert()
    assert unquoted(value) == unquoted(parse(case["object"], "case"))
    if "text" in case:
        assert text_of(value) == case["text"]
