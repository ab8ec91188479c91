"""Checksums of all that a chapter's outputs depend on: code, libraries, data and models."""

import ast
import hashlib
import importlib.metadata
import importlib.util
import os
import platform
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from huggingface_hub.constants import HF_HUB_CACHE
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from ctestlab.book.sources import code_cells, syntax_tree
from ctestlab.study import ReadOptions
from ctestlab.study.files.locate import locate_study
from ctestlab.study.findings import Findings

PACKAGES = ("lltm", "features", "ctestlab")
MARKER = ".ctestlab-book"  # lies in every folder that a build has written

_SITE = Path(__file__).parents[2]
_SETTINGS = ("CTESTLAB_DEVICE", "CTESTLAB_MODELS", "CTESTLAB_SPACY_MODEL")


def fingerprint(notebook: NotebookNode, values: Mapping[str, object]) -> str:
    """Return a checksum of the code, libraries, settings and data behind a chapter's outputs.

    The public data enters through its pins, which are a file of the package.
    """
    modules = imported_files(_code(notebook))
    files = {str(file.relative_to(_SITE)): _sha256(file) for file in [*modules, *_package_data()]}
    data = {name: checksums(Path(str(path))) for name, path in values.items() if _is_path(path)}
    if "study" in data:
        data["study"] |= study_checksums(Path(str(values["study"])))
    settings = {name: os.environ.get(name) for name in _SETTINGS}
    tables: list[Mapping[str, object]] = [values, files, data, settings, versions()]
    return digest(
        [cell.source for cell in code_cells(notebook)], *(sorted(t.items()) for t in tables)
    )


def models(notebook: NotebookNode, values: Mapping[str, object]) -> dict[str, str]:
    """Return the revision of each model on disk that the chapter or its modules name.

    A model from the hub has its commit, and a model in a folder the checksum of its files.
    """
    code = _code(notebook)
    modules = [file.read_text(encoding="utf-8") for file in imported_files(code)]
    names = {*map(str, values.values()), *(text for source in modules for text in _strings(source))}
    found = {}
    for reference in Path(HF_HUB_CACHE).glob("models--*/refs/main"):
        name = reference.parents[1].name.removeprefix("models--").replace("--", "/")
        if name in names:
            found[name] = reference.read_text(encoding="utf-8").strip()
    folders = [os.environ.get("CTESTLAB_MODELS"), os.environ.get("CTESTLAB_SPACY_MODEL")]
    folders += [str(path) for path in values.values() if Path(str(path), "config.json").exists()]
    for folder in filter(None, folders):
        found[Path(folder).name] = digest(checksums(Path(folder)))
    return found


def versions() -> dict[str, str]:
    """Return the version of Python and of every installed package."""
    found = {package.name: package.version for package in importlib.metadata.distributions()}
    return {"Python": platform.python_version()} | {n: found[n] for n in sorted(found, key=str)}


def checksums(path: Path) -> dict[str, str]:
    """Return the SHA-256 of a file, or of those in a folder but for hidden ones and books."""
    return {file.relative_to(path.parent).as_posix(): _sha256(file) for file in _files(path)}


def study_checksums(study: Path) -> dict[str, str]:
    """Return the SHA-256 of each file that the study is read from, which may lie beside it."""
    sources = locate_study(study, ReadOptions(), Findings()).values()
    return {name: sha for source in sources for name, sha in checksums(source.path).items()}


def digest(*values: object) -> str:
    """Return one SHA-256 for plain values."""
    return hashlib.sha256(repr(values).encode()).hexdigest()


def imported_files(code: str) -> list[Path]:
    """Return our own modules that the code imports, however indirectly or late."""
    found: set[Path] = set()
    waiting = list(_imports(code, package=""))
    while waiting:
        parts = waiting.pop().split(".")
        if parts[0] not in PACKAGES:
            continue
        candidates = [_SITE.joinpath(*parts[: n + 1], "__init__.py") for n in range(len(parts))]
        for file in [*candidates, _SITE.joinpath(*parts).with_suffix(".py")]:
            if file not in found and file.is_file():
                found.add(file)
                package = ".".join(file.parent.relative_to(_SITE).parts)
                waiting += _imports(file.read_text(encoding="utf-8"), package)
    return sorted(found)


def _code(notebook: NotebookNode) -> str:
    """Return the notebook's code as plain Python, without its magics."""
    return "".join(TransformerManager().transform_cell(c.source) for c in code_cells(notebook))


def _imports(code: str, package: str) -> Iterator[str]:
    for node in _nodes(code):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (module, *(f"{module}.{alias.name}" for alias in node.names))


def _strings(code: str) -> list[str]:
    constants = (node.value for node in _nodes(code) if isinstance(node, ast.Constant))
    return [value for value in constants if isinstance(value, str)]


@cache
def _nodes(code: str) -> list[ast.AST]:
    try:
        return list(ast.walk(syntax_tree(code)))
    except SyntaxError:  # executing the chapter reports it, with the cell
        return []


def _package_data() -> Iterable[Path]:
    """Yield the weights, word lists, pins and sample: any chapter may read them."""
    for package in PACKAGES:
        for file in _files(_SITE / package):
            if file.suffix not in (".py", ".pyc") and Path(__file__).parent not in file.parents:
                yield file


def _files(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir() and not (path / MARKER).exists():
        for child in sorted(path.iterdir()):
            if not child.name.startswith((".", "__pycache__")):
                yield from _files(child)


def _is_path(value: object) -> bool:
    return isinstance(value, str) and Path(value).is_absolute() and Path(value).exists()


def _sha256(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
