"""parsel_fields.py FOLDER NAME=XPATH-OR-CSS...: a record for each page that has the first field."""

import json
import sys
from pathlib import Path

from parsel import Selector, css2xpath


def main(folder: str, *fields: str) -> None:
    written = dict(field.split("=", 1) for field in fields)
    paths = {name: each if each.startswith("/") else css2xpath(each) for name, each in written.items()}
    lines = []
    for file in sorted(Path(folder).rglob("*.htm*")):
        page = Selector(file.read_text("utf-8", "replace"), type="html")
        values = [page.xpath(path).get() for path in paths.values()]
        if values[0]:
            record = {
                name: " ".join((value or "").split()) for name, value in zip(paths, values, strict=True)
            }
            lines.append(json.dumps({"Page": file.as_uri(), **record}))
    print("\n".join(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
