"""calling.py htmlql|parsel FOLDER TIMES: three optional fields, by one call for each page, as a spider makes.

The pages are read into memory first. It goes through them TIMES over, so that starting counts for little.
"""

import gzip
import json
import sys
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

FIELDS = {
    "Title": 'meta[property="og:title"]',
    "Kind": 'meta[property="og:type"]',
    "Size": "meta[name=viewport]",
}

_Extractor = Callable[[str], list[dict[str, Any]]]


def with_htmlql() -> _Extractor:
    import htmlql

    head = ", ".join(f"{name} => ${name}" for name in FIELDS)
    body = ", ".join(f"?css({json.dumps(css)}) => {{@content => ${name}}}" for name, css in FIELDS.items())
    query = htmlql.compile(f"out : {{{{{head}}}}} :- $U : {{{body}}}.")
    return lambda text: query.run(htmlql.Page(text, "https://shop.example/page")).rows()


def with_parsel() -> _Extractor:
    from parsel import Selector

    def extract(text: str) -> list[dict[str, Any]]:
        page = Selector(text, type="html")
        found: list[Any] = [
            dict.fromkeys(page.css(f"{css}::attr(content)").getall()) for css in FIELDS.values()
        ]
        return [dict(zip(FIELDS, row, strict=True)) for row in product(*(each or [None] for each in found))]

    return extract


def texts_in(folder: str | Path) -> list[str]:
    files = sorted(Path(folder).glob("*.html.gz"))
    return [gzip.decompress(file.read_bytes()).decode(errors="replace") for file in files]


def main(tool: str, folder: str, times: str) -> None:
    extract, texts = with_htmlql() if tool == "htmlql" else with_parsel(), texts_in(folder)
    for _ in range(int(times)):
        rows = [row for text in texts for row in extract(text)]
    print("\n".join(map(json.dumps, rows)))


if __name__ == "__main__":
    main(*sys.argv[1:])
