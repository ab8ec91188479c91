"""Checksums of the data behind a chapter."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from ctestlab.datasets.public import datasets
from ctestlab.datasets.sample_study import SAMPLE_FOLDER
from ctestlab.datasets.sources import find_source
from ctestlab.study import ReadOptions
from ctestlab.study.findings import Findings
from ctestlab.study.folder import locate_study

MARKER = ".ctestlab-book"  # lies in every folder that a build has written


def data_checksums(study: str, public: Iterable[str]) -> dict[str, dict[str, str]]:
    """Return each file's SHA-256: of a user's study, the named public data sets and the sample."""
    path = find_source(study).path
    sets = {"your study": study_checksums(path)} if path else {}
    for name in sorted(public):
        sets[name] = {f"{name}/{file}": sha for file, sha in datasets()[name].files.items()}
    return sets | {"the sample": checksums(SAMPLE_FOLDER)}


def study_checksums(study: Path) -> dict[str, str]:
    """Return the SHA-256 of each file that the study is read from, which may lie beside it."""
    sources = locate_study(study, ReadOptions(), Findings()).values()
    return {name: sha for source in sources for name, sha in checksums(source.path).items()}


def checksums(path: Path) -> dict[str, str]:
    """Return the SHA-256 of a file, or of those in a folder but for hidden ones and books."""
    return {file.relative_to(path.parent).as_posix(): sha256(file) for file in files_in(path)}


def digest(*values: object) -> str:
    """Return one SHA-256 for plain values."""
    return hashlib.sha256(repr(values).encode()).hexdigest()


def files_in(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir() and not (path / MARKER).exists():
        for child in sorted(path.iterdir()):
            if not child.name.startswith((".", "__pycache__")):
                yield from files_in(child)


def sha256(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
