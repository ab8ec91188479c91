"""A passage's difficulty and level, predicted from its text by the shipped weights."""

import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import lltm
from ctestlab.errors import InputError
from ctestlab.models.passage_features import Featuriser
from ctestlab.study import LEVELS
from features.passages import Passage
from features.surface import SURFACE_FEATURES, is_english, sentences

__all__ = ["predict_passages"]

FORMAT_VERSION = 1
WEIGHTS_FILE = Path(__file__).with_name("passages.json")
SHORTEST_WORDS = 40
CUTPOINTS = (-2.0, -1.0, 0.0, 1.0, 2.0)  # no answers fix this scale, so a level is one logit wide


@dataclass(frozen=True)
class PassageModel:
    """The mean of a few linear models, each trained on another kind of graded text.

    Attributes:
        weights: shape (models, 1 + features), with the intercept first.
        residual_sd: in logits, the error for a text on which the models agree.
        cutpoints: the five level boundaries, in logits.
    """

    encoder: str
    weights: np.ndarray
    residual_sd: float
    cutpoints: tuple[float, ...] = CUTPOINTS

    @property
    def feature_names(self) -> list[str]:
        """One name for each weight after the intercept."""
        width = self.weights.shape[1] - 1 - len(SURFACE_FEATURES)
        return [*(f"vector_{number}" for number in range(width)), *SURFACE_FEATURES]

    def predict(self, texts: Sequence[str]) -> lltm.Items:
        """Return difficulties in logits. A standard error grows where the models disagree."""
        each = self.weights[:, 0] + Featuriser(self.encoder)(texts) @ self.weights[:, 1:].T
        se = np.sqrt(self.residual_sd**2 + each.var(axis=1))
        return lltm.Items(each.mean(axis=1), np.ones(len(texts)), se)

    def save(self, path: Path) -> None:
        """Write the model as JSON."""
        stored = {
            "format_version": FORMAT_VERSION,
            "encoder": self.encoder,
            "residual_sd": round(self.residual_sd, 3),
            "cutpoints": self.cutpoints,
            "feature_names": self.feature_names,
            "weights": self.weights.round(6).tolist(),
        }
        path.write_text(json.dumps(stored) + "\n", encoding="utf-8")


@cache
def load_passage_model(path: Path = WEIGHTS_FILE) -> PassageModel:
    """Read a saved model, by default the shipped one."""
    stored = json.loads(path.read_text(encoding="utf-8"))
    surface = tuple(stored.get("feature_names", [])[-len(SURFACE_FEATURES) :])
    if (stored.get("format_version"), surface) != (FORMAT_VERSION, SURFACE_FEATURES):
        raise InputError(
            f"{path.name} is not a passage model of format {FORMAT_VERSION} for these features. "
            "Make it again with scripts/train_passage_model.py."
        )
    weights, cutpoints = np.array(stored["weights"]), tuple(stored["cutpoints"])
    return PassageModel(stored["encoder"], weights, stored["residual_sd"], cutpoints)


def predict_passages(passages: Mapping[str, Passage]) -> pd.DataFrame:
    """Predict each passage's difficulty from its intact text; where its gaps are plays no part.

    A text that is too short or not English gets a warning, and still a prediction.

    Returns:
        ``passage_id``, ``difficulty`` in logits (0 parts B1 from B2), its 90% interval ``low``
        to ``high``, and ``cefr``, the level in which the difficulty lies.
    """
    if not passages:
        raise InputError("There are no passages to predict. Give at least one text.")
    warn_of_doubtful(passages)
    model = load_passage_model()
    items = model.predict([passage.text for passage in passages.values()])
    low, high = items.interval(0.9)
    levels = np.take(LEVELS, np.searchsorted(model.cutpoints, items.difficulty))
    return pd.DataFrame({"passage_id": list(passages), "difficulty": items.difficulty}).assign(
        low=low, high=high, cefr=levels
    )


def warn_of_doubtful(passages: Mapping[str, Passage]) -> None:
    """Give one warning for the texts that are too short, and one for those not in English."""
    texts = {name: passage.text for name, passage in passages.items()}
    doubts = {
        f"too short, with fewer than {SHORTEST_WORDS} words": [
            name for name, text in texts.items() if sum(map(len, sentences(text))) < SHORTEST_WORDS
        ],
        "not English, it seems, and the model knows no other language": [
            name for name, text in texts.items() if not is_english(text)
        ],
    }
    for doubt, names in doubts.items():
        if names:
            listed = ", ".join(map(repr, names[:10]))
            more = f" and {len(names) - 10} more" if len(names) > 10 else ""
            warnings.warn(f"Do not trust the prediction for {listed}{more}: {doubt}.", stacklevel=3)
