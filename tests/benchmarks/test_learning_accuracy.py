"""The measures of wrappers on today's sites tell right from wrong and from missing."""

import json

from htmlql.benchmarks.learning_accuracy import after_redesign, on_own_site


def write_site(folder, *pages):
    """Each page is its markup and its truth. A redesign lies between the first and the second."""
    for number, (html, _) in enumerate(pages):
        (folder / f"{number}.html").write_text(html, "utf-8")
    about = {f"{n}.html": {"site": "s", "era": "after" if n else "before", "other": "1.html"} for n in (0, 1)}
    (folder / "pages.json").write_text(json.dumps(about))
    (folder / "truth.json").write_text(json.dumps({f"{n}.html": true for n, (_, true) in enumerate(pages)}))
    return folder


def verdicts(judged):
    return [verdict for _, verdict in judged]


def test_fields(tmp_path):
    taught = "<p>Price: $5.10<p>SKU: K12<p>Brand: Acme", {"price": [5.1], "sku": ["K12"], "brand": ["Acme"]}
    other = "<p>Price: $7.20<p>SKU: K13", {"price": [7.2], "sku": ["K99"], "brand": ["Bolt"]}
    assert verdicts(on_own_site(write_site(tmp_path, taught, other), "products")) == [True, False, None]


def test_records_before_and_after_a_repair(tmp_path):
    def listing(row, year):
        cases = [
            {"name": f"{name} v. Elm", "docket": f"{year}-10{n}"}
            for n, name in enumerate(["Ash", "Oak", "Yew"])
        ]
        return "".join(row.format(**case) for case in cases), cases

    old = listing("<li class=case><a href=x>{name}</a> <b>{docket}</b>", 21)
    new, truth = listing("<div class=k><h3>{name}</h3><span>{docket}</span></div>", 25)
    truth[2]["docket"] = truth[0]["docket"]
    site = write_site(tmp_path, old, (new, truth))
    assert verdicts(after_redesign(site, "courts", repair=False)) == [None] * 3
    assert verdicts(after_redesign(site, "courts", repair=True)) == [True, True, False]
    assert verdicts(on_own_site(site, "courts"))[0] is True
