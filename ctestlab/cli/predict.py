"""``ctestlab predict``."""

from pathlib import Path

import click
from click.core import ParameterSource

from ctestlab.cli._options import compute_options, passages_argument, table_option


@click.command()
@passages_argument
@click.option(
    "--calibration",
    type=click.Path(exists=True, path_type=Path),
    help="Predict on the scale of a folder that `ctestlab calibrate` wrote.",
)
@click.option("--gaps", is_flag=True, help="Predict each gap's error rate and other answers.")
@click.option(
    "--ability",
    default=0.0,
    help="With --gaps: your learners' mean, in logits above a mostly B2 to C1 group.",
)
@click.option(
    "--first-language",
    default="de",
    show_default=True,
    help="With --gaps: the learners' first language, for finding cognates.",
)
@table_option
@compute_options
def predict(
    passages: Path,
    calibration: Path | None,
    gaps: bool,
    ability: float,
    first_language: str,
    out: Path | None,
) -> None:
    """Predict how hard passages or their gaps are, before anyone has taken them.

    PASSAGES is a passages file, a .txt file or a folder of them. Intervals cover 90%.
    """
    from ctestlab.study import read_passages
    from ctestlab.tables import write_table

    source = click.get_current_context().get_parameter_source
    if gaps and calibration:
        raise click.UsageError("--calibration is for whole passages. Leave it or --gaps out.")
    if not gaps and ParameterSource.COMMANDLINE in map(source, ("ability", "first_language")):
        raise click.UsageError("--ability and --first-language are for gaps. Add --gaps.")
    read = read_passages(passages)
    if gaps:
        from ctestlab.models.gaps import predict_gaps

        table = predict_gaps(read, ability, first_language)
        click.echo(
            f"These rates hold for learners {ability:+g} logits from those of the 2019 study, who "
            "were mostly B2 to C1. Use --ability for others.",
            err=True,
        )
    elif calibration:
        from ctestlab.calibration import jump_start

        table = jump_start(calibration, read)
    else:
        from ctestlab.models.passages import predict_passages

        table = predict_passages(read)
    write_table(table, out)
