"""Pages with one data table each, some of whose cells span rows."""

from __future__ import annotations

from pathlib import Path
from random import Random

from htmlql.benchmarks.generated import prose

_ROWS = 30
_COLUMNS = ("Year", "Team", "Coach", "Played", "Points", "Notes")


def write_tables(folder: Path, count: int, seed: int) -> list[dict[str, str]]:
    """Returns the rows of all the tables."""
    random = Random(seed)
    folder.mkdir(parents=True)
    rows: list[dict[str, str]] = []
    for number in range(count):
        body = "<tr>" + "".join(f"<th>{column}</th>" for column in _COLUMNS) + "</tr>\n"
        for place in range(_ROWS):
            year, team = str(1950 + place // 3), prose.name(len(rows))
            rest = [prose.name(random.randrange(999)), *(str(random.randrange(99)) for _ in range(2))]
            rest.append(prose.words(random, 4))
            rows.append(dict(zip(_COLUMNS, [year, team, *rest], strict=True)))
            body += "<tr>" + (f'<td rowspan="3">{year}</td>' if place % 3 == 0 else "")
            body += f"<td><i>{team}</i></td>" + "".join(f'<td align="left">{cell}</td>' for cell in rest)
            body += "</tr>\n"
        html = prose.page(f"Table {number}", f'<table class="results">\n{body}</table>')
        (folder / f"{number}.html").write_bytes(html.encode())
    return rows
