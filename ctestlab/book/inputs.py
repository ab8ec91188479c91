"""Checksums of all that a chapter's outputs depend on: code, libraries, data and models."""

import importlib.metadata
import os
import platform
from collections.abc import Iterator, Mapping
from pathlib import Path

from huggingface_hub.constants import HF_HUB_CACHE
from nbformat import NotebookNode

from ctestlab.book.sources import PACKAGES, code_cells
from ctestlab.chapter.checksums import checksums, digest, files_in, sha256, study_checksums

_SITE = Path(__file__).parents[2]
_SETTINGS = ("CTESTLAB_DEVICE", "CTESTLAB_MODELS", "CTESTLAB_SPACY_MODEL")


def fingerprint(notebook: NotebookNode, values: Mapping[str, object]) -> str:
    """Return a checksum of the cells, libraries, settings and data behind a chapter's outputs.

    Our own modules are left to `module_checksums`. They hold the pins of public data and models.
    """
    files = {file.relative_to(_SITE).as_posix(): sha256(file) for file in _package_data()}
    data = {name: checksums(Path(str(path))) for name, path in values.items() if _is_path(path)}
    if "study" in data:
        data["study"] |= study_checksums(Path(str(values["study"])))
    settings = {name: os.environ.get(name) for name in _SETTINGS}
    tables: list[Mapping[str, object]] = [values, files, data, settings, versions()]
    return digest(
        [cell.source for cell in code_cells(notebook)], *(sorted(t.items()) for t in tables)
    )


def module_checksums() -> dict[str, str]:
    """Return the SHA-256 of each of our modules, by the name that it is imported under."""
    files = (file for package in PACKAGES for file in (_SITE / package).rglob("*.py"))
    names = {file: ".".join(file.relative_to(_SITE).with_suffix("").parts) for file in files}
    return {name.removesuffix(".__init__"): sha256(file) for file, name in names.items()}


def models(values: Mapping[str, object]) -> dict[str, str]:
    """Return the revision of each model on disk that a parameter or a setting chooses.

    A model from the hub has its commit, and a model in a folder the checksum of its files.
    """
    names = {name.strip() for value in values.values() for name in str(value).split(",")}
    found = {}
    for reference in Path(HF_HUB_CACHE).glob("models--*/refs/main"):
        name = reference.parents[1].name.removeprefix("models--").replace("--", "/")
        if name in names:
            found[name] = reference.read_text(encoding="utf-8").strip()
    folders = [os.environ.get("CTESTLAB_MODELS"), os.environ.get("CTESTLAB_SPACY_MODEL")]
    folders += [str(path) for path in values.values() if is_model_folder(path)]
    for folder in filter(None, folders):
        found[Path(folder).name] = digest(checksums(Path(folder)))
    return found


def is_model_folder(value: object) -> bool:
    """Say whether a parameter's value is the path of a transformer model."""
    # Path.is_file raises on a value that is too long for a path, such as a text to gap.
    return os.path.isfile(Path(str(value), "config.json"))  # noqa: PTH113


def versions() -> dict[str, str]:
    """Return the version of Python and of every installed package."""
    found = {package.name: package.version for package in importlib.metadata.distributions()}
    return {"Python": platform.python_version()} | {n: found[n] for n in sorted(found, key=str)}


def _package_data() -> Iterator[Path]:
    """Yield the weights, word lists, pins and sample: any chapter may read them."""
    for package in PACKAGES:
        for file in files_in(_SITE / package):
            if file.suffix not in (".py", ".pyc") and Path(__file__).parent not in file.parents:
                yield file


def _is_path(value: object) -> bool:
    return isinstance(value, str) and Path(value).is_absolute() and Path(value).exists()
