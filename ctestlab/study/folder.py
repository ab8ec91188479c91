"""Find which file or sheet holds each part of a study."""

from dataclasses import dataclass
from pathlib import Path

from ctestlab.errors import InputError
from ctestlab.study import files
from ctestlab.study.findings import Findings, listed, quoted
from ctestlab.study.options import ReadOptions

PARTS = ("passages", "answers", "people", "ratings")
TABLES = (".csv", ".tsv", ".tab", *files.SUFFIXES)
DOCUMENTS = (".xml", ".json", ".h5p", ".tc")
DOWNLOADS = (*TABLES, ".zip", ".json", ".vv")  # what answers may come as
READABLE = (*TABLES, *DOCUMENTS, ".txt")


@dataclass(frozen=True)
class Source:
    """A file, one sheet of a workbook, or a folder of passages."""

    path: Path
    sheet: str | None = None


def locate_study(path: Path, options: ReadOptions, found: Findings) -> dict[str, Source]:
    """Return the source of each part that is there.

    The path is a folder, a workbook, or an answers file with the other parts beside it.
    """
    if not path.exists():
        raise InputError(f"{path}: there is no such folder or workbook. Check the name.")
    given = {"passages": options.passages_file, "answers": options.answers_file}
    chosen = {part: Source(Path(file)) for part, file in given.items() if file}
    if path.is_dir():
        return _in_folder(path, chosen, found)
    sheets = _in_workbook(path)
    if "passages" in sheets and "answers" in sheets:
        return sheets | chosen
    if path.stem.lower() in PARTS and path.stem.lower() != "answers":
        raise InputError(
            f"{path.name}: this is one part of a study. Give the folder that holds it."
        )
    chosen = {"answers": Source(path)} | sheets | chosen
    return _named_parts(readable_in(path.parent), chosen) | chosen


def locate_passages(path: Path) -> list[Path]:
    """Return the file itself, a study folder's passages, or all the files of any other folder."""
    if not path.is_dir():
        return [path]
    files = readable_in(path)
    if named := _named(files, "passages"):
        return locate_passages(named)
    files = [file for file in files if file.is_file() and file.suffix.lower() in READABLE]
    return [file for file in files if file.stem.lower() not in PARTS]


def readable_in(folder: Path) -> list[Path]:
    """List a folder without hidden files, Office's lock files and its own description."""
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"{folder}: cannot be opened ({error.strerror}).") from error
    return [
        entry
        for entry in entries
        if not entry.name.lower().startswith((".", "~$", "readme."))
        and (entry.name.lower() == "passages" or entry.suffix.lower() in READABLE + DOWNLOADS)
    ]


def _in_folder(folder: Path, chosen: dict[str, Source], found: Findings) -> dict[str, Source]:
    files = readable_in(folder)
    sources = _named_parts(files, chosen) | chosen
    taken = {source.path.resolve() for source in sources.values()}
    others = [f for f in files if f.stem.lower() not in PARTS and f.resolve() not in taken]
    # A download keeps the name that its tool gave it; alone of its kind, it is unmistakable.
    kinds = [("answers", TABLES), ("passages", DOCUMENTS), ("answers", DOWNLOADS)]
    for part, suffixes in kinds:
        fitting = [file for file in others if file.suffix.lower() in suffixes]
        if part not in sources and len(fitting) == 1:
            sources = {part: Source(fitting[0])} | _in_workbook(fitting[0]) | sources
            others.remove(fitting[0])
    if others and "answers" not in sources:
        raise InputError(
            f"{folder}: no answers were found under the name answers. If one of "
            f"{listed(file.name for file in others)} holds them, name it with --answers-file. "
            "If several do, paste their rows into one file."
        )
    if others:
        found.note("Files not read", listed(file.name for file in others) + ".")
    return sources


def _named_parts(files: list[Path], chosen: dict[str, Source]) -> dict[str, Source]:
    named = {part: _named(files, part) for part in PARTS if part not in chosen}
    return {part: Source(file) for part, file in named.items() if file}


def _named(files: list[Path], part: str) -> Path | None:
    named = [file for file in files if file.stem.lower().strip() == part]
    if len(named) > 1:
        raise InputError(
            f"{listed(quoted(file.name) for file in named)}: each could be the {part}. "
            "Keep one and move or rename the rest."
        )
    return named[0] if named else None


def _in_workbook(path: Path) -> dict[str, Source]:
    if path.suffix.lower() not in files.SUFFIXES:
        return {}
    sheets = {name.strip().lower(): name for name in files.sheet_names(path)}
    return {part: Source(path, sheets[part]) for part in PARTS if part in sheets}
