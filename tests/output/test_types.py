import pytest

import htmlql

pandas = pytest.importorskip("pandas")


def typed(*cells):
    page = htmlql.Page([{"n": number, "c": cell} for number, cell in enumerate(cells)])
    return htmlql.query("o : $X :- $U : $X.", page).to_pandas(types=True)["c"]


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["20,112", "−3", 4], "i", [20112, -3, 4]),
        (["1", "", None], "i", [1]),
        (["1.5", "2", ""], "f", [1.5, 2]),
        ([True, False], "b", [True, False]),
        ([True, None], "b", [True]),
        (["2024-01-02", ""], "M", ["2024-01-02"]),
        (["5 May 2020", "6 June 2021"], "M", ["2020-05-05", "2021-06-06"]),
        (["01/02/2024", "25/12/2024"], "M", ["2024-02-01", "2024-12-25"]),
    ],
)
def test_a_column_whose_every_cell_has_a_type(cells, kind, values):
    column = typed(*cells)
    assert column.dtype.kind == kind
    assert column.dropna().tolist() == (list(map(pandas.Timestamp, values)) if kind == "M" else values)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12"],
        ["1", "n/a"],
        ["1,5", "2"],
        ["1.200", "950"],
        ["+441234567890"],
        ["12345678901234567890123"],
        ["9007199254740993", "0.5"],
        ["01/02/2024", "03/04/2024"],
        ["2024-01-02", "soon"],
        ["2024-01-02T10:00Z", "2024-01-02"],
        ["true", "maybe"],
    ],
)
def test_any_other_column_stays_text(cells):
    assert typed(*cells).tolist() == cells


def test_rows_have_booleans_where_a_field_holds_nothing_else():
    data = [
        {"ok": True, "word": "true", "in": {"sold": [False]}},
        {"ok": None, "word": "so", "in": {"sold": []}},
    ]
    assert htmlql.query("o : $X :- $U : $X.", htmlql.Page(data)).rows(types=True) == data


@pytest.mark.parametrize(("share", "people"), [("3,5 %", ["1.200", "3.400"]), ("3.5", [1.2, 3.4])])
def test_a_decimal_comma_elsewhere_makes_a_point_before_three_digits_ambiguous(share, people):
    page = htmlql.Page([{"share": share, "people": cell} for cell in ("1.200", "3.400")])
    assert htmlql.query("o : $X :- $U : $X.", page).to_pandas(types=True)["people"].tolist() == people
