"""The steps from counts to factors, as the chapter on dimensions shows them."""

import pandas as pd
import seaborn as sns

from ctestlab.chapter import PALETTE, new_figure, note, say, show_figure, show_html, show_table
from ctestlab.dimensions import adequacy, parallel_analysis
from ctestlab.dimensions.pruning import STEPS
from ctestlab.experiments.validation.analysis import Analysis
from ctestlab.experiments.validation.description import (
    describe_poles,
    extreme_passages,
    highlight,
    listed,
)
from features.grammar import FEATURES, TOTALS

NOT_FACTORED = "This step is left out, because these passages were not factored."
_SCREE_FACTORS = 20


def show_example(analysis: Analysis) -> None:
    """Show one passage with two features marked, and say how its rates come about."""
    rates = analysis.rates.iloc[0]
    marked = highlight(analysis.corpus.texts.iloc[0], {"jj_attr": 1, "prep": -1})
    show_html(f'<p class="passage">{marked}</p>')
    say(
        feature_count=len(FEATURES),
        example_words=int(rates["word_count"]),
        example_count=round(rates["prep"] * rates["word_count"] / 1000),
        example_rate=round(rates["prep"]),
    )
    for remark in analysis.remarks if analysis.projected else ():
        note(remark)


def show_pruning(analysis: Analysis) -> None:
    """Show which features each step left out."""
    sums = listed([f"{name} is {parts}" for name, parts in TOTALS.items()])
    say(exact_sums=sums, kept_count=len(analysis.dimensions.mean))
    if analysis.fate is None:
        note(NOT_FACTORED)
        return
    limits = analysis.method.pruning
    tests = (
        "made exactly from other features",
        f"part of a wider feature, or over {limits.max_smc:.0%} predictable from the rest",
        f"under {limits.min_rate:g} per 1,000 words",
        f"absent from over {limits.max_zeros:.0%} of the passages",
        f"under {limits.min_smc:.0%} predictable from the rest",
    )
    rows, remaining = [], len(analysis.fate)
    for step, test in zip(STEPS, tests, strict=True):
        dropped = analysis.fate.index[analysis.fate == step]
        remaining -= len(dropped)
        rows.append(
            (step, test, ", ".join(FEATURES[name].label for name in dropped) or "–", remaining)
        )
    table = pd.DataFrame(rows, columns=["step", "test", "features left out", "remaining"])
    show_table(table, "The pruning, step by step.", analysis.corpus.people_note)


def show_scree(analysis: Analysis, seed: int) -> None:
    """Show the scree plot with parallel analysis, and say what KMO and Bartlett's test give."""
    if analysis.projected:
        say(adequacy_reading="", scree_reading="")
        note(NOT_FACTORED)
        return
    scree = parallel_analysis(analysis.factored_rates, seed=seed)
    above = int((scree["eigenvalue"] > scree["chance"]).cumprod().sum())
    figure, axes = new_figure(height=3)
    shown, factors = scree.head(_SCREE_FACTORS), analysis.method.factors
    axes.plot(shown["eigenvalue"], marker="o", color=PALETTE[0], label="these passages")
    axes.plot(
        shown["chance"], linestyle="--", color=PALETTE[1], label="shuffled rates (95th percentile)"
    )
    axes.axvline(factors + 0.5, color="grey", linewidth=1, label=f"{factors} factors kept")
    axes.set(xlabel="factor", ylabel="eigenvalue", xticks=shown.index, ylim=(0, None))
    axes.legend(frameon=False)
    show_figure(figure, "The scree plot, with parallel analysis.", analysis.corpus.people_note)
    say(
        adequacy_reading=_read_adequacy(adequacy(analysis.factored_rates)),
        scree_reading=f"The first {above} eigenvalues stand above chance. We keep {factors} "
        f"factors, which explain {analysis.dimensions.variance.sum():.0%} of the variance.",
    )


