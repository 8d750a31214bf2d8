"""Country pages shaped like the Factbook's, which the paper's Q11 to Q14 ask about."""

from __future__ import annotations

from pathlib import Path
from random import Random

from htmlql.benchmarks.generated import prose

FEWEST_COUNTRIES = 12


def write_atlas(folder: Path, count: int, seed: int) -> dict[str, set[str]]:
    """Returns each country's neighbours, in the order of the pages."""
    random = Random(seed)
    borders = _borders(count, random)
    folder.mkdir(parents=True)
    for number, (country, neighbours) in enumerate(borders.items()):
        # Q13 compares sets, so no two pages may be relied on to list them in one order.
        listed = random.sample(sorted(neighbours), len(neighbours))
        (folder / f"{number}.html").write_bytes(prose.page(country, _body(listed, random)).encode())
    return borders


def _borders(count: int, random: Random) -> dict[str, set[str]]:
    """Two continents and an island. A few borders are fixed, so that no query has an empty answer."""
    twin, other_twin, rhineland, island, *others = map(prose.name, range(count - 3))
    europe = ["Germany", "France", *others[::2]]
    america = ["Canada", *others[1::2]]
    pairs = [(each, power) for each in (twin, other_twin) for power in ("Germany", "France")]
    pairs.append((rhineland, "Germany"))
    for continent in (europe, america):
        for place, country in enumerate(continent):
            near = continent[max(0, place - 6) : place]
            pairs += [(country, other) for other in random.sample(near, min(len(near), random.randint(1, 3)))]
    countries = [*europe, *america, twin, other_twin, rhineland, island]
    borders: dict[str, set[str]] = {country: set() for country in random.sample(countries, count)}
    for one, other in pairs:
        borders[one].add(other)
        borders[other].add(one)
    return borders


def _body(neighbours: list[str], random: Random) -> str:
    items = "".join(f"<li>{neighbour}</li>" for neighbour in neighbours)
    listed = f"<dt>border countries:</dt><dd><ul>{items}</ul></dd>" if neighbours else ""
    return f"""<h2>Geography</h2>
<p><b>Area:</b><br><i>total:</i> {random.randrange(10**6):,} sq km
<br><i>water:</i> {random.randrange(999)} sq km
<h3>Land boundaries</h3>
<dl><dt>total:</dt><dd>{len(neighbours) * random.randrange(900):,} km</dd>{listed}</dl>
<h2>People</h2>
<p><b>Population:</b> {random.randrange(10**8):,}
<h2>Government</h2>
<p><b>Capital:</b> {prose.words(random, 1).capitalize()}
{prose.paragraph(random)}"""
