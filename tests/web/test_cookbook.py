"""The web cookbook's commands need its server, so they run here and not with the rest of the manual."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

ROOT = Path(__file__).parents[2]
BLOCKS = re.findall(
    r"\.\. code:: shell-session\n\n((?:   .*\n|\n)+)", (ROOT / "docs/web-cookbook.rst").read_text("utf-8")
)
STEPS = [
    re.match(r"((?:.*\\\n)*.*)\n((?s:.*))", step).groups()
    for block in BLOCKS
    for step in re.split(r"(?m)^\$ ", dedent(block))[1:]
]


@pytest.fixture(scope="module")
def site():
    command = [sys.executable, ROOT / "examples/web/server.py", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield server.stdout.readline().strip()
        server.kill()


def test_every_example_is_a_recipe():
    examples = {path.name for path in (ROOT / "examples/web").glob("*.hql")}
    assert examples == set(re.findall(r"\w+\.hql", "".join(command for command, _ in STEPS)))


@pytest.mark.parametrize(("command", "output"), STEPS, ids=range(len(STEPS)))
def test_a_step_prints_what_the_page_says_and_raises_no_doubt(site, tmp_path, command, output):
    programs = 'python() { "$PYTHON" "$@"; }; htmlql() { python -m htmlql "$@" --strict; }\n'
    environment = os.environ | {"SITE": site, "OUT": str(tmp_path / "out"), "PYTHON": sys.executable}
    shown = subprocess.check_output(["bash", "-c", programs + command], cwd=ROOT, env=environment, text=True)
    assert doctest.OutputChecker().check_output(output.rstrip("\n") + "\n", shown, doctest.ELLIPSIS), shown
