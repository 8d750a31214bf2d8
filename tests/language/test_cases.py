"""Each case in cases/*.toml, on every engine. A new test is a new entry there.

A case must raise exactly the `doubts` that it lists, so every other case guards against false alarms.
"""

import json
import runpy
import shutil
import tomllib
from pathlib import Path

import pytest

import htmlql
from htmlql.facts.model.notation import parse, pretty

FOLDER = Path(__file__).with_name("cases")
CASES = [
    case for file in sorted(FOLDER.glob("*.toml")) for case in tomllib.loads(file.read_text("utf-8"))["case"]
]
PIPELINES = [("seminaive", "lexbor"), ("auto", "lexbor"), ("pydatalog", "html5lib")]


@pytest.fixture(params=CASES, ids=lambda case: case["name"])
def case(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(FOLDER / "dblp.cm", tmp_path)
    for name, text in request.param.get("files", {}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    return request.param


def sources_of(case):
    return [htmlql.Page(case["html"])] if "html" in case else case.get("args", [])


def unordered(value):
    if isinstance(value, dict):
        return {key: unordered(item) for key, item in sorted(value.items())}
    return sorted(map(unordered, value), key=json.dumps) if isinstance(value, list) else value


def in_order(value):
    if isinstance(value, dict):
        return tuple((key, in_order(item)) for key, item in value.items())
    return list(map(in_order, value)) if isinstance(value, list) else value


@pytest.mark.parametrize(("engine", "parser"), PIPELINES)
def test_answer(case, engine, parser):
    result = htmlql.query(
        case["query"], *sources_of(case), params=case.get("params"), engine=engine, parser=parser
    )
    if "json" in case:
        arrange = unordered if case.get("unordered") else in_order
        assert arrange(result.to_python()) == arrange(json.loads(case["json"]))
    elif "doubts" not in case or "object" in case:
        assert result.value == parse(case["object"])
    doubts = [each for each in result.diagnostics if each.severity == "doubt"]
    assert [each.code for each in doubts] == case.get("doubts", [])
    assert [each.occurrences for each in doubts] == case.get("counts", [each.occurrences for each in doubts])
    assert not (case.get("quiet") and result.warnings)
    for word in case.get("stderr", []):
        assert word in "\n".join(result.warnings)


def test_standalone_script_gives_the_same_answer_without_the_pages(case, tmp_path, capsys):
    query = htmlql.compile(case["query"], params=case.get("params"))
    expected, script = query.run(*sources_of(case)), query.standalone(*sources_of(case))
    for name in ("dblp.cm", *case.get("files", {})):
        (tmp_path / name).unlink()
    (tmp_path / "script.py").write_text(script, "utf-8")
    runpy.run_path("script.py", run_name="__main__")
    assert capsys.readouterr().out == pretty(expected.value) + "\n"
