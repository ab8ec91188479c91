"""A passage's difficulty and level, predicted from its text by the shipped weights."""

import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

import lltm
from ctestlab.calibration.pretrained.passage_features import Featuriser, multilingual_features
from ctestlab.errors import InputError
from ctestlab.study.findings import listed
from features.languages import (
    ENGLISH,
    LANGUAGES,
    Language,
    detect_language,
    get_language,
)
from features.passages import Passage
from features.surface import PORTABLE_FEATURES, SURFACE_FEATURES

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
        language: the code of the one language whose texts it reads.
    """

    encoder: str
    weights: np.ndarray
    residual_sd: float
    cutpoints: tuple[float, ...] = CUTPOINTS
    language: str = "en"

    @property
    def feature_names(self) -> list[str]:
        """One name for each weight after the intercept."""
        surface = _surface_names(self.language)
        width = self.weights.shape[1] - 1 - len(surface)
        return [*(f"vector_{number}" for number in range(width)), *surface]

    def features(self, texts: Sequence[str]) -> np.ndarray:
        """Return shape (texts, features), with columns as in `feature_names`."""
        if self.language == ENGLISH.code:
            return Featuriser(self.encoder)(texts)
        return multilingual_features(texts, self.language, self.encoder)

    def predict(self, texts: Sequence[str]) -> lltm.Items:
        """Return difficulties in logits. A standard error grows where the models disagree."""
        each = self.weights[:, 0] + self.features(texts) @ self.weights[:, 1:].T
        se = np.sqrt(self.residual_sd**2 + each.var(axis=1))
        return lltm.Items(each.mean(axis=1), np.ones(len(texts)), se)

    def save(self, path: Path) -> None:
        """Write the model as JSON."""
        stored = {
            "format_version": FORMAT_VERSION,
            "language": self.language,
            "encoder": self.encoder,
            "residual_sd": round(self.residual_sd, 3),
            "cutpoints": self.cutpoints,
            "feature_names": self.feature_names,
            "weights": self.weights.round(6).tolist(),
        }
        path.write_text(json.dumps(stored) + "\n", encoding="utf-8")


@cache
def load_passage_model(path: Path = WEIGHTS_FILE) -> PassageModel:
    """Read a saved model, by default the shipped one for English."""
    stored = json.loads(path.read_text(encoding="utf-8"))
    language = stored.get("language", ENGLISH.code)
    surface = _surface_names(language)
    named = tuple(stored.get("feature_names", [])[-len(surface) :])
    if (stored.get("format_version"), named) != (FORMAT_VERSION, surface):
        raise InputError(
            f"{path.name} is not a passage model of format {FORMAT_VERSION} for these features. "
            "Make it again with scripts/train_passage_model.py."
        )
    weights, cutpoints = np.array(stored["weights"]), tuple(stored["cutpoints"])
    return PassageModel(stored["encoder"], weights, stored["residual_sd"], cutpoints, language)


def weights_file(language: str) -> Path:
    """Return where the shipped weights for a language's code lie."""
    return (
        WEIGHTS_FILE if language == ENGLISH.code else WEIGHTS_FILE.with_stem(f"passages-{language}")
    )


def passage_model(language: str | Language) -> PassageModel:
    """Return the shipped model for a language, or raise an `InputError` if it has none."""
    language = get_language(language)
    if not weights_file(language.code).is_file():
        known = listed(f"{each.name} ({code})" for code, each in LANGUAGES.items())
        raise InputError(
            f"The passages are in {language.name}, and difficulty can be predicted only for "
            f"{known}. If they are in one of those, name it with --language. Otherwise give the "
            "test and use `ctestlab calibrate`, which needs no prediction."
        )
    return load_passage_model(weights_file(language.code))


def _surface_names(language: str) -> tuple[str, ...]:
    return SURFACE_FEATURES if language == ENGLISH.code else PORTABLE_FEATURES


def warn_of_doubtful(passages: Mapping[str, Passage], language: str | Language = "en") -> None:
    """Give one warning for the texts that are too short, and one for those in another language."""
    texts, language = {name: own.text for name, own in passages.items()}, get_language(language)
    short = [name for name, text in texts.items() if len(language.words(text)) < SHORTEST_WORDS]
    foreign = [name for name, text in texts.items() if detect_language(text) != language]
    doubts = {
        f"too short, with fewer than {SHORTEST_WORDS} words": short,
        f"not {language.name}, it seems": foreign,
    }
    for doubt, names in doubts.items():
        if names:
            named = listed(map(repr, names), 10)
            warnings.warn(f"Do not trust the prediction for {named}: {doubt}.", stacklevel=3)
