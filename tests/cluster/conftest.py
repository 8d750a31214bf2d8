import pytest

from htmlql.benchmarks.processes import Launcher


@pytest.fixture(scope="module")
def launcher(tmp_path_factory):
    """It uses the installed bytecode, where a benchmark's would compile all of Dask again."""
    launcher = Launcher(tmp_path_factory.mktemp("launcher"), timeout=60)
    del launcher._environment["PYTHONPYCACHEPREFIX"]
    return launcher
