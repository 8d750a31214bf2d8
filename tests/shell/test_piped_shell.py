import io
import sys

import pytest
from web_server import Site

import htmlql
from htmlql.ui.command.main import main
from htmlql.ui.shell.readable import Readable

ASSAM = "site/teas/assam.html"


@pytest.fixture
def shell(folder, monkeypatch, capsys):
    monkeypatch.setenv("HTMLQL_DEBUG", "1")

    def run(script, *words):
        body = script if isinstance(script, bytes) else script.encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(body)))
        return main(["shell", *words]), *capsys.readouterr()

    return run


def test_a_parameter_reaches_a_site_map(shell, folder):
    lines = ["version = 1", 'name = "shop"', "[pages.tea]", 'url = "$Start"', "patterns = '*Kind => $Kind'"]
    (folder / "shop.toml").write_text("\n".join(lines))
    script = f".set Start={(folder / ASSAM).as_uri()}\nk : {{$K}} :- shop : {{{{Kind => $K}}}}.\nn : {{1}}."
    assert shell(script, "--site", "shop.toml") == (0, "{Black}\n{1}\n", "")
    status, _, err = shell("k : {$K} :- shop : {$K}.", "--site", "shop.toml")
    assert status == 2 and "kept" not in err


def test_a_parameter_is_its_variable_and_no_label(shell):
    script = ".set Kind=1\n.set X'=2\nk : {$K, $X'} :- $U : {*Kind => $K}."
    status, out, err = shell(script, ASSAM)
    assert (status, out) == (0, '{Black, "2"}\n') and "warning" not in err


def test_rules_run_over_several_lines_and_accumulate(shell):
    script = "kinds : {$K} :-  # a comment.\n\n  $U : {*Kind => $K}.\nn : count($K) :- kinds : {$K}.\n.rules"
    status, out, _ = shell(script, "site/teas")
    assert (status, out.splitlines()[:2]) == (0, ["{Black, Green, Oolong, Herbal}", "4"])
    assert out.splitlines()[-1] == "  4  n : count($K) :- kinds : {$K}."


@pytest.mark.parametrize(
    "question", ["{*Origin => $X}", "*Origin => $X.", "$U : {*Origin => $X},\n$X != China", "?- $X = India"]
)
def test_a_question_is_answered_and_not_kept(shell, question):
    status, out, err = shell(f"{question}\n.rules", ASSAM)
    assert (status, out) == (0, "{{X => India}}\n") and "no rules yet" in err


def test_what_find_prints_can_be_entered(shell):
    _, found, _ = shell(".find 9.80", "site/catalogue-1.html")
    status, out, _ = shell(found, "site/catalogue-1.html")
    patterns = [line for line in found.splitlines() if line.startswith("{")]
    assert status == 0 and sum("9.80" in line for line in out.splitlines()) == len(patterns) > 1


def test_a_mistake_is_not_kept_and_sets_the_status_while_the_rest_runs(shell):
    status, out, err = shell("a : {$X} :-\n  $U : {=> 1},\n  $X = 1.\nb : {$Y}, .\n.nope\nc : {1}.\n.rules")
    assert (status, out) == (2, "{1}\n  1  c : {1}.\n")
    assert err.count("expected") == 2 and "no command .nope" in err


def test_an_unfinished_rule_does_not_swallow_a_command(shell):
    status, out, _ = shell("a : {1\n.help quit")
    assert status == 2 and out.startswith("  .quit")


def test_a_rule_waits_for_one_that_it_reads(shell):
    status, out, err = shell("a : {$X} :- b : {$X}.\nc : {3}.\nb : {2}.\n.run a")
    assert (status, out) == (0, "{3}\n{2}\n{2}\n") and "no rule defines `b` yet" in err


def test_drop_edit_and_repeat(shell):
    script = "a : {1}.\na : {1}.\na : {2}.\nb : {3}.\n.edit 1\na : {4}.\n.drop b\n.drop 2\n.run a\n.rules"
    _, out, err = shell(script)
    assert out.splitlines() == ["{1}", "{1}", "{1, 2}", "{3}", "{4, 2}", "{4}", "  1  a : {4}."]
    assert "now merges the rules 1, 2" in err


def test_saved_rules_run_from_another_folder(shell, folder):
    (folder / "kept").mkdir()
    _, out, _ = shell(".load teas.hql\n.run\n.save kept/mine.hql\n.export teas.csv")
    result = htmlql.query(folder / "kept/mine.hql")
    assert len(result) == 6 and out == f"{result}\n" == shell(".run", "kept/mine.hql")[1]
    assert "Dragon Well,China,12.40" in (folder / "teas.csv").read_text("utf-8-sig")


def test_a_loaded_page_is_not_overwritten(shell, folder):
    before = (folder / "last-month.csv").read_bytes()
    status, _, err = shell("a : {1}.\n.export last-month.csv\n.save ./last-month.csv", "last-month.csv")
    assert (status, err.count("would be overwritten")) == (2, 2)
    assert (folder / "last-month.csv").read_bytes() == before


def test_checks_run_with_every_query(shell, folder):
    status, _, err = shell("error : {too few}.\na : {1}.\n.export a.json")
    assert status == 4 and "no file was written" in err and not (folder / "a.json").exists()


