"""Reading a file by its stated size."""

import os
import threading

import pytest

from htmlql.facts.limits import Limits
from htmlql.web.sources.files import LocalFile


@pytest.mark.parametrize("size", [0, 1, 300_000])
def test_a_file_is_read_whole(size, tmp_path):
    (path := tmp_path / "page.html").write_bytes(body := b"\r\n\x1a"[:size] * size)
    assert LocalFile(path.as_uri()).load(Limits()).body == body


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")
def test_a_file_that_is_longer_than_it_said_is_read_whole(tmp_path):
    os.mkfifo(path := tmp_path / "page.html")
    threading.Thread(target=path.write_bytes, args=[body := b"<p>Tea" * 50_000], daemon=True).start()
    assert LocalFile(path.as_uri()).load(Limits()).body == body
