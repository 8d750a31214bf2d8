import gc
from pathlib import Path

import pytest
from web_server import Site

TESTS = Path(__file__).parent
QUICK = (
    "api/test_*.py",
    "data/test_*.py",
    "html/test_*.py",
    "language/test_cases.py",
    "language/test_facts.py",
    "language/test_mistakes.py",
    "explaining/test_find.py",
    "explaining/test_reports.py",
    "maps/test_examples.py",
    "wrappers/test_learn_records.py",
    "web/test_forms.py",
    "web/test_repository.py",
    "web/test_scope.py",
    "web/test_sources.py",
    "web/test_warc.py",
)
"""What `--quick` runs. None of these may need a browser, Dask, the `bench` extra or the corpora."""


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only the quick tier: about a minute on one core")


def pytest_configure(config):
    if gone := [pattern for pattern in QUICK if not any(TESTS.glob(pattern))]:
        raise pytest.UsageError(f"QUICK in tests/conftest.py names files that do not exist: {gone}")
    # With Python's own thresholds, looking for cycles takes a seventh of the tests' time.
    gc.set_threshold(5_000, 20, 100)


def pytest_collection_finish():
    gc.freeze()


def pytest_ignore_collect(collection_path, config):
    if config.getoption("quick"):
        quick = (file for pattern in QUICK for file in TESTS.glob(pattern))
        if not any(file.is_relative_to(collection_path) for file in quick):
            return True
    return None


@pytest.fixture(autouse=True, scope="session")
def private_cache_folder(tmp_path_factory):
    """No test reads or writes the user's own repository."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def serve(monkeypatch):
    """Starts loopback sites, which stop when the test ends."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    sites = []

    def start(routes, context=None):
        sites.append(Site(routes, context))
        return sites[-1]

    yield start
    for site in sites:
        site.stop()
