"""Arguments and options that several subcommands share."""

import os
from collections.abc import Callable
from pathlib import Path

import click
from click.core import ParameterSource

passages_argument = click.argument("passages", type=click.Path(exists=True, path_type=Path))


def _table_file(_context: click.Context, _option: click.Parameter, out: Path | None) -> Path | None:
    if out and out.suffix.lower() not in (".csv", ".xlsx"):
        raise click.BadParameter(f"{out} must end in .csv or .xlsx.")
    return out


table_option = click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_table_file,
    help="Write the table to FILE.csv or FILE.xlsx instead of standard output.",
)
cuts_option = click.option(
    "--cuts",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Cut scores, as `ctestlab cuts` writes them or typed by hand.",
)


def _language_code(_: click.Context, _option: click.Parameter, given: str | None) -> str | None:
    if given is None:
        return None
    from features.languages import get_language

    return get_language(given).code


language_option = click.option(
    "--language",
    metavar="en|de|fr|CODE",
    callback=_language_code,
    help="The passages' language [default: detected].",
)


def _export(context: click.Context, option: click.Parameter, value: str | None) -> None:
    """Set the option's variable while the command runs, so that chapters' kernels see it too."""
    if not value:
        return
    name = str(option.envvar)
    before = os.environ.get(name)
    os.environ[name] = value
    context.find_root().call_on_close(
        lambda: os.environ.pop(name) if before is None else os.environ.update({name: before})
    )
    if option.name == "device":
        from features.pretrained import device

        device()  # refuses an unusable one before any work is done


device_option = click.option(
    "--device",
    metavar="cpu|cuda",
    envvar="CTESTLAB_DEVICE",
    callback=_export,
    expose_value=False,
    help="Where encoders and fits run [default: a GPU if there is one].",
)
scheduler_option = click.option(
    "--scheduler",
    metavar="tcp://HOST:PORT",
    envvar="CTESTLAB_SCHEDULER",
    callback=_export,
    expose_value=False,
    help="Send long work to this Dask cluster instead of the local cores.",
)


def compute_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add ``--device`` and ``--scheduler``. The command gets no argument for them."""
    return device_option(scheduler_option(command))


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
