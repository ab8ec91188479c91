"""Results that are slow to compute, kept on disk under a hash of what they came from."""

import hashlib
import os
import sqlite3
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock

from features.errors import ModelUnavailableError, SettingError

_DAMAGE = (sqlite3.DatabaseError, UnicodeDecodeError)  # the second, from a garbled schema
_UNWRITABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_CANTOPEN)
_SAVE_EVERY = 64  # so that a killed run loses little


def cache_dir() -> Path:
    """Return the user's cache folder, or the one that ``CTESTLAB_CACHE`` names."""
    with using_cache() as folder, tempfile.TemporaryFile(dir=folder):
        return folder


@contextmanager
def using_cache() -> Iterator[Path]:
    """Yield the cache folder, and blame it for any failure to write meanwhile."""
    folder = Path(os.environ.get("CTESTLAB_CACHE") or platformdirs.user_cache_dir("ctestlab"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield folder
    except ModelUnavailableError:
        raise
    except (OSError, sqlite3.OperationalError) as error:
        raise SettingError(
            f"The cache {folder} cannot be written ({getattr(error, 'strerror', None) or error}). "
            "Set CTESTLAB_CACHE to a folder that you may write to, on a disk with room."
        ) from error


def cached(
    store: str,
    recipe: str,
    texts: Sequence[str],
    compute: Callable[[list[str]], Iterable[bytes]],
) -> list[bytes]:
    """Return one value a text, computing only those that the cache lacks.

    ``store`` names the cache file, and ``recipe`` everything but the text that a value depends
    on. ``compute`` gets the missing texts, shortest first, and yields their values in order.
    """
    path = cache_dir() / f"{store}.sqlite"
    keys = {text: _digest(recipe.encode(), text.encode()) for text in texts}
    values = _read(path, keys)
    missing = sorted(keys.keys() - values.keys(), key=lambda text: (len(text), text))
    unsaved: dict[bytes, bytes] = {}
    try:
        for text, value in zip(missing, compute(missing) if missing else (), strict=True):
            values[text] = unsaved[keys[text]] = value
            if len(unsaved) == _SAVE_EVERY:
                _write(path, unsaved)
                unsaved = {}
    finally:
        if unsaved:
            _write(path, unsaved)
    return [values[text] for text in texts]


def _digest(first: bytes, second: bytes) -> bytes:
    return hashlib.sha256(first + b"\0" + second).digest()


def _read(path: Path, keys: dict[str, bytes]) -> dict[str, bytes]:
    values = {}
    with _database(path) as database:
        for text, key in keys.items():
            query = "SELECT CAST(value AS BLOB), CAST(digest AS BLOB) FROM entry WHERE key = ?"
            row = database.execute(query, (key,)).fetchone()
            if row and row[1] == _digest(key, row[0] or b""):
                values[text] = row[0]
    return values


def _write(path: Path, values: dict[bytes, bytes]) -> None:
    with _database(path) as database:
        database.executemany(
            "INSERT OR REPLACE INTO entry VALUES (?, ?, ?)",
            [(key, value, _digest(key, value)) for key, value in values.items()],
        )


@contextmanager
def _database(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a transaction. A damaged file is deleted, which only costs time."""
    # SQLite's own lock goes with the file, so one run could delete what another has just repaired.
    with using_cache(), FileLock(path.with_suffix(".lock")):
        try:
            _create(path)
        except _DAMAGE as error:
            _discard(path, error)
            _create(path)
        try:
            with closing(sqlite3.connect(path, timeout=60)) as database, database:
                yield database
        except _DAMAGE as error:
            _discard(path, error)


def _discard(path: Path, error: Exception) -> None:
    if getattr(error, "sqlite_errorcode", 0) & 0xFF in _UNWRITABLE:
        raise error
    path.unlink(missing_ok=True)


def _create(path: Path) -> None:
    with closing(sqlite3.connect(path, timeout=60)) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS entry (key BLOB PRIMARY KEY, value, digest)")
