"""A locator that is only a function and a line in the table works everywhere."""

import runpy

import pytest

import htmlql
from htmlql.facts.diagnostics import Code, Diagnostic
from htmlql.facts.predicates import builtins
from htmlql.facts.reading.locators import LOCATORS
from htmlql.facts.reading.locators.kind import Found, LocatorKind

PAGE = htmlql.Page(
    '<p><b class="z y">1</b><i class="x">2</i></p><p><b class="y y">3</b><b class="">4</b></p>'
)


def classes(page, inside, wanted):
    found = []
    for element in page.markup.select(inside, "[class]"):
        names = page.markup.attribute(element, "class").split()
        if not names:
            page.warnings.append(Diagnostic(Code.NOT_COMPUTABLE, "a class is empty"))
        for index, name in enumerate(names):
            if name == wanted if isinstance(wanted, str) else wanted.search(name):
                found.append(Found(element, (name,), str(index)))
    return found


@pytest.fixture(autouse=True)
def added(monkeypatch):
    kind = LocatorKind("classes", classes, "text or regular expression", encloses=False)
    monkeypatch.setitem(LOCATORS, "classes", kind)
    # These two are made from the table on import.
    monkeypatch.setitem(builtins.LOCATOR_PREDICATES, "classes", kind)
    monkeypatch.setitem(builtins.MODES, "classes", builtins.Mode("many", kind.inputs))


@pytest.mark.parametrize("engine", ["seminaive", "pydatalog"])
@pytest.mark.parametrize(
    ("head", "pattern", "expected"),
    [
        ("{$C}", "classes(/./) => $C", "{z, y, x}"),
        ("{$C}", 'classes(".") => $C', "{}"),
        ("{$C}", "classes(/X/i) => $C", "{x}"),
        ("{count($C)}", 'classes("y") => $C', "{3}"),
        ("{$C}", 'css("p") => {css("i"), classes(/[xy]/) => $C}', "{y, x}"),
    ],
)
def test_it_is_ordered_nested_counted_and_recorded(head, pattern, expected, engine, tmp_path, capsys):
    query = htmlql.compile(f"out : {head} :- $U : {{{pattern}}}.")
    assert str(query.run(PAGE, engine=engine)) == expected
    (tmp_path / "script.py").write_text(query.standalone(PAGE), "utf-8")
    runpy.run_path(str(tmp_path / "script.py"), run_name="__main__")
    assert capsys.readouterr().out == expected + "\n"


def test_its_warning_is_given_once_and_its_answers_are_explained():
    query = htmlql.compile('out : {$C} :- $U : {classes("x") => $C, classes("y")}.')
    (warning,) = query.run(PAGE).warnings
    assert warning.startswith("a class is empty: ")
    assert "has 1 match" in str(query.explain(PAGE))


@pytest.mark.parametrize(
    ("pattern", "message"),
    [("classes()", "takes one quoted text or regular"), ("classes(/(?P<A>a)/)", "binds no groups")],
)
def test_its_argument_is_checked(pattern, message):
    with pytest.raises(htmlql.QueryError, match=message):
        htmlql.compile(f"out : {{1}} :- $U : {{{pattern}}}.")
