"""Execute chapters side by side, but only those for which something has changed."""

import contextlib
import json
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

import joblib
import nbformat
from nbformat import NotebookNode

from ctestlab.book import inputs
from ctestlab.book.execution import ChapterError, Kernel, MissingDataError, execute
from ctestlab.book.parameters import read_parameters, share_out
from ctestlab.book.sources import ROOT, code_cells, read_chapter
from ctestlab.chapter.checksums import digest
from ctestlab.datasets.sources import find_source
from ctestlab.tables import replacing
from features.cache import cache_dir

_KEPT_RUNS = 10  # of each chapter, with different parameters
_MOST_JOBS = 4  # each holds torch and a model in memory


def execute_chapters(
    names: Sequence[str],
    parameters: Mapping[str, object] | None = None,
    *,
    jobs: int | None = None,
    cache: bool = True,
    root: Path = ROOT,
) -> dict[str, NotebookNode]:
    """Execute the named notebooks, such as ``"answers"``, and return them in that order.

    Each notebook gets those ``parameters`` that it has. ``jobs`` chapters run at once, by default
    one a core, with progress on standard error. Without ``cache``, no run is reused or kept.
    ``root`` is the folder of the book's sources.

    Raises:
        InputError: before anything runs, if a parameter is unknown or of the wrong type.
        ChapterError: once all have run, if any failed.
    """
    notebooks = {name: read_chapter(name, root) for name in names}
    values = share_out(parameters or {}, notebooks)
    executed = dict(as_executed(notebooks, values, jobs, cache))
    return {name: executed[name] for name in names}


def as_executed(
    notebooks: Mapping[str, NotebookNode],
    values: Mapping[str, Mapping[str, Any]],
    jobs: int | None = None,
    cache: bool = True,
) -> Iterator[tuple[str, NotebookNode]]:
    """Fill in each notebook's outputs and yield it at once; failures are raised at the end.

    A notebook's ``metadata.ctestlab.run`` then holds its ``parameters``, ``models`` and public
    ``datasets``.
    """
    cores = joblib.cpu_count()
    jobs = max(1, min(jobs or min(cores, _MOST_JOBS), len(notebooks)))
    kernels, worker = contextlib.ExitStack(), threading.local()

    def start_worker() -> None:
        worker.kernel = kernels.enter_context(Kernel(max(1, cores // jobs)))

    def run(name: str) -> tuple[str, str | ChapterError]:
        try:
            return name, _fill(name, notebooks[name], values[name], worker.kernel, cache)
        except ChapterError as error:
            return name, error

    errors: list[ChapterError] = []
    # Unlike an executor's, a pool's threads do not hold up Ctrl-C.
    with kernels, ThreadPool(jobs, start_worker) as pool:
        for count, (name, outcome) in enumerate(pool.imap_unordered(run, notebooks), 1):
            state = "FAILED" if isinstance(outcome, ChapterError) else outcome
            print(f"[{count}/{len(notebooks)}] {name}: {state}", file=sys.stderr, flush=True)
            if isinstance(outcome, ChapterError):
                errors.append(outcome)
            else:
                yield name, notebooks[name]
    if errors:
        lacks_data = any(isinstance(error, MissingDataError) for error in errors)
        faults = (fault for error in errors for fault in error.faults)
        raise (MissingDataError if lacks_data else ChapterError)(*faults)


def _fill(
    name: str, notebook: NotebookNode, given: Mapping[str, Any], kernel: Kernel, cache: bool
) -> str:
    """Put outputs into the notebook, from the cache if they still hold, and say how it went."""
    start = time.monotonic()
    defaults = {key: parameter.default for key, parameter in read_parameters(notebook).items()}
    given = {key: _absolute(key, value) for key, value in given.items() if value != defaults[key]}
    values = defaults | given

    def run_now() -> dict[str, Any]:
        return execute(name, notebook, given, kernel) | {"models": inputs.models(values)}

    cache = cache and not values.get("save_to")  # only a real run writes the files
    run, unchanged = _remembered(name, notebook, values, run_now) if cache else (run_now(), False)
    for count, (cell, outputs) in enumerate(zip(code_cells(notebook), run["outputs"], strict=True)):
        cell.outputs, cell.execution_count = nbformat.from_dict(outputs), count + 1
    record = {"parameters": values, "models": run["models"], "datasets": run["datasets"]}
    notebook.metadata["ctestlab"] = {**notebook.metadata.get("ctestlab", {}), "run": record}
    return "unchanged" if unchanged else f"{time.monotonic() - start:.0f} s"


def _remembered(
    name: str,
    notebook: NotebookNode,
    values: Mapping[str, Any],
    run_now: Callable[[], dict[str, Any]],
) -> tuple[dict[str, Any], bool]:
    """Return the cached run if it still holds, or else a new one, and whether it held."""
    fingerprint, modules = inputs.fingerprint(notebook, values), inputs.module_checksums()
    path = cache_dir() / "chapters" / f"{name}-{digest(values)[:16]}.json"
    run = _read_run(path)
    unchanged = (
        run.get("fingerprint") == fingerprint
        and run["modules"].items() <= modules.items()
        # A model that has arrived since was fetched by another chapter, so this one did not use it.
        and run["models"].items() <= inputs.models(values).items()
    )
    if not unchanged:
        run = run_now() | {"fingerprint": fingerprint}
        # The checksums are from before the run, so a module edited meanwhile counts as changed.
        run["modules"] = {name: modules[name] for name in run["modules"] if name in modules}
        with replacing(path) as scratch:
            scratch.write_text(json.dumps(run), encoding="utf-8")
    _keep_latest(path, name)
    return run, unchanged


def _absolute(name: str, value: object) -> object:
    """Kernels run in another folder, so a path to a study, a model or files must be absolute."""
    is_study = name == "study" and find_source(str(value)).path
    is_path = is_study or name == "save_to" or inputs.is_model_folder(value)
    return str(Path(str(value)).resolve()) if is_path else value


def _keep_latest(used: Path, name: str) -> None:
    with contextlib.suppress(OSError):  # another build may be tidying up too
        os.utime(used)
        runs = sorted(used.parent.glob(f"{name}-*.json"), key=lambda run: run.stat().st_mtime)
        for run in runs[:-_KEPT_RUNS]:
            run.unlink()


def _read_run(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return {}
