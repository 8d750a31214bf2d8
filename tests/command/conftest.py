import pytest
from command.command_runner import STOCK, finish, start


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "stock.html").write_text(STOCK, "utf-8")
    return tmp_path


@pytest.fixture
def htmlql(folder):
    def run(*words, stdin="", **options):
        return finish(start(folder, *words, **options), stdin)

    return run
