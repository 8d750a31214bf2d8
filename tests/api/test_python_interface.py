import pickle
import threading
from decimal import Decimal
from pathlib import Path

import bs4
import pytest

import htmlql

TABLE = "<table><tr><th>Name<th>Price<tr><td><a href='m.html'>Mug</a><td>6.50<tr><td>Jug<td>10</table>"
ROWS = "out : {{Name => text($N), Price => number($P)}} :- $U : {{Name => $N, Price => $P}}."


def test_a_result_in_each_form(tmp_path):
    result = htmlql.query(ROWS, htmlql.Page(TABLE))
    rows = [{"Name": "Mug", "Price": 6.5}, {"Name": "Jug", "Price": 10}]
    assert result.to_python() == result.rows() == list(result) == rows
    assert result.to_pandas().to_dict("records") == rows
    assert (len(result), result[-1], result[:1]) == (2, rows[1], rows[:1])
    assert '"Price": 6.50' in result.to_json()
    assert result.value[0][1] == htmlql.Attributed("Price", Decimal("6.50"))
    assert result.to_csv(tmp_path / "a.csv").splitlines() == ["Name,Price", "Mug,6.50", "Jug,10"]
    assert (tmp_path / "a.csv").read_text().splitlines()[1] == "Mug,6.50"
    assert "<td>Mug</td>" in result._repr_html_()


def test_other_results_by_name():
    result = htmlql.query("first : {a}. second : {b}.")
    assert (result.name, result.names, result["first"].to_python()) == ("second", ["first", "second"], ["a"])
    with pytest.raises(htmlql.UsageError, match="did you mean `first`"):
        result["frist"]


@pytest.mark.parametrize(
    "make", [str, str.encode, lambda html: bs4.BeautifulSoup(html, "html5lib")], ids=["text", "bytes", "soup"]
)
def test_pages_at_hand(make):
    value = htmlql.convert(make(TABLE), url="https://example.org/shop/")
    assert value[0][0].value == htmlql.Link("Mug", "https://example.org/shop/m.html")
    assert str(value[1]) == '{Name => Jug, Price => "10"}'
    assert len(htmlql.query(ROWS, htmlql.Page(make(TABLE)))) == 2


def test_python_data_and_earlier_answers_are_pages():
    assert len(htmlql.query(ROWS, htmlql.Page([{"Name": "a", "Price": 1}]))) == 1
    assert len(htmlql.query(ROWS, htmlql.Page(htmlql.query(ROWS, htmlql.Page(TABLE)).value))) == 2


def test_markup_given_as_a_source_says_what_to_do():
    with pytest.raises(htmlql.UsageError, match="htmlql.Page"):
        htmlql.query(ROWS, TABLE)


def test_an_address_given_as_markup_or_as_a_query_says_what_to_do():
    with pytest.raises(htmlql.UsageError, match="not markup"):
        htmlql.convert("https://example.org/")
    with pytest.raises(htmlql.UsageError, match="pathlib.Path"):
        htmlql.query("teas.hql")


def test_a_compiled_query_takes_new_parameters():
    text = "out : {text($N)} :- $U : {{Name => $N, Price => $P}}, $P > $Least."
    query = htmlql.compile(text, params={"Least": 0})
    assert query.run(htmlql.Page(TABLE)).to_python() == ["Mug", "Jug"]
    assert query.run(htmlql.Page(TABLE), params={"Least": 7}, engine="pydatalog").to_python() == ["Jug"]
    assert htmlql.compile("out : {$Start}.").run(params={"Start": ["a", "b"]}).to_python() == [["a", "b"]]
    with pytest.raises(htmlql.QueryError, match=r"nothing binds \$Start"):
        htmlql.compile("out : {$Start}.").run()


def test_quoted_paths_follow_the_query_and_parameters_the_working_folder(tmp_path, monkeypatch):
    for folder in ("here", "there"):
        (tmp_path / folder).mkdir()
        for name in ("a", "b"):
            (tmp_path / folder / f"{name}.html").write_text(f"<title>{folder} {name}</title>")
    file = tmp_path / "there" / "q.hql"
    file.write_text('out : {$A, $B} :- "a.html" : {Title => $A}, $P : {Title => $B}.', "utf-16")
    monkeypatch.chdir(tmp_path / "here")
    assert htmlql.query(file, params={"P": Path("b.html")}).to_python() == ["there a", "here b"]
    with pytest.raises(htmlql.SourceError, match="c.html"):
        htmlql.query('out : {$X} :- "c.html" : {$X}.')


@pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])
def test_own_functions_are_called_once_and_a_failure_is_a_warning(engine):
    calls = []

    def slug(text):
        calls.append(text)
        return {"Mug": "mug"}[text]

    text = "out : {{N => text($N), S => slug($N)}} :- $U : {*Name => $N, *Price => $P}, $P != 0."
    result = htmlql.query(
        text, htmlql.Page(TABLE), functions={"slug": slug}, engine=engine, expect=["rows-multiplied"]
    )
    assert result.rows() == [{"N": "Mug", "S": "mug"}, {"N": "Jug", "S": None}]
    assert sorted(calls) == ["Jug", "Mug"]
    assert result.warnings == ["query:1:29: slug() gave null: KeyError: 'Jug'"]


def test_an_error_rule_raises_with_the_answer():
    with pytest.raises(htmlql.CheckError, match="too few") as raised:
        htmlql.query("error : {too few}. out : {a}.")
    assert raised.value.result.to_python() == ["a"]


