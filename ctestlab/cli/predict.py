"""``ctestlab predict``."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ctestlab.cli._options import (
    ability_option,
    compute_options,
    first_language_option,
    given,
    length_option,
    passages_argument,
    table_option,
)
from ctestlab.cli._reading import passage_options

if TYPE_CHECKING:
    from ctestlab.study import ReadOptions


@click.command()
@passages_argument
@click.option(
    "--calibration",
    type=click.Path(path_type=Path),
    help="Predict for the people and the scale of a folder that `ctestlab calibrate` wrote.",
)
@click.option("--gaps", is_flag=True, help="Predict each gap's error rate and other answers.")
@click.option("--explain", is_flag=True, help="Give each gap's reasons too. It implies --gaps.")
@ability_option
@first_language_option
@length_option
@table_option
@compute_options
@passage_options
def predict(
    passages: Path,
    calibration: Path | None,
    gaps: bool,
    explain: bool,
    ability: float | str,
    first_language: str | None,
    length: str | None,
    out: Path | None,
    reading: "ReadOptions",
) -> None:
    """Predict how hard passages or their gaps are, before anyone has taken them.

    PASSAGES is a passages file, a .txt file or a folder of them. Intervals cover 90%.
    """
    from ctestlab import load, pretrained, read_passages
    from ctestlab.tables import write_table
    from features.languages import common_language

    gaps = gaps or explain
    if not gaps and (given("ability") or first_language):
        raise click.UsageError("--ability and --first-language are for gaps. Add --gaps.")
    read = read_passages(passages, reading)
    conditions = {
        "length": length,
        "first_language": first_language,
    }
    language = reading.language
    if calibration:
        model = load(calibration, **conditions)
    else:
        language = common_language({id_: own.text for id_, own in read.items()}, language).code
        model = pretrained(language, **conditions)
    if gaps:
        table = (model.explain if explain else model.predict_gaps)(read, ability, language=language)
    else:
        table = model.predict_passages(read, language=language)
    if gaps and not calibration:
        click.echo(_for_whom(ability, length or "shown"), err=True)
    elif length and not calibration:
        click.echo("--length changes only what --gaps or --calibration predicts.", err=True)
    write_table(table, out)


def _for_whom(ability: float | str, length: str) -> str:
    learners = f"at {ability}"
    if not isinstance(ability, str):
        learners = f"{ability:+g} logits from those of the 2019 study, who were mostly B2 to C1"
    return (
        f"These rates hold for learners {learners}, with the number of missing letters {length}. "
        "Use --ability, --length or --calibration for others."
    )
