"""Checks on the dimensions: against the paper's, under resampling, and at a fixed length."""

import numpy as np
import pandas as pd

from ctestlab.chapter import PALETTE, interval, new_figure, note, say, show_figure, show_table
from ctestlab.dimensions import adequacy, bootstrap_loadings, match_paper
from ctestlab.dimensions.matching import (
    PAPER_NAMES,
    SAME_FACTOR,
    congruence,
    match_factors,
    paper_structure,
)
from ctestlab.dimensions.stability import Stability, refit
from ctestlab.experiments.validation.analysis import Analysis, replicate, without
from ctestlab.experiments.validation.description import listed
from ctestlab.experiments.validation.steps import NOT_FACTORED
from features.grammar import FEATURES
from lltm.metrics import bootstrap, pearson

_FEATURES_SHOWN = 4


def resample(analysis: Analysis | None, resamples: int, seed: int) -> Stability | None:
    """Bootstrap the loadings, unless they are the reference ones."""
    if analysis is None or analysis.projected:
        return None
    sources, rotation = np.arange(len(analysis.rates)), analysis.method.rotation
    return bootstrap_loadings(
        analysis.rates, analysis.dimensions, sources, rotation, resamples, seed
    )


def show_paper_match(analysis: Analysis, stability: Stability | None) -> None:
    """Show each factor's congruence with each of the paper's, and say which ones match."""
    caption = (
        "Tucker's congruence with the six dimensions of the 2021 paper, over the "
        f"{len(_shared(analysis.dimensions.structure))} features that both have. The paper's were "
        "found in other passages, by another tagger."
    )
    show_table(_match_table(analysis, stability), caption, analysis.corpus.people_note)
    say(match_reading=f"With our own choice of features, {_read_matches(analysis, stability)}")


def show_replication(analysis: Analysis, resamples: int, seed: int) -> None:
    """Show the same for the factors of the paper's own variables."""
    again = replicate(analysis)
    if again is None:
        say(replication_reading="")
        note(NOT_FACTORED)
        return
    caption = (
        f"The same for {len(again.dimensions.mean)} of the paper's own variables, unpruned (KMO "
        f"{adequacy(again.factored_rates)['kmo']:.2f}; the factors explain "
        f"{again.dimensions.variance.sum():.0%} of the variance)."
    )
    stability = resample(again, resamples, seed)
    show_table(_match_table(again, stability), caption, analysis.corpus.people_note)
    for remark in again.remarks:
        note(remark)
    say(replication_reading=f"With the paper's variables, {_read_matches(again, stability)}")


def _shared(structure: pd.DataFrame) -> pd.Index:
    return structure.index.intersection(paper_structure().index)


def _with_paper(structure: pd.DataFrame) -> np.ndarray:
    """Return the size of each factor's congruence (rows) with each of the paper's."""
    ours, theirs = (table.loc[_shared(structure)] for table in (structure, paper_structure()))
    return abs(congruence(ours.to_numpy(), theirs.to_numpy()))


def _match_table(analysis: Analysis, stability: Stability | None) -> pd.DataFrame:
    ours = analysis.dimensions.structure
    cosines = _with_paper(ours)
    table = pd.DataFrame(cosines, columns=paper_structure().columns)
    table.insert(0, "ours", ours.columns)
    if stability:
        again = np.array([_with_paper(structure) for structure in stability.structures])
        closest = again[:, np.arange(len(cosines)), cosines.argmax(axis=1)]
        bounds = np.quantile(closest, [0.05, 0.95], axis=0)
        table["highest, 90% interval"] = list(map(interval, cosines.max(axis=1), *bounds))
    table["name earned"] = match_paper(ours)["name"].replace("", "–").to_numpy()
    return table


