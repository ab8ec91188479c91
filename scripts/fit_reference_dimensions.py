"""Fit the shipped dimensions on MASC and OneStopEnglish, check them, and write their model card.

python scripts/fit_reference_dimensions.py
"""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from ctestlab.datasets import load_corpus
from ctestlab.datasets.registers import register_passages
from ctestlab.dimensions import (
    Dimensions,
    HeywoodWarning,
    Pruning,
    adequacy,
    count_factors,
    factor_analysis,
    match_paper,
    name_factors,
    prune,
    salient_features,
    split_half_congruence,
)
from ctestlab.dimensions.factoring import quick_loadings
from ctestlab.dimensions.matching import congruence, match_factors, paper_structure
from ctestlab.dimensions.reference import FORMAT_VERSION, REFERENCE_FILE
from ctestlab.dimensions.stability import split_sources
from features.grammar import FEATURES, as_rates, count_features
from features.parsing import MODEL, VERSION

CARD = Path(__file__).parents[1] / "docs" / "model-card-dimensions.md"
TEMPLATE = Path(__file__).with_name("model-card-dimensions.template.md")
HOLDS = 0.9  # the least median congruence between halves
SPLITS, HALVES_FITTED_AFRESH = 200, 40
FRESH_SEED = 2021  # the method was chosen on other splits


def rates_of(texts: pd.Series) -> pd.DataFrame:
    """The number of words is withheld, so that no text gets a score for its length."""
    return as_rates(count_features(list(texts))).set_axis(texts.index).drop(columns="word_count")


def pruned(rates: pd.DataFrame, **limits: float) -> pd.DataFrame:
    return rates.loc[:, prune(rates, Pruning(**limits)) == "kept"]


def fit(rates: pd.DataFrame) -> Dimensions:
    """The whole method: prune, keep the salient features, count the factors, and factor."""
    kept = rates[salient_features(pruned(rates))]
    return factor_analysis(kept, count_factors(kept))


def numbered_as_in_paper(found: Dimensions) -> Dimensions:
    pairs = match_paper(found.structure).reset_index().sort_values("partner")
    return found.arranged(list(pairs.index), pairs["sign"].to_numpy(), list(pairs["partner"]))


def save(dimensions: Dimensions, summary: pd.DataFrame) -> None:
    stored = {
        "format_version": FORMAT_VERSION,
        "licence": "CC BY-SA 4.0; fitted on OneStopEnglish (Vajjala and Lučić 2018) and MASC "
        "(Ide and others; © American National Corpus)",
        "parser": f"{MODEL} {VERSION}",
        "summary": summary.to_dict("index"),
        "features": list(dimensions.mean.index),
        "factors": list(dimensions.pattern.columns),
    }
    for name in ("mean", "sd", "pattern", "structure", "weights"):
        stored[name] = np.round(getattr(dimensions, name).to_numpy(), 6).tolist()
    REFERENCE_FILE.write_text(json.dumps(stored) + "\n", encoding="utf-8")


def refitted_halves(rates: pd.DataFrame, passages: pd.DataFrame, found: Dimensions) -> pd.DataFrame:
    """Repeat the whole method in a half, and correlate its scores with ours in the other half."""
    rng, rows = np.random.default_rng(FRESH_SEED), []
    for _ in range(HALVES_FITTED_AFRESH):
        half = split_sources(passages["source"], passages["register"], rng)
        with warnings.catch_warnings(action="ignore", category=HeywoodWarning):
            ours, theirs = (each.scores(rates[~half]) for each in (found, fit(rates[half])))
        pairs = match_factors(ours - ours.mean(), theirs - theirs.mean())
        rows.append(pairs["congruence"].fillna(0).to_dict() | {"factors": theirs.shape[1]})
    return pd.DataFrame(rows)


def in_other_corpus(found: Dimensions) -> pd.Series:
    """CLEAR only checks the weights, and does not enter them."""
    rates = rates_of(load_corpus("public", 10_000).texts)[found.mean.index]
    pattern, _ = quick_loadings(rates.cov().to_numpy(), found.pattern.shape[1], "promax")
    return match_factors(found.pattern, pd.DataFrame(pattern, rates.columns))["congruence"]


