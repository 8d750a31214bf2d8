import os
import random
import re
import subprocess
import sys

import pytest
from ply_log import build_log
from random_programs import random_case

import htmlql
from htmlql.translator.grammar import Grammar

# ‸ marks where the caret belongs.
MISTAKES = [
    ("‸", "has no rule"),
    ("out : {$X} :-\n    $U : {Title => ‸}.", "expected a pattern, but found `}`"),
    ("out : {$X} :- $U : {Title => $X‸", "the `{` at 1:20 has no `}`"),
    ("out : {$X ‸:- $U : {$X}.", "the `{` at 1:7 has no `}`"),
    ("a : {x}\n‸b : {y}.", "a full stop ends a rule"),
    ("out : {$X} :- $U : {Title ‸= $X}.", "write =>"),
    ("out : {$X} :- $U : {Title‸: $X}.", "write =>"),
    ("out : {$X} :- $U : {$X}, $X =‸= a.", "single ="),
    ("out : {$X} :- $U : {Made ‸in => $X}.", "`in` is a keyword"),
    ("out : {$X} :- $U : {Price ‸(incl. tax) => $X}.", "in quotes"),
    ("out : {$X} :- $U : {‸'Title' => $X}.", "double quotes"),
    ('out : {$X} :- $U : {‸"Title => $X}.', "not closed"),
    ('out : {"a‸\\d"}.', "escape"),
    ("out : {$X} :- $U : {/a‸(/ => $X}.", "bad regular expression"),
    ("out : {$X} :- $U : {‸/a => $X}.", "not closed"),
    ("out : {$X} :- page‸.html : {$X}.", "in quotes"),
    ("out : {$X} :- $U : {$X ‸~ a}.", "($X ~ pattern)"),
    ("out : {‸$Nmae} :- $U : {Title => $Name}.", "did you mean $Name?"),
    ("out : {$D} :- $U : {$P}, $D = ‸$Q * 2.", "nothing binds $Q"),
    ("out : {‸$X} :- $U : {not $X}.", "under `not` binds nothing"),
    ("out : {a} :- $U : {not a => $X, not b => ‸$X}.", "shared between negations"),
    ("out : {$X} :- $U : {?a => $X, ?b => ‸$X}.", "shared between `?`"),
    ("out : {$X} :- $U : {(a => ‸$X | b)}.", "only some alternatives"),
    ('out : {$X} :- $U : {$X}, ‸?"a.csv" : {$X}.', "for a left join"),
    ("out : {‸$}.", "no value"),
    ("out : {$X} :- $X in ‸[a, b].", "built with braces"),
    ("out : {a}. out : ‸[b].", "the same brackets as at 1:7"),
    ("p : ‸[$X] :- p : {$X}.", "a list could grow for ever"),
    ("p : {{K => $K, V => [$V]}} :- ‸p : {{K => $K, V => $V}}.", "must be complete"),
    ("out : {N => ‸count($X), L => [$Y]} :- $U : {$X, $Y}.", "once for every $Y"),
    ("‸files($N) : {a} :- $N = a.", "file(name)"),
    ("file(‸$N) : {a}.", "nothing binds $N"),
    ("file(‸first($N)) : {a} :- $N = a.", "cannot stand here"),
    ("out : {‸mean($X)} :- $U : {$X}.", "did you mean `avg`?"),
    ("out : {‸frist($X)} :- $U : {$X}.", "did you mean `first`?"),
    ("out : {‸zzz($X)} :- $U : {$X}.", "--functions"),
    ('out : {$X} :- $U : {near("a") => {‸css("b") => $X}}.', "gives a value, not an element"),
    ("pages : {a}. out : {$X} :- ‸pagse : {$X}.", "did you mean `pages`?"),
    ("out : {$X} :- ‸U : {$X}.", "as in $U"),
    ("out : {‸nubmer($X)} :- $U : {$X}.", "did you mean `number`?"),
    ("out : {‸lower($X, a)} :- $U : {$X}.", "takes 1 argument, not 2"),
    ('out : {‸number($X, "zz")} :- $U : {$X}.', "zz"),
    ("out : {$X} :- $U : {$X}, ‸count($X) > 1.", "belongs in a head"),
    ("out : {$X} :- $U : {$X}, $X = ‸/a/.", "match it with ~"),
    ("out : {$X} :- $U : {a => ‸not $X}.", "member of a set"),
    ('out : {$X} :- $U : {*‸css("a") => $X}.', "needs no *"),
    ('out : {$X} :- $U : {css(‸"a[") => $X}.', "a["),
    ('out : {$X} :- $U : {‸xpath("a") => $X}.', "not a locator"),
    ("out : {$X} :- $U : {‸@href => $X}.", "locate one first"),
    ('out : {$X} :- $U : {oll("table.‸.tr") => $X}.', "OLL"),
    ("out : {‸position($Y)} :- $U : {$X}, $Y = $X.", "has no position"),
    ("out : {{K => $K, N => ‸count($X), Gs => {$G}}} :- $U : {{$K, $X, $G}}.", "use two rules"),
    ('‸"../x.csv" : {a}.', "inside the output folder"),
    ("win : {a} :- ‸not lose : {a}.\nlose : {a} :- not win : {a}.", "win -> lose -> win"),
    ("r : {N => count($X)} :- ‸r : {$X}.", "aggregates over it"),
    ("r : {$X} :- r : {a, ‸?$X}.", "with `?`"),
    ("r : {k => {$S}} :- r : {k => ‸$S}.", "grouped sets whole"),
    ("r : ‸$X :- r : {$X}.", "must be a set"),
]


