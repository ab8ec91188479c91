"""The features from which a passage's difficulty is predicted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from features.embeddings import DEFAULT_ENCODER, embed
from features.languages import get_language
from features.surface import SURFACE_FEATURES, portable_features, surface_features

MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True)
class Featuriser:
    """An encoder's vector, followed by the length and frequency measures if ``surface``."""

    encoder: str = DEFAULT_ENCODER
    layer: int | str = "middle"
    pooling: str = "mean"
    surface: bool = True

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """Return shape (texts, features)."""
        vectors = embed(texts, self.encoder, self.layer, self.pooling)
        return np.hstack([vectors, surface_features(texts)]) if self.surface else vectors

    def groups(self, width: int) -> np.ndarray:
        """Mark the surface measures, so that the few get a penalty apart from the many."""
        return np.arange(width) >= width - self.surface * len(SURFACE_FEATURES)


def multilingual_features(
    texts: Sequence[str], language: str, encoder: str = MULTILINGUAL_ENCODER
) -> np.ndarray:
    """Return shape (texts, features): a vector, if an encoder is named, then `PORTABLE_FEATURES`.

    Each sentence is measured alone, since the weights are learnt on sentences. A text gets their
    mean, in which a sentence counts as often as it has words.
    """
    rules = get_language(language)
    split = [[sentence.strip() for sentence in rules.sentences(text)] for text in texts]
    sentences = [sentence for own in split for sentence in own]
    rows = portable_features(sentences, rules)
    if encoder:
        rows = np.hstack([embed(sentences, encoder), rows])
    words = np.array([[max(1, len(rules.words(sentence)))] for sentence in sentences])
    starts = np.cumsum([0, *map(len, split[:-1])])
    return np.add.reduceat(rows * words, starts) / np.add.reduceat(words, starts)
