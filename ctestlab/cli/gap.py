"""``ctestlab gap``."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ctestlab.cli._conditions import ability_option, first_language_option, given
from ctestlab.cli._layout import layout_options
from ctestlab.cli._options import compute_options, passages_argument, table_option
from ctestlab.cli._reading import passage_options

if TYPE_CHECKING:
    from ctestlab.authoring import CTest, Layout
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
@_file_option("--page", ".html", "Also write FILE.html to print, and its key FILE-key.html.")
@_file_option("--moodle", ".xml", "Also write FILE.xml for Moodle's question bank.")
@compute_options
@layout_options
@passage_options
def gap(
    passages: Path,
    gaps: int | None,
    target: float | None,
    ability: float | str,
    first_language: str,
    calibration: Path | None,
    half_words: bool,
    force: list[str],
    forbid: list[str],
    booklet: int | None,
    parallel: int | None,
    out: Path | None,
    page: Path | None,
    moodle: Path | None,
    layout: "Layout",
    reading: "ReadOptions",
) -> None:
    """Turn texts into C-tests: standard ones, or ones of the difficulty that you want.

    PASSAGES is a passages file, a .txt file or a folder of them. A passage that has gaps keeps
    them, unless --gaps, --target, --half-words, --force or --forbid asks for new ones.
    """
    if parallel and not booklet:
        raise click.UsageError("--parallel needs --booklet, the number of texts in each booklet.")

    from ctestlab import authoring
    from ctestlab.study import read_passages
    from ctestlab.tables import write_table

    saved = None
    if calibration:
        from ctestlab import load

        typed = first_language if given("first_language") else None
        saved = load(calibration, first_language=typed).bank
    conditions = layout.length, reading.language, saved
    order = authoring.Order(
        gaps, target, ability, first_language, half_words, force, forbid, *conditions
    )
    read = read_passages(passages, reading)
    if booklet:
        tests = authoring.make_booklets(read, booklet, parallel or 1, order)
    else:
        tests = authoring.make_ctests(read, order)
    authoring.save_ctests(tests, out, page, moodle, layout)
    if out is None:
        write_table(authoring.ctest_table(tests))
    for message in _messages(tests):
        click.echo(message, err=True)
    folder = passages.parent if passages.name == "passages.csv" else passages
    if not calibration and (folder / "calibration.json").exists():
        click.echo(
            f"These passages are a calibration's. Add --calibration {folder} to print them as "
            "they were given, with their measured error rates.",
            err=True,
        )


def _messages(tests: Mapping[str, "CTest"]) -> Iterator[str]:
    from ctestlab.authoring.booklets import booklet_means
    from ctestlab.authoring.notes import KEPT, whose_rates
    from ctestlab.authoring.prediction import is_piloted
    from ctestlab.study.findings import listed
    from features.languages import get_language

    order = next(iter(tests.values())).order
    if kept := [repr(id_) for id_, test in tests.items() if KEPT in test.notes]:
        yield f"The gaps that were marked in {listed(kept)} were kept."
    for passage_id, test in tests.items():
        yield from (f"Passage {passage_id!r}: {note}" for note in test.notes if note != KEPT)
    means = booklet_means(tests)
    for number in filter(None, means):
        yield f"Booklet {number} has an error rate of {means[number]:.3f}."
    if len(means) > 1 and not is_piloted({id_: test.passage for id_, test in tests.items()}, order):
        yield (
            "The booklets were compared by prediction only. Pilot their passages, then choose "
            "again with --calibration."
        )
    if order.calibration:
        yield whose_rates(order)
    elif get_language(order.language or "en").has_models:
        yield f"{whose_rates(order)} Use --ability, --length or --calibration for others."
    else:
        yield f"{whose_rates(order)} If the language was misjudged, give --language."
