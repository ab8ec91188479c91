"""The files that lie beside those that are read: they may be part of the study all the same."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ctestlab.errors import InputError
from ctestlab.protection import protect
from ctestlab.study.answers import looks_like_answers, read_answers
from ctestlab.study.files import SUFFIXES, sheet_names
from ctestlab.study.findings import Findings
from ctestlab.study.folder import (
    DOCUMENTS,
    DOWNLOADS,
    PARTS,
    READABLE,
    TABLES,
    Source,
    locate_passages,
    readable_in,
)
from ctestlab.study.loading import load_table
from ctestlab.study.matching import Matcher
from ctestlab.study.options import ReadOptions
from ctestlab.study.table import Table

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


def check_unread_answers(
    folder: Path, sources: Mapping[str, Source], read: Table, matcher: Matcher, found: Findings
) -> None:
    """Stop at further files or sheets of answers, such as a second class's, which would be lost."""
    options, path = matcher.options, sources["answers"].path
    others = []
    if folder.is_dir() and not options.answers_file:
        used = {source.path.resolve() for source in sources.values()}
        unread = [f for f in readable_in(folder) if f.resolve() not in used]
        others += [(Source(f), "--answers-file") for f in unread if f.suffix.lower() in DOWNLOADS]
    if path.suffix.lower() in SUFFIXES and not options.sheet:
        parts = {source.sheet for source in sources.values() if source.path == path}
        others += [(Source(path, s), "--sheet") for s in sheet_names(path) if s not in parts]
    for source, option in others:
        with suppress(InputError):
            table = load_table(source, "answers", ReadOptions(columns=options.columns), Findings())
            is_copy = table.cells.shape == read.cells.shape and np.array_equal(
                table.cells, read.cells
            )
            if not is_copy and (table.headings == read.headings or _fits(table, matcher)):
                found.fault(
                    table.name,
                    f"it holds answers too, beside {read.name}. Paste its rows below the others, "
                    f"or move it away, or choose one of the two with {option}.",
                )


def _fits(table: Table, matcher: Matcher) -> bool:
    """Say whether a table holds answers to the study's passages, even with faults."""
    trial = replace(matcher, found=Findings(), names={})
    return looks_like_answers(table) and (
        not read_answers(table, trial, trial.options, trial.found).rows.empty
        or bool(trial.found.faults)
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
