"""Train the German and French passage models, and print the accuracy table of their model card.

Run it from the project's folder: python scripts/train_language_models.py
"""

import numpy as np
import pandas as pd
from train_passage_model import anchored

from ctestlab.calibration.pretrained.passage_features import (
    MULTILINGUAL_ENCODER,
    multilingual_features,
)
from ctestlab.calibration.pretrained.passage_transfer import (
    fit_weights,
    held_out,
    log_length,
    partial_pearson,
    rated_features,
)
from ctestlab.calibration.pretrained.passages import (
    CUTPOINTS,
    PassageModel,
    passage_model,
    weights_file,
)
from ctestlab.datasets.rated import load_rated, sample_in
from ctestlab.formatting import interval
from lltm.metrics import bootstrap, pearson


def train(language: str, direction: np.ndarray) -> None:
    """Put the common weights on the scale of levels, by the language's sample passages."""
    sample = sample_in(language)
    features, levels = (
        multilingual_features(list(sample["text"]), language),
        sample["level"].to_numpy(),
    )
    scores, rows = features @ direction, np.arange(len(levels))
    left_out = np.array(
        [
            np.r_[1, features[n]] @ anchored(direction, scores[rows != n], levels[rows != n])
            for n in rows
        ]
    )
    # No real passages check these levels, so the English model's whole error is added.
    miss = np.sqrt(np.mean((left_out - (levels - 2.5)) ** 2))
    residual_sd = float(np.hypot(miss, passage_model("en").residual_sd))
    weights = anchored(direction, scores, levels)[None]
    PassageModel(MULTILINGUAL_ENCODER, weights, residual_sd, language=language).save(
        weights_file(language)
    )
    off = np.abs(np.searchsorted(CUTPOINTS, left_out) - levels)
    print(f"{language}: residual SD {residual_sd:.2f}")
    print(f"  levels: {np.mean(off == 0):.0%} exact, at most {off.max()} off")
    print("  means by level:", pd.Series(left_out).groupby(levels).mean().round(1).tolist())
    report("  sample passages", scores, levels, log_length(features), rows)


def report(
    name: str, predicted: np.ndarray, truth: np.ndarray, length: np.ndarray, articles: np.ndarray
) -> None:
    ours, baseline = (
        bootstrap(pearson, guess, truth, clusters=articles) for guess in (predicted, length)
    )
    fixed = bootstrap(partial_pearson, predicted, truth, length, clusters=articles)
    print(f"{name}: r {interval(*ours, digits=3)}")
    print(f"    length alone {interval(*baseline)}, length held fixed {interval(*fixed)}")


def main() -> None:
    rated, _, _ = load_rated("public")
    features = rated_features(rated)
    direction = fit_weights(features, rated)
    for language in ("de", "fr"):
        train(language, direction)
    checks = {
        "German, an article held out": ("de", held_out(features, rated, "de")),
        "German, from English alone": ("de", held_out(features, rated, "de", {"en": 1})),
        "English, from German alone": ("en", held_out(features, rated, "en", {"de": 1})),
        "French sample sentences": ("fr", held_out(features, rated, "fr")),
    }
    for name, (language, predicted) in checks.items():
        own = (rated["language"] == language).to_numpy()
        articles = rated["article"][own].factorize()[0]
        report(
            name, predicted, rated["rating"][own].to_numpy(), log_length(features[own]), articles
        )


if __name__ == "__main__":
    main()
