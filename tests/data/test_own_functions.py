import sys

import pytest

from htmlql.facts.errors import UsageError
from htmlql.ui.command.functions import load_functions


@pytest.fixture
def loaded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def load(*sources):
        for index, source in enumerate(sources):
            (tmp_path / f"f{index}.py").write_text(source)
        return load_functions([f"f{index}.py" for index in range(len(sources))])

    return load


def test_only_what_the_file_defines_in_public(loaded, tmp_path):
    (tmp_path / "neighbour_of_functions.py").write_text("RATE = 2")
    functions = loaded(
        "from datetime import date\nfrom os.path import join\nfrom functools import cache\n"
        "from neighbour_of_functions import RATE\n"
        "class Row: ...\ndef _hidden(x): ...\n@cache\ndef twice(x): return RATE * x\n"
        "if __name__ == '__main__': raise SystemExit",
        "from string import capwords\ndef other(x): ...\n__all__ = ['capwords']",
    )
    assert list(functions) == ["twice", "capwords"]
    assert functions["twice"](4) == 8


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        (["\ndef f(:"], "f0.py:2: invalid syntax"),
        (["\n\nimport no_such_module"], "f0.py:3: ModuleNotFoundError"),
        (["raise SystemExit(4)"], "f0.py:1: SystemExit"),
        (["X = 1"], "f0.py defines no function"),
        (["def f(x): ...", "def f(x): ..."], r"f1.py defines f\(\), and so does"),
    ],
)
def test_a_fault_names_its_place(loaded, sources, message):
    with pytest.raises(UsageError, match=message):
        loaded(*sources)


def test_a_missing_file():
    with pytest.raises(UsageError, match="cannot read the functions in absent.py"):
        load_functions(["absent.py"])
