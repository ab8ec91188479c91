"""Options that say who takes a test and what they see, for every command that predicts gaps."""

import click
from click.core import ParameterSource


def given(name: str) -> bool:
    """Say whether the user typed an option. If not, a calibration's value beats its default."""
    return click.get_current_context().get_parameter_source(name) != ParameterSource.DEFAULT


def _logits_or_level(_context: click.Context, _option: click.Parameter, given: str) -> float | str:
    from ctestlab.study import LEVELS

    if (level := given.strip().upper()) in LEVELS:
        return level
    try:
        return float(given)
    except ValueError:
        raise click.BadParameter(
            f"{given!r} is neither a number of logits, such as -0.5, nor a level from A1 to C2."
        ) from None


ability_option = click.option(
    "--ability",
    default="0",
    metavar="LOGITS|LEVEL",
    callback=_logits_or_level,
    help="Your learners' CEFR level, such as B1, or their mean in logits above a mostly B2 to C1 "
    "group (with --calibration, above its people).",
)
first_language_option = click.option(
    "--first-language",
    metavar="CODE",
    help="The learners' first language, for finding cognates [default: none, or the study's].",
)
length_option = click.option(
    "--length",
    type=click.Choice(["shown", "hidden"]),
    help="Whether takers see how many letters are missing [default: shown, or as calibrated].",
)