def _read_adequacy(tests: dict[str, float]) -> str:
    kmo, p = round(tests["kmo"], 2), tests["p"]  # judged as it is shown
    verdict = "adequate" if kmo >= 0.6 else "barely adequate"
    if kmo < 0.5:
        verdict = "below the usual minimum of 0.5, so the factors are only a partial summary"
    related = "are related" if p < 0.05 else "may well be unrelated"
    significance = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
    return (
        f"Bartlett's test says that the features {related} (χ² = {tests['chi_square']:,.0f}, "
        f"{significance}). The KMO index is {kmo:.2f}, which is {verdict}."
    )


def show_loadings(analysis: Analysis) -> None:
    """Show the structure and pattern matrices as heat maps, sorted by factor."""
    dimensions, cutoff = analysis.dimensions, analysis.method.cutoff
    salient = [dimensions.salient(factor, cutoff).index for factor in dimensions.structure]
    order = [name for names in salient for name in names]
    unplaced = [name for name in dimensions.structure.index if name not in order]
    order += unplaced
    figure, panels = new_figure(1, 2, height=0.9 + 0.19 * len(order), sharey=True)
    matrices = {"structure": dimensions.structure, "pattern": dimensions.pattern}
    for axes, (title, matrix) in zip(panels, matrices.items(), strict=True):
        shown = matrix.loc[order].rename(index=lambda name: FEATURES[name].label)
        numbers = shown.map(
            lambda x: f"{x:.2f}".replace("0.", ".").replace("-", "−") if abs(x) >= cutoff else ""
        )
        sns.heatmap(
            shown,
            ax=axes,
            annot=numbers,
            fmt="",
            annot_kws={"size": 7.5},
            cmap=sns.diverging_palette(245, 40, l=55, s=90, as_cmap=True),
            vmin=-1,
            vmax=1,
            cbar=False,
            yticklabels=True,
        )
        axes.hlines(
            pd.Series(map(len, salient)).cumsum(), *axes.get_xlim(), color="grey", linewidth=0.6
        )
        axes.set(title=title, ylabel="")
        axes.tick_params(length=0, labelsize=8, labeltop=True)
    caption = (
        f"Loadings: orange is positive and blue negative. Those under {cutoff:.2f} have no number."
    )
    show_figure(figure, caption, analysis.corpus.people_note)
    for remark in () if analysis.projected else analysis.remarks:
        note(remark)
    say(
        cutoff_value=float(cutoff),
        unplaced_count=len(unplaced),
        overlap_reading=_read_overlap(analysis),
    )


def _read_overlap(analysis: Analysis) -> str:
    pairs = {(a, b): r for (a, b), r in analysis.dimensions.correlations.stack().items() if a < b}
    if not pairs:
        return ""
    first, second = max(pairs, key=lambda pair: abs(pairs[pair]))
    r = f"{pairs[first, second]:.2f}".replace("-", "−")
    return f"The two factors most closely related are {first} and {second} (r = {r})."


def show_poles(analysis: Analysis) -> None:
    """Show each dimension's strongest features in words."""
    table = describe_poles(analysis.dimensions, analysis.method.cutoff)
    table["variance"] = analysis.dimensions.variance.map("{:.0%}".format)
    which = "reference dimensions" if analysis.projected else "dimensions"
    caption = f"The {which}, and the share of the features' variance that each explains."
    show_table(table.reset_index(), caption, analysis.corpus.people_note)
    largest = analysis.titles[analysis.dimensions.variance.idxmax()]
    answer = f"The passages differ most along {largest}."
    if analysis.projected:
        answer = (
            "These passages were not factored, so what follows is about the reference dimensions."
        )
    say(answer_dimensions=answer)


def show_extremes(analysis: Analysis) -> None:
    """Show each dimension's highest and lowest passage, with its features marked."""
    texts, cutoff = analysis.corpus.texts, analysis.method.cutoff
    show_html(
        extreme_passages(analysis.dimensions, analysis.scores, texts, analysis.titles, cutoff)
    )
