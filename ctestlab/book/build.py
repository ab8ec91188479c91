"""Build the book: choose the data, execute the chapters, render them, and put the site in place."""

import os
import sys
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock
from nbformat import NotebookNode

from ctestlab.book.chapters import execute_chapters
from ctestlab.book.execution import MissingDataError
from ctestlab.book.parameters import share_out
from ctestlab.book.record import build_record
from ctestlab.book.site import render_site
from ctestlab.book.sources import ROOT, chapter_names, read_chapter
from ctestlab.chapter.checksums import MARKER, checksums, digest
from ctestlab.datasets.download import DataUnavailableError
from ctestlab.datasets.sources import PUBLIC, SAMPLE, Own, Source, find_source
from ctestlab.errors import InputError
from ctestlab.folders import recover, replace_contents
from ctestlab.study import ReadOptions, StudyWarning, read_study, write_study
from features.cache import cache_dir


def build_book(
    study: str | Path | None = None,
    out: str | Path = "_build/html",
    parameters: Mapping[str, object] | None = None,
    *,
    reading: ReadOptions | None = None,
    jobs: int | None = None,
    strict: bool = False,
    root: Path = ROOT,
) -> Path:
    """Execute and render the book, and return the page that opens it.

    Args:
        study: ``"sample"``, ``"public"`` or the path of a study. Without it, the public data if
            what the chapters read of it can be had, and otherwise the sample, with a warning.
        out: a new or empty folder, or that of an earlier build, which a failure leaves whole.
        parameters: values for the notebooks' parameters, such as ``{"seed": 3}``.
        reading: overrides for the guesses in reading a study of your own.
        jobs: how many chapters run at once; by default one a core, up to four.
        strict: whether a warning in rendering, such as a broken reference, is an error.
        root: the folder of the book's sources.
    """
    out, values, names = Path(out).resolve(), dict(parameters or {}), chapter_names(root)
    named = values.pop("study", study)
    if study is not None and str(named) != str(study):
        raise InputError(f"The study is given twice, as {study} and as {named}. Give it once.")
    share_out(values, {name: read_chapter(name, root) for name in names})
    _check_replaceable(out)
    source, remark = choose_source(named, reading), ""

    def execute_on(source: Source) -> dict[str, NotebookNode]:
        print(source.description, file=sys.stderr)
        return execute_chapters(names, values | {"study": source.name}, jobs=jobs, root=root)

    try:
        if source is PUBLIC:
            source.study(0)  # most chapters read it, so a lack of connection shows at once
        notebooks = execute_on(source)
    except (DataUnavailableError, MissingDataError) as error:
        if named is not None:
            raise
        warnings.warn(
            f"Using the sample instead of the public data. {error.faults[0]}", stacklevel=2
        )
        source, remark = SAMPLE, " The public data was neither on disk nor to be downloaded intact."
        notebooks = execute_on(source)
    if source.path and str(values.get("show_solutions")).lower() == "true":
        remark = " It gives away the test's solutions and may name people: do not publish it."
    elif source.path:
        remark = " It leaves out the test's texts and solutions, and people's names."
    print("Rendering the pages", file=sys.stderr)
    data, record = source.description + remark, build_record(notebooks, source)
    with tempfile.TemporaryDirectory() as scratch:
        site = render_site(notebooks, Path(scratch), root, data=data, record=record, strict=strict)
        (site / MARKER).write_text("\n".join([MARKER, *_listing(site)]), encoding="utf-8")
        _check_replaceable(out)  # again, since a build takes minutes
        replace_contents(out, site, remove=[entry.name for entry in out.glob("*")])
    return out / "index.html"


def choose_source(study: object, reading: ReadOptions | None = None) -> Source:
    """Look up the data, by default the public. A user's own study is read and checked."""
    source = PUBLIC if study is None else find_source(str(study))
    reading = None if reading == ReadOptions() else reading
    if source.path:
        return Own(_own_study(source.path, reading))
    if reading:
        raise InputError("The options for reading files need a study of your own: --study PATH.")
    return source


def _own_study(path: Path, reading: ReadOptions | None) -> Path:
    """Read the study, and return a path from which a notebook reads the same with no options."""
    with warnings.catch_warnings(action="ignore", category=StudyWarning):  # printed as notes
        study = read_study(path, options=reading)
    for note in study.notes:
        print(note, file=sys.stderr)
    if not reading:
        return path.resolve()
    with tempfile.TemporaryDirectory(dir=cache_dir()) as scratch:
        written = Path(scratch, study.name)
        write_study(study, written)
        copy = cache_dir() / "studies" / digest(checksums(written))[:16] / study.name
        copy.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(copy.parent.with_suffix(".lock")):
            if not copy.exists():
                written.rename(copy)
    return copy


def _check_replaceable(out: Path) -> None:
    """Refuse a folder that cannot be written, or holds anything which a build did not write."""
    if out.is_file():
        raise InputError(f"{out} is a file. Give --out a new or empty folder.")
    nearest = next(filter(Path.exists, [out, *out.parents]))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{out}: cannot be written. Choose another --out.")
    recover(out)
    marker = out / MARKER
    ours = marker.read_text(encoding="utf-8").splitlines() if marker.is_file() else []
    if foreign := sorted(set(_listing(out)) - set(ours)):
        raise InputError(
            f"{out} holds {foreign[0]}, which no build of the book wrote, so it is left as it is. "
            "Move that away, or give --out a new or empty folder."
        )


def _listing(folder: Path) -> list[str]:
    files = (file for file in folder.rglob("*") if not file.is_dir() or file.is_symlink())
    names = (file.relative_to(folder).as_posix() for file in files if file.name != ".DS_Store")
    return sorted(names)
