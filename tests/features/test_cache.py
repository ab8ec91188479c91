import errno
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from features.cache import cached
from features.errors import SettingError

TEXTS = [f"text {number:03}" for number in range(200)]


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("CTESTLAB_CACHE", str(tmp_path))
    return tmp_path / "test.sqlite"


def value(text, recipe="r"):
    return f"{recipe} {text} ".encode() * 10


def computed(texts, recipe="r"):
    """Ask for the texts, check every value, and return the texts that had to be computed."""
    asked = []

    def compute(missing):
        asked.extend(missing)
        return (value(text, recipe) for text in missing)

    assert cached("test", recipe, texts, compute) == [value(text, recipe) for text in texts]
    return asked


def test_each_text_is_computed_once_for_each_recipe():
    assert computed(["bb", "a", "bb", ""]) == ["", "a", "bb"]
    assert computed(["c", "a"]) == ["c"]
    assert computed(["a"], "other") == ["a"]
    assert computed([]) == []


def test_an_interrupted_run_resumes_where_it_stopped():
    def interrupted(missing):
        yield from map(value, missing[:70])
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("test", "r", TEXTS, interrupted)
    assert computed(TEXTS) == TEXTS[70:]


def test_a_second_run_finds_what_a_running_one_has_saved():
    def overtaken(missing):
        yield from map(value, missing[:70])
        assert computed(TEXTS) == TEXTS[64:]
        yield from map(value, missing[70:])

    assert cached("test", "r", TEXTS, overtaken) == list(map(value, TEXTS))


@pytest.mark.parametrize("start", [b"", b"not a database" * 99], ids=["empty", "damaged"])
def test_runs_at_once_get_their_own_values(store, start):
    store.write_bytes(start)
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(computed, [TEXTS] * 4, "abcd"))


def test_runs_that_meet_the_same_damage_do_not_delete_each_others_repair(store, monkeypatch):
    delays, unlink = iter([0.05, 0.5]), Path.unlink

    def slow_unlink(path, **options):
        if path == store:
            time.sleep(next(delays))
        unlink(path, **options)

    monkeypatch.setattr(Path, "unlink", slow_unlink)
    store.write_bytes(b"not a database" * 99)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(computed, [TEXTS] * 2, "ab")) == [TEXTS] * 2
    assert computed(TEXTS, "a") == computed(TEXTS, "b") == []


def test_values_under_the_wrong_key_are_computed_again(store):
    computed(TEXTS)
    with closing(sqlite3.connect(store)) as database, database:
        database.execute("UPDATE entry SET (value, digest) = (SELECT value, digest FROM entry)")
    assert len(computed(TEXTS)) >= len(TEXTS) - 1


def test_damage_anywhere_costs_only_time(store):
    texts, rng, repaired = TEXTS[:40], np.random.default_rng(0), 0
    computed(texts)
    sound = np.frombuffer(store.read_bytes(), np.uint8)
    for trial in range(90):
        damaged = sound[: rng.integers(len(sound)) if trial % 3 == 0 else None].copy()
        # The first page begins with the header and ends with the schema.
        places = np.r_[:110, 3950:4096] if trial % 3 == 1 else np.arange(len(damaged))
        damaged[rng.choice(places, 3)] = rng.integers(256, size=3)
        store.write_bytes(damaged.tobytes())
        repaired += bool(computed(texts))
    assert repaired > 30


@pytest.mark.parametrize("fault", ["folder", "lock", "database"])
def test_a_cache_that_cannot_be_written_is_named_and_kept(tmp_path, monkeypatch, fault):
    def encode(texts):
        return map(str.encode, texts)

    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setenv("CTESTLAB_CACHE", str(tmp_path))
    cached("store", "", ["old"], encode)
    connect = sqlite3.connect
    faults = {  # simulated, since permissions do not bind root
        "folder": ("pathlib.Path.mkdir", refuse),
        "lock": ("features.cache.FileLock", refuse),
        "database": ("sqlite3.connect", lambda at, **_: connect(f"file:{at}?mode=ro", uri=True)),
    }
    with monkeypatch.context() as patch:
        patch.setattr(*faults[fault])
        with pytest.raises(SettingError, match=r"The cache .* cannot be written.*CTESTLAB_CACHE"):
            cached("store", "", ["new"], encode)
    assert cached("store", "", ["old"], refuse) == [b"old"]
