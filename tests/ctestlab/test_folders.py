import itertools
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ctestlab.errors import InputError
from ctestlab.folders import recover, replace_contents
from ctestlab.protection import protect, protecting

MINE = {"notes.txt": "mine"}
OLD = {".marker": "old", "a": "old", "pages/b": "old", "stale": "old"}
NEW = {".marker": "new", "a": "new", "added": "new", "pages/c": "new"}


def filled(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def contents(folder):
    assert not list(folder.glob(".ctestlab-swap"))
    files = (file for file in folder.rglob("*") if file.is_file() and "-lock" not in file.name)
    return {file.relative_to(folder).as_posix(): file.read_text() for file in files}


@pytest.fixture
def new(tmp_path):
    return filled(tmp_path / "new", NEW)


def test_a_kill_at_any_step_leaves_the_old_or_the_new(tmp_path, new, killed_run):
    found = []
    for steps in itertools.count():
        out = filled(tmp_path / f"out{steps}", OLD | MINE)
        killed = killed_run(steps, "replace_contents", out, new, "stale")
        recover(out)
        found.append(contents(out))
        if not killed:
            break
    # Four old entries move away, and the fifth rename decides.
    assert found == [OLD | MINE] * 5 + [NEW | MINE] * (len(found) - 5) and len(found) > 10


@pytest.mark.parametrize(("first", "expected"), [(3, OLD), (6, NEW)])
def test_a_second_kill_while_recovering_does_no_harm(tmp_path, new, killed_run, first, expected):
    broken = filled(tmp_path / "broken", OLD | MINE)
    assert killed_run(first, "replace_contents", broken, new, "stale")
    for steps in itertools.count():
        out = shutil.copytree(broken, tmp_path / f"out{steps}")
        killed = killed_run(steps, "recover", out)
        recover(out)
        assert contents(out) == expected | MINE
        if not killed:
            break
    assert steps > 3


@pytest.mark.parametrize("failing", range(9))
def test_a_file_that_cannot_be_moved_changes_nothing(tmp_path, new, monkeypatch, failing):
    out, rename, count = filled(tmp_path / "out", OLD | MINE), Path.rename, itertools.count()

    def refused(source, target):
        if next(count) == failing:
            raise PermissionError(13, "in use")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", refused)
    with pytest.raises(InputError, match="in use"):
        replace_contents(out, new, ["stale"])
    assert contents(out) == OLD | MINE


def test_a_file_that_the_command_read_is_not_replaced(tmp_path, new):
    out = filled(tmp_path / "out", OLD)
    with protecting(), pytest.raises(InputError, match="read by this command"):
        protect([out / "a"])
        replace_contents(out, new)
    assert contents(out) == OLD


def test_writers_and_readers_at_once_take_turns(tmp_path):
    versions = [dict.fromkeys("abcdef", str(number)) for number in range(6)]
    sources = [filled(tmp_path / version["a"], version) for version in versions]
    out = tmp_path / "not" / "there"

    def write(source):
        replace_contents(out, source)
        recover(out)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, sources))
    assert contents(out) in versions and len(list(out.iterdir())) == 6
