"""The measures of today's pages tell right from wrong and from missing, on corpora made here."""

import json

import pytest

from htmlql.benchmarks.plan import LeftOutError
from htmlql.benchmarks.workloads.accuracy import accuracy_workloads


def measured(name, corpora):
    (workload,) = (each for each in accuracy_workloads(corpora) if each.name == name)
    found = {}
    try:
        for measure, share, _ in workload.shares():
            found[measure] = share
    except LeftOutError:
        if not found:
            raise
    return found


def write_corpus(corpora, name, *pages):
    folder = corpora / "modern" / name
    folder.mkdir(parents=True)
    for number, (html, _) in enumerate(pages):
        (folder / f"{number}.html").write_text(html, "utf-8")
    (folder / "truth.json").write_text(json.dumps({f"{n}.html": true for n, (_, true) in enumerate(pages)}))
    (folder / "pages.json").write_text(json.dumps({f"{n}.html": {"site": n} for n in range(len(pages))}))


def test_statements(tmp_path):
    table = (
        "<table><tr><th>Item<th>2024<th>2023<tr><td>Sales (1)<td>$1,200<td>(5)<tr><td>Tax<td>1<td>2</table>"
    )
    facts = [("2024", 1200), ("2023", -5), ("2023", 1200), ("2023", 5)]
    truth = [{"label": "Sales", "period_end": f"{year}-12-31", "value": value} for year, value in facts]
    write_corpus(tmp_path, "sec-tables", (table, truth))
    assert list(measured("statements", tmp_path).values()) == [0.5]


def test_near(tmp_path):
    pages = [("<p>Prep time: 1 hr 5 mins", {"prep_minutes": minutes}) for minutes in (65, 65, 5)]
    write_corpus(tmp_path, "recipes", *pages, ("<nav>Cook time: 5 mins</nav>", {"cook_minutes": 5}))
    assert list(measured("near", tmp_path).values()) == [0.5, 0.25]


def test_published(tmp_path):
    def page(**item):
        return f'<script type="application/ld+json">{json.dumps(item | {"@type": item["type"]})}</script>'

    product = page(type="Product", offers={"price": "1.299,50"})
    write_corpus(tmp_path, "products", (product, {"price": [1, 1299.5], "sku": ["A"]}))
    recipe = page(type="Recipe", name="Pie", recipeIngredient=["Egg", "Oil"])
    write_corpus(tmp_path, "recipes", (recipe, {"title": "Tart", "ingredients": ["egg", "oil"]}))
    write_corpus(tmp_path, "news", (page(type="NewsArticle", headline="Tides"), {"title": "Tides!"}))
    shares = list(measured("published", tmp_path).values())
    assert shares[:6] == [0.5, 0, 0.5, 0.5, 1, 0]
    assert shares[6:] in ([], shares[:6]), "extruct, where it is installed, reads these alike"


def test_price(tmp_path):
    cases = [("-$4.10", 4.1), ("1 099 zł", 1099), ("$5", 6), ("€7", None), ("free", 0)]
    (tmp_path / "modern" / "prices").mkdir(parents=True)
    truth = {f"case {n}": {"text": text, "amount": amount} for n, (text, amount) in enumerate(cases)}
    (tmp_path / "modern" / "prices" / "truth.json").write_text(json.dumps(truth))
    assert list(measured("price", tmp_path).values()) == [0.5, 0.5]


@pytest.mark.parametrize("name", ["statements", "near", "published", "price"])
def test_a_missing_corpus_is_named(name, tmp_path):
    with pytest.raises(LeftOutError, match="has no modern/"):
        measured(name, tmp_path)
