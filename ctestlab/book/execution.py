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
            )
        except papermill.PapermillExecutionError as error:
            raise ChapterError(_describe(name, notebook, error)) from error
        except DeadKernelError as error:
            raise ChapterError(
                f"notebooks/{name}.ipynb: Python stopped without a message, as it does when "
                "memory runs out. Try --jobs 1 or smaller sizes."
            ) from error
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


def _describe(name: str, notebook: NotebookNode, error: papermill.PapermillExecutionError) -> str:
    # papermill's own index counts the cell that it injects.
    before = notebook.cells[: error.cell_index + 1]
    number = max(n for n, cell in enumerate(before, 1) if cell.source == error.source)
    code = "".join(f"\n    {line}" for line in error.source.splitlines())
    return f"notebooks/{name}.ipynb failed in cell {number}: {error.ename}: {error.evalue}{code}"
