"""A chapter's sentences, as Markdown outputs with rounded numbers, which is what nbval compares."""

import re
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

from IPython.display import display
from matplotlib import rcParams

from ctestlab import __version__
from ctestlab.chapter.checksums import data_checksums, digest
from ctestlab.datasets.registry import READ
from ctestlab.figures import THEME
from ctestlab.formatting import escape, format_value

_MATHEMATICS_OR_NAME = re.compile(r"\$\$.*?\$\$|\$.*?\$|\{(\w+)\}", re.DOTALL)


@dataclass
class _Run:
    study: str = "sample"
    seed: int | None = None
    folder: Path | None = None
    values: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # names, by caption


_run = _Run()


def set_up(chapter: str, study: str, seed: int | None, save_to: str = "") -> None:
    """Take the chapter's parameters. With ``save_to``, each figure is also saved as PDF and each
    table as CSV, in the folder ``save_to/chapter``."""
    global _run
    rcParams.update(THEME)
    _run = _Run(study, seed, Path(save_to, chapter) if save_to else None)


def begin(data: str, kind: str) -> None:
    """Open a chapter by naming the data that it runs on; ``kind`` is `Study.kind`."""
    if kind == "sample":
        data += " The sample shows that the code runs and is evidence of nothing."
    _show(f"> **Data.** {escape(data)}")


def keep(**values: object) -> None:
    """Keep values for `say`. Floats get two decimals and integers a thousands separator; pass
    text for anything else. Text stays text, whatever marks it holds."""
    _run.values |= {name: escape(format_value(value)) for name, value in values.items()}


def say(markdown: str, /, **values: object) -> None:
    """Show prose in which ``{name}`` stands for one of these values, or one that was kept."""
    keep(**values)

    def filled(found: re.Match[str]) -> str:
        return _run.values[found[1]] if found[1] else found[0]

    _show(_MATHEMATICS_OR_NAME.sub(filled, textwrap.dedent(markdown).strip()))


def note(text: str) -> None:
    """Show a remark that depends on the data, such as what a section would need."""
    _show(f"> {escape(text)}")


def may_quote(kind: str, show_solutions: bool) -> bool:
    """Say whether texts, keys, typed answers and names of this ``kind`` of data may be shown.

    A user's own test may be in use, so it is shown only on request. Either way the page says so.
    """
    if kind != "own":
        return True
    if show_solutions:
        _show("> **What follows gives away the test's solutions, or names. Do not publish it.**")
    else:
        _show("> Your test's texts, solutions and names are left out. `show_solutions` adds them.")
    return show_solutions


def end() -> None:
    """Close a chapter with the version, the seed and the checksums of the data that it read."""
    sets = data_checksums(_run.study, READ)
    hashes = ", ".join(
        f"{name} `{digest(sorted(own.values()))[:12]}`" for name, own in sets.items()
    )
    seed = "Nothing in it is drawn at random." if _run.seed is None else f"Seed: {_run.seed}."
    _show(f"> *Made with ctestlab {__version__}. {seed} Checksums of the data:* {hashes}")


def saved_as(caption: str, suffix: str) -> Path | None:
    """Return the file for a figure or table, named after its caption, if files were asked for."""
    if _run.folder is None:
        return None
    words = "-".join(re.findall(r"[a-z0-9]+", caption.lower()))[:60].strip("-")
    name = _run.files.setdefault(caption, f"{len(_run.files) + 1:02}-{words}")
    _run.folder.mkdir(parents=True, exist_ok=True)
    return _run.folder / f"{name}{suffix}"


def _show(markdown: str) -> None:
    display({"text/markdown": markdown}, raw=True)
