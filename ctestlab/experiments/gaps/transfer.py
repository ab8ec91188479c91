"""The shipped gap model's second answers and abilities, set beside what people did."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ctestlab.calibration.pretrained.gaps.intervals import matching_ability
from ctestlab.study import Study
from features.gaps import lexicon
from features.gaps.model.alternatives import alternatives
from features.passages import normalise_answer


def second_answers(gaps: pd.DataFrame, cue_weights: np.ndarray) -> pd.DataFrame:
    """Return a row for each second answer proposed for the rows of a `gap_table`.

    ``model`` says whether anyone typed it. ``frequency`` says the same of the word of equal rank
    among the commonest that fit the blanks.
    """
    rows = []
    found = alternatives([replace(rivals, weights=cue_weights) for rivals in gaps["rivals"]])
    for (rivals, wrong, place), words in zip(
        gaps[["rivals", "wrong", "place"]].to_numpy(), found, strict=True
    ):
        slot = rivals.slot
        proposed = [word[len(slot.gap.prefix) :] for word in words]
        listed = lexicon.starting_with(slot.prefix, slot.language)
        common = (it for it in listed if len(it) == len(slot.word) and it not in slot.accepted)
        for ending, other in zip(proposed, common, strict=False):
            rows.append((place, slot.prefix + normalise_answer(ending) in wrong, other in wrong))
    return pd.DataFrame(rows, columns=["place", "model", "frequency"])


def abilities(study: Study, predicted: pd.Series, spread: float) -> pd.DataFrame:
    """Return each person's ``cefr``, and the ``ability`` at which their score is the expected one.

    ``predicted`` holds the error rates for ability 0, by ``passage_id`` and ``gap``.
    """
    answers = study.answers.join(predicted.rename("predicted"), on=["passage_id", "gap"])
    found = {
        person: matching_ability(own["predicted"], 1 - own["correct"].mean(), spread)
        for person, own in answers.groupby("person_id", observed=True)
    }
    return study.people[["cefr"]].join(pd.Series(found, name="ability"), how="inner")
