"""``ctestlab assemble``"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ctestlab.cli._layout import layout_options
from ctestlab.cli._reading import passage_options

if TYPE_CHECKING:
    from ctestlab.study import ReadOptions


@click.command()
@click.argument("calibration", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--forms", type=click.IntRange(min=1), default=1, show_default=True, help="How many forms."
)
@click.option(
    "--passages", type=click.IntRange(min=1), default=5, show_default=True, help="In each form."
)
@click.option(
    "--cuts",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Measure best at these cuts, and give each raw score its band.",
)
@click.option(
    "--exclude",
    metavar="PASSAGE",
    multiple=True,
    help="Leave out this passage, and every other gapping of its text.",
)
@click.option(
    "--unpiloted",
    type=click.Path(exists=True, path_type=Path),
    metavar="PASSAGES",
    help="Try out some of these gapped passages. They do not count in the score tables.",
)
@click.option(
    "--new",
    type=click.IntRange(min=0),
    metavar="N",
    help="With --unpiloted: so many of each form's passages are new [default: 1].",
)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    required=True,
    help="A new or empty folder, or one whose earlier forms are to be replaced.",
)
@layout_options
@passage_options
def assemble(
    calibration: Path,
    forms: int,
    passages: int,
    cuts: Path | None,
    exclude: tuple[str, ...],
    unpiloted: Path | None,
    new: int | None,
    out: Path,
    length: str | None,
    wording: dict[str, Any],
    reading: "ReadOptions",
) -> None:
    """Make parallel forms from a calibration's passages.

    It writes forms.csv, and for each form a booklet, its key, a Moodle file and a table from raw
    scores to abilities. No source text is used twice, and each form runs from easy to hard.
    """
    from ctestlab import load
    from ctestlab.api.placement import earlier_forms
    from ctestlab.calibration.plan import check_conditions

    saved = load(calibration, length=length)
    check_conditions(saved.bank, reading.language)
    earlier_forms(out)  # refuses a wrong folder before the work is done
    made = saved.assemble(
        forms, passages, cuts=cuts, exclude=exclude, unpiloted=unpiloted, new=new, reading=reading
    )
    made.save(out, **wording)
    click.echo(made.summary(), err=True)
    click.echo(
        f"The booklets, keys, Moodle files, score tables and sheets for marks are in {out}.",
        err=True,
    )
