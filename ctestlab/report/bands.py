"""The report's tables of bands, and of levels fitted to the people's own."""

from ctestlab.calibration.results import Results
from ctestlab.formatting import format_value, interval
from ctestlab.report.tables import Listing, listing
from ctestlab.study.findings import counted


def cuts(results: Results) -> Listing | None:
    """List where each band begins, and how many people it gets."""
    by_band = results.people.groupby("band")["borderline"].agg(people="size", borderline="sum")
    table = results.cuts.join(by_band.reindex(results.cuts["band"], fill_value=0), on="band")
    headings = {
        "band": "Band",
        "lower": "Begins at (logits)",
        "people": "People",
        "borderline": "Of them borderline",
    }
    return listing(table, headings, "The bands, from the weakest up.")


def classification(results: Results) -> Listing | None:
    """List accuracy and consistency, overall and at each cut."""
    table = results.classification
    shares = {
        name: [interval(*row) for row in table[[name, f"{name}_low", f"{name}_high"]].to_numpy()]
        for name in ("accuracy", "consistency")
    }
    headings = {
        "decision": "Between",
        "accuracy": "Accuracy [90% interval]",
        "consistency": "Consistency [90% interval]",
        "kappa": "Kappa",
    }
    return listing(table.assign(**shares), headings, "Classification by Rudner's method.")


def raw_scores(results: Results, booklet: int) -> Listing | None:
    """List the raw scores of each band in one booklet, numbered from 1."""
    table = results.band_table[results.band_table["booklet"] == booklet]
    passages = results.booklets.set_index("booklet").loc[booklet, "passages"]
    table = table.assign(scores=table["lowest"].astype(str) + "–" + table["highest"].astype(str))
    headings = {"band": "Band", "scores": "Gaps right", "borderline": "Borderline scores"}
    return listing(table, headings, f"From raw score to band in booklet {booklet} ({passages}).")


def fitted_levels_reading(results: Results) -> str:
    """Say how near the fitted boundaries come to the people's own levels, or why there are none."""
    own = results.summary.own_levels
    if results.fitted_levels.empty:
        return (
            "The study's own levels are too few, or too weakly related to ability, for boundaries."
        )
    found = (
        f"Boundaries fitted to the own levels of {counted(own['people'], 'person', 'people')} give "
        f"the column cefr_fitted. It misses those same levels by {own['fitted_error']:.1f} on "
        f"average."
    )
    doubt = " Some boundaries are doubtful, and ctestlab cuts --by cefr says why."
    return found + doubt * own["doubtful"]


def fitted_levels(results: Results) -> Listing | None:
    """List the boundaries that the people's own levels give."""
    table = results.fitted_levels
    if table.empty:
        return None
    ends = table[["lower", "low", "high"]].to_numpy(float)[1:]
    table = table.assign(lower=[format_value(None), *(interval(*row, digits=1) for row in ends)])
    headings = {"band": "Level", "lower": "Begins at [90% interval]"}
    return listing(table, headings, "Boundaries fitted to the study's own levels.")
