"""pandas_tables.py FOLDER: the rows of each page's table."""

import json
import sys
from pathlib import Path

import pandas


def main(folder: str) -> None:
    lines = []
    for file in sorted(Path(folder).glob("*.html")):
        frame = pandas.read_html(file, flavor="lxml", encoding="utf-8", keep_default_na=False)[0]
        columns = list(map(str, frame.columns))
        for cells in frame.to_numpy(dtype=object).tolist():
            row = dict(zip(columns, map(str, cells), strict=True))
            lines.append(json.dumps({"Page": file.as_uri(), "Row": row}))
    print("\n".join(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
