"""The folder of a set of forms: written whole or not at all, and only if it is ours."""

import re
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from ctestlab.authoring import Booklet, Layout, save_booklets
from ctestlab.errors import InputError
from ctestlab.folders import recover, replace_contents
from ctestlab.placement.assembly import Forms
from ctestlab.placement.bands import band_table
from ctestlab.study.findings import listed
from ctestlab.tables import write_table

# A user's files may have the same names as ours, so each is also known by how it begins.
_BEGINNINGS = {
    "forms.csv": "form,position,passage_id,source_id,",
    "passages.csv": "passage_id,source_id,form,text",
    "bands.csv": "form,band,lowest,highest,",
}
_OF_A_FORM = re.compile(r"form-\d+(\.html|\.xml|-key\.html|-scores\.csv)")
_LITTER = (".", "Thumbs.db", "desktop.ini")
_REMEDY = "Nothing was changed. Give --out a new or empty folder."


def save_forms(forms: Forms, out: str | Path, layout: Layout | None = None) -> None:
    """Write ``forms.csv``, and each form's booklet, key, Moodle file and score table.

    The language and whether the length is shown are the calibration's. Earlier forms in the
    folder are replaced, and the user's other files beside them stay.
    """
    calibration, out = forms.calibration, Path(out)
    given = calibration.conditions
    layout = (layout or Layout()).for_test(given.length, given.language, given.marking)
    texts = [forms.passages[id_].marked() for id_ in forms.table["passage_id"]]
    tables = {
        "forms.csv": forms.table,
        "passages.csv": forms.table[["passage_id", "source_id", "form"]].assign(text=texts),
    }
    if forms.cuts is not None:
        tables["bands.csv"] = band_table(forms.scores, forms.cuts)
    with tempfile.TemporaryDirectory(prefix="ctestlab-") as scratch:
        for number, scores in forms.scores.groupby("form"):
            tables[f"form-{number}-scores.csv"] = scores.drop(columns="form")
            page, moodle = (Path(scratch, f"form-{number}.{kind}") for kind in ("html", "xml"))
            save_booklets([_booklet(forms, number, scores)], layout, page, moodle)
        for name, table in tables.items():
            write_table(table, Path(scratch, name))
        replace_contents(out, Path(scratch), remove=earlier_forms(out))


def earlier_forms(out: Path) -> list[str]:
    """Name the files that new forms replace. Refuse a folder that is not empty and has none."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is not a folder. {_REMEDY}")
    recover(out)
    names = sorted(entry.name for entry in out.glob("*") if not entry.name.startswith(_LITTER))
    if names and "forms.csv" not in names:
        raise InputError(f"{out} holds {names[0]} but no earlier forms. {_REMEDY}")
    ours = [name for name in names if name in _BEGINNINGS or _OF_A_FORM.fullmatch(name)]
    for name in ours:
        path, beginning = out / name, _BEGINNINGS.get(name, "").encode()
        if not (path.is_file() and path.read_bytes().replace(b'"', b"").startswith(beginning)):
            raise InputError(f"{path} was not written by `ctestlab assemble`. {_REMEDY}")
    return ours


def _booklet(forms: Forms, number: int, scores: pd.DataFrame) -> Booklet:
    ids = forms.table["passage_id"][forms.table["form"] == number]
    known, rates, notes, unscored = forms.calibration.gap_table["error_rate"], {}, {}, {}
    for id_ in ids:
        gaps = range(1, len(forms.passages[id_].gaps) + 1)
        own = known.reindex(pd.MultiIndex.from_product([[id_], gaps])).to_numpy()
        unscored[id_] = np.array(gaps)[np.isnan(own)].tolist()
        if np.isnan(own).all():
            notes[id_] = ["This text is being tried out. Leave its marks out of the raw score."]
        elif np.isnan(own).any():
            dropped = listed([f"gap {n}" for n in np.array(gaps)[np.isnan(own)]], len(gaps))
            notes[id_] = [f"Leave {dropped} out of the raw score, as in the calibration."]
        elif id_ not in forms.calibration.by_totals:
            rates[id_] = own.tolist()
    remark = "Error rates are the calibration's. "
    remark += f"The raw score runs from 0 to {scores['correct'].max()}"
    noted = [f"text {place}" for place, id_ in enumerate(ids, start=1) if id_ in notes]
    remark += f", as not all gaps count: see the note under {listed(noted)}." if notes else "."
    if forms.cuts is not None:
        remark += "".join(
            f" {band}: {lowest} to {highest}" + (f" (borderline: {close})." if close else ".")
            for _, band, lowest, highest, close in band_table(scores, forms.cuts).to_numpy()
        )
    alone = forms.table["form"].max() == 1
    passages = {id_: forms.passages[id_] for id_ in ids}
    return Booklet(passages, None if alone else number, rates, notes, remark, unscored)
