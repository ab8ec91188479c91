"""Execute one notebook with papermill, on the kernel of the running environment."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode, v4

from ctestlab.book.sources import PACKAGES, code_cells, has_tag
from ctestlab.errors import InputError
from features.cache import cache_dir

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_PATIENCE_SECONDS = 300  # a busy machine can be slow to start a kernel, or to pass on an output
# Collecting garbage less often saves a second while the large libraries are imported.
_FEWER_COLLECTIONS = "--IPKernelApp.exec_lines=__import__('gc').set_threshold(20_000)"
# Run after the last cell, in a namespace of its own.
_WHAT_WAS_USED = f"""
import gc, json, sys
gc.freeze()  # or Python would search all its objects for garbage as it exits
modules = [name for name in sys.modules if name.partition(".")[0] in {PACKAGES}]
registry = sys.modules.get("ctestlab.datasets.registry")
print(json.dumps({{"modules": modules, "datasets": sorted(registry.READ) if registry else []}}))
"""


class ChapterError(InputError):
    """A chapter failed. Each fault names the notebook, the cell and the cause."""


class MissingDataError(ChapterError):
    """A chapter failed because a public data set could not be had."""


def execute(
    name: str, notebook: NotebookNode, values: Mapping[str, Any], threads: int
) -> dict[str, Any]:
    """Run the notebook with these parameter values.

    Returns the ``outputs`` of each code cell, and the names of our ``modules`` that it imported
    and of the public ``datasets`` that it read.
    """
    started: list[NotebookNode] = []
    last = v4.new_code_cell(f"exec({_WHAT_WAS_USED!r}, {{}})")
    # In an empty folder, no file of the user's can stand in for a module.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            executed = papermill.execute_notebook(
                NotebookNode(notebook, cells=[*notebook.cells, last]),
                None,
                dict(values),
                kernel_name="python3",
                language="python",
                progress_bar=False,
                start_timeout=_PATIENCE_SECONDS,
                iopub_timeout=_PATIENCE_SECONDS,
                kernel_manager_class=_own_kernel(folder, threads),
                on_cell_start=lambda cell, cell_index: started.append(cell),
            )
        except papermill.PapermillExecutionError as error:
            cause = f"{error.ename}: {error.evalue}"
            kind = MissingDataError if error.ename == "DataUnavailableError" else ChapterError
            raise kind(_describe(name, started, cause)) from error
        except DeadKernelError as error:
            cause = "Python stopped, as it does when memory runs out. Try --jobs 1."
            raise ChapterError(_describe(name, started, cause)) from error
        except (RuntimeError, TimeoutError) as error:  # the kernel did not start, or fell silent
            raise ChapterError(_describe(name, started, str(error))) from error
    *cells, last = (c for c in code_cells(executed) if not has_tag(c, "injected-parameters"))
    used = "".join(output.text for output in last.outputs if output.get("name") == "stdout")
    return {"outputs": [cell.outputs for cell in cells], **json.loads(used)}


def _own_kernel(folder: str, threads: int) -> type[AsyncKernelManager]:
    environment = (
        dict.fromkeys(_THREAD_LIMITS, str(threads))
        | dict(os.environ)
        | {"IPYTHONDIR": str(cache_dir() / "ipython")}  # none of the user's start-up files
    )

    class OwnKernel(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # With no folder to search, "python3" can only mean the Python that runs this.
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            options |= {"cwd": folder, "env": environment, "stderr": subprocess.DEVNULL}
            options["extra_arguments"] = [*options.get("extra_arguments", []), _FEWER_COLLECTIONS]
            await super().start_kernel(**options)

    return OwnKernel


def _describe(name: str, started: list[NotebookNode], cause: str) -> str:
    number = sum(not has_tag(cell, "injected-parameters") for cell in started)
    code = "".join(f"\n    {line}" for cell in started[-1:] for line in cell.source.splitlines())
    return f"notebooks/{name}.ipynb failed in cell {number}: {cause}{code}"
