"""From a study's files to the report, the workbook, the tables and the saved calibration."""

import shutil
from collections.abc import Collection
from itertools import count
from pathlib import Path

import pandas as pd

from ctestlab.calibration.analysis import analyse
from ctestlab.calibration.checks.shifts import WHOLE_PASSAGE
from ctestlab.calibration.folder import check_writable, writing
from ctestlab.calibration.model import Calibration
from ctestlab.calibration.placing import with_cuts
from ctestlab.calibration.plan import Plan
from ctestlab.calibration.results import Results
from ctestlab.calibration.storage import FILE_NAME, load_calibration, save_calibration
from ctestlab.calibration.verdict import item_verdict, measurement_verdict, remarks
from ctestlab.study import ReadOptions, Study, read_study
from ctestlab.tables import SHEET_ROWS, write_table, write_workbook


def calibrate(
    study: Study | str | Path,
    out: str | Path,
    reading: ReadOptions | None = None,
    *,
    anchor: str | Path | None = None,
    release: Collection[str] = (),
    equal_groups: bool = False,
    text: bool = True,
    update: bool = False,
    not_reached: str = "wrong",
    length: str | None = None,
    first_language: str | None = None,
    marking: str | None = None,
    cuts: str | Path | None = None,
) -> Results:
    """Calibrate a study, write everything to the folder ``out``, and return the results.

    Args:
        reading: overrides for the reader's guesses, if ``study`` is a path.
        anchor: the folder of an earlier calibration, whose scale and passages' values are kept.
            If it is ``out`` too, its files are kept in ``earlier-1``, ``earlier-2`` and so on.
        release: ids of the anchor's passages that are to be estimated afresh.
        equal_groups: booklets were handed out at random, so their takers are equally able.
        text: use the text models, if the passages are in English, German or French.
        update: keep the anchor's scale, but let these answers sharpen its estimates.
        not_reached: whether the gaps after someone has stopped calibrate as ``wrong`` or
            ``missing``. In people's scores they are always wrong.
        length: whether takers saw the number of missing letters: ``shown`` or ``hidden``.
        first_language: the people's, as a code such as ``es``, for finding cognates.
        marking: ``strict``, or ``lenient`` toward accents. Like the two before it, it is the
            anchor's by default, or else ``strict`` (``shown``, ``de``).
        cuts: a file of cut scores, by which each person gets a band.
    """
    check_writable(Path(out))
    earlier = None if anchor is None else load_calibration(anchor)
    if not isinstance(study, Study):
        study = read_study(study, options=reading, passages=earlier.passages if earlier else None)
    plan = Plan(
        earlier, release, equal_groups, text, update, not_reached, length, first_language, marking
    )
    results = analyse(study, plan)
    results = with_cuts(results, cuts) if cuts else results
    sheets = _sheets(results) | {"people": study.annotated(results.people)}
    with writing(Path(out)) as folder:
        save_calibration(results.calibration, folder)
        scored = results.people.drop(columns=["booklet", "group", "given_cefr"])
        write_table(study.annotated(scored), folder / "people.csv")
        write_table(sheets["passages"], folder / "passages.csv")
        write_table(sheets["gaps"], folder / "gaps.csv")
        fitting = {name: table.head(SHEET_ROWS) for name, table in sheets.items()}
        write_workbook(fitting, folder / "results.xlsx")
        (folder / "report.html").write_text(_report(results), encoding="utf-8")
        if anchor and Path(anchor).resolve() in (
            Path(out).resolve(),
            Path(out).resolve() / FILE_NAME,
        ):
            _keep_earlier(Path(out), folder)
    return results


def _keep_earlier(out: Path, folder: Path) -> None:
    """Copy what is about to be replaced: it holds the earlier people's results."""
    names = [file.name for file in folder.iterdir() if (out / file.name).is_file()]
    kept = folder / next(name for n in count(1) if not (out / (name := f"earlier-{n}")).exists())
    kept.mkdir()
    for name in names:
        shutil.copy2(out / name, kept)


def _sheets(results: Results) -> dict[str, pd.DataFrame]:
    summary, calibration = results.summary, results.calibration
    findings = [
        ("people", summary.people_note),
        ("measurement", measurement_verdict(results)),
        ("passages and gaps", item_verdict(results)),
        *(("remark", remark) for remark in remarks(results)),
        *(("caution", warning) for warning in summary.warnings),
        *([("levels", "Levels are rough guides and no certificate.")] if calibration.text else []),
        ("reliability", summary.alpha),
        ("reliability, low (90%)", summary.alpha_low),
        ("reliability, high (90%)", summary.alpha_high),
        ("mean ability", summary.mean),
        ("SD of true abilities", summary.sd),
        ("correlation with outside scores", summary.outside),
        *(("how the files were read", note) for note in summary.reading),
    ]
    sheets = {"summary": pd.DataFrame(findings, columns=["topic", "finding"]), **results.tables()}
    sheets = {name: table for name, table in sheets.items() if len(table.columns)}
    sheets["passages"] = _as_bank(results.passages, calibration)
    sheets["gaps"] = _with_untaken(results.gaps, calibration.gap_table)
    for name in ("groups", "drift"):
        sheets[name] = sheets[name].astype({"gap": object}).replace({"gap": {WHOLE_PASSAGE: "all"}})
    if len(sheets["groups"]) > SHEET_ROWS:
        sheets["groups"] = sheets["groups"].nsmallest(SHEET_ROWS, "p")
    return sheets


def _as_bank(passages: pd.DataFrame, calibration: Calibration) -> pd.DataFrame:
    """With its ``text``, the table is also a passages file, which `ctestlab gap` can print."""
    table = _with_untaken(passages, calibration.passage_table)
    ids = table["passage_id"]
    return table.assign(
        seen=ids.map(calibration.exposure),
        source_id=[calibration.sources.get(id_, id_) for id_ in ids],
        text=[calibration.passages[id_].marked() for id_ in ids],
    )


def _with_untaken(table: pd.DataFrame, saved: pd.DataFrame) -> pd.DataFrame:
    """Add what an anchor brought along, with the figures of the study that calibrated it."""
    taken = table.set_index(saved.index.names).index
    rest = saved.loc[~saved.index.isin(taken), ["difficulty", "se", "error_rate"]].reset_index()
    rest = rest.assign(people=0, decision="keep", reason="not taken in this study")
    return pd.concat([table, rest], ignore_index=True) if len(rest) else table


def _report(results: Results) -> str:
    from ctestlab.report.page import report_page  # scoring need not wait for Matplotlib

    return report_page(results)
