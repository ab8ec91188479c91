"""Train the shipped passage model, and print the accuracy table of its model card.

Run it from the project's folder: python scripts/train_passage_model.py
"""

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GroupKFold, KFold

import lltm
from ctestlab.calibration.pretrained.passage_features import Featuriser
from ctestlab.calibration.pretrained.passages import CUTPOINTS, WEIGHTS_FILE, PassageModel
from ctestlab.chapter import interval
from ctestlab.datasets import load_labelled
from ctestlab.datasets.public.clear import load_clear
from ctestlab.datasets.public.onestop import load_onestop
from ctestlab.datasets.sample_study import sample_passages
from ctestlab.datasets.texts import cut_to_length, level_pair
from features.surface import SURFACE_FEATURES
from lltm.metrics import bootstrap, pearson

FOLDS = 5
EXCERPTS = 2  # of each version of an article
featurise = Featuriser()


def with_intercept(features: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(features)), features])


def from_labels(features: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Return the weights of the CEFR objective, without the intercept."""
    groups = featurise.groups(features.shape[1])
    return lltm.fit(labels=lltm.Labels(features, levels), groups=groups).difficulty_weights[1:]


def from_versions(features: np.ndarray, versions: pd.DataFrame) -> np.ndarray:
    """Learn what changes between one article's three versions, so that topic plays no part."""
    means = pd.DataFrame(features).groupby(versions["article"].to_numpy()).transform("mean")
    changes, scale = features - means.to_numpy(), features.std(axis=0)
    folds = list(GroupKFold(FOLDS).split(changes, groups=versions["article"]))
    ridge = RidgeCV(np.logspace(1, 4, 7), cv=folds).fit(changes / scale, versions["level"])
    return ridge.coef_ / scale


def anchored(direction: np.ndarray, scores: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Scale weights so that each level's texts lie, on average, in the middle of that level.

    Regressing levels on scores instead would squeeze all predictions toward B1 and B2.
    """
    slope, offset = np.polyfit(levels - 2.5, scores, 1)
    return np.r_[-offset, direction] / slope


def train(
    by_sentences: np.ndarray,
    sample: np.ndarray,
    levels: np.ndarray,
    articles: np.ndarray,
    versions: pd.DataFrame,
) -> np.ndarray:
    """Return the three models' weights, shape (3, 1 + features)."""
    by_versions = from_versions(articles, versions)
    # The sample's own model would flatter itself on the texts that it has seen.
    held_out = np.empty(len(levels))
    for seen, unseen in KFold(FOLDS, shuffle=True, random_state=0).split(sample):
        weights = from_labels(sample[seen], levels[seen])
        held_out[unseen] = (sample[unseen] - sample[seen].mean(axis=0)) @ weights
    by_sample = from_labels(sample, levels)
    return np.array(
        [
            anchored(by_sentences, sample @ by_sentences, levels),
            anchored(by_versions, sample @ by_versions, levels),
            anchored(by_sample, held_out + sample.mean(axis=0) @ by_sample, levels),
        ]
    )


def onestop_excerpts() -> pd.DataFrame:
    """Cut each version of each article into its first few passages of C-test length."""
    rows = []
    for article, level, text in load_onestop().itertuples(index=False):
        for _ in range(EXCERPTS):
            excerpt = cut_to_length(text)
            rows.append((article, level, excerpt))
            text = text[len(excerpt) :].strip()
    return pd.DataFrame(rows, columns=["article", "level", "text"])


def main() -> None:
    labelled, passages, versions = load_labelled("public"), sample_passages(), onestop_excerpts()
    by_sentences = from_labels(
        featurise(labelled.texts)[~labelled.held_out], labelled.levels[~labelled.held_out]
    )
    sample, articles = featurise(list(passages["text"])), featurise(list(versions["text"]))
    levels = np.array([level_pair(cefr)[0] for cefr in passages["cefr"]])

    on_sample, on_articles = np.empty(len(sample)), np.empty(len(articles))
    sample_folds = KFold(FOLDS, shuffle=True, random_state=1).split(sample)
    article_folds = GroupKFold(FOLDS).split(articles, groups=versions["article"])
    for (seen, unseen), (read, unread) in zip(sample_folds, article_folds, strict=True):
        weights = train(
            by_sentences, sample[seen], levels[seen], articles[read], versions.iloc[read]
        ).mean(axis=0)
        on_sample[unseen] = with_intercept(sample[unseen]) @ weights
        on_articles[unread] = with_intercept(articles[unread]) @ weights

    # Real texts scatter more than the sample's, which were written to a level: count both.
    scatter = pd.Series(on_articles).groupby(versions["level"]).var().mean()
    residual_sd = float(np.sqrt(np.mean((on_sample - (levels - 2.5)) ** 2) + scatter))
    weights = train(by_sentences, sample, levels, articles, versions)
    model = PassageModel(featurise.encoder, weights, residual_sd)
    model.save(WEIGHTS_FILE)
    print(f"Wrote {WEIGHTS_FILE.name}, with a residual SD of {residual_sd:.2f}.\n")
    report(model, (sample, on_sample, levels), (articles, on_articles, versions))


def report(model: PassageModel, on_sample: tuple, on_articles: tuple) -> None:
    """Print held-out accuracy beside sentence length alone. CLEAR is only ever a check."""
    (sample, for_sample, levels), (articles, for_articles, versions) = on_sample, on_articles
    clear = load_clear().sample(frac=1, random_state=0).head(1000)
    texts = list(clear["text"].map(cut_to_length))
    length = SURFACE_FEATURES.index("log_sentence_length") - len(SURFACE_FEATURES)
    checks = {
        "sample": (sample, for_sample, levels, None),
        "OneStopEnglish": (articles, for_articles, versions["level"], versions["article"]),
        "CLEAR": (featurise(texts), model.predict(texts).difficulty, -clear["easiness"], None),
    }
    for name, (features, predicted, truth, article) in checks.items():
        clusters = None if article is None else article.factorize()[0]
        ours, baseline = (
            interval(*bootstrap(pearson, guess, np.asarray(truth), clusters=clusters))
            for guess in (predicted, features[:, length])
        )
        print(f"{name}, {len(truth)} passages: r {ours}; sentence length alone {baseline}")
    misses = np.abs(np.searchsorted(CUTPOINTS, for_sample) - levels)
    print(f"sample: {np.mean(misses == 0):.0%} exact, {np.mean(misses <= 1):.0%} within one level")
    print("sample means:", pd.Series(for_sample).groupby(levels).mean().round(1).tolist())
    by_version = pd.Series(for_articles).groupby(versions["level"]).mean().round(1)
    print("OneStopEnglish means:", by_version.tolist())


if __name__ == "__main__":
    main()
