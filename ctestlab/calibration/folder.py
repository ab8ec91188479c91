"""The output folder: written whole or not at all, and only if it is ours."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ctestlab.calibration.storage import FILE_NAME, KIND
from ctestlab.errors import InputError

# A study has files with the same names as ours, so each is also known by how it begins.
_BEGINNINGS = {FILE_NAME: KIND, "passages.csv": "difficulty,se", "people.csv": "ability,se"}
_SCRATCH = ".ctestlab-"
_LITTER = (_SCRATCH, ".DS_Store", "Thumbs.db", "desktop.ini")


def check_writable(out: Path) -> None:
    """Refuse anything but a new or empty folder, or one that holds an earlier calibration."""
    remedy = "Nothing was changed. Give --out a new or empty folder."
    nearest = next(path for path in (out, *out.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"{nearest} is not a folder. {remedy}")
    if not os.access(nearest, os.R_OK | os.W_OK | os.X_OK):
        raise InputError(f"{nearest} may not be written to. {remedy}")
    names = sorted(entry.name for entry in out.iterdir()) if out.exists() else []
    names = [name for name in names if not name.startswith(_LITTER)]
    if names and FILE_NAME not in names:
        raise InputError(f"{out} holds {names[0]} but no earlier calibration. {remedy}")
    for name, mark in _BEGINNINGS.items():
        if name in names and not _begins_with(out / name, mark):
            raise InputError(f"{out / name} was not written by `ctestlab calibrate`. {remedy}")


@contextmanager
def writing(out: Path) -> Iterator[Path]:
    """Yield a folder whose files replace their namesakes in ``out`` once the block has succeeded.

    Whatever else the user keeps beside an earlier calibration stays.
    """
    with tempfile.TemporaryDirectory(prefix="ctestlab-") as folder:
        yield Path(folder)
        check_writable(out)  # again, since time has passed
        try:
            out.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=out, prefix=_SCRATCH) as near:
                new = Path(shutil.copytree(folder, Path(near, "new")))
                _swap(new, out, Path(near))
        except OSError as error:
            raise InputError(
                f"{out}: cannot be written ({error.strerror}). Nothing was changed. "
                "Close results.xlsx if it is open, or choose another place."
            ) from error


def _swap(new: Path, out: Path, earlier: Path) -> None:
    """Rename files within one disk, and take every move back if one fails or is interrupted."""
    names = sorted(file.name for file in new.iterdir())
    if any((out / name).is_dir() for name in names):
        raise IsADirectoryError(0, "a folder has the name of one of the results")
    moves = [(out / name, earlier / name) for name in names if os.path.lexists(out / name)]
    moves += [(new / name, out / name) for name in names]
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            source.rename(target)
    except BaseException:
        for source, target in reversed(begun):
            if not os.path.lexists(source):
                target.rename(source)
        raise


def _begins_with(path: Path, mark: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return mark.encode() in file.read(40)