def test_parameters_engines_clauses_and_explanations(shell):
    script = (
        ".set Label=Origin\n.engine pydatalog\no : {$V} :- $U : {*$Label => $V}.\n.explain India\n.compile"
    )
    status, out, _ = shell(script, ASSAM)
    assert status == 0 and out.startswith("{India}\n[1] o : {India}")
    assert f"{ASSAM}:21" in out and "pydatalog across them" in out and " <= " in out


def test_a_page_as_object_and_as_facts(shell, capsys):
    _, out, _ = shell(".show keemun.html\n.facts", "site/teas")
    main(["show", "site/teas/keemun.html"])
    main(["facts", "site/teas/keemun.html"])
    assert out == capsys.readouterr().out


def test_following_links_by_number_and_by_text(shell):
    _, out, _ = shell(".text\n.follow 4\n.back\n.follow next\n.pages", "site/catalogue-1.html")
    assert "  Assam Breakfast[4] | £6.50\n" in out and "    Origin: India\n" in out
    assert out.endswith(f"   1  site/catalogue-1.html\n   2  {ASSAM}\n*  3  site/catalogue-2.html\n")


def test_links_keep_their_place_in_a_sentence():
    page = htmlql.convert('<p>See <a href="a">this</a>, or <a href="b"><img src="i" alt="that"></a> one.')
    readable = Readable(page)
    assert readable.text(80) == "See this[1], or (that)[2] one."
    assert [link.url for link in readable.links] == ["a", "b"]


def test_a_link_does_not_lead_off_the_site(shell, folder):
    other = Site({"/": "<title>Other"})
    links = (
        f'<a href="{other.url}/">away</a> <a href="{(folder / ASSAM).as_uri()}">file</a> <a href="/b">b</a>'
    )
    site = Site({"/": links, "/b": "<title>Bee"})
    try:
        status, out, err = shell(".follow 1\n.follow 2\n.follow 3", site.url, "--header", "X-Key: secret")
    finally:
        site.stop()
        other.stop()
    assert (status, out, err.count("leaves the site"), other.seen) == (2, "Title: Bee\n", 2, [])


def test_undo_takes_back_the_last_step_of_either_kind(shell, folder):
    script = ".rename Title => Name\n.teach heading => Assam\n.undo\n.show"
    status, out, _ = shell(script, ASSAM)
    assert status == 0 and "Name =>" in out
    assert "Name =>" not in shell(script.replace(".undo", ".undo\n.undo"), ASSAM)[1]


def test_adjusting_one_page_teaches_all(shell, folder):
    script = """.rename Leaf.Kind => Sort
        .delete Title
        .undo
        .delete Brewing
        .add Shop => Ours
        .teach cost => £6.50
        .learn teas-wrapper.hql
        $U : {Title => Dragon Well, *Sort => $S, *Shop => $O, cost => $C, not *Water}"""
    status, out, _ = shell(script, "site/teas")
    assert status == 0 and 'S => Green, O => Ours, C => "£12.40"' in out
    sorts = htmlql.query("o : {$S} :- $U : {*Sort => $S}.", "site/teas", wrappers=["teas-wrapper.hql"])
    assert sorts.to_python() == ["Black", "Green", "Oolong", "Herbal"]


def test_a_second_lesson_on_another_page_adds_to_the_first(shell):
    script = """.teach cost => £6.50
        .rename Kind => Sort
        .learn
        .show 2
        .rename Origin => From
        .learn
        $U : {Title => Spring Sencha, *Sort => $S, *From => $F, cost => $C}"""
    _, out, err = shell(script, "site/teas")
    assert 'S => Green, F => Japan, C => "£9.80"' in out
    assert {line for line in err.splitlines() if "warning" in line} == {
        "warning: cost is missing: site/teas/oolong.html"
    }


def test_replace_and_move(shell):
    _, out, _ = shell('.replace Weight => "1.5 kg"\n.move Price => Leaf\n.delete 2\n.show', ASSAM)
    assert 'Weight => "1.5 kg", Price => "£6.50"}' in out and "Home" not in out


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (".load nowhere.html", "nowhere.html"),
        (".load -", "standard input"),
        ('.load "a', "not closed"),
        (".follow 99", "no link 99"),
        (".back", "no page to go back to"),
        (".show 7", "no page 7"),
        (".drop", "no rules yet"),
        (".explain", "no query yet"),
        (".engine fast", "auto, pydatalog, seminaive"),
        (".rename Orign => X", "did you mean 'Origin'"),
        (".rename Origin", ".rename LABEL => NAME"),
        (".teach cost => £99", "£99"),
        (".learn", "nothing to learn from"),
        (".save", ".save FILE"),
        (".e", ".edit or .export"),
        (".unload\n{Title}", "after .load"),
    ],
)
def test_mistakes_get_a_message(shell, entry, message):
    status, out, err = shell(entry, ASSAM)
    assert status and not out and message in err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_script_as_editors_save_it(shell, encoding):
    script = '.LOAD site/teas\r\n\r\no : {$T} :-\r\n $U : {Title => $T, *Price => "£4.20"}\r\n'
    assert shell(script.encode(encoding))[:2] == (0, "{Cederberg Rooibos}\n")
