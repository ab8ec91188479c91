"""Each booklet's reliability, and its table from raw score to ability."""

import numpy as np
import pandas as pd

from ctestlab.calibration.checks.reliability import ScoreVariance
from ctestlab.calibration.design import Design
from ctestlab.calibration.model import Calibration
from ctestlab.calibration.scoring import score_marks

MOST_BOOKLETS = 500  # beyond that, as in adaptive tests, nearly everyone has one of their own
_ENOUGH_FOR_ALPHA = 10


def booklet_table(design: Design, people: pd.DataFrame) -> pd.DataFrame:
    """Return the commonest booklets, numbered from 1, with their people's mean ability and α."""
    scores, rows = np.bincount(design.sitting, design.correct), []
    sitting_booklet = design.booklet[design.sitting_person]
    for booklet in range(min(design.booklet.max() + 1, MOST_BOOKLETS)):
        takers, own = people[design.booklet == booklet], sitting_booklet == booklet
        passage, alpha = design.sitting_passage[own], [np.nan] * 3
        if len(takers) >= _ENOUGH_FOR_ALPHA:
            variance = ScoreVariance.of(design.sitting_person[own], passage, scores[own])
            alpha = [variance.alpha(), *variance.interval()]
        rows.append(
            {
                "booklet": booklet + 1,
                "passages": ", ".join(design.passage_ids[np.unique(passage)]),
                "gaps": takers["gaps"].iloc[0],
                "people": len(takers),
                "mean_correct": takers["correct"].mean(),
                "mean_ability": takers["ability"].mean(),
                **dict(zip(["alpha", "alpha_low", "alpha_high"], alpha, strict=True)),
            }
        )
    return pd.DataFrame(rows)


def score_table(design: Design, calibration: Calibration) -> pd.DataFrame:
    """Return the ``ability`` and ``se`` of every possible score in the commonest booklets."""
    tables = []
    for booklet in range(min(design.booklet.max() + 1, MOST_BOOKLETS)):
        gaps = design.gaps[design.booklet_gaps[[booklet]].indices]
        # Under the Rasch model it does not matter which gaps a score is made of.
        score, gap = np.indices((len(gaps) + 1, len(gaps))).reshape(2, -1)
        table = score_marks(calibration, gaps, score, gap, gap < score)
        tables.append(table.assign(booklet=booklet + 1))
    table = pd.concat(tables, ignore_index=True)
    first = ["booklet", "correct", "gaps"]
    return table[[*first, *table.columns.drop(first)]]
