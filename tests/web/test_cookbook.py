"""The web cookbook's commands need its server, so they run here and not with the rest of the manual."""

import os
import re
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

ROOT = Path(__file__).parents[2]
BLOCK = r"\n\n((?:   .*\n)+)"
RECIPES = re.findall(
    rf"\.\. code:: sh{BLOCK}\n\.\. code:: text{BLOCK}", (ROOT / "docs/web-cookbook.rst").read_text("utf-8")
)


@pytest.fixture(scope="module")
def site():
    command = [sys.executable, ROOT / "examples/web/server.py", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield server.stdout.readline().strip()
        server.kill()


def test_every_example_is_a_recipe():
    examples = {path.name for path in (ROOT / "examples/web").glob("*.hql")}
    assert examples == set(re.findall(r"\w+\.hql", "".join(command for command, _ in RECIPES)))


@pytest.mark.parametrize(("command", "output"), RECIPES, ids=range(len(RECIPES)))
def test_recipe(site, command, output):
    programs = 'python() { "$PYTHON" "$@"; }; htmlql() { python -m htmlql "$@"; }\n'
    environment = os.environ | {"SITE": site, "PYTHON": sys.executable}
    shown = subprocess.check_output(["bash", "-c", programs + command], cwd=ROOT, env=environment, text=True)
    assert shown == dedent(output)
