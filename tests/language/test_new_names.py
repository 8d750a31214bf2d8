"""`post`, `file(name)` and texts as pages, beyond their answers; and a user's function of such a name."""

import tracemalloc

import pytest

import htmlql

ENGINES = ("seminaive", "pydatalog")
LISTING = '<p><a href="a.pdf">Spring</a><p><a href="b.pdf">Autumn</a><p><a href="a.pdf#page=2">Spring</a>'
COPIES = 'file(concat($Name, ".pdf")) : $X :- "list.html" : {*$Name<$V>}, $V : $X.'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"list.html": LISTING, "a.pdf": "%PDF-one", "b.pdf": "%PDF-two"}.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", ["first", "last", "post", "file", "near", "json", "html", "match"])
def test_a_function_of_ones_own_wins(name, engine, folder):
    (folder / "x.txt").write_text("found")
    text = f"out : {{{name}($A), $B}} :- $A in {{a, b}}, {name}(x) : {{$B}}."
    query = htmlql.compile(text, functions={name: lambda stem: f"{stem}.txt"}, engine=engine)
    assert query.run("x.txt").to_python() == ["a.txt", "found", "b.txt"]
    assert query.explain("x.txt", answer="b.txt").proof.derivations[0].bindings["A"] == "b"


@pytest.mark.parametrize("engine", ENGINES)
def test_each_document_gets_its_name(engine, folder):
    files = htmlql.query(COPIES, engine=engine).files
    assert dict(files) == {"Spring.pdf": b"%PDF-one", "Autumn.pdf": b"%PDF-two"}


def test_a_name_that_is_shared_or_null_is_refused_and_costs_no_other(folder):
    (folder / "list.html").write_text(LISTING + '<p><a href="b.pdf">Spring</a>')
    result = htmlql.query(COPIES + " file(null) : {x}.", partial=True)
    assert list(result.files) == ["Autumn.pdf"]
    shared, null = result.problems
    assert "'Spring.pdf' was not written: 2 different documents have that name (a.pdf, b.pdf)" in shared
    assert "its name is null" in null


def test_matches_merge_file_by_file():
    result = htmlql.query('file(concat($K, ".json")) : [$V] :- {a => 1, b => 2, a => 1} ~ {$K => $V}.')
    assert {name: str(value) for name, value in result.files.items()} == {"a.json": "{1, 1}", "b.json": "{2}"}


def test_documents_are_not_held_in_memory(folder):
    size, count = 1_000_000, 24
    for number in range(count):
        (folder / f"{number}.pdf").write_bytes(b"%PDF-" + bytes([number]) * size)
    (folder / "list.html").write_text("".join(f'<p><a href="{n}.pdf">No {n}</a>' for n in range(count)))
    query = htmlql.compile(COPIES, jobs=1)
    query.run()
    tracemalloc.start()
    try:
        query.run().write_files("got")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (folder / "got/No 7.pdf").read_bytes() == (folder / "7.pdf").read_bytes()
    assert peak < size * count / 2


def test_a_copy_and_a_text_are_explained(folder):
    proof = htmlql.compile(COPIES).explain(answer="Autumn.pdf").proof
    assert proof.derivations[0].bindings["Name"] == "Autumn"
    page = htmlql.Page("<script>stock = {items: [{name: 'Rake'}]}</script>")
    rule = 'out : [$N] :- $U : {css("script") => $S}, json($S) : {*%s => $N}.'
    (place,) = htmlql.compile(rule % "name").explain(page, answer="Rake").proof.derivations[0].steps[1].places
    assert (place.value, place.url.startswith("json()")) == ("Rake", True)
    assert htmlql.compile(rule % "nme").explain(page).rules[0].failure.fix.text == "json($S) : {*name => $N}"
