"""Cuts and bands in words: the report's tables, the doubts about cuts, and course lists."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from ctestlab.calibration.model import Bank
from ctestlab.calibration.results import Results
from ctestlab.formatting import format_value, interval
from ctestlab.placement.bands import band_chances, band_numbers, cut_points, halving_length
from ctestlab.placement.contrasting import ENOUGH_PEOPLE, doubts
from ctestlab.report.tables import Listing, listing
from ctestlab.study.findings import counted, listed, quoted

_MANY_BORDERLINE = 0.2  # of the people
_SCORES = "ability", "se", "predicted_share", "correct", "gaps", "band", "band_probability"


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


def cut_doubts(cuts: pd.DataFrame, ability: pd.Series) -> Iterator[str]:
    """Yield what weakens cuts that were set by contrasting groups, each with its remedy."""
    found, bands = doubts(cuts, ability), list(cuts.itertuples())
    if small := [
        f"{quoted(bands[n].band)} has {bands[n].people:g}" for n in found.get("small", [])
    ]:
        yield (
            f"Few people: {listed(small, len(small))}. The cuts beside a band of under "
            f"{ENOUGH_PEOPLE} are rough, as low and high show. Add people, merge bands, or name "
            "those that count with --band."
        )
    for row, (below, above) in enumerate(pairwise(bands), start=1):
        pair = f"{quoted(below.band)} and {quoted(above.band)}"
        middle = (below.mean_ability + above.mean_ability) / 2
        if row in found.get("out of order", []):
            yield (
                f"{pair} are out of order: their mean abilities are {below.mean_ability:.2f} and "
                f"{above.mean_ability:.2f}. Their cut rests on the other bands; consider merging."
            )
        elif row in found.get("overlap", []):
            yield (
                f"{pair} overlap so much that their cut, {above.lower:.2f}, is not between their "
                f"means. Consider merging them; --method midpoint would cut at {middle:.2f}."
            )
        elif row in found.get("unequal", []):
            yield (
                f"{pair} have {below.people:g} and {above.people:g} people, and their cut assumes "
                "an intake in these proportions. If they only reflect who was tested, use "
                f"--method midpoint, which cuts at {middle:.2f} instead of {above.lower:.2f}."
            )
    if empty := [quoted(bands[row].band) for row in found.get("nobody", [])]:
        people = counted(len(ability), "person", "people")
        yield f"These cuts put none of the {people} in {listed(empty)}."


def placement_summary(people: pd.DataFrame, cuts: pd.DataFrame, bank: Bank) -> Iterator[str]:
    """Yield how many are in each band and borderline and, if those are many, what would help."""
    sizes, unsure = people["band"].value_counts(), people["borderline"]
    yield listed([f"{band} gets {sizes.get(band, 0):,}" for band in cuts["band"]], len(cuts)) + "."
    yield f"Borderline: {unsure.sum():,} of {counted(len(people), 'person', 'people')}."
    if unsure.mean() < _MANY_BORDERLINE or bank.is_pretrained:
        return
    link_se = np.sqrt(np.square(bank.passage_table["link_se"]).mean())
    times = halving_length(people, cuts, bank.scale.prior_sd, link_se)
    taken = people["gaps"].mean() * len(bank.passage_table) / len(bank.gap_table)
    if math.isinf(times):
        yield "No longer test would halve that. Use fewer bands, or calibrate with more people."
    else:
        more = math.ceil(taken * (times - 1))
        passages = f"{counted(more, 'more passage')}, {round(taken) + more} in all"
        yield f"To halve that would take about {passages}."


def course_lists(
    people: pd.DataFrame, cuts: pd.DataFrame, summary: list[str]
) -> dict[str, pd.DataFrame]:
    """Return a sheet that sums up, then one for each band, rounded and in plain words."""
    points, names = cut_points(cuts), cuts["band"].to_numpy()
    chances = band_chances(points, people["ability"], people["se"])
    chances[np.arange(len(people)), band_numbers(points, people["ability"])] = -1
    own = people.drop(columns=[*_SCORES, "borderline", "caution"], errors="ignore")
    percent = (100 * people["band_probability"]).astype(int).clip(upper=99)  # 79.6 is not 80
    table = own.rename(columns={"person_id": "Student"}).assign(
        **{
            "Gaps right": people["correct"],
            "Out of": people["gaps"],
            "Ability": people["ability"].round(1) + 0.0,
            "Chance that the course is right (%)": percent,
            "Placement": np.where(
                people["borderline"],
                "borderline: could be " + names[chances.argmax(axis=1)],
                "clear",
            ),
        }
    )
    table = table.assign(Note=people["caution"]) if "caution" in people else table
    sheets = {"Summary": pd.DataFrame({"Summary": summary})}
    for number, band in enumerate(names, start=1):
        name = re.sub(r"[][:*?/\\]", "-", band)[:28].strip("'")  # all that Excel allows
        clashes = name.lower() in ("", "history", *map(str.lower, sheets))
        sheets[f"{name} {number}" if clashes else name] = table[people["band"] == band]
    return sheets
