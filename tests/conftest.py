import pytest


@pytest.fixture(autouse=True, scope="session")
def private_cache_folder(tmp_path_factory):
    """No test reads or writes the user's own repository."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield
