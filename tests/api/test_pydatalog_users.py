from functools import partial

import pytest
from pyDatalog import Logic, pyDatalog, pyEngine

import htmlql
from htmlql.driver import standalone
from htmlql.driver.evaluation import Evaluation
from htmlql.facts.limits import Limits

PAGE = htmlql.Page("<p><b>Name:</b> True<p><a href='x.html'>Next</a>")
NAME = "out : {$N} :- $U : {Name => $N}."


@pytest.fixture(autouse=True)
def fresh_program():
    Logic()


def answers(goal):
    return sorted(pyDatalog.ask(goal).answers)


def test_a_run_leaves_the_callers_rules_alone():
    pyDatalog.load("+ label('mine', 1)\nout(X) <= label(X, 1)")
    assert htmlql.query(NAME, PAGE, engine="pydatalog").to_python() == ["True"]
    assert answers("out(X)") == [("mine",)]


def test_the_callers_resolvers_do_not_answer_for_us(monkeypatch):
    monkeypatch.setitem(pyEngine.Python_resolvers, "source2/2", lambda *terms: [("other", 0)])
    assert htmlql.query(NAME, PAGE).to_python() == ["True"]
    with pytest.raises(htmlql.UsageError, match="resolver `source`"):
        htmlql.query(NAME, PAGE, engine="pydatalog")


def test_own_rules_over_the_facts_of_pages():
    htmlql.load_facts(PAGE)
    htmlql.load_facts(htmlql.Page("<a href='y.html'>Back</a>"))
    pyDatalog.load("link(Text, Url) <= anchor(N, Url) & label(N, Text)")
    assert answers("link(T, U)") == [("Back", "y.html"), ("Next", "x.html")]


def test_own_rules_over_the_results_of_a_query():
    query = htmlql.compile(
        "price : {{Name => a, Price => 3}, {Name => b, Price => 9}}. none : {$X} :- $X in {}."
    )
    assert query.load() == {"price": 2, "none": 1}
    pyDatalog.load("dear(N) <= price(N, P) & (P > 5) & ~none(N)")
    assert answers("dear(N)") == [("b",)]


def test_the_printed_clauses_are_what_pydatalog_runs(capsys):
    script = htmlql.compile(NAME).standalone(htmlql.Page("<p><b>Name:</b> Ann<p><b>Town:</b> Ely"))
    edited = script.replace("field(Root, 'Name'", "field(Root, 'Town'")
    assert edited != script
    exec(edited, {"__name__": "__main__"})
    assert capsys.readouterr() == ("{Ely}\n", "")


def test_a_script_whose_clauses_no_longer_fit_says_that_edits_are_lost(capsys):
    script = htmlql.compile(NAME).standalone(htmlql.Page("<p><b>Name:</b> Ann"))
    exec(script.replace(") <= ", ", 1) <= "), {"__name__": "__main__"})
    out, err = capsys.readouterr()
    assert out == "{Ann}\n" and "any edit to it has no effect" in err


def test_a_script_that_meets_a_limit_says_that_it_is_incomplete(capsys, monkeypatch):
    script = htmlql.compile("n : {0}. n : {$X + 1} :- n : {$X}, $X != 3.").standalone()
    monkeypatch.setattr(standalone, "Evaluation", partial(Evaluation, limits=Limits(max_rounds=2)))
    with pytest.raises(SystemExit, match="3"):
        exec(script, {"__name__": "__main__"})
    assert capsys.readouterr() == ("{0, 1}\n", "incomplete: `n` was still growing after 2 rounds\n")


def test_text_stays_text_in_clauses_and_scripts(capsys):
    text = '"""\'); raise SystemExit(1) # \\ \u2028\x0c+ out(1) \\"'
    query = htmlql.compile(
        f"out : {{$X}} :- # \u2028 + out(2) \x0c\n $X = {htmlql.facts.model.notation.show(text)}."
    )
    assert query.run(engine="pydatalog").to_python() == [text]
    exec(query.standalone(), {"__name__": "__main__"})
    assert capsys.readouterr().out == f"{query.run()}\n"


@pytest.mark.parametrize(("count", "engine"), [(3, "pydatalog"), (500, "seminaive")])
def test_auto_ends_small_joins_on_pydatalog_and_large_ones_on_seminaive(count, engine):
    query = htmlql.compile(f"n : {{0}}. n : {{$X + 1}} :- n : {{$X}}, $X < {count}.")
    explanation = query.explain()
    assert explanation.result.to_python() == list(range(count + 1))
    assert explanation.engines[-1] == engine
