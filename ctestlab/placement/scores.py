"""The table from a form's raw scores to abilities."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ctestlab.study.model import Study, describe_passages, describe_people

if TYPE_CHECKING:
    from ctestlab.calibration.model import Calibration


def score_table(calibration: "Calibration", passages: Collection[str]) -> pd.DataFrame:
    """Return ``correct, gaps, ability, se`` for each raw score from 0 up on these passages, by id.

    It is what `ctestlab.calibration.score` gives people who solve so many of the easiest gaps.
    Under the Rasch model, any other gaps would give the same.
    """
    from ctestlab.calibration.scoring import score  # which imports this package

    known = calibration.gap_table["difficulty"]
    gaps = known[known.index.isin(passages, level="passage_id")].sort_values().index
    correct, place = np.indices((len(gaps) + 1, len(gaps))).reshape(2, -1)
    answers = gaps[place].to_frame(index=False)
    answers = answers.assign(person_id=correct.astype(str), answer=None, correct=place < correct)
    people = describe_people(list(answers["person_id"].unique()))
    info = describe_passages(list(passages))
    table = score(calibration, Study("the form", "own", {}, info, answers, people))
    first = ["correct", "gaps"]
    return table[[*first, *table.columns.drop([*first, "person_id"])]]
