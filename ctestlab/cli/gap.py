"""``ctestlab gap``."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ctestlab.cli._layout import layout_options
from ctestlab.cli._options import (
    ability_option,
    compute_options,
    first_language_option,
    given,
    passages_argument,
    table_option,
)
from ctestlab.cli._reading import passage_options

if TYPE_CHECKING:
    from ctestlab.study import ReadOptions


def _file_option(name: str, suffix: str, explanation: str) -> Callable:
    def check(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
        if path and path.suffix.lower() != suffix:
            raise click.BadParameter(f"{path} must end in {suffix}.")
        return path

    kind = click.Path(dir_okay=False, path_type=Path)
    return click.option(name, type=kind, callback=check, help=explanation)


def _words_option(name: str, explanation: str) -> Callable:
    def split(_context: click.Context, _option: click.Parameter, lists: list[str]) -> list[str]:
        return " ".join(lists).replace(",", " ").split()

    return click.option(name, multiple=True, metavar="WORD,...", callback=split, help=explanation)


@click.command()
@passages_argument
@click.option("--gaps", type=click.IntRange(min=1), help="Gaps in each passage.  [default: 20]")
@click.option(
    "--target",
    type=float,
    metavar="ERROR_RATE",
    help="Choose words and sizes of gaps for this mean error rate, such as 0.3.",
)
@ability_option
@first_language_option
@click.option(
    "--calibration",
    type=click.Path(path_type=Path),
    help="Give error rates for the people of a folder that `ctestlab calibrate` wrote, and "
    "difficulties on its scale.",
)
@click.option("--half-words", is_flag=True, help="Always show half the word, as is classical.")
@_words_option("--force", "Gap these words.")
@_words_option("--forbid", "Never gap these words.")
@click.option(
    "--booklet",
    type=click.IntRange(min=1),
    metavar="TEXTS",
    help="Choose so many of the passages, of rising difficulty.",
)
@click.option(
    "--parallel",
    type=click.IntRange(min=1),
    metavar="BOOKLETS",
    help="With --booklet: make so many booklets of equal difficulty.",
)
@table_option
@_file_option("--page", ".html", "Also write FILE.html to print, its key, and sheets for marks.")
@_file_option("--moodle", ".xml", "Also write FILE.xml for Moodle's question bank.")
@compute_options
@layout_options
@passage_options
def gap(
    passages: Path,
    gaps: int | None,
    target: float | None,
    ability: float | str,
    first_language: str | None,
    calibration: Path | None,
    half_words: bool,
    force: list[str],
    forbid: list[str],
    booklet: int | None,
    parallel: int | None,
    out: Path | None,
    page: Path | None,
    moodle: Path | None,
    length: str | None,
    wording: dict[str, Any],
    reading: "ReadOptions",
) -> None:
    """Turn texts into C-tests: standard ones, or ones of the difficulty that you want.

    PASSAGES is a passages file, a .txt file or a folder of them. A passage that has gaps keeps
    them, unless --gaps, --target, --half-words, --force or --forbid asks for new ones.
    """
    from ctestlab import load, pretrained
    from ctestlab.study.reading import read_passage_bank
    from ctestlab.tables import write_table
    from features.languages import commonest_language

    source = read_passage_bank(passages, reading)
    folder = passages.parent if passages.name == "passages.csv" else passages
    is_reprint = not (gaps or target or half_words or force or forbid or given("ability"))
    if not calibration and is_reprint and (folder / "calibration.json").exists():
        calibration = folder  # so that its passages are printed as they were given
    conditions = {
        "length": length,
        "first_language": first_language,
    }
    if calibration:
        scale = load(calibration, **conditions)
    else:
        texts = {id_: passage.text for id_, passage in source.passages.items()}
        scale = pretrained(reading.language or commonest_language(texts).code, **conditions)
    tests = scale.gap(
        source,
        gaps=gaps,
        target=target,
        ability=ability,
        half_words=half_words,
        force=force,
        forbid=forbid,
        booklet=booklet,
        parallel=parallel or 1,
        language=reading.language,
    )
    if out or page or moodle:
        tests.save(out, page=page, moodle=moodle, **wording)
    if out is None:
        write_table(tests.passages)
    click.echo(tests.summary(), err=True)
