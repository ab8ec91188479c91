"""How the dimensions go with a passage's difficulty, in figures and tables."""

import numpy as np
import pandas as pd
from scipy import stats

from ctestlab.chapter import PALETTE, interval, new_figure, note, say, show_figure, show_table
from ctestlab.chapter.prose import format_value
from ctestlab.experiments.validation.analysis import replicate, without
from ctestlab.experiments.validation.description import listed, pole
from ctestlab.experiments.validation.difficulty import (
    LABELS_ONLY,
    OURS,
    SETTLES,
    Comparison,
    correlation_gain,
    explained,
    held_out_prediction,
    williams_p,
)
from ctestlab.experiments.validation.steps import NOT_FACTORED
from features.grammar import FEATURES
from lltm.metrics import Estimate, bootstrap, pearson

_WORTH_READING = 0.2  # a weaker correlation explains under 4% of the variance
_STRONG = 0.5  # as in the paper


def show_scatter(comparison: Comparison) -> None:
    """Show the paper's Figure 4: each dimension against our difficulty and the baseline's."""
    analysis = comparison.analysis
    scores = analysis.scores
    for remark in analysis.remarks:
        note(remark)
    figure, panels = new_figure(
        2, scores.shape[1], height=3.7, sharex="col", sharey="row", squeeze=False
    )
    for row, source, colour in zip(panels, (OURS, SETTLES), PALETTE, strict=False):
        difficulty = comparison.difficulty[source].to_numpy()
        row[0].set_ylabel(f"{source}\n(logits)")
        for axes, factor in zip(row, scores, strict=True):
            x = scores[factor].to_numpy()
            axes.scatter(
                x, difficulty, s=4, color=colour, alpha=min(0.6, 12 / len(x) ** 0.5), linewidths=0
            )
            ends = np.array([x.min(), x.max()])
            axes.plot(
                ends, np.polyval(np.polyfit(x, difficulty, 1), ends), color="black", linewidth=1
            )
            axes.set_title(f"r = {format_value(pearson(x, difficulty))}", fontsize="medium")
            axes.set_xlabel(f"{factor} score" if source == SETTLES else "")
    caption = "Held-out difficulty against the score on each dimension. Each dot is a passage."
    show_figure(figure, caption, comparison.people_note)


def show_correlations(comparison: Comparison) -> None:
    """Show each dimension's correlation with each difficulty, and say what hard passages have."""
    analysis = comparison.analysis
    found = {
        source: _correlations(analysis.scores, values)
        for source, values in comparison.difficulty.items()
    }
    table = pd.DataFrame(
        {"dimension": analysis.titles} | {source: _cells(r) for source, r in found.items()}
    )
    caption = "Correlations of the dimensions with held-out difficulty, with 95% intervals."
    show_table(table, caption, comparison.people_note)
    ours = found[OURS]
    clear = sorted(
        filter(lambda id_: _is_clear(ours[id_]), ours), key=lambda id_: -abs(ours[id_].value)
    )
    reading = "No dimension clearly goes with our model's difficulty."
    if clear:
        reading = (
            f"Our model's difficulty goes most with {analysis.titles[clear[0]]}: r = "
            f"{interval(*ours[clear[0]])}. {_harder_passages(comparison, clear[0], ours[clear[0]])}"
        )
    if clear[1:]:
        reading += f" It also goes with {listed(clear[1:])}."
    truth_reading = "This study has no teachers' ratings of its passages to set beside them."
    if comparison.truth:
        same = [
            id_ for id_ in clear if _is_clear(found[comparison.truth][id_], like=ours[id_], least=0)
        ]
        truth_reading = (
            f"The answers were simulated from the last column, the {comparison.truth}, which "
            f"bears out {len(same)} of our model's {len(clear)} links. Our model "
            "learnt from those answers, so that agreement is no independent check."
        )
    if analysis.corpus.kind == "public":
        direct = _correlations(comparison.difficulty, comparison.difficulty[comparison.truth])
        truth_reading += (
            " The two models that saw only CEFR labels do give one: ours correlates with the "
            f"ratings at {interval(*direct[LABELS_ONLY])}, and the baseline at "
            f"{interval(*direct[SETTLES])}."
        )
    say(hard_reading=reading.strip(), truth_reading=truth_reading)


