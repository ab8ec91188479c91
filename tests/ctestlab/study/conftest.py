import csv
import shutil
from pathlib import Path

import pytest

from ctestlab.errors import InputError
from ctestlab.study import read_study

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
        return read_study(self.folder, **options)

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


class Sitting:
    """Five passages of ten gaps, each with endings of its own, and tables of answers to them."""

    ids = ("garden", "ferry", "sleep", "market", "choir")

    def __init__(self, folder):
        self.folder = folder
        rows = [[id_, self.text(id_)] for id_ in self.ids]
        self.write([["passage_id", "text"], *rows], "passages.csv")

    def key(self, id_, right=10, rest=""):
        """Return a person's ten answers: so many right ones, and then the rest."""
        return [id_[:2] + letter for letter in "abcdefghij"][:right] + [rest] * (10 - right)

    def text(self, id_):
        return " ".join(f"zo[{end}]" for end in self.key(id_))

    def cell(self, id_, right=10, rest=""):
        return "; ".join(f"part {n}: {a}" for n, a in enumerate(self.key(id_, right, rest), 1))

    def write(self, rows, name="answers.csv"):
        with (self.folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        return self

    def moodle(self, headings, rows, state="Finished"):
        people = ([f"s{n}", state, *row] for n, row in enumerate(rows))
        return self.write([["ID number", "State", *headings], *people])

    def wide(self, rows):
        """Each row says how many answers to each passage are right; the others are blank."""
        headings = [f"{id_}_{gap}" for id_ in self.ids for gap in range(1, 11)]
        people = (
            [f"s{n}", *(a for pair in zip(self.ids, row, strict=True) for a in self.key(*pair))]
            for n, row in enumerate(rows)
        )
        return self.write([["person_id", *headings], *people])

    def read(self, **options):
        return read_study(self.folder, **options)

    def totals(self, person, **options):
        scores = self.read(**options).scores().set_index("person_id")
        return tuple(scores.loc[[person], ["correct", "gaps"]].sum())

    def scores(self, person):
        scores = self.read().scores().query("person_id == @person")
        return dict(zip(scores["passage_id"], scores["correct"], strict=True))

    faults = Sample.faults


@pytest.fixture
def sitting(tmp_path):
    return Sitting(tmp_path)


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.filterwarnings("ignore::ctestlab.study.StudyWarning"))