def _read_matches(analysis: Analysis, stability: Stability | None) -> str:
    pairs = match_paper(analysis.dimensions.structure).sort_values("partner")
    named = pairs.loc[pairs["name"] != "", "partner"]
    if named.empty:
        return "no factor matches one of the paper's dimensions."
    found = listed([f"{theirs} (our {ours})" for ours, theirs in named.items()])
    missing = [id_ for id_ in PAPER_NAMES if id_ not in set(named)]
    reading = f"we find the paper's {found}."
    if missing:
        reading += f" Its {listed(missing)} {'have' if missing[1:] else 'has'} no match."
    if stability:
        low = pd.DataFrame(
            np.quantile([_with_paper(again) for again in stability.structures], 0.05, axis=0),
            analysis.dimensions.structure.columns,
            list(PAPER_NAMES),
        )
        if narrow := [theirs for ours, theirs in named.items() if low[theirs][ours] < SAME_FACTOR]:
            reading += (
                f" For {listed(narrow)} the match is narrow: the interval reaches below "
                f"{SAME_FACTOR}."
            )
    return reading


def show_stability(analysis: Analysis, stability: Stability | None) -> None:
    """Show the intervals of each factor's strongest loadings, and say which factors are stable."""
    if stability is None:
        say(stability_reading="How stable the reference dimensions are is in their model card.")
        note(NOT_FACTORED)
        return
    structure = analysis.dimensions.structure
    recurs = (stability.congruence >= SAME_FACTOR).mean()
    rows = -(-structure.shape[1] // 2)
    figure, panels = new_figure(rows, 2, height=0.5 + 1.4 * rows, sharex=True, squeeze=False)
    for axes, factor in zip(panels.flat, structure, strict=False):
        names = structure[factor].abs().nlargest(_FEATURES_SHOWN).index[::-1]
        labels = [FEATURES[name].label for name in names]
        axes.hlines(
            labels,
            stability.low.loc[names, factor],
            stability.high.loc[names, factor],
            color=PALETTE[0],
        )
        axes.plot(structure.loc[names, factor], labels, "o", color=PALETTE[0], markersize=4)
        axes.axvline(0, color="grey", linewidth=0.8)
        axes.set(title=f"{factor}: recurs in {recurs[factor]:.0%}", xlim=(-1.05, 1.05), ymargin=0.2)
        axes.tick_params(labelsize=8)
    panels.flat[-1].set_visible(structure.shape[1] % 2 == 0)
    figure.supxlabel("structure loading", fontsize="medium")
    caption = (
        f"Each factor's strongest loadings, with 90% intervals from {len(stability.congruence)} "
        f"resamples of the passages. A factor recurs if its congruence is {SAME_FACTOR} or more."
    )
    show_figure(figure, caption, analysis.corpus.people_note)
    stable, shaky = list(recurs.index[recurs >= 0.9]), list(recurs.index[recurs < 0.9])
    reading = f"At least nine resamples in ten bring back {listed(stable)}."
    if not stable:
        reading = (
            "No factor comes back in nine resamples out of ten, so read them all with caution."
        )
    if stable and shaky:
        reading += f" Read {listed(shaky)} with caution: other passages might give other factors."
    say(stability_reading=reading)


def show_length(analysis: Analysis) -> None:
    """Show how far each dimension is passage length, and whether it survives without it."""
    length, scores = analysis.rates["word_count"], analysis.scores
    say(shortest=int(length.min()), longest=int(length.max()))
    if analysis.projected:
        say(length_reading="The reference dimensions leave the number of words out.")
        note(NOT_FACTORED)
        return
    left = without(analysis.factored_rates.to_numpy(), length.to_numpy())
    left[:, analysis.factored_rates.columns == "word_count"] = 0
    again = refit(np.cov(left, rowvar=False), analysis.dimensions, analysis.method.rotation)
    kept = match_factors(analysis.dimensions.structure, again)["congruence"]
    table = pd.DataFrame(
        {
            "dimension": analysis.titles,
            "r with number of words": [
                interval(*bootstrap(pearson, scores[id_].to_numpy(), length.to_numpy()))
                for id_ in scores
            ],
            "congruence at a fixed length": kept,
        }
    )
    caption = "The dimensions and passage length, with 95% intervals."
    show_table(table, caption, analysis.corpus.people_note)
    lost = list(kept.index[kept < SAME_FACTOR])
    outcome = f"every factor survives but {listed(lost)}" if lost else "every factor survives"
    if len(lost) == len(kept):
        outcome = "no factor survives"
    span = f"{int(length.min())} to {int(length.max())} words"
    say(length_reading=f"With length held fixed (it runs from {span}), {outcome}.")
