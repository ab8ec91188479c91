"""The passage model on a calibration's scale, which gives it its CEFR levels."""

from collections.abc import Mapping

import numpy as np

import lltm
from ctestlab.calibration.model import Calibration, TextLink
from ctestlab.errors import InputError
from ctestlab.study.findings import listed
from features.languages import Language, detect_language
from features.passages import Passage

# Before any answers, the line has any intercept and a slope near 1.
_LINE = lltm.Prior(np.array([0.0, 1.0]), np.diag([10.0, 0.4]) ** 2)
_TELLING = 12  # words, from which a language can be told
_LEAST_SLOPE = 0.25  # levels must keep their order, whatever a few odd passages suggest


def check_language(calibration: Calibration, passages: Mapping[str, Passage]) -> None:
    """Refuse new passages that are plainly in another language than the calibration's."""
    ours = calibration.language
    known = {passage.text for passage in calibration.passages.values()}
    found = {id_: detect_language(p.text) for id_, p in passages.items() if p.text not in known}
    if strays := [
        f"{id_} ({language.name})"
        for id_, language in found.items()
        if language.code not in (ours.code, "und") and len(passages[id_].text.split()) >= _TELLING
    ]:
        raise InputError(
            f"The calibration's language is {ours.name}, but not that of {listed(strays)}. A scale "
            f"holds for one language: leave those passages out, or give --language {ours.code} if "
            "they were misjudged."
        )


def predicted_difficulty(passages: Mapping[str, Passage], language: Language) -> np.ndarray:
    """Return the shipped model's prediction for each passage, on its own scale."""
    from ctestlab.calibration.pretrained.passages import passage_model

    return passage_model(language).predict([own.text for own in passages.values()]).difficulty


def link_text(calibration: Calibration) -> TextLink:
    """Fit a line from predicted to calibrated difficulties, with its slope shrunk toward 1."""
    from ctestlab.calibration.pretrained.passages import passage_model

    model, table = passage_model(calibration.language), calibration.passage_table
    passages = {id_: calibration.passages[id_] for id_ in table.index}
    predicted = predicted_difficulty(passages, calibration.language)
    difficulty, se = table[["difficulty", "se"]].to_numpy().T
    calibrated = lltm.Items(difficulty, np.ones(len(se)), se)
    learnt = lltm.fit_gaps(
        np.arange(len(se)), None, predicted[:, None], _LINE, earlier=calibrated
    ).learnt
    line, covariance, residual_sd = learnt.weights, learnt.covariance, learnt.spreads.passage
    line = line + max(_LEAST_SLOPE - line[1], 0) * covariance[1] / covariance[1, 1]
    return TextLink(
        encoder=model.encoder,
        feature_names=list(model.feature_names),
        cutpoints=np.asarray(model.cutpoints).tolist(),
        line=line.tolist(),
        covariance=covariance.tolist(),
        residual_sd=residual_sd,
        freedom=float(np.sum(residual_sd**2 / (residual_sd**2 + se**2))) + 1,
    )
