"""A calibration's folder: the report, the workbook, the tables and the saved calibration."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from ctestlab.calibration.checks.shifts import WHOLE_PASSAGE
from ctestlab.calibration.model import Bank
from ctestlab.calibration.results import Results
from ctestlab.calibration.storage import save_calibration
from ctestlab.report import dependence
from ctestlab.report.methods import methods
from ctestlab.report.verdict import item_verdict, measurement_verdict, remarks
from ctestlab.study import Study
from ctestlab.tables import SHEET_ROWS, write_table, write_workbook

_MOST_PAIRS = 500  # in the workbook, where the thousands of harmless ones would only be slow


def main_tables(results: Results, study: Study) -> dict[str, pd.DataFrame]:
    """Return ``people``, ``passages`` and ``gaps``, as their CSV files have them."""
    scored = results.people.drop(columns=["booklet", "group", "given_cefr"])
    summed = list(results.passages["passage_id"]) if results.summary.of_totals else []
    return {
        "people": study.annotated(scored),
        "passages": _as_bank(results.passages, results.calibration),
        "gaps": _with_untaken(results.gaps, results.calibration.measured_gaps, summed),
    }


def write_files(results: Results, study: Study, folder: Path) -> None:
    """Write the `CALIBRATION_FILES` into an empty folder."""
    save_calibration(results.calibration, folder)
    for name, table in main_tables(results, study).items():
        write_table(table, folder / f"{name}.csv")
    fitting = {name: table.head(SHEET_ROWS) for name, table in all_tables(results, study).items()}
    fitting["pairs"] = fitting["pairs"].head(max(_MOST_PAIRS, results.pairs["dependent"].sum()))
    write_workbook(fitting, folder / "results.xlsx")
    for name, page in zip(("report", "report-with-solutions"), _reports(results), strict=True):
        (folder / f"{name}.html").write_text(page, encoding="utf-8")


def all_tables(results: Results, study: Study) -> dict[str, pd.DataFrame]:
    """Return the sheets of the workbook."""
    summary = results.summary
    findings = [
        ("this file", "It holds each person's result and the test's solutions. Keep it private."),
        ("people", summary.people_note),
        ("measurement", measurement_verdict(results)),
        ("passages and gaps", item_verdict(results)),
        *dependence.findings(results).items(),
        *(("remark", remark) for remark in remarks(results)),
        *(("caution", warning) for warning in summary.warnings),
        ("reliability", summary.alpha),
        ("reliability, low (90%)", summary.alpha_low),
        ("reliability, high (90%)", summary.alpha_high),
        ("reliability, if gaps were independent", summary.alpha_by_gaps),
        ("dispersion factor", results.calibration.scale.dispersion),
        ("testlet SD", summary.testlet.sd),
        ("mean ability", summary.mean),
        ("SD of true abilities", summary.sd),
        ("correlation with outside scores", summary.outside),
        ("methods", methods(results)),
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


def _as_bank(passages: pd.DataFrame, calibration: Bank) -> pd.DataFrame:
    """With its ``text``, the table is also a passages file, which `ctestlab gap` can print."""
    table = _with_untaken(passages, calibration.passage_table)
    ids = table["passage_id"]
    return table.assign(
        seen=ids.map(calibration.exposure),
        source_id=[calibration.sources.get(id_, id_) for id_ in ids],
        text=calibration.marked_texts(ids),
    )


def _with_untaken(
    table: pd.DataFrame, saved: pd.DataFrame, summed_ids: Collection[str] = ()
) -> pd.DataFrame:
    """Add what an anchor brought along, with the figures of the study that calibrated it."""
    taken = table.set_index(saved.index.names).index
    rest = saved.loc[~saved.index.isin(taken), ["difficulty", "se", "error_rate"]].reset_index()
    summed = rest["passage_id"].isin(summed_ids)
    reason = summed.map({True: "not marked singly in this study", False: "not taken in this study"})
    rest = rest.assign(people=0, decision="keep", reason=reason)
    return pd.concat([table, rest], ignore_index=True) if len(rest) else table


def _reports(results: Results) -> tuple[str, str]:
    from ctestlab.report.page import report_pages  # scoring need not wait for Matplotlib

    return report_pages(results)