def with_paper(found: Dimensions, rates: pd.DataFrame) -> pd.Series:
    """Compare over all the paper's variables, by their correlations with our scores."""
    paper, scores = paper_structure().drop("word_count"), found.scores(rates)
    ours = pd.DataFrame({id_: rates[paper.index].corrwith(scores[id_]) for id_ in scores})
    return pd.Series(
        congruence(ours.to_numpy(), paper[ours.columns].to_numpy()).diagonal(), scores.columns
    )


def steps_table(rates: pd.DataFrame, passages: pd.DataFrame, found: Dimensions) -> str:
    tables = {
        "the paper's steps (1 to 3)": pruned(rates, min_kmo=0),
        "each feature's KMO (4)": pruned(rates),
        "salient loadings (5)": rates[found.mean.index],
    }
    rows = []
    for step, table in tables.items():
        factors = factor_analysis(table, count_factors(table))
        halves = split_half_congruence(
            table, factors, passages["source"], passages["register"], splits=20, seed=FRESH_SEED
        )
        rows.append(
            {
                "after": step,
                "features": table.shape[1],
                "KMO": f"{adequacy(table)['kmo']:.2f}",
                "factors": halves.shape[1],
                f"with congruence of {HOLDS:.2f}": (halves.median() >= HOLDS).sum(),
                "variance": f"{factors.variance.sum():.0%}",
            }
        )
    return markdown(pd.DataFrame(rows))


def features_of(weights: pd.Series, least: float) -> str:
    chosen = weights[weights.abs() >= least].sort_values(ascending=False)
    return ", ".join(f"{FEATURES[name].label} {value:+.2f}" for name, value in chosen.items())


def markdown(table: pd.DataFrame) -> str:
    text = table.to_markdown(index=False, tablefmt="github", disable_numparse=True)
    return text.replace(" -0.", " −0.")


def write_card(
    passages: pd.DataFrame,
    rates: pd.DataFrame,
    found: Dimensions,
    summary: pd.DataFrame,
    halves: pd.DataFrame,
) -> None:
    two, afresh = "{:.2f}".format, refitted_halves(rates, passages, found)
    meanings = pd.DataFrame(
        {
            "column": summary.index,
            "name": summary["name"],
            "features": [features_of(found.pattern[id_], 0.3) for id_ in summary.index],
        }
    )
    checks = pd.DataFrame(
        {
            "column": halves.columns,
            "variance": found.variance.map("{:.0%}".format),
            "between halves": halves.median().map(two),
            "in the worst split": halves.min().map(two),
            "method repeated": (afresh[halves.columns] >= HOLDS).mean().map("{:.0%}".format),
            "in CLEAR": in_other_corpus(found).map(two),
            "with the paper's": with_paper(found, rates).map(two),
        }
    )
    news = passages["register"] == "graded news"
    text = TEMPLATE.read_text(encoding="utf-8").format(
        meanings=markdown(meanings),
        checks=markdown(checks),
        steps=steps_table(rates, passages, found),
        splits=SPLITS,
        afresh=HALVES_FITTED_AFRESH,
        fewest=afresh["factors"].min(),
        most=afresh["factors"].max(),
        masc=(~news).sum(),
        files=passages.loc[~news, "source"].nunique(),
        registers=passages.loc[~news, "register"].nunique(),
        news=news.sum(),
        parser=f"{MODEL} {VERSION}",
    )
    CARD.write_text(text, encoding="utf-8")


def main() -> None:
    passages = register_passages()
    rates = rates_of(passages["text"])
    found = numbered_as_in_paper(fit(rates))
    halves = split_half_congruence(
        rates, found, passages["source"], passages["register"], splits=SPLITS, seed=FRESH_SEED
    )
    if failing := list(halves.columns[halves.median() < HOLDS]):
        raise SystemExit(f"{', '.join(failing)} did not recur in both halves. Nothing was written.")
    summary = name_factors(found).assign(holds=True)
    save(found, summary)
    write_card(passages, rates, found, summary, halves)


if __name__ == "__main__":
    main()
