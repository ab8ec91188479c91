"""A baseline in the manner of Settles, LaFlair and Hagiwara (2020): levels from simple features.

It regresses levels, on their scale of 0 to 100, on word length, sentence length, a unigram
model's log-likelihood and that model's Fisher scores. Ours differs in that the unigram model is
wordfreq's, the regression is ridge, and no unlabelled text is used.
"""

from collections.abc import Sequence

import numpy as np
import wordfreq
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import RidgeCV

from features.surface import sentences, zipf

_POINTS_A_LEVEL, _POINTS_A_LOGIT = 20, 10
_VOCABULARY = 500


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
