"""The manual: its examples, run from a copy of examples/, and its completeness."""

import re
import shutil
from pathlib import Path

import pytest
from manual_examples import BLOCK, check_page

import htmlql
from htmlql.facts.limits import Limits
from htmlql.facts.predicates.functions import FUNCTIONS
from htmlql.ui.command.main import COMMANDS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.rst", *sorted((ROOT / "docs").glob("*.rst"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    check_page(page.read_text("utf-8"), page.name)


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