@pytest.mark.parametrize(("marked", "words"), MISTAKES)
def test_mistake_is_named_at_its_place(marked, words):
    before = marked[: marked.index("‸")]
    with pytest.raises(htmlql.QueryError) as raised:
        htmlql.query(marked.replace("‸", ""), htmlql.Page("<p>x"))
    assert words in str(raised.value)
    assert (raised.value.line, raised.value.column) == (
        before.count("\n") + 1,
        len(before.split("\n")[-1]) + 1,
    )


def test_the_whole_message():
    with pytest.raises(htmlql.QueryError) as raised:
        htmlql.compile("out : {$Nmae} :-\n\t$U : {Title => $Name}.", file="names.hql")
    assert str(raised.value) == (
        "names.hql:1:8: nothing binds $Nmae\n  out : {$Nmae} :-\n         ^^^^^\nhint: did you mean $Name?"
    )


def test_a_query_that_needs_sources_and_has_none_is_not_an_empty_answer():
    with pytest.raises(htmlql.QueryError, match="--set Start="):
        htmlql.query("out : {$X} :- $Start : {$X}.")


def test_the_grammar_has_no_conflicts():
    assert "WARNING" not in build_log(Grammar())


def test_the_grammar_survives_stripped_docstrings():
    code = "import htmlql; print(htmlql.query('out : {a}.'))"
    assert subprocess.check_output([sys.executable, "-OO", "-B", "-c", code], text=True) == "{a}\n"


PIECES = [
    *'{}[]()<>.,:*?|~=/"$@#\\\n',
    "not ",
    " in ",
    ":-",
    "=>",
    "null",
    "count(",
    'css("a")',
    "*^2",
    "$X",
    "\0",
]


def test_damaged_queries_give_only_our_errors(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seeds = int(os.environ.get("HTMLQL_SEEDS", 400))
    refused = 0
    for seed in range(seeds * 2):
        rng = random.Random(seed)
        pages, text = random_case(seed, everything=True)
        words = re.findall(r"\$?\w+|\s+|.", text)
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(words))
            words[at : at + rng.randint(0, 2)] = [rng.choice([*PIECES, *words])]
        try:
            sources = [htmlql.Page(value, url) for url, value in pages.items()]
            htmlql.query(
                "".join(words), sources, engine="seminaive", partial=True, max_rounds=20, max_facts=20_000
            )
        except htmlql.HtmlqlError as error:
            refused += bool(str(error))
    assert seeds < refused < seeds * 2


@pytest.mark.parametrize(
    ("conditions", "advice"),
    [
        ("a : {$I}, b : {{?Id => $I, ?Name => $N}}", "`?{Id => $I, Name => $N}`"),
        ("a : {$I}, b : {{?Id => $I, Name => $N}}", "drop the `?`"),
        ("b : {?{Id => $I, Name => $N}}, $I in {1, 2}", "drops the matches where that is null"),
        ("a : {$I}, b : {?{Id => $I, Name => $N}}", None),
        ("b : {({?Id => $I} | {Key => $I}), {Name => $N}}", None),
    ],
)
def test_a_left_join_that_is_none(conditions, advice):
    query = f"a : {{1, 3}}. b : {{{{Id => 1, Name => x}}}}. out : {{$I => $N}} :- {conditions}."
    warnings = htmlql.query(query).warnings
    assert [advice in each for each in warnings] == ([True] if advice else [])
