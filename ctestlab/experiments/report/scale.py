"""The sections of the chapter on how well the test measures."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ctestlab.calibration.levels import Z90, person_boundaries
from ctestlab.calibration.results import Results
from ctestlab.calibration.verdict import measurement_verdict
from ctestlab.chapter import PALETTE, interval, new_figure, note, say, show_figure
from ctestlab.experiments.report.opening import label, percent, show_rows, with_level
from ctestlab.study import LEVELS
from ctestlab.study.findings import counted

_NAMED_PASSAGES = 30  # on the Wright map
_ERROR_CURVES = 5


def remarks(results: Results) -> None:
    """Show what the user must know about the study."""
    for remark in results.summary.remarks:
        note(remark)


def reading(results: Results) -> None:
    """Show how the study's files were read, if it came from files."""
    if not results.summary.reading:
        note("There are no notes: these data did not come from a study's own files.")
        return
    notes = pd.DataFrame({"note": results.summary.reading})
    show_rows(results, notes, {"note": "Note"}, "How the files were read.")


def reliability(results: Results, rows_shown: int) -> None:
    """Show each booklet with its α. Glues ``reliability``, ``link`` and ``outside``."""
    summary, booklets = results.summary, results.booklets
    alphas = booklets[["alpha", "alpha_low", "alpha_high"]].astype(float).to_numpy()
    headings = {
        "booklet": "Booklet",
        "passages": "Passages",
        "people": "People",
        "gaps": "Gaps",
        "mean_correct": "Mean score",
        "mean_ability": "Mean ability",
        "alpha": "Reliability [90% interval]",
    }
    table = booklets.assign(alpha=[interval(*row) for row in alphas])
    caption = "The booklets, commonest first. One with ten takers gets a reliability of its own."
    show_rows(results, table, headings, caption, rows_shown)
    if summary.booklets == 1:
        link = "Everyone had the same booklet, so all scores compare directly."
    elif summary.parts == 1:
        link = "All booklets are linked through common passages, so their abilities compare."
    else:
        link = "Some booklets share no passage with the others: see the note at the top."
    alpha = interval(summary.alpha, summary.alpha_low, summary.alpha_high)
    say(
        reliability="This study cannot give it: several people with different scores must each "
        "take at least two passages."
        if np.isnan(summary.alpha)
        else f"Here it is {alpha}, with its 90% interval in brackets.",
        link=link,
        outside="With ten people's scores from another test (“ability” in people.csv), this "
        "section would also say how well the two tests agree."
        if np.isnan(summary.outside)
        else f"The abilities correlate with the outside scores at {summary.outside:z.2f}.",
    )


def wright_map(results: Results) -> None:
    """Show people and gaps on one scale. Glues ``targeting``."""
    figure, (left, right) = new_figure(1, 2, height=4.6, sharey=True, width_ratios=[1, 3])
    ability, gaps = results.people["ability"], results.gaps["difficulty"]
    low, high = min(ability.min(), gaps.min()), max(ability.max(), gaps.max())
    bins = np.arange(np.floor(low) - 0.125, high + 0.5, 0.25)
    sns.histplot(y=ability, bins=bins, ax=left, color=PALETTE[0], edgecolor="white")
    left.invert_xaxis()
    left.xaxis.set_major_locator(MaxNLocator(3, integer=True))
    left.set(xlabel="People", ylabel="Ability and difficulty (logits)")
    if len(results.passages) <= _NAMED_PASSAGES:
        _gaps_by_passage(results, right)
    else:
        sns.histplot(y=gaps, bins=bins, ax=right, color=PALETTE[1], edgecolor="white")
        right.set(xlabel="Gaps")
    caption = "Wright map: abler people and harder gaps stand higher."
    show_figure(figure, caption, results.summary.people_note)
    lead = results.summary.mean - gaps.mean()
    within = gaps.between(ability.quantile(0.05) - 1, ability.quantile(0.95) + 1).mean()
    fit = "suits" if abs(lead) < 1 else "is easy for" if lead > 0 else "is hard for"
    say(
        targeting=f"The average person stands {abs(lead):.1f} logits "
        f"{'above' if lead > 0 else 'below'} the average gap, so the test {fit} these people. "
        f"{within:.0%} of the gaps lie within a logit of the range that holds nine people in ten."
    )


