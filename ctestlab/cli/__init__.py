"""The ``ctestlab`` command. Each module here is one subcommand, named like it.

A subcommand imports its work inside the function, so that ``--help`` stays quick.
"""

import atexit
import copy
import gc
import importlib
import pkgutil
import warnings
from typing import Any

import click

from ctestlab.cli._protecting import with_inputs_protected
from ctestlab.errors import InputError
from features.errors import ModelUnavailableError, SettingError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(__path__) if module.name[0] != "_"]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command = copy.copy(getattr(importlib.import_module(f"{__name__}.{cmd_name}"), cmd_name))
        command.callback = with_inputs_protected(command.callback)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = _show_warning
                return super().invoke(ctx)
        except (InputError, ModelUnavailableError, SettingError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    click.echo(f"Warning: {message}", err=True)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ctestlab")
def main() -> None:
    """Estimate how hard a C-test is: from its text, then from people's answers."""
    gc.set_threshold(100_000)  # saves seconds while the large libraries are imported
    atexit.register(gc.freeze)  # and as many in a last search for garbage
