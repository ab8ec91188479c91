"""A calibration's folder: written whole or not at all, if it is ours and no sitting is lost."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pandas as pd

from ctestlab.calibration.model import Bank
from ctestlab.calibration.sittings import same_people
from ctestlab.calibration.storage import FILE_NAME, KIND, load_calibration
from ctestlab.errors import InputError
from ctestlab.folders import CALIBRATION_FILES, locked, recover, replace_contents
from ctestlab.study.findings import counted
from ctestlab.tables import read_table

# A study has files with the same names as ours, so each is also known by how it begins.
_BEGINNINGS = {FILE_NAME: KIND, "passages.csv": "difficulty,se,", "people.csv": "ability,se,"}
_BEGINNING_BYTES = 1000  # columns that the user keeps come before ours
_LITTER = (".ctestlab-", ".DS_Store", "Thumbs.db", "desktop.ini")
_REMEDY = "Nothing was changed. Give --out a new or empty folder."


@contextmanager
def reserved(out: Path) -> Iterator[None]:
    """Refuse a folder that is not ours, and keep other processes from changing one that is.

    Whoever reads a bank in order to add to it holds this until the new one is written.
    """
    nearest = next(path for path in (out, *out.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"{nearest} is not a folder. {_REMEDY}")
    if not os.access(nearest, os.R_OK | os.W_OK | os.X_OK):
        raise InputError(f"{nearest} may not be written to. {_REMEDY}")
    with locked(out):
        recover(out)
        names = sorted(entry.name for entry in out.iterdir() if not entry.name.startswith(_LITTER))
        if names and FILE_NAME not in names:
            raise InputError(f"{out} holds {names[0]} but no earlier calibration. {_REMEDY}")
        for name, mark in _BEGINNINGS.items():
            if name in names and not _begins_with(out / name, mark):
                raise InputError(f"{out / name} was not written by `ctestlab calibrate`. {_REMEDY}")
        if taken := [name for name in CALIBRATION_FILES if (out / name).is_dir()]:
            raise InputError(f"{out / taken[0]} is a folder, but a result has its name. {_REMEDY}")
        yield


@contextmanager
def writing(out: Path, calibration: Bank, people: pd.DataFrame) -> Iterator[Path]:
    """Yield a folder whose files replace their namesakes in ``out`` once the block has succeeded.

    Other people's results move to ``earlier-1``, ``earlier-2`` and so on, and whatever else the
    user keeps there stays. ``people`` are those of the calibration's latest study.
    """
    with reserved(out), tempfile.TemporaryDirectory(prefix="ctestlab-") as scratch:
        old = [name for name in CALIBRATION_FILES if (out / name).exists()]
        rerun = not old or _is_rerun(out, calibration, people)
        yield Path(scratch)
        if not rerun:
            earlier = next(name for n in count(1) if not (out / (name := f"earlier-{n}")).exists())
            Path(scratch, earlier).mkdir()
            for name in old:
                shutil.copy2(out / name, Path(scratch, earlier))
        replace_contents(out, Path(scratch), remove=() if rerun else old)


def _is_rerun(out: Path, new: Bank, people: pd.DataFrame) -> bool:
    """Say whether the folder surely has the same latest study. Refuse if it has one that ``new``
    lacks: all its other sittings must have come along with an anchor."""
    try:
        old = load_calibration(out)
    except InputError:
        return False  # what cannot be read is kept
    own = new.sittings[-1:]
    same = [s for s in old.sittings if any(s == ours or same_people(s, ours) for ours in own)]
    lost = [s for s in old.sittings if s not in new.sittings and s not in same]
    if lost and own and _same_scores(out, people):
        # Format 1 has no checksums, and a sitting for each passage.
        lost = [s for s in lost if s.checksums or not set(s.passages) <= set(own[0].passages)]
        lost = [s for s in lost if s != old.sittings[-1]]
    if lost:
        raise InputError(
            f"{out} holds a bank of {counted(len(old.passage_table), 'passage')} with answers that "
            "this calibration lacks, and they would be lost. Nothing was changed. To add your "
            f"study to that bank as it is now, calibrate with --anchor {out} --update. To start "
            "another, give --out a new folder."
        )
    return not old.sittings or old.sittings[-1] in same


def _same_scores(out: Path, people: pd.DataFrame) -> bool:
    """Know a study by its ids and scores, where a new key or marking has changed its patterns."""
    if "correct" not in people or not (out / "people.csv").is_file():
        return False
    before = read_table((out / "people.csv").read_bytes()).set_index("person_id")["correct"]
    now = people.set_index("person_id")["correct"].reindex(before.index)
    alike = now.count() >= 10 and min(now.std(), before.std()) > 0 and now.corr(before) > 0.98
    return bool((now.notna() if alike else (now - before).abs() <= 2).mean() >= 0.8)


def _begins_with(path: Path, mark: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return mark.encode() in file.read(_BEGINNING_BYTES).replace(b'"', b"")
