import json

import pytest

import htmlql

pytestmark = pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])


def computed(expression, texts, engine, **options):
    """The value for each text, and the run's warnings."""
    page = htmlql.Page([{"i": index, "t": text} for index, text in enumerate(texts)])
    query = f"out : {{{{I => $I, V => {expression}}}}} :- $U : {{{{i => $I, t => $T}}}}."
    result = htmlql.query(query, page, engine=engine, **options)
    return [row["V"] for row in result.rows()], [each.message for each in result.diagnostics]


def test_a_text_without_json_is_null_with_a_warning_and_costs_no_other_value(engine):
    values, (warning,) = computed("json($T)", ["f({a: 1})", "nothing", '{"a": '], engine)
    assert values == [{"a": 1}, None, None]
    assert "json() gave null: it holds no JSON" in warning


def test_a_name_need_be_in_only_one_of_the_scripts(engine):
    scripts = ["draw()", "stock = [1]", {"page": {"stock": 2}}]
    assert computed('json($T, "stock")', scripts, engine) == ([None, [1], 2], [])
    assert "no data to stok" in computed('json($T, "stok")', scripts, engine)[1][0]
    assert "broken" in computed('json($T, "stock")', [*scripts, "stock = [1"], engine)[1][0]


@pytest.mark.parametrize(
    ("expression", "text", "limit", "flag"),
    [
        ("json($T)", "[" * 30 + "]" * 30, {"max_depth": 20}, "--max-depth"),
        ("json($T)", "[1, 2]" + " " * 300, {"max_bytes": 200}, "--max-bytes"),
        ("html($T)", "<p>x" * 100, {"max_bytes": 200}, "--max-bytes"),
        ("html($T)", "<div>" * 50, {"max_nesting": 20, "parser": "html5lib"}, "--max-nesting"),
        ("html($T)", "<ul><li>a" * 30, {"max_depth": 20}, "--max-depth"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_limits_hold_as_for_pages(engine, expression, text, limit, flag):
    values, (warning,) = computed(expression, [text], engine, **limit)
    assert values == [None] and flag in warning


def test_addresses_are_resolved_against_a_full_base(engine):
    base = '"https://h.example/a/b"'
    assert computed(f"html($T, {base})", ["<a href=../c>C</a>"], engine)[0] == [
        [{"label": "C", "url": "https://h.example/c"}]
    ]
    assert computed(f"url($T, {base})", ["?p=2", "//o.example", None], engine) == (
        ["https://h.example/a/b?p=2", "https://o.example/", None],
        [],
    )
    assert "not a full address" in computed('url($T, "h.example")', ["c"], engine)[1][0]


def test_lines_leave_out_pictures_and_controls(engine):
    markup = """<h2>Tea</h2><p>See <img src=a.png alt=tea> this <a href=x>tea</a>.<p><b>Price:</b> 6
        <p><a href=y><img src=b.png alt=Logo></a><form><p>Write to us</p><p>Name <input name=e></form>
        <pre>a\n  b</pre><table><tr><th>Image<th>Menu<tr><td>none<td>long</table>"""
    (lines,), _ = computed("lines(html($T))", [markup], engine)
    assert lines == [
        "Tea",
        "See this tea.",
        "Price: 6",
        "Write to us",
        "a",
        "  b",
        "Image\tMenu",
        "none\tlong",
    ]


def test_join_skips_nulls(engine):
    assert computed('join($T, "; ")', [["a", None, 1], "b", []], engine)[0] == ["a; 1", "b", ""]


def test_an_own_function_wins_over_a_built_in(engine):
    functions = dict.fromkeys(("json", "html", "url", "price", "currency", "lines", "join"), str.upper)
    for name in functions:
        assert computed(f"{name}($T)", ["x"], engine, functions=functions) == (["X"], [])


def test_a_computed_part_is_null_with_a_warning_in_a_value_and_in_a_page(engine):
    values, (warning,) = computed("json($T)", ["x = {a: rate, b: 1}"], engine)
    assert values == [{"a": None, "b": 1}] and "such as 'rate'" in warning
    result = htmlql.query('out : {$B} :- json("x = {a: rate, b: 1}") : {b => $B}.', engine=engine)
    assert result.to_python() == [1] and "such as 'rate'" in result.warnings[0]


def test_rows_without_their_table_stay_rows(engine):
    rows = "<tr><td>a<td>1<tr><td>b<td>2"
    result = htmlql.query(f'out : {{$C}} :- html("{rows}") : {{css("td") => $C}}.', engine=engine)
    assert result.to_python() == ["a", "1", "b", "2"]
    assert computed("text(html($T))", [rows], engine)[0] == ["a 1 b 2"]


def test_lines_give_a_table_row_by_row_under_its_headings(engine):
    markup = "<article><p>Sizes<table><tr><th>Cup<th>Litres<tr><td>S<td>1<tr><td>L<td>2</table></article>"
    assert computed("lines(html($T))", [markup], engine)[0] == [["Sizes", "Cup\tLitres", "S\t1", "L\t2"]]


def test_the_flat_data_of_nuxt_gives_values_and_not_their_indexes(engine):
    item = {"name": 3, "price": 4, "tags": 5, "on": 6, "gone": -1, "page": 1}
    flat = [["ShallowReactive", 1], {"item": 2}, item, "Mug", 9, ["Set", 3], ["Date", "2024-01-02"]]
    expected = {"name": "Mug", "price": 9, "tags": ["Mug"], "on": "2024-01-02", "gone": None, "page": None}
    assert computed('json($T, "item")', [flat], engine) == ([expected], [])
    texts = [json.dumps(flat), f'<p>Mug<script id="__NUXT_DATA__">{json.dumps(flat)}</script>']
    assert computed('json($T, "price")', texts, engine) == ([9, 9], [])
    assert computed("json($T)", texts, engine) == ([{"item": expected}] * 2, [])
    refs = [["Reactive", 1], {"stock": 2, "note": 4}, ["EmptyRef", 3], "0", ["EmptyRef", 5], "_"]
    assert computed("json($T)", [refs], engine) == ([{"stock": 0, "note": None}], [])
    assert "not an index" in computed("json($T)", [flat[:-1]], engine)[1][0]
    assert computed("json($T)", [[1, "a"]], engine) == ([[1, "a"]], [])
    doubling = [["Reactive", 1], *([at + 1, at + 1] for at in range(1, 40)), "x"]
    assert "too large" in computed("json($T)", [doubling], engine)[1][0]


def test_a_saved_page_as_a_base_stands_for_where_it_came_from(engine, tmp_path):
    (tmp_path / "saved.html").write_text("<!-- <a href=y>Y</a> -->")
    rule = 'out : {url("z", $U), $Y} :- $U : {comments() => $C}, html($C, $U) : {*Y<$Y>}.'
    result = htmlql.query(rule, tmp_path / "saved.html", base="http://localhost/a/", engine=engine)
    assert result.to_python() == ["http://localhost/a/z", "http://localhost/a/y"]
