"""Runs the examples of a page of the manual, in the working folder.

A `console` block holds `$ command` lines, each followed by what it prints; `...` matches anything. A `pycon`
block is a doctest. Standard error counts only where a command ends in `2>&1`.
"""

import doctest
import os
import re
import subprocess
import sys
import textwrap

BLOCK = re.compile(r"^( *)\.\. code:: (console|pycon)\n\n((?:\1 +\S.*\n|\n)+)", re.MULTILINE)


def run_command(command):
    """With the `htmlql` and `python` of the interpreter that runs the tests."""
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    done = subprocess.run(
        command, shell=True, capture_output=True, encoding="utf-8", env=os.environ | {"PATH": path}
    )
    assert done.returncode == 0 or command.endswith("2>&1"), f"{command}\n{done.stderr}"
    return done.stdout


def check_command(command, expected):
    wanted, found = (text.rstrip("\n") + "\n" for text in (expected, run_command(command)))
    assert doctest.OutputChecker().check_output(wanted, found, doctest.ELLIPSIS), f"{command}\n{found}"


def check_page(text, name):
    names = {}
    for _, kind, indented in BLOCK.findall(text):
        block = textwrap.dedent(indented)
        if kind == "console":
            for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                check_command(*re.match(r"((?:.*\\\n)*.*)\n((?s:.*))", step).groups())
            continue
        test, report = doctest.DocTestParser().get_doctest(block, names, name, name, 0), []
        runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
        assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(report)
        names = test.globs
