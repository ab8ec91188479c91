"""The notebooks' parameters: what they are, and whether given values fit them."""

import ast
import difflib
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from nbformat import NotebookNode

from ctestlab.book.sources import ROOT, chapter_names, has_tag, read_chapter, syntax_tree
from ctestlab.datasets.sources import PUBLIC
from ctestlab.errors import InputError

_KINDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
}


@dataclass(frozen=True)
class Parameter:
    """An assignment in a notebook's ``parameters`` cell, with the comment beside or above it."""

    default: Any
    meaning: str


def read_parameters(notebook: NotebookNode) -> dict[str, Parameter]:
    """Return a notebook's parameters by name."""
    source = "\n".join(cell.source for cell in notebook.cells if has_tag(cell, "parameters"))
    lines, parameters, start = source.splitlines(), {}, 0
    for statement in syntax_tree(source).body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                own_lines = lines[start : statement.end_lineno]
                comments = [f" {line}".partition(" # ")[2].strip() for line in own_lines]
                parameters[name] = Parameter(ast.literal_eval(value), " ".join(comments).strip())
        start = statement.end_lineno or start
    return parameters


def full_size(notebook: NotebookNode) -> dict[str, object]:
    """Return the parameters with which the chapter makes the page of results."""
    return {"study": PUBLIC.name, **notebook.metadata.get("ctestlab", {}).get("full", {})}


def share_out(
    values: Mapping[str, object], notebooks: Mapping[str, NotebookNode]
) -> dict[str, dict[str, Any]]:
    """Give each notebook the values that it has a parameter for, in the type of its default.

    A value may be text, as on a command line. A name that no notebook has is an error.
    """
    declared = {chapter: read_parameters(notebook) for chapter, notebook in notebooks.items()}
    known = sorted({name for parameters in declared.values() for name in parameters})
    if unknown := [name for name in values if name not in known]:
        raise InputError(*(_no_such_parameter(name, known) for name in unknown))
    return {
        chapter: {
            name: _convert(name, value, parameters[name].default)
            for name, value in values.items()
            if name in parameters
        }
        for chapter, parameters in declared.items()
    }


def book_parameters(root: Path = ROOT) -> pd.DataFrame:
    """Return each ``parameter`` and ``default``, its ``meaning`` and the ``chapters`` with it."""
    notebooks = {name: read_chapter(name, root) for name in chapter_names(root)}
    users: dict[tuple[str, str], list[str]] = {}
    meanings: dict[tuple[str, str], str] = {}
    for chapter, notebook in notebooks.items():
        for name, parameter in read_parameters(notebook).items():
            key = (name, str(parameter.default))
            users.setdefault(key, []).append(chapter)
            meanings.setdefault(key, parameter.meaning)
    return pd.DataFrame(
        {
            "parameter": name,
            "default": default,
            "meaning": meanings[name, default],
            "chapters": "all" if len(chapters) == len(notebooks) else ", ".join(chapters),
        }
        for (name, default), chapters in users.items()
    )


def _no_such_parameter(name: str, known: list[str]) -> str:
    near = difflib.get_close_matches(name, known, n=1)
    guess = f" Did you mean {near[0]!r}?" if near else ""
    return f"No notebook has a parameter {name!r}.{guess} They have: {', '.join(known)}."


def _convert(name: str, value: object, default: object) -> object:
    kind, text = type(default), str(value)
    try:
        if kind is bool:
            converted: object = {"true": True, "false": False}[text.lower()]
        else:
            converted = list(json.loads(text)) if kind is list else kind(text)  # type: ignore[call-arg]
        if isinstance(converted, float) and not math.isfinite(converted):
            raise ValueError(text)
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"The parameter {name} must be {_KINDS[kind]}, such as {default}, not {text!r}."
        ) from None
    if kind is int and str(converted).startswith("-") and not str(default).startswith("-"):
        raise InputError(f"The parameter {name} must not be negative, but is {text}.")
    return converted
