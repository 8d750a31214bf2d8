"""The stored form of an interrupted run's journal."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from htmlql.web.repository.journal import FOLDER_NAME, Journal

START = "a" * 32


@pytest.mark.parametrize(("version", "resumes"), [(None, True), (2, False)])
def test_a_stored_journal_resumes_unless_it_is_newer(tmp_path, version, resumes):
    (tmp_path / FOLDER_NAME).mkdir()
    file = tmp_path / FOLDER_NAME / f"{START}-{'0' * 16}"
    shutil.copyfile(Path(__file__).parents[1] / "stored/journal-v1.sqlite", file)
    if version:
        with closing(sqlite3.connect(file)) as database:
            database.execute(f"PRAGMA user_version = {version}")
    journal = Journal(str(tmp_path), START)
    assert (journal.resumes("kept"), journal.resumes("other")) == (resumes, False)
    journal.close(finished=True)
    assert file.exists() != resumes
