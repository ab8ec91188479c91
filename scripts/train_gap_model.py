"""Train the weights behind ``ctestlab predict --gaps``: python scripts/train_gap_model.py

It reads the 2019 study (CC BY 4.0), the 2024 study and the word errors (both Apache 2.0).
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from ctestlab.calibration.pretrained.gaps import language_model_of, prior
from ctestlab.calibration.pretrained.gaps.design import ANY_LANGUAGE, SHIPPED
from ctestlab.calibration.pretrained.gaps.intervals import fit_spread, matching_ability
from ctestlab.calibration.pretrained.gaps.tables import gap_table, word_table
from ctestlab.calibration.pretrained.gaps.training import GapRegressor
from ctestlab.datasets.public.lee2019 import load_lee2019
from ctestlab.datasets.public.lee2024 import load_lee2024
from ctestlab.datasets.public.word_errors import load_word_errors
from ctestlab.study import LEVELS, Study
from features.gaps.model import rivals
from features.gaps.model.reading import CUES
from lltm.crossed import fit_crossed

LOGITS_A_LEVEL = 1.0  # as on the passage model's scale
# German and French share weights, learnt on English as the multilingual model reads it.
MODELS = {
    "en": (SHIPPED, language_model_of("en")),
    "other": (ANY_LANGUAGE, language_model_of("fr")),
}


def answers_to(gaps: pd.DataFrame, studies: Sequence[Study]) -> pd.DataFrame:
    """Return a row an answer, with its person's ``cefr`` and its gap's columns."""
    answers = pd.concat(
        study.answers.join(study.people["cefr"], on="person_id").assign(study=study.name)
        for study in studies
    )
    return answers.merge(gaps.reset_index(), on=["study", "passage_id", "gap"])


def passage_share(answers: pd.DataFrame) -> float:
    """Return the share of the held-out misses' variance that whole passages have in common."""
    keys = {"person": ["person_id"], "passage": ["passage_id"], "gap": ["passage_id", "gap"]}
    groups = {key: answers.groupby(["study", *by]).ngroup().to_numpy() for key, by in keys.items()}
    design = np.column_stack([np.ones(len(answers)), logit(answers["held_out"])])
    sd = fit_crossed(answers["correct"].to_numpy(), design, groups).sd
    return sd["passage"] ** 2 / (sd["passage"] ** 2 + sd["gap"] ** 2)


def level_abilities(answers: pd.DataFrame, spread: float) -> dict[str, float]:
    """Put people's mean level, by their own rating, at their mean ability."""
    people = answers[answers["cefr"].isin(LEVELS)].groupby(["study", "person_id"])
    level = people["cefr"].first().map(LEVELS.index)
    ability = pd.Series(
        matching_ability(own["predicted"], 1 - own["correct"].mean(), spread) for _, own in people
    )
    return {
        name: round(ability.mean() + LOGITS_A_LEVEL * (at - level.mean()), 1)
        for at, name in enumerate(LEVELS)
    }


def save(stored: dict[str, Any], path: Path) -> None:
    rounded = json.loads(json.dumps(stored), parse_float=lambda text: round(float(text), 6))
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in rounded.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def main() -> None:
    studies, words = [load_lee2019(), load_lee2024()], word_table(load_word_errors())
    stored: dict[str, Any] = {"format_version": prior.FORMAT_VERSION}
    cues = {}
    for key, (names, encoder) in MODELS.items():
        gaps = pd.concat(gap_table(study, model=encoder) for study in studies)
        rates = gaps["error_rate"].to_numpy()
        model = GapRegressor(names, words).fit(gaps, rates)
        held_out = cross_val_predict(model, gaps, rates, groups=gaps["text"], cv=LeaveOneGroupOut())
        spread = fit_spread(logit(held_out), rates, gaps["people"].to_numpy())
        if key == "en":
            predicted = model.predict(gaps.drop(columns="study"))
            answers = answers_to(gaps.assign(held_out=held_out, predicted=predicted), studies)
            share, stored["levels"] = passage_share(answers), level_abilities(answers, spread)
        cues[key] = dict(zip(CUES, model.cue_weights_.round(4).tolist(), strict=True))
        stored[key] = {"encoder": encoder, **model.record(spread, share)}
    save(stored, prior.WEIGHTS_FILE)
    save(cues, rivals.WEIGHTS_FILE)


if __name__ == "__main__":
    main()
