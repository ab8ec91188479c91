"""Execute one notebook with papermill, on the kernel of the running environment."""

import os
import subprocess
import tempfile
from collections.abc import Mapping
from typing import Any

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode

from ctestlab.book.sources import code_cells, has_tag
from ctestlab.errors import InputError
from features.cache import cache_dir

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class ChapterError(InputError):
    """A chapter failed. Each fault names the notebook, the cell and the cause."""


def execute(
    name: str, notebook: NotebookNode, values: Mapping[str, Any], threads: int
) -> list[NotebookNode]:
    """Return the notebook's code cells as executed with these parameter values."""
    started: list[NotebookNode] = []
    # In an empty folder, no file of the user's can stand in for a module.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            executed = papermill.execute_notebook(
                notebook,
                None,
                dict(values),
                kernel_name="python3",
                language="python",
                progress_bar=False,
                start_timeout=300,
                kernel_manager_class=_own_kernel(folder, threads),
                on_cell_start=lambda cell, cell_index: started.append(cell),
            )
        except papermill.PapermillExecutionError as error:
            cause = f"{error.ename}: {error.evalue}"
            raise ChapterError(_describe(name, started, cause)) from error
        except DeadKernelError as error:
            cause = "Python stopped, as it does when memory runs out. Try --jobs 1."
            raise ChapterError(_describe(name, started, cause)) from error
    return [cell for cell in code_cells(executed) if not has_tag(cell, "injected-parameters")]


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
            await super().start_kernel(**options)

    return OwnKernel


def _describe(name: str, started: list[NotebookNode], cause: str) -> str:
    number = sum(not has_tag(cell, "injected-parameters") for cell in started)
    code = "".join(f"\n    {line}" for cell in started[-1:] for line in cell.source.splitlines())
    return f"notebooks/{name}.ipynb failed in cell {number}: {cause}{code}"