def standard_errors(results: Results) -> None:
    """Show the standard error along the scale. Glues ``precision``."""
    figure, axes = new_figure()
    table, people = results.score_table, results.people
    shown = table[table["booklet"] <= _ERROR_CURVES]
    for (booklet, rows), colour in zip(shown.groupby("booklet"), PALETTE, strict=False):
        axes.plot(rows["ability"], rows["se"], color=colour, label=f"Booklet {booklet}")
    sns.rugplot(x=people["ability"].round(2).unique(), ax=axes, color="grey", alpha=0.4)
    axes.set(xlabel="Ability (logits)", ylabel="Standard error (logits)")
    axes.set_ylim(0, 1.15 * shown["se"].max())
    if results.summary.booklets > 1:
        axes.legend(frameon=False, ncols=_ERROR_CURVES, loc="lower center", borderaxespad=1.5)
    caption = "The standard error of an ability. The ticks at the bottom are the people."
    if results.summary.booklets > _ERROR_CURVES:
        caption += f" The {_ERROR_CURVES} commonest booklets are shown."
    show_figure(figure, caption, results.summary.people_note)
    typical = people["se"].median()
    say(
        precision=f"The typical standard error is {typical:.2f} logits and the largest "
        f"{people['se'].max():.2f}. Two people whose abilities differ by less than "
        f"{Z90 * np.sqrt(2) * typical:.1f} logits may well be equally able."
    )


def score_tables(results: Results, most: int) -> None:
    """Show the table from raw score to ability for the commonest booklets."""
    table = with_level(results.score_table[results.score_table["booklet"] <= most])
    margin = Z90 * table["se"]
    table = table.assign(low=table["ability"] - margin, high=table["ability"] + margin)
    headings = {
        "correct": "Gaps right",
        "ability": "Ability",
        "se": "Standard error",
        "low": "90% from",
        "high": "to",
        "level": "Level (90% range)",
    }
    for booklet, passages in results.booklets[["booklet", "passages"]].head(most).values:
        caption = f"From raw score to ability in booklet {booklet} ({passages})."
        show_rows(results, table[table["booklet"] == booklet], headings, caption)
    if results.summary.booklets > most:
        note(
            f"That is {most:,} of {counted(results.summary.booklets, 'booklet')}. results.xlsx has "
            f"the tables of {len(results.booklets):,}, and people.csv has everybody's ability."
        )


def levels(results: Results) -> None:
    """Show where the levels lie, and how many people fall into each."""
    link, people = results.calibration.text, results.people
    if link is None:
        note("There are no levels for this study: they need English passages and the text model.")
        return
    places, errors = person_boundaries(results.calibration, link)
    starts = [
        interval(at, at - Z90 * se, at + Z90 * se, digits=1) for at, se in np.c_[places, errors]
    ]
    table = pd.DataFrame(
        {
            "level": LEVELS,
            "start": [None, *starts],
            "likely": [(people["cefr"] == level).mean() for level in LEVELS],
            "possible": [
                ((people["cefr_low"] <= level) & (level <= people["cefr_high"])).mean()
                for level in LEVELS
            ],
        }
    )
    headings = {
        "level": "Level",
        "start": "Begins at [90% interval]",
        "likely": "People estimated here",
        "possible": "People who may be here",
    }
    table = table.assign(likely=percent(table["likely"]), possible=percent(table["possible"]))
    show_rows(results, table, headings, "People's levels on this study's scale.")
    known = people[people["given_cefr"].isin(LEVELS)]
    if len(known):
        lead = known["cefr"].map(LEVELS.index) - known["given_cefr"].map(LEVELS.index)
        covered = known["given_cefr"].between(known["cefr_low"], known["cefr_high"]).mean()
        shares = known["given_cefr"].value_counts(normalize=True).sort_index()
        note(
            f"The study gives a level of its own for {counted(len(known), 'person', 'people')}. "
            f"It is the estimated one for {(lead == 0).mean():.0%}, where calling everybody "
            f"{shares.idxmax()} would be right for {shares.max():.0%}, and it lies within the "
            f"range for {covered:.0%}. On average the estimates are {abs(lead.mean()):.1f} levels "
            f"{'higher' if lead.mean() > 0 else 'lower'}. {results.summary.people_note}"
        )


def answer(results: Results) -> None:
    """Glue ``verdict`` and ``people``."""
    say(verdict=measurement_verdict(results), people=results.summary.people_note)


def _gaps_by_passage(results: Results, axes: Axes) -> None:
    passages, gaps = results.passages.sort_values("difficulty", kind="stable"), results.gaps
    place = pd.Index(passages["passage_id"]).get_indexer(gaps["passage_id"])
    sideways = (gaps["gap"] * 0.618 % 1 - 0.5) * 0.4  # spreads equal gaps, the same on every run
    axes.scatter(place + sideways, gaps["difficulty"], s=12, color=PALETTE[1], lw=0, label="Gap")
    columns = range(len(passages))
    axes.scatter(columns, passages["difficulty"], s=30, marker="D", color="black", label="Passage")
    axes.set_xticks(columns, map(label, passages["passage_id"]), rotation=45, ha="right")
    axes.set_xlim(-0.7, len(passages) - 0.3)
    axes.legend(frameon=False, ncols=2, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0)
