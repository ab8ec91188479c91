"""The files that lie beside those that are read: they may be part of the study all the same."""

from collections.abc import Collection, Iterable
from pathlib import Path

from ctestlab.errors import InputError
from ctestlab.protection import protect
from ctestlab.study.answers import looks_like_answers
from ctestlab.study.findings import Findings, listed
from ctestlab.study.folder import (
    DOCUMENTS,
    PARTS,
    READABLE,
    TABLES,
    Source,
    locate_passages,
    readable_in,
)
from ctestlab.study.loading import load_table
from ctestlab.study.options import ReadOptions

_OF_THE_STUDY = "a file of the study"


def protect_study(path: Path, sources: Collection[Source]) -> None:
    """Protect what is read, and the parts beside it that an option has passed over."""
    protect(file for source in sources for file in locate_passages(source.path))
    # A workbook with all its parts is a study by itself, whatever shares its folder.
    if path.is_dir() or not all(source.sheet for source in sources):
        places = {path, *(source.path for source in sources)}
        _protect_in({_folder(place) for place in places}, PARTS)
    if path.is_dir():
        protect((f for f in readable_in(path) if f.suffix.lower() in DOCUMENTS), _OF_THE_STUDY)
        # Scores saved as people.csv would come back as the people's outside scores.
        names = [part + suffix for part in PARTS for suffix in (".csv", ".xlsx")]
        protect((path / name for name in names), "a name that belongs to the study")


def protect_passages(path: Path) -> None:
    """Protect passages that are read without their study, and the rest of that study."""
    protect(locate_passages(path))
    folder = path.parent if path.name.lower() == "passages" else _folder(path)
    _protect_in([folder], [part for part in PARTS if part != "passages"])


def note_unread_answers(folder: Path, sources: Collection[Source], found: Findings) -> None:
    """Point out further tables of answers, such as a second class's, whose people would be lost."""
    read = {source.path.resolve() for source in sources}
    tables = [f for f in readable_in(folder) if f.suffix.lower() in TABLES]
    if unread := [f.name for f in tables if f.resolve() not in read and _holds_answers(f)]:
        found.warn(
            "Files not read",
            f"there seem to be more answers in {listed(unread)}. To count those people, paste "
            "their rows below the others.",
        )


def _holds_answers(file: Path) -> bool:
    """Say whether a file is a table of answers, which a download may hold under any name."""
    try:
        table = load_table(Source(file), "answers", ReadOptions(), Findings())
        return looks_like_answers(table)
    except InputError:
        return False


def _folder(path: Path) -> Path:
    return path if path.is_dir() else path.parent


def _protect_in(folders: Iterable[Path], parts: Collection[str]) -> None:
    for file in (file for folder in folders for file in folder.glob("*.*")):
        if file.suffix.lower() in READABLE and file.stem.lower().strip() in parts:
            protect([file], _OF_THE_STUDY)
        elif file.suffix.lower() in TABLES:
            protect([file], "a table of answers beside the files that are read", _holds_answers)
