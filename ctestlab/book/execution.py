"""Execute notebooks with papermill, on a kernel of the running environment."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from typing import Any, Self

import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode, v4

from ctestlab.book.sources import PACKAGES, code_cells, has_tag
from ctestlab.errors import InputError
from features.cache import cache_dir

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_PATIENCE_SECONDS = 300  # a busy machine can be slow to start a kernel, or to pass on an output
# Collecting garbage less often saves a second while the large libraries are imported.
_FEWER_COLLECTIONS = "--IPKernelApp.exec_lines=__import__('gc').set_threshold(20_000)"
# Run after the last cell, in a namespace of its own. The next chapter imports our modules afresh.
_REPORT_AND_FORGET = f"""
import gc, json, sys
modules = [name for name in sys.modules if name.partition(".")[0] in {PACKAGES}]
read = sorted(getattr(sys.modules.get("ctestlab.datasets.registry"), "READ", []))
print(json.dumps({{"modules": modules, "datasets": read}}))
for name in modules:
    del sys.modules[name]
sys.modules["IPython"].get_ipython().reset(new_session=False)
gc.collect()
"""


class ChapterError(InputError):
    """A chapter failed. Each fault names the notebook, the cell and the cause."""


class MissingDataError(ChapterError):
    """A chapter failed because a public data set could not be had."""


class Kernel:
    """A Python that runs chapters in turn, and so imports torch and the other libraries only once.

    It starts with its first chapter, and again after one has failed.
    """

    def __init__(self, threads: int = 1) -> None:
        # In an empty folder, no file of the user's can stand in for a module.
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._threads = threads
        self._manager: _Manager | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._folder.cleanup()

    @property
    def manager(self) -> "_Manager":
        """What papermill runs a notebook on."""
        self._manager = self._manager or _Manager(self._folder.name, self._threads)
        return self._manager

    def stop(self) -> None:
        """End the process, if there is one."""
        manager, self._manager = self._manager, None
        if manager and manager.has_kernel:
            run_sync(manager.shutdown_kernel)(now=True)


class _Manager(AsyncKernelManager):
    def __init__(self, folder: str, threads: int) -> None:
        # With no folder to search, "python3" can only mean the Python that runs this.
        specs = KernelSpecManager(kernel_dirs=[])
        super().__init__(kernel_name="python3", kernel_spec_manager=specs)
        environment = (
            dict.fromkeys(_THREAD_LIMITS, str(threads))
            | dict(os.environ)
            | {"IPYTHONDIR": str(cache_dir() / "ipython")}  # none of the user's start-up files
        )
        self._options = {"cwd": folder, "env": environment, "stderr": subprocess.DEVNULL}
        self._clients: list[Any] = []

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        options["extra_arguments"] = [*options.get("extra_arguments", []), _FEWER_COLLECTIONS]
        await super().start_kernel(**options | self._options)

    def client(self, **options: Any) -> Any:
        self._clients.append(super().client(**options))
        return self._clients[-1]

    def hang_up(self) -> None:
        """Close the clients, which papermill leaves open on a kernel that is not its own."""
        while self._clients:
            self._clients.pop().stop_channels()


def execute(
    name: str, notebook: NotebookNode, values: Mapping[str, Any], kernel: Kernel
) -> dict[str, Any]:
    """Run the notebook with these parameter values.

    Returns the ``outputs`` of each code cell, and the names of our ``modules`` that it imported
    and of the public ``datasets`` that it read.
    """
    started: list[NotebookNode] = []
    last = v4.new_code_cell(f"exec({_REPORT_AND_FORGET!r}, {{}})")
    manager, executed = kernel.manager, None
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
            km=manager,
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
    finally:
        manager.hang_up()
        if executed is None:
            kernel.stop()
    *cells, last = (c for c in code_cells(executed) if not has_tag(c, "injected-parameters"))
    used = "".join(output.text for output in last.outputs if output.get("name") == "stdout")
    return {"outputs": [cell.outputs for cell in cells], **json.loads(used)}


def _describe(name: str, started: list[NotebookNode], cause: str) -> str:
    number = sum(not has_tag(cell, "injected-parameters") for cell in started)
    code = "".join(f"\n    {line}" for cell in started[-1:] for line in cell.source.splitlines())
    return f"notebooks/{name}.ipynb failed in cell {number}: {cause}{code}"
