"""A calibration's folder: the report, the workbook, the tables and the saved calibration."""

import shutil
from itertools import count
from pathlib import Path

import pandas as pd

from ctestlab.calibration.checks.shifts import WHOLE_PASSAGE
from ctestlab.calibration.model import Calibration
from ctestlab.calibration.results import Results
from ctestlab.calibration.storage import FILE_NAME, save_calibration
from ctestlab.calibration.verdict import item_verdict, measurement_verdict, remarks
from ctestlab.study import Study
from ctestlab.tables import SHEET_ROWS, write_table, write_workbook

FILES = (FILE_NAME, "people.csv", "passages.csv", "gaps.csv", "results.xlsx", "report.html")


def main_tables(results: Results, study: Study) -> dict[str, pd.DataFrame]:
    """Return ``people``, ``passages`` and ``gaps``, as their CSV files have them."""
    scored = results.people.drop(columns=["booklet", "group", "given_cefr"])
    return {
        "people": study.annotated(scored),
        "passages": _as_bank(results.passages, results.calibration),
        "gaps": _with_untaken(results.gaps, results.calibration.gap_table),
    }


def write_files(results: Results, study: Study, folder: Path) -> None:
    """Write the `FILES` into an empty folder."""
    save_calibration(results.calibration, folder)
    for name, table in main_tables(results, study).items():
        write_table(table, folder / f"{name}.csv")
    fitting = {name: table.head(SHEET_ROWS) for name, table in all_tables(results, study).items()}
    write_workbook(fitting, folder / "results.xlsx")
    (folder / "report.html").write_text(_report(results), encoding="utf-8")


def keep_earlier(out: Path, folder: Path) -> None:
    """Copy what is about to be replaced: it holds the earlier people's results."""
    names = [file.name for file in folder.iterdir() if (out / file.name).is_file()]
    kept = folder / next(name for n in count(1) if not (out / (name := f"earlier-{n}")).exists())
    kept.mkdir()
    for name in names:
        shutil.copy2(out / name, kept)


def all_tables(results: Results, study: Study) -> dict[str, pd.DataFrame]:
    """Return the sheets of the workbook."""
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
    sheets |= main_tables(results, study) | {"people": study.annotated(results.people)}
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
