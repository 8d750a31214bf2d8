import configparser
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_every_package_in_the_tree_is_installed():
    """setuptools leaves an unlisted one out of the wheel without a word."""
    settings = configparser.ConfigParser()
    settings.read(ROOT / "setup.cfg")
    found = {
        ".".join(("htmlql",) * (top != "htmlql") + file.parent.relative_to(ROOT).parts)
        for top in ("htmlql", "facts", "translator", "benchmarks")
        for file in (ROOT / top).rglob("__init__.py")
    }
    assert found - set(settings["options"]["packages"].split()) == set()
