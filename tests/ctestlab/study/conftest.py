import shutil
from pathlib import Path

import pytest

from ctestlab.errors import InputError
from ctestlab.study import ReadOptions, read_study

FORMATS = Path(__file__).with_name("formats")


class Sample:
    """A copy of one tool's export of the invented study, to change and read."""

    expected = (FORMATS / "expected-scores.csv").read_text("utf-8")

    def __init__(self, tool, folder):
        self.folder = shutil.copytree(FORMATS / tool, folder)
        self.encoding = "cp1252" if tool == "wide" else "utf-8"
        if tool in ("h5p", "dkpro"):
            shutil.copy(FORMATS / "clean" / "answers.csv", folder)

    def text(self, name="answers.csv"):
        return (self.folder / name).read_bytes().decode(self.encoding)

    def write(self, text, name="answers.csv", encoding=None):
        (self.folder / name).write_bytes(text.encode(encoding or self.encoding))
        return self

    def replace(self, old, new, name="answers.csv"):
        assert old in self.text(name)
        return self.write(self.text(name).replace(old, new), name)

    def append(self, rows, name="answers.csv"):
        return self.write(self.text(name) + rows, name)

    def read(self, **options):
        return read_study(self.folder, ReadOptions(**options))

    def scores(self, **options):
        return self.read(**options).scores().to_csv(index=False, lineterminator="\n")

    def notes(self, **options):
        return "\n".join(self.read(**options).notes)

    def faults(self, **options):
        with pytest.raises(InputError) as caught:
            self.read(**options)
        return str(caught.value)


@pytest.fixture
def sample(tmp_path):
    return lambda tool: Sample(tool, tmp_path / f"{tool}{len(list(tmp_path.iterdir()))}")
