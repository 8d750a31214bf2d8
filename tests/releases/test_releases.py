"""The two promises: what was written against a release still runs, and what it stored still opens."""

import json
from pathlib import Path
from zipfile import ZipFile

import public_interface
import pytest
from manual_examples import BLOCK, check_command, check_page

RELEASES = {path.stem: ZipFile(path) for path in (Path(__file__).parents[1] / "stored").glob("release-*.zip")}
PROMISES = {name: json.loads(archive.read("promises.json")) for name, archive in RELEASES.items()}
PAGES = [
    (name, page)
    for name, archive in RELEASES.items()
    for page in sorted(archive.namelist())
    if page.endswith(".rst") and BLOCK.search(archive.read(page).decode())
]


@pytest.fixture(autouse=True)
def unpacked(release, tmp_path, monkeypatch):
    RELEASES[release].extractall(tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("release", "page"), PAGES)
def test_its_manual_still_holds(release, page):
    check_page(Path(page).read_text("utf-8"), page)


@pytest.mark.parametrize(
    ("release", "format"), [(name, format) for name in RELEASES for format in PROMISES[name]["stored"]]
)
def test_what_it_stored_gives_the_same_answer(release, format):
    check_command(*PROMISES[release]["stored"][format])


@pytest.mark.parametrize("release", RELEASES)
def test_its_names_and_flags_remain(release):
    assert set(PROMISES[release]["names"]) - public_interface.names() == set()


def breaks_calls(then, now):
    """A parameter may be added if it is optional and takes the place of no other."""
    by_position = [[each[:2] for each in listed if "POSITIONAL" in each[1]] for listed in (then, now)]
    was_needed = {name for name, _, is_needed in then if is_needed}
    return (
        by_position[0] != by_position[1][: len(by_position[0])]
        or not {each[0] for each in then} <= {each[0] for each in now}
        or any(is_needed and name not in was_needed for name, _, is_needed in now)
    )


@pytest.mark.parametrize("release", RELEASES)
def test_its_calls_still_fit(release):
    then, now = PROMISES[release]["signatures"], public_interface.signatures()
    assert {
        name: now.get(name) for name in then if name not in now or breaks_calls(then[name], now[name])
    } == {}
    query = now["query"]
    assert all(
        breaks_calls(query, other)
        for other in (query[1:], query[::-1], [*query, ["x", "KEYWORD_ONLY", True]])
    )