@pytest.mark.parametrize(
    ("options", "words"),
    [({"engin": "auto"}, "did you mean engine"), ({"engine": "x"}, "one of"), ({"max_pages": 0}, "above 0")],
)
def test_a_wrong_option(options, words):
    with pytest.raises(htmlql.UsageError, match=words):
        htmlql.Session(**options)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda page: htmlql.query(ROWS, page, params=["a"]), "dictionary"),
        (lambda page: htmlql.query(ROWS, page, functions=[len]), "dictionary"),
        (lambda page: htmlql.query(ROWS, page, progress=True), "is a function"),
        (lambda page: htmlql.compile(ROWS).explain(page, functions={"lower": len}), "compiling"),
        (lambda page: htmlql.find(page, "Mug", limit=0), "at least 1"),
        (lambda page: htmlql.Session().submit([], {}), "name the page"),
    ],
)
def test_a_wrong_argument(call, words):
    with pytest.raises(htmlql.UsageError, match=words):
        call(htmlql.Page(TABLE))


def test_quoted_heads_are_written_by_extension_and_copies_byte_for_byte(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pdf, page = b"%PDF-1.4\r\n\x00\xff", "<p>caf\xe9\r\n".encode("cp1252")
    Path("a.pdf").write_bytes(pdf)
    Path("a.html").write_bytes(page)
    htmlql.query(
        """
        "x/copy.pdf" : $X :- "a.pdf" : $X.
        "copy.html" : $X :- $U : $X.
        "page.json" : $X :- "a.html" : $X.
        "rows.csv" : {{A => 1}}.""",
        "a.html",
    ).write_files("out")
    assert Path("out/x/copy.pdf").read_bytes() == pdf
    assert Path("out/copy.html").read_bytes() == page
    assert "café" in Path("out/page.json").read_text("utf-8")
    assert Path("out/rows.csv").read_text().split() == ["A", "1"]
    with pytest.raises(htmlql.SourceError, match="2 match"):
        htmlql.query('"copy.bin" : $X :- $U : $X.', "a.pdf", "a.html")


def test_threads_do_not_disturb_each_other():
    answers = {}

    def work(number):
        text = f"n : {{0}}. n : {{$X + 1}} :- n : {{$X}}, $X < {number}."
        answers[number] = [len(htmlql.query(text, engine=engine)) for engine in ("pydatalog", "auto") * 2]

    threads = [threading.Thread(target=work, args=(number,)) for number in range(1, 9)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert answers == {number: [number + 1] * 4 for number in range(1, 9)}


def test_own_functions_get_python_numbers_also_as_an_option_of_one_query():
    with htmlql.Session() as session:
        result = session.query(
            "out : {half(6.50), half(3)}.", functions={"half": lambda number: number * 0.5}
        )
    assert result.to_python() == [3.25, 1.5]


@pytest.mark.parametrize("conditions", [r"$P ~ /^\d+$/, $P > 1", '$P > 1, $P != "n/a"'])
def test_a_guard_silences_a_comparison(conditions):
    result = htmlql.query(f"out : {{$P}} :- $U : {{$P}}, {conditions}.", htmlql.Page(["5", "n/a"]))
    assert (result.to_python(), result.warnings) == (["5"], [])


def test_an_answer_that_is_empty_for_scope_says_so(tmp_path):
    (tmp_path / "part").mkdir()
    (tmp_path / "index.html").write_text("<title>Index</title>")
    (tmp_path / "part/a.html").write_text("<title>A</title><a href='../index.html'>up</a>")
    text = "out : {$T} :- $U : {*up<$N>}, $N : {Title => $T}."
    assert "index.html is out of scope; see --allow" in htmlql.query(text, tmp_path / "part").warnings[0]
    assert htmlql.query(text, tmp_path / "part", allow=[tmp_path]).to_python() == ["Index"]


def test_a_check_about_many_pages_names_a_few():
    pages = [htmlql.Page("<p>x", f"https://example.org/{number}") for number in range(5)]
    (warning,) = htmlql.query("warning : {no price => {$U}} :- not $U : {*Price}. out : {a}.", pages).warnings
    assert warning.startswith("no price: https://example.org/0, ")
    assert warning.endswith("/2 and 2 more")


def test_a_wrapper_of_a_newer_format_is_not_run_as_a_query():
    with pytest.raises(htmlql.HtmlqlError, match="format 3"):
        htmlql.query("# htmlql wrapper, format 3\nout : {a}.")


def test_a_result_pickles_with_the_others_of_its_run():
    text = 'warning : {odd}. "a.csv" : {1}. a : {$P} :- $U : {*Price => $P}. b : {count($P)} :- a : {$P}.'
    result = pickle.loads(pickle.dumps(htmlql.query(text, htmlql.Page("<b>Price:</b> 6"))))
    assert (result.rows(), result["a"].rows(), result.warnings, list(result.files)) == (
        [1],
        ["6"],
        ["odd"],
        ["a.csv"],
    )


def test_a_missing_date_of_pandas_is_null():
    pandas = pytest.importorskip("pandas")
    page = htmlql.Page({"Sold": pandas.NaT, "Made": pandas.Timestamp("2026-03-01")})
    result = htmlql.query("o : {{Sold => $S, Made => $M}} :- $U : {?Sold => $S, Made => $M}.", page)
    assert result.rows() == [{"Sold": None, "Made": "2026-03-01T00:00:00"}]


def test_an_encoding_or_a_key_of_the_wrong_type_is_a_usage_error(tmp_path):
    with pytest.raises(htmlql.UsageError, match="unknown encoding 5"):
        htmlql.Session(encoding=5)
    with pytest.raises(htmlql.UsageError, match="name of a field, not None"):
        htmlql.query("o : {{A => 1}}.").changes(tmp_path / "seen.sqlite", key=None)