def _harder_passages(comparison: Comparison, factor: str, r: Estimate) -> str:
    analysis, sign = comparison.analysis, 1 if r.value > 0 else -1
    parts = []
    for end, amount in ((sign, "higher"), (-sign, "lower")):
        names = pole(analysis.dimensions, factor, end, analysis.method.cutoff, 3)
        if names:
            parts.append(f"{amount} on {listed([FEATURES[name].label for name in names])}")
    return f"The hard end of that dimension is {', and '.join(parts)}." if parts else ""


def show_differences(comparison: Comparison) -> None:
    """Test whether our model follows each dimension more closely than the baseline does."""
    scores, baseline = comparison.analysis.scores, comparison.difficulty[SETTLES].to_numpy()
    table, readings = pd.DataFrame({"dimension": scores.columns}), []
    for source, training in ((OURS, "answers and labels"), (LABELS_ONLY, "the same labels")):
        ours, gains, tests, verdicts = comparison.difficulty[source].to_numpy(), [], [], {}
        for factor in scores:
            # Turn the dimension so that the stronger of the two correlations is positive.
            score = scores[factor].to_numpy()
            columns = (
                score * np.sign(pearson(score, ours) + pearson(score, baseline)),
                ours,
                baseline,
            )
            gain = bootstrap(correlation_gain, *columns)
            p = min(1, williams_p(*columns) * scores.shape[1])
            gains.append(interval(*gain))
            tests.append("<\u00a00.001" if p < 0.001 else f"{p:.3f}")
            verdicts[factor] = np.sign(gain.value) * (p < 0.05)
        table[f"gain in r, trained on {training}"] = gains
        table.insert(table.shape[1], "p", tests, allow_duplicates=True)
        readings.append(f"Trained on {training}, our model {_verdict(pd.Series(verdicts))}.")
    caption = (
        "How much more strongly our model correlates with each dimension than the Settles "
        "baseline does, with 95% intervals and Williams's test, corrected for the number of "
        "dimensions (Bonferroni)."
    )
    show_table(table, caption, comparison.people_note)
    say(difference_reading=" ".join(readings))


def _verdict(signs: pd.Series) -> str:
    more, less = (listed(list(signs.index[signs == sign]), "") for sign in (1, -1))
    if more and less:
        return f"follows {more} more closely than the baseline does, and {less} less closely"
    if more or less:
        return f"follows {more or less} {'more' if more else 'less'} closely than the baseline does"
    return "does not differ clearly from the baseline on any dimension"


def show_paper_dimensions(comparison: Comparison) -> None:
    """Show the correlations on the factors of the paper's own variables."""
    again = replicate(comparison.analysis)
    if again is None:
        say(paper_reading="")
        note(NOT_FACTORED)
        return
    found = {source: _correlations(again.scores, d) for source, d in comparison.difficulty.items()}
    table = pd.DataFrame({"dimension": again.titles} | {n: _cells(r) for n, r in found.items()})
    caption = "Correlations with the factors of the paper's own variables, with 95% intervals."
    show_table(table, caption, comparison.people_note)
    ours, baseline = (
        listed([id_ for id_, r in found[source].items() if abs(r.value) > _STRONG])
        for source in (OURS, SETTLES)
    )
    say(
        paper_reading=f"Of the factors of the paper's variables, our model correlates strongly "
        f"(over {_STRONG} in size) with {ours}, and the baseline with {baseline}."
    )


