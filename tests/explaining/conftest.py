import shutil
from pathlib import Path

import pytest
from web_server import Site

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def serve():
    sites = []

    def start(routes):
        sites.append(Site(routes))
        return sites[-1]

    yield start
    for site in sites:
        site.stop()
