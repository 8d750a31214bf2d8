"""The manual's examples, run from a copy of examples/.

A `console` block holds `$ command` lines, each followed by what it prints; `...` matches anything. A `pycon`
block is a doctest. Standard error counts only where a command ends in `2>&1`.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import htmlql
from htmlql.facts.limits import Limits
from htmlql.facts.predicates.functions import FUNCTIONS
from htmlql.ui.command.main import COMMANDS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.rst", *sorted((ROOT / "docs").glob("*.rst"))]
BLOCK = re.compile(r"^( *)\.\. code:: (console|pycon)\n\n((?:\1 +\S.*\n|\n)+)", re.MULTILINE)
FLAGS = doctest.ELLIPSIS


def check_console(block):
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, expected = re.match(r"((?:.*\\\n)*.*)\n((?s:.*))", step).groups()
        done = subprocess.run(command, shell=True, capture_output=True, text=True, encoding="utf-8")
        assert done.returncode == 0 or command.endswith("2>&1"), f"{command}\n{done.stderr}"
        wanted, found = (text.rstrip("\n") + "\n" for text in (expected, done.stdout))
        assert doctest.OutputChecker().check_output(wanted, found, FLAGS), f"{command}\n{found}"


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    names = {}
    for _, kind, text in BLOCK.findall(page.read_text("utf-8")):
        if kind == "console":
            check_console(textwrap.dedent(text))
            continue
        test = doctest.DocTestParser().get_doctest(textwrap.dedent(text), names, page.name, str(page), 0)
        report = []
        assert (
            not doctest.DocTestRunner(optionflags=FLAGS)
            .run(test, out=report.append, clear_globs=False)
            .failed
        ), "".join(report)
        names = test.globs


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_pages_are_well_formed_and_their_links_lead_somewhere(page):
    from docutils.core import publish_doctree

    tree = publish_doctree(page.read_text("utf-8"), str(page), settings_overrides={"halt_level": 2})
    targets = [node.get("refuri") or node.get("uri") or "" for node in tree.findall() if hasattr(node, "get")]
    local = [target.partition("#")[0] for target in targets if target and "://" not in target]
    assert [target for target in local if not (page.parent / target).exists()] == []


def undocumented(page, form, names):
    """The names that begin no ``literal`` of the page, in this form. Prose and examples do not count."""
    literals = re.findall(r"``(.+?)``", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)
    return [
        name for name in names if not any(re.match(form.format(re.escape(name)), each) for each in literals)
    ]


@pytest.mark.parametrize(
    ("page", "form", "names"),
    [
        ("command.rst", r"htmlql {}( |$)", COMMANDS),
        ("functions.rst", r"{}\(", FUNCTIONS),
        ("python.rst", r"(htmlql\.)?{}(\(|$)", htmlql.__all__),
    ],
)
def test_the_manual_leaves_nothing_out(page, form, names):
    assert undocumented(page, form, names) == []
    # These words are on the pages, but not as entries.
    assert undocumented(page, form, ["a", "list", "source"]) == ["a", "list", "source"]


def test_the_manual_gives_each_limit_its_default():
    table = re.findall(
        r"^``--(\S+)`` +([\d,]+) ", (ROOT / "docs/limits.rst").read_text("utf-8"), re.MULTILINE
    )
    assert dict(table) == {name.replace("_", "-"): f"{value:,}" for name, value in Limits()._asdict().items()}
