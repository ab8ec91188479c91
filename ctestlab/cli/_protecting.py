"""Tell `ctestlab.protection` which of a command's paths are inputs and which are outputs."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ctestlab.folders import CALIBRATION_FILES
from ctestlab.protection import protect, protecting


def with_inputs_protected(callback: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a command's function. The study's reader adds the files inside and beside a study."""

    @functools.wraps(callback)
    def protected(**given: Any) -> Any:
        inputs, outputs = list[Path](), list[Path]()
        for parameter in click.get_current_context().command.params:
            value = given.get(str(parameter.name))
            if isinstance(parameter.type, click.Path) and value:
                for path in map(Path, value if isinstance(value, tuple) else [value]):
                    names_calibration = parameter.name != "out" and _calibration_folder(path)
                    is_input = parameter.type.exists or names_calibration
                    (inputs if is_input else outputs).append(path)
        anchor, out = given.get("anchor"), given.get("out")
        if anchor and out and _calibration_folder(anchor.resolve()) == out.resolve():
            inputs.remove(anchor)  # calibrate keeps the files that it replaces there
        with protecting(outputs):
            protect(path for path in inputs if path.is_file())
            for folder in filter(None, map(_calibration_folder, inputs)):
                files = [folder / name for name in CALIBRATION_FILES]
                protect([folder, *files], "part of the calibration that this command reads")
            return callback(**given)

    return protected


def _calibration_folder(path: Path) -> Path | None:
    folder = path.parent if path.name == CALIBRATION_FILES[0] else path
    return folder if (folder / CALIBRATION_FILES[0]).exists() else None
