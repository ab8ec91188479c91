import os
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from ctestlab.cli import main
from ctestlab.cli._options import compute_options


def test_options_override_the_environment_while_the_command_runs(monkeypatch):
    @click.command()
    @compute_options
    def show():
        click.echo(f"{os.environ['CTESTLAB_DEVICE']} {os.environ['CTESTLAB_SCHEDULER']}")

    monkeypatch.setenv("CTESTLAB_DEVICE", "cuda")
    monkeypatch.delenv("CTESTLAB_SCHEDULER", raising=False)
    result = CliRunner().invoke(show, ["--device", "cpu", "--scheduler", "address"])
    assert result.output == "cpu address\n"
    assert os.environ["CTESTLAB_DEVICE"] == "cuda"
    assert "CTESTLAB_SCHEDULER" not in os.environ


@pytest.mark.parametrize("command", ["book", "calibrate", "gap", "predict"])
def test_an_unusable_device_is_refused_before_any_work(command):
    result = CliRunner().invoke(main, [command, "--device", "gpu"])
    assert result.exit_code == 2
    assert "'gpu' cannot be used" in result.stderr
    assert os.environ.get("CTESTLAB_DEVICE") != "gpu"


def test_help_imports_nothing_heavy():
    code = (
        "import sys; from ctestlab.cli import main; main(['--help'], standalone_mode=False);"
        "sys.exit(' '.join({'torch', 'spacy', 'pandas'} & set(sys.modules)) or None)"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