def show_fixed_length(comparison: Comparison) -> None:
    """Show the correlations that remain when lengths are held fixed."""
    analysis, ours = comparison.analysis, comparison.difficulty[OURS]
    lengths = comparison.lengths
    found = {"nothing": _correlations(analysis.scores, ours)}
    for name, controls in (
        ("passage length", lengths[:, :1]),
        ("passage, sentence and word length", lengths),
    ):
        found[name] = {
            factor: bootstrap(_partial, scores.to_numpy(), ours.to_numpy(), controls)
            for factor, scores in analysis.scores.items()
        }
    table = pd.DataFrame(
        {"dimension": analysis.titles} | {f"{name} fixed": _cells(r) for name, r in found.items()}
    )
    caption = "Our model's correlations with lengths held fixed, with 95% intervals."
    show_table(table, caption, comparison.people_note)
    before, one, three = found.values()
    clear = [id_ for id_ in before if _is_clear(before[id_])]
    first, second = (
        [id_ for id_ in clear if _is_clear(after[id_], like=before[id_])] for after in (one, three)
    )
    reading = (
        f"With passage length fixed, a link with difficulty (r of {_WORTH_READING} or more in "
        f"size) remains for {listed(first, 'no dimension')}. With sentence and word length fixed "
        f"too, one remains for {listed(second, 'no dimension')}."
    )
    say(fixed_length_reading=reading if clear else "There was no clear link for length to explain.")


def show_explained(comparison: Comparison) -> None:
    """Show how much of our difficulty grammar explains, and say what the rest is."""
    analysis, ours = comparison.analysis, comparison.difficulty[OURS].to_numpy()
    surface = comparison.surface
    frequency = surface[["mean_zipf", "content_zipf", "rarest_zipf"]].to_numpy()
    predictors = {
        "passage length": comparison.lengths[:, :1],
        "passage, sentence and word length": comparison.lengths,
        "the dimensions": analysis.scores.to_numpy(),
        "the dimensions and word frequency": np.hstack([analysis.scores, frequency]),
        "all the rates": analysis.rates.to_numpy(),
        "all the rates, lengths and word frequency": np.hstack([analysis.rates, surface]),
    }
    seed = comparison.experiment.seed
    predicted = {
        name: held_out_prediction(values, ours, seed) for name, values in predictors.items()
    }
    shares = {name: bootstrap(explained, ours, values) for name, values in predicted.items()}
    table = pd.DataFrame(
        {"described by": list(shares), "share explained (R²)": _cells(shares).to_numpy()}
    )
    caption = (
        "How much of our model's difficulty can be told from each description, with 95% intervals."
    )
    show_table(table, caption, comparison.people_note)
    rest = ours - predicted["the dimensions"]
    rarity = bootstrap(pearson, rest, -surface["content_zipf"].to_numpy())
    rest_reading = (
        "What the dimensions leave over correlates with the rarity of the words at "
        f"{interval(*rarity)}."
    )
    if comparison.truth:
        truth = comparison.difficulty[comparison.truth].to_numpy()
        real = bootstrap(_partial, ours, truth, analysis.scores.to_numpy())
        verdict = (
            "so part of it is real difficulty that they miss"
            if real.low > 0
            else "so it may be only noise"
        )
        rest_reading += (
            f" With the {comparison.truth}, dimensions held fixed, it correlates at "
            f"{interval(*real)}, {verdict}."
        )
    say(
        explained_share=f"{max(0, shares['the dimensions'].value):.0%}",
        lengths_share=f"{max(0, shares['passage, sentence and word length'].value):.0%}",
        rest_reading=rest_reading,
    )


def _correlations(scores: pd.DataFrame, difficulty: pd.Series) -> dict[str, Estimate]:
    """Return each column's correlation with the difficulty, with Fisher's 95% interval."""
    found = {id_: stats.pearsonr(scores[id_], difficulty) for id_ in scores}
    return {id_: Estimate(r.statistic, *r.confidence_interval()) for id_, r in found.items()}


def _partial(x: np.ndarray, y: np.ndarray, controls: np.ndarray) -> float:
    return pearson(*without(np.column_stack([x, y]), controls).T)


def _cells(estimates: dict[str, Estimate]) -> pd.Series:
    return pd.Series({name: interval(*estimate) for name, estimate in estimates.items()})


def _is_clear(r: Estimate, like: Estimate | None = None, least: float = _WORTH_READING) -> bool:
    """Say whether a correlation is sizeable, surely not 0, and of the same sign as another."""
    return abs(r.value) >= least and r.low * r.high > 0 and r.value * (like or r).value > 0
