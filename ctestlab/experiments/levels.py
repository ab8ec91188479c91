"""Two rivals of our model of CEFR levels.

The baseline follows Settles, LaFlair and Hagiwara (2020). It regresses levels, on their scale of 0
to 100, on word length, sentence length, a unigram model's log-likelihood and that model's Fisher
scores. Ours differs in that the unigram model is wordfreq's, the regression is ridge, and no
unlabelled text is used.

The curved model may bend, and sees the letters of each word. Its three settings were chosen on
CEFR-SP's development sentences, never on the test sentences.
"""

from collections.abc import Sequence

import numpy as np
import wordfreq
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import RidgeCV
from sklearn.metrics.pairwise import linear_kernel, rbf_kernel
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from ctestlab.datasets import Labelled
from features.surface import sentences, zipf

_POINTS_A_LEVEL, _POINTS_A_LOGIT = 20, 10
_VOCABULARY = 500
_SURFACE_WEIGHT, _LETTERS_WEIGHT, _WIDTH = 3, 0.1, 1500


def settles_difficulty(
    labelled: Sequence[str], levels: np.ndarray, texts: Sequence[str]
) -> np.ndarray:
    """Train on texts with levels, shape (labelled, labels), and return logits for ``texts``."""
    (plain, fisher), (new_plain, new_fisher) = _features(labelled), _features(texts)
    # Large enough that the ridge penalty falls on the many Fisher scores, not on these three.
    scale = 10 * np.sqrt(fisher.var(axis=0).sum()) / plain.std(axis=0).clip(min=1e-9)
    penalties = fisher.var(axis=0).sum() * np.logspace(-2, 4, 13)
    points = levels.mean(axis=1) * _POINTS_A_LEVEL
    model = RidgeCV(alphas=penalties).fit(np.hstack([plain * scale, fisher]), points)
    return (model.predict(np.hstack([new_plain * scale, new_fisher])) - 50) / _POINTS_A_LOGIT


def _features(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    split = [sentences(text) or [["a"]] for text in texts]
    words = [[word.lower() for sentence in text for word in sentence] for text in split]
    plain = [
        [np.mean([len(w) for w in own]), len(own) / len(text), np.mean([zipf(w) for w in own])]
        for own, text in zip(words, split, strict=True)
    ]
    vocabulary = wordfreq.top_n_list("en", _VOCABULARY)
    counts = CountVectorizer(analyzer=list, vocabulary=vocabulary).transform(words).toarray()
    shares = counts / np.array([len(own) for own in words])[:, None]
    chance = np.array([wordfreq.word_frequency(word, "en") for word in vocabulary])
    # The gradient of the mean log-likelihood, whitened by the Fisher information's diagonal.
    return np.array(plain), (shares - chance) / np.sqrt(chance)


def curved_levels(labelled: Labelled, features: np.ndarray, surface: np.ndarray) -> np.ndarray:
    """Predict the held-out texts' mean labels by support-vector regression.

    ``features`` has shape (texts, features), and ``surface`` marks its surface measures.
    """
    seen, texts = ~labelled.held_out, np.array(labelled.texts, dtype=object)
    scaled = StandardScaler().fit(features[seen]).transform(features)
    scaled[:, surface] *= _SURFACE_WEIGHT
    sequences = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), min_df=3, sublinear_tf=True)
    letters = sequences.fit(texts[seen]).transform(texts)
    likeness = rbf_kernel(scaled, scaled[seen], gamma=1 / _WIDTH)
    likeness += _LETTERS_WEIGHT * linear_kernel(letters, letters[seen])
    model = SVR(kernel="precomputed", epsilon=0.2, tol=1e-6)
    return model.fit(likeness[seen], labelled.levels[seen].mean(axis=1)).predict(likeness[~seen])
