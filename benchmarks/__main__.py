"""Run the benchmarks, and put each part's figures under its heading in docs/benchmarks.md."""

import os
import platform
import re
import textwrap
from collections.abc import Callable
from datetime import date
from importlib import import_module
from pathlib import Path

import click

from benchmarks import commands
from benchmarks.measuring import BenchmarkError

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"


def _report(module: str) -> Callable[[], str]:
    return lambda: import_module(f"benchmarks.{module}").report()


PARTS: dict[str, tuple[str, Callable[[], str]]] = {
    "fit": ("One fit at the paper's size", _report("fit")),
    "2pl": ("The 2PL with free abilities", _report("two_pl")),
    "formula": ("Explanatory models", _report("formula")),
    "rates": ("Lexico-grammatical rates", _report("rates")),
    "vectors": ("Passage vectors", _report("vectors")),
    "scale": ("Ten times the paper's size", _report("scale")),
    "reading": ("Reading a large study", _report("reading")),
    "placement": ("Parallel forms and adaptive steps", _report("placement")),
    "startup": ("Quick commands", commands.startup_report),
    "gap-features": ("Gap features and the editor", _report("gap_features")),
    "gap": ("Gapping German and English", commands.gap_report),
    "sample-book": ("The sample book", lambda: commands.book_report("sample", 150)),
    "public-book": ("The public book", lambda: commands.book_report("public", 480, 60)),
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts: tuple[str, ...]) -> None:
    """Measure these parts, or all but the books. The other sections of the page stay."""
    failed = []
    for name in parts or [name for name in PARTS if not name.endswith("-book")]:
        title, report = PARTS[name]
        click.echo(f"## {title}\n")
        try:
            section = _wrapped(f"{report()}\n\n{_machine()}")
        except BenchmarkError as error:
            click.echo(f"Not measured. {error}\n", err=True)
            failed.append(name)
            continue
        click.echo(f"{section}\n")
        PAGE.write_text(with_section(PAGE.read_text("utf-8"), title, section), "utf-8")
    if failed:
        raise click.ClickException(f"The page keeps its earlier figures for: {', '.join(failed)}.")


def with_section(page: str, title: str, section: str) -> str:
    """Replace the section of this title, or add it at the end."""
    new = f"## {title}\n\n{section}\n\n"
    old = re.compile(rf"^## {re.escape(title)}\n.*?(?=^## |\Z)", re.MULTILINE | re.DOTALL)
    page = old.sub(lambda _: new, page) if old.search(page) else f"{page.rstrip()}\n\n{new}"
    return page.rstrip() + "\n"


def _wrapped(section: str) -> str:
    return "\n\n".join(
        block if block.startswith("|") else textwrap.fill(block, 100, break_on_hyphens=False)
        for block in section.split("\n\n")
    )


def _machine() -> str:
    import joblib
    import torch

    from features.pretrained import device

    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 1e9
    return (
        f"Measured on {date.today()}: {named[1] if named else platform.machine()}, "
        f"{joblib.cpu_count()} cores, {memory:.0f} GB, load {os.getloadavg()[1]:.1f}; "
        f"Python {platform.python_version()}, torch {torch.__version__}, device {device()}, "
        f"threads {torch.get_num_threads()}."
    )


if __name__ == "__main__":
    main()
