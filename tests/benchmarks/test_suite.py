"""Timing, checking and judging, with small programs whose behaviour is known."""

import os

import pytest

from htmlql.benchmarks import targets
from htmlql.benchmarks.checks import judge, rows_are, rows_in_order
from htmlql.benchmarks.plan import LeftOutError, Program, Scoring, Trial, Workload
from htmlql.benchmarks.processes import Launcher, ProgramError
from htmlql.benchmarks.results import Measured, Timing
from htmlql.benchmarks.suite import Settings, Suite

ONE = rows_are([1])


def program(name, code, **more):
    return Program(name, ["-S", "-c", code], ONE, **more)


def results_of(*programs, goals=(), preparation=(), **settings):
    trial = Trial(1, "pages", 1, programs, preparation=preparation)
    suite = Suite(Settings(**settings), lambda line: None)
    suite.run([Workload("w", "g", "about", lambda ground: iter([trial]), goals)])
    return suite.results


def test_only_a_right_answer_gets_a_time():
    results = results_of(
        program("auto", "print(1)"),
        program("seminaive", "print(2)"),
        program("pydatalog", "print(1); raise SystemExit('it broke')"),
        program("html5lib", "print('<')"),
        repeat=2,
    )
    right, wrong, failed, garbled = results.measured[0].timings
    assert (right.status, len(right.runs)) == ("ok", 2)
    assert (wrong.status, wrong.runs) == ("wrong", [])
    assert wrong.note == "of 1 true rows, 1 missing, such as 1; 1 unexpected, such as 2"
    assert (failed.status, failed.runs, failed.note) == ("failed", [], "exit status 1: it broke")
    assert (garbled.status, garbled.runs) == ("wrong", [])


def test_one_wrong_answer_among_the_repeats_is_enough(tmp_path):
    count = tmp_path / "count"
    code = f"f = open({str(count)!r}, 'a'); print(2 if f.tell() == 3 else 1); f.write('x'); f.close()"
    (timing,) = results_of(program("auto", code), repeat=5).measured[0].timings
    assert (timing.status, timing.runs) == ("wrong", [])


def test_a_failed_preparation_fails_the_trial():
    results = results_of(program("auto", "print(1)"), preparation=["-S", "-c", "raise SystemExit(5)"])
    assert [timing.note for _, timing in results.faults()] == ["while preparing: exit status 5"]


def test_a_peer_that_is_not_installed_is_left_out_and_its_target_is_not_met():
    absent = program("parsel", "print(1)", needs=["no_such_package_here"])
    results = results_of(program("auto", "print(1)"), absent, goals=[targets.faster_than("parsel", 1)])
    assert results.left_out == ["parsel: it is not installed; htmlql's `bench` extra brings it"]
    assert [verdict.outcome for verdict in results.verdicts] == ["not measured"]


def test_a_workload_that_cannot_run_does_not_stop_the_others():
    def trials(ground):
        raise LeftOutError("no pages")

    suite = Suite(Settings(), lambda line: None)
    scoring = Scoring("s", "g", "", lambda: iter([("cells", 0.5, 8)]))
    suite.run([Workload("w", "g", "", trials, [targets.seconds_under(1)]), scoring])
    assert suite.results.left_out == ["w: no pages"]
    assert [verdict.outcome for verdict in suite.results.verdicts] == ["not measured"]
    assert [(each.measure, each.share) for each in suite.results.accuracy] == [("cells", 0.5)]


def test_peak_memory_is_the_programs_own_and_counts_its_workers(tmp_path):
    ballast = b"x" * 150_000_000
    launcher = Launcher(tmp_path, 60)
    assert launcher.run(["-S", "-c", "pass"]).peak_bytes < len(ballast) // 3
    in_a_child = "import os\nif os.fork(): os.wait()\nelse: b'x' * 100_000_000"
    assert launcher.run(["-S", "-c", in_a_child]).peak_bytes > 100_000_000


def test_the_timed_run_finds_bytecode_and_the_source_folder_gets_none(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    (tmp_path / "fresh.py").write_text("")
    code = "import os, importlib.util as u; print(os.path.exists(u.find_spec('fresh').cached)); import fresh"
    assert Launcher(tmp_path, 60).time(["-S", "-c", code]).output == b"True\n"
    assert not (tmp_path / "__pycache__").exists()


def test_a_run_that_does_not_end_is_stopped_with_its_children(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    code = "import os, time; pipe = open('pipe', 'w'); os.fork(); time.sleep(600)"
    with pytest.raises(ProgramError, match=r"stopped after 2 s \(--timeout\)"):
        Launcher(tmp_path, 2).run(["-S", "-c", code])
    os.set_blocking(reader, True)
    with open(reader, "rb") as pipe:
        assert pipe.read() == b"", "the pipe ends only when both processes have"


@pytest.mark.parametrize(
    ("check", "output", "fault"),
    [
        (rows_are([1, 2]), b"2\n1\n", None),
        (rows_are([1, 2]), b"1\n2\n2\n", "1 unexpected"),
        (rows_are([1, 2]), b"", "2 missing"),
        (rows_are([1]), b'"1"', "1 missing"),
        (rows_in_order([1, 2]), b"2\n1\n", "out of order"),
        (rows_are([1], lambda row: row["a"]), b"{}", "wrong shape"),
    ],
)
def test_checks(check, output, fault):
    found = judge(output, check)
    assert found is None if fault is None else fault in found


def trial(workload="w", **figures):
    timings = [Timing(name, [seconds], seconds, int(seconds * 1e8)) for name, seconds in figures.items()]
    return Measured(workload, "", 1, "pages", 1, False, timings)


@pytest.mark.parametrize(
    ("target", "trials", "found", "outcome"),
    [
        (targets.faster_than("parsel", 1.3), [trial(auto=1, parsel=1.5)], "1.50×", "met"),
        (targets.faster_than("parsel", 1.3), [trial(auto=1, parsel=1.2)], "1.20×", "missed"),
        (targets.seconds_under(0.25), [trial(auto=0.3)], "0.30 s", "missed"),
        (targets.memory_under(300), [trial(auto=2)], "200 MB", "met"),
        (targets.TENFOLD_TIME, [trial(auto=1), trial(auto=9)], "9.00×", "met"),
        (targets.TENFOLD_MEMORY, [trial(auto=1), trial(auto=9)], "9.00×", "missed"),
    ],
)
def test_verdicts(target, trials, found, outcome):
    verdict = target.verdict("w", trials)
    assert (verdict.found, verdict.outcome) == (found, outcome)


def test_auto_is_judged_where_it_does_worst():
    (verdict,) = targets.auto_verdicts([trial("a", auto=1, seminaive=2), trial("b", auto=1.5, seminaive=1)])
    assert (verdict.workload, verdict.found, verdict.outcome) == ("b", "0.50 s", "missed")
