"""What a calibration makes for a placement test: cuts, parallel forms and course lists."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from ctestlab.calibration import model
from ctestlab.errors import InputError
from ctestlab.folders import recover, replace_contents
from ctestlab.placement import band_table
from ctestlab.placement.forms import Assembly
from ctestlab.report import bands, notes, printing
from ctestlab.report.booklet import Layout
from ctestlab.report.moodle import moodle_xml
from ctestlab.report.rendering import card
from ctestlab.study.findings import counted
from ctestlab.tables import write_table, write_workbook

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A user's files may have the same names as ours, so each is also known by how it begins.
_BEGINNINGS = {
    "forms.csv": "form,position,passage_id,source_id,",
    "passages.csv": "passage_id,source_id,form,text",
    "bands.csv": "form,band,lowest,highest,",
}
_OF_A_FORM = re.compile(r"form-\d+(\.html|\.xml|-key\.html|-scores\.csv)")
_LITTER = (".", "Thumbs.db", "desktop.ini")
_REMEDY = "Nothing was changed. Give --out a new or empty folder."


class Cuts(pd.DataFrame):
    """The DataFrame of `Calibration.cuts`. Whatever is made from it is a plain one."""

    _metadata: ClassVar[list[str]] = ["_ability", "_known"]
    _ability: pd.Series
    _known: pd.Series

    @classmethod
    def of(cls, table: pd.DataFrame, ability: pd.Series, shares: pd.DataFrame) -> "Cuts":
        """Keep the people from whom the cuts were set, with their shares in the bands."""
        cuts, known = cls(table), shares.idxmax(axis=1)
        cuts._ability, cuts._known = ability[known.index], known
        return cuts

    def save(self, path: str | Path) -> None:
        """Write a ``.csv`` or ``.xlsx`` file, which ``cuts=`` and ``--cuts`` read."""
        write_table(self, Path(path))

    def plot_groups(self) -> "Figure":
        """Draw the people of each known band across the cuts and their 90% intervals."""
        from ctestlab.report.figures import bands_on_scale

        return bands_on_scale(self._ability, self._known, self).figure

    def _repr_html_(self) -> str:
        meaning = "A band begins at lower, in logits. low and high are that cut's 90% interval."
        return card(f"Cuts: {counted(len(self), 'band')}", [meaning], self, len(self))


@dataclass(frozen=True, eq=False, repr=False)
class Placement:
    """``people`` in their bands, as `Calibration.score` gives them with these ``cuts``."""

    people: pd.DataFrame
    cuts: pd.DataFrame
    bank: model.Bank

    def summary(self) -> str:
        """Say how many each band gets, how many are borderline, and what would halve that."""
        return " ".join(self._summary())

    def save(self, path: str | Path) -> None:
        """Write an ``.xlsx`` workbook with a sheet for each course, rounded and in plain words."""
        if Path(path).suffix.lower() != ".xlsx":
            raise InputError(f"{path}: course lists are a workbook. End the name in .xlsx.")
        write_workbook(bands.course_lists(self.people, self.cuts, self._summary()), Path(path))

    def plot_bands(self) -> "Figure":
        """Draw each band's people across the cuts."""
        from ctestlab.report.figures import bands_on_scale

        return bands_on_scale(self.people["ability"], self.people["band"], self.cuts).figure

    def __repr__(self) -> str:
        return f"<{self._title}>"

    def _repr_html_(self) -> str:
        return card(self._title, [self.summary()], self.people)

    @property
    def _title(self) -> str:
        people = counted(len(self.people), "person", "people")
        return f"Placement: {people} in {counted(len(self.cuts), 'band')}"

    def _summary(self) -> list[str]:
        return list(bands.placement_summary(self.people, self.cuts, self.bank))


class Forms(Assembly):
    """Parallel forms. ``table`` lists their passages, and ``scores`` every raw score's ability."""

    @property
    def bands(self) -> pd.DataFrame:
        """Each form's ``lowest``, ``highest`` and ``borderline`` raw scores in each ``band``."""
        if self.cuts is None:
            raise InputError("These forms have no bands. Assemble them with cuts.")
        return band_table(self.scores, self.cuts)

    def summary(self) -> str:
        """Name each form's passages, and say how precise and how parallel the forms are."""
        return "\n".join(notes.forms_summary(self))

    def save(self, folder: str | Path, **wording: Any) -> None:
        """Write the booklets, keys, Moodle files, score tables and sheets for marks, or nothing.

        Earlier forms in the folder are replaced, and other files beside them stay. ``wording`` is
        your own ``title``, ``instructions``, ``example`` or ``minutes``.
        """
        layout, booklets = Layout.of(self.bank, **wording), notes.booklets_of_forms(self)
        texts = [self.passages[id_].marked() for id_ in self.table["passage_id"]]
        passages = self.table[["passage_id", "source_id", "form"]].assign(text=texts)
        tables = {"forms.csv": self.table, "passages.csv": passages}
        tables |= {} if self.cuts is None else {"bands.csv": self.bands}
        files = printing.mark_sheets(booklets, layout)
        for booklet, (number, scores) in zip(booklets, self.scores.groupby("form"), strict=True):
            name = f"form-{number}"
            tables[f"{name}-scores.csv"] = scores.drop(columns="form")
            files[f"{name}.html"], files[f"{name}-key.html"] = printing.pages([booklet], layout)
            files[f"{name}.xml"] = moodle_xml([booklet], layout)
        with tempfile.TemporaryDirectory(prefix="ctestlab-") as scratch:
            for name, table in tables.items():
                write_table(table, Path(scratch, name))
            for name, content in files.items():
                Path(scratch, name).write_bytes(content)
            replace_contents(Path(folder), Path(scratch), remove=earlier_forms(Path(folder)))

    def plot_errors(self) -> "Figure":
        """Draw each form's standard error along the scale, across any cuts."""
        from ctestlab.report.figures import form_errors

        return form_errors(self.scores, self.cuts).figure

    def __repr__(self) -> str:
        return f"<{self._title}>"

    def _repr_html_(self) -> str:
        return card(self._title, notes.forms_summary(self), self.table, 30)

    @property
    def _title(self) -> str:
        forms, passages = self.table[["form", "position"]].max()
        return f"Forms: {forms} with {counted(passages, 'passage')} each"


def earlier_forms(out: Path) -> list[str]:
    """Name the files that new forms replace. Refuse a folder that is not empty and has none."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is not a folder. {_REMEDY}")
    recover(out)
    names = sorted(entry.name for entry in out.glob("*") if not entry.name.startswith(_LITTER))
    if names and "forms.csv" not in names:
        raise InputError(f"{out} holds {names[0]} but no earlier forms. {_REMEDY}")
    printing.refuse_typed_marks(out / name for name in printing.MARK_SHEETS)
    ours = [name for name in names if name in _BEGINNINGS or _OF_A_FORM.fullmatch(name)]
    for name in ours:
        path, beginning = out / name, _BEGINNINGS.get(name, "").encode()
        if not (path.is_file() and path.read_bytes().replace(b'"', b"").startswith(beginning)):
            raise InputError(f"{path} was not written by `ctestlab assemble`. {_REMEDY}")
    return ours
