"""The features from which a passage's difficulty is predicted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from features.embeddings import DEFAULT_ENCODER, embed
from features.surface import SURFACE_FEATURES, surface_features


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
