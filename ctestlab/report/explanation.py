"""What makes gaps hard for these people, and which gaps belie their text."""

import pandas as pd

from ctestlab.calibration.results import Results
from ctestlab.figures import plot_estimates
from ctestlab.report.figures import Picture
from ctestlab.report.tables import Listing, listing, places
from ctestlab.study.findings import counted

_NAMED = 3  # features, in each direction
_SHOWN = 12


def hardness(results: Results) -> str:
    """Name the features with the largest effects that are clearly not zero."""
    weights = results.weights
    harder, easier = weights[weights["low"] > 0], weights[weights["high"] < 0]
    sentences = [
        f"What makes a gap {way} for these people: {_causes(some.head(_NAMED))}."
        for way, some in (("harder", harder), ("easier", easier))
        if len(some)
    ]
    return " ".join(sentences) or "No feature of the text clearly makes a gap harder or easier."


def effects(results: Results) -> Picture:
    """Draw the largest effects with their intervals."""
    shown = results.weights.head(_SHOWN).sort_values("effect", ascending=False)
    shown = shown.assign(value=shown["effect"], meaning=shown["meaning"].str.capitalize())
    figure = plot_estimates(shown, "meaning", xlabel="Harder by (logits)", reference=0)
    caption = (
        "The largest effects of a typical difference (one standard deviation) in each feature, "
        "with 90% intervals."
    )
    return Picture(figure, caption)


def surprises_reading(results: Results) -> str:
    """Count the gaps that were much harder or easier than their text suggested."""
    harder, easier = ((results.gaps["surprise"] == way).sum() for way in ("harder", "easier"))
    if not harder + easier:
        return "The answers show no gap to be much harder or easier than its text suggested."
    return (
        f"Of {counted(len(results.gaps), 'gap')}, {harder or 'none'} proved much harder than the "
        f"text suggested, and {easier or 'none'} much easier."
    )


def surprises(results: Results, most: int) -> Listing | None:
    """List those gaps, the most surprising first."""
    gaps = results.gaps[results.gaps["surprise"] != ""]
    gaps = gaps.loc[(gaps["difficulty"] - gaps["predicted"]).abs().nlargest(len(gaps)).index]
    rates = gaps[["predicted_error_rate", "error_rate"]].map("{:.0%}".format, na_action="ignore")
    headings = {
        "place": "Gap",
        "word": "Word",
        "surprise": "Was",
        "predicted_error_rate": "Errors expected",
        "error_rate": "Errors made",
    }
    shown = gaps.assign(place=places(gaps), **rates)
    return listing(
        shown, headings, "The gaps that belie their text, the most surprising first.", most
    )


def _causes(weights: pd.DataFrame) -> str:
    pairs = weights[["meaning", "effect"]].values
    return "; ".join(f"{meaning} ({effect:+.1f} logits)" for meaning, effect in pairs)
