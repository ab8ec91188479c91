"""An executed notebook as the site's page, and as the file that the page offers for download."""

import ast
import copy
import html
import re
import shlex
from collections.abc import Iterator, Mapping

from nbformat import NotebookNode, v4

from ctestlab.book.parameters import full_size, read_parameters
from ctestlab.book.record import without_paths
from ctestlab.book.sources import code_cells, has_tag, syntax_tree

FOLDED = "hide-input"
_PROSE_CALL = re.compile(r"(say|keep|note|end)\(")


def as_file(notebook: NotebookNode, *, warnings: bool = False) -> NotebookNode:
    """Return a copy to store or hand on, folded in JupyterLab as it is in the book.

    It lacks what only the book needs, and unless asked the ``warnings``, which name paths.
    """
    notebook = copy.deepcopy(notebook)
    notebook.metadata.get("ctestlab", {}).pop("run", None)
    if not notebook.metadata.get("ctestlab"):
        notebook.metadata.pop("ctestlab", None)
    for cell in code_cells(notebook):
        cell.metadata.pop("jupyter", None)
        if has_tag(cell, FOLDED):
            cell.metadata["jupyter"] = {"source_hidden": True}
        cell.outputs = [own for own in cell.outputs if warnings or own.output_type != "stream"]
        for output in cell.outputs:
            output.get("metadata", {}).pop("book", None)
    return notebook


def as_page(name: str, notebook: NotebookNode, results: str | None) -> NotebookNode:
    """Return a copy with its sentences as prose, its real parameters, and the way to run it again.

    ``results`` is the address of its section on the page of results, if it has one.
    """
    notebook = copy.deepcopy(notebook)
    used = notebook.metadata.get("ctestlab", {}).pop("run", {}).get("parameters", {})
    declared = read_parameters(notebook)
    changed = without_paths({k: value for k, value in used.items() if value != declared[k].default})
    for cell in code_cells(notebook):
        if has_tag(cell, "parameters"):
            cell.metadata["tags"].append(FOLDED)
            lines = [f"{key} = {value!r}" for key, value in changed.items()]
            cell.source = "\n".join(
                [cell.source, *(["", "# In this build:"] if lines else []), *lines]
            )
    offer = v4.new_markdown_cell(_offer(name, notebook, changed, results))
    cells = [part for cell in notebook.cells[1:] for part in _code_and_prose(cell)]
    notebook.cells = [notebook.cells[0], offer, *_one_fold_an_output(cells)]
    return notebook


def _code_and_prose(cell: NotebookNode) -> Iterator[NotebookNode]:
    """Turn a cell's Markdown outputs into prose, and leave out code that only says them."""
    if cell.cell_type != "code":
        yield cell
        return
    outputs, cell.outputs = cell.outputs, []
    statements = map(ast.unparse, syntax_tree(cell.source).body) if has_tag(cell, FOLDED) else [""]
    parts = [] if all(map(_PROSE_CALL.match, statements)) else [cell]
    for output in outputs:
        if "text/markdown" in output.get("data", {}):
            parts.append(v4.new_markdown_cell(output.data["text/markdown"]))
            continue
        if not parts or parts[-1].cell_type != "code":
            parts.append(v4.new_code_cell(metadata={"tags": ["remove-input"]}))
        parts[-1].outputs.append(_as_vectors(output))
    yield from parts


def _as_vectors(output: NotebookNode) -> NotebookNode:
    if not (about := output.get("metadata", {}).get("image/png")):
        return output
    pixels = f"data:image/png;base64,{output.data['image/png']}"  # all that a stored notebook has
    source, alt = output.metadata.get("book", {}).get("svg", pixels), html.escape(about["alt"])
    picture = f'<img class="ctestlab" src="{source}" alt="{alt}">'
    return v4.new_output("display_data", {"text/html": picture})


def _offer(
    name: str, notebook: NotebookNode, changed: Mapping[str, object], results: str | None
) -> str:
    """Write the MyST that offers the notebook and links to its full-size results."""
    links = f'<a href="{name}.ipynb" download>Download this notebook.</a>'
    commands = ["# as on this page", _papermill(name, changed)]
    if results:
        is_small = (
            len(full_size(notebook)) > 1 and not full_size(notebook).items() <= changed.items()
        )
        links += " This page shows a small run:" if is_small else " Whatever this page ran on,"
        links += f" see the [full-size results on the public data]({results})."
        commands += ["# at full size, on the public data", _papermill(name, full_size(notebook))]
    return "\n".join(
        [
            *(":::::{div} rerun", links, ""),
            *(":::{dropdown} Run it again", "````sh", *commands, "````", ":::", ":::::"),
        ]
    )


def _papermill(name: str, values: Mapping[str, object]) -> str:
    words = ["papermill", f"{name}.ipynb", "out.ipynb"]
    for key, value in values.items():
        if isinstance(value, list):
            words += ["-y", f"{key}: {value}"]
            continue
        # papermill's -p would read a study called 2024 as a number; -r keeps text as text.
        looks_numeric = isinstance(value, str) and not value[:1].isalpha()
        words += ["-r" if looks_numeric else "-p", key, " ".join(str(value).splitlines())]
    return shlex.join(words)


def _one_fold_an_output(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Join each folded cell that shows nothing to the next, so that folds do not pile up."""
    joined = cells[:1]
    for cell in cells[1:]:
        last = joined[-1]
        if has_tag(cell, FOLDED) and has_tag(last, FOLDED) and not last.outputs:
            last.source += f"\n\n{cell.source}"
            last.outputs = cell.outputs
        else:
            joined.append(cell)
    return joined
