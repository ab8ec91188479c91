"""What a build says of itself: its data, parameters, models and versions."""

import platform
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd
from nbformat import NotebookNode

import ctestlab
from ctestlab.book import inputs
from ctestlab.book.sources import PACKAGES
from ctestlab.chapter.checksums import checksums, data_checksums, digest
from ctestlab.datasets.public import datasets
from ctestlab.datasets.sources import Source
from ctestlab.formatting import escape, markdown_table


def build_record(notebooks: Mapping[str, NotebookNode], source: Source) -> str:
    """Return the Markdown sections that would let someone repeat the build."""
    runs = {name: notebook.metadata["ctestlab"]["run"] for name, notebook in notebooks.items()}
    parameters = [(name, describe_run(run["parameters"])) for name, run in runs.items()]
    models = {name: commit for run in runs.values() for name, commit in run["models"].items()}
    code = [checksums(Path(ctestlab.__file__).parents[1] / name) for name in PACKAGES]
    software = (
        f"ctestlab {ctestlab.__version__} (checksum of its files: "
        f"{digest(code)[:16]}) on {platform.system()}, {platform.machine()}."
    )
    read = {name for run in runs.values() for name in run["datasets"]}
    files = [file for own in data_checksums(source.name, read).values() for file in own.items()]
    sections = [
        "## Parameters and seeds",
        _table(parameters, "chapter", "parameters"),
        "## Models",
        "These are the revisions in force. A model is fetched only if a chapter needs it.",
        _table(sorted((models | _pinned_models()).items()), "model", "revision"),
        "## Data",
        escape(source.description),
        _folded("Each file's SHA-256", _table(files, "file", "SHA-256")),
        "## Software",
        software,
        _folded("Each package's version", _table(inputs.versions().items(), "name", "version")),
    ]
    return "\n\n".join(sections)


def credits_table() -> str:
    """Return the Markdown table of all public data sets, with their makers and licences."""
    rows = [
        (
            f"[{data.title}]({data.address})",
            *map(escape, (data.contents, data.credit, data.licence)),
        )
        for data in datasets().values()
    ]
    table = pd.DataFrame(rows, columns=["data", "what it is", "makers", "licence"])
    return table.to_markdown(index=False)


def describe_run(parameters: Mapping[str, object]) -> str:
    """Write parameters as ``seed = 0, folds = 5``."""
    shown = without_paths(parameters)
    return ", ".join(f"{name} = {value}" for name, value in shown.items() if value != "")


def without_paths(parameters: Mapping[str, object]) -> dict[str, object]:
    """Cut each path down to its last part, since the rest tells only of the builder's machine."""
    paths = {name: Path(str(value)) for name, value in parameters.items()}
    return {**parameters, **{name: path.name for name, path in paths.items() if path.is_absolute()}}


def _pinned_models() -> dict[str, str]:
    from features.parsing import MODEL, VERSION
    from features.pretrained import REVISIONS

    return {**REVISIONS, MODEL: inputs.versions().get(MODEL, VERSION)}


def _table(rows: Iterable[tuple[str, str]], *columns: str) -> str:
    return markdown_table(pd.DataFrame(list(rows), columns=list(columns)))


def _folded(label: str, content: str) -> str:
    return f":::{{dropdown}} {label}\n{content}\n:::"
