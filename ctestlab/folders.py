"""Replace what is in a folder, so that even a killed process leaves the old or the new, whole.

The folder itself stays, since the user may keep files in it or have a shell there. A hidden
folder inside it records how far the work got:

1. The new entries are copied to ``new``.
2. The entries that they replace move to ``old``. Up to here, `recover` puts those back.
3. ``old`` is renamed ``replaced``, in one atomic step. From here, `recover` finishes the work.
4. The new entries move into place, and the hidden folder is deleted.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from ctestlab.errors import unwritable
from ctestlab.protection import check_unprotected

CALIBRATION_FILES = (
    *("calibration.json", "people.csv", "passages.csv", "gaps.csv", "results.xlsx"),
    *("report.html", "report-with-solutions.html"),
)
_SCRATCH, _LOCK = ".ctestlab-swap", ".ctestlab-lock"


def replace_contents(out: Path, source: Path, remove: Iterable[str] = ()) -> None:
    """Copy the files and folders in ``source`` over their namesakes in ``out``, all or none.

    The entries of ``out`` that are named in ``remove`` go in the same step; all others stay.
    """
    new, old, replaced = (out / _SCRATCH / name for name in ("new", "old", "replaced"))
    names = sorted(entry.name for entry in source.iterdir())
    affected = sorted({*names, *remove} - {_LOCK})
    for name in affected:
        check_unprotected(out / name)
    with locked(out):
        _settle(out)
        try:
            _copy(source, new)
            old.mkdir()
            going = [name for name in affected if os.path.lexists(out / name)]
            _move_all(
                [(out / name, old / name) for name in going]
                + [(old, replaced)]
                + [(new / name, out / name) for name in names]
            )
        finally:
            _settle(out)


def recover(out: Path) -> None:
    """Make a folder whole if a process died in `replace_contents`. Call it before reading one."""
    if os.path.lexists(out / _SCRATCH):
        with locked(out):
            _settle(out)


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Have a folder to oneself, after waiting for any living process that has it. It may be nested.

    The lock lies in the folder, so that it also holds between the users of a shared drive.
    """
    made = [path for path in (out, *out.parents) if not path.exists()]
    try:
        with FileLock(out.resolve() / _LOCK, is_singleton=True) as lock:
            try:
                yield
            finally:
                if lock.lock_counter == 1:
                    with suppress(OSError):  # Windows removes it on release instead
                        (out / _LOCK).unlink()
    except OSError as error:
        raise unwritable(out, error) from error
    finally:
        for path in made:
            with suppress(OSError):  # which says that something was written into it
                path.rmdir()


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """Make the moves in order, and take them back if one fails or is interrupted."""
    with ExitStack() as undo:
        for source, target in moves:
            undo.callback(_move_back, source, target)
            source.rename(target)
        undo.pop_all()


def _move_back(source: Path, target: Path) -> None:
    if not os.path.lexists(source):
        target.rename(source)


def _settle(out: Path) -> None:
    """Go back to the old entries or on to the new. A kill in here leaves the choice as it was."""
    scratch = out / _SCRATCH
    waiting = scratch / ("new" if (scratch / "replaced").exists() else "old")
    for entry in sorted(waiting.iterdir()) if waiting.exists() else ():
        entry.replace(out / entry.name)
    if scratch.exists():
        shutil.rmtree(scratch)


def _copy(source: Path, target: Path) -> None:
    """Unlike `shutil.copytree`, stop at the first failure and keep its cause."""
    target.mkdir(parents=True)
    for entry in source.iterdir():
        (_copy if entry.is_dir() else shutil.copy2)(entry, target / entry.name)
