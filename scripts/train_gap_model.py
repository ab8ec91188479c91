"""Train the weights behind ``ctestlab predict --gaps`` on the 2019 study (CC BY 4.0).

python scripts/train_gap_model.py
"""

import numpy as np
from scipy.special import logit

from ctestlab.datasets import load_study
from ctestlab.experiments.gaps.data import GapData, gap_data
from ctestlab.experiments.gaps.prediction import Comparison
from ctestlab.models.gaps import WEIGHTS_FILE, GapModel, fit_regression, interval_margin
from features.gaps.reader import save_weights, shipped_weights
from lltm.crossed import fit_crossed

# Averaging a logistic curve over N(0, s²) flattens its slope to 1 / √(1 + 0.346 s²).
FLATTENING = (16 * np.sqrt(3) / (15 * np.pi)) ** 2


def ability_slope(data: GapData, held_out: np.ndarray) -> float:
    """Flatten by everything that a predicted rate averages over."""
    answers = data.study.answers.merge(data.gaps.assign(logit=logit(held_out)))
    groupings = (["person_id"], ["person_id", "passage_id"], ["passage_id", "gap"])
    fit = fit_crossed(
        answers["correct"].to_numpy(),
        np.column_stack([np.ones(len(answers)), answers["logit"]]),
        {" ".join(names): answers.groupby(names).ngroup().to_numpy() for names in groupings},
    )
    return float(1 / np.sqrt(1 + FLATTENING * sum(sd**2 for sd in fit.sd.values())))


def main() -> None:
    data = gap_data(load_study("public"))
    comparison = Comparison(data)
    save_weights(comparison.choices.weights(data.features.index))
    features = comparison.choices.reweighted(data.features, shipped_weights())
    model = GapModel(
        regression=fit_regression(features, data.rates, data.texts),
        ability_slope=ability_slope(data, comparison.shipped),
        margin=interval_margin(comparison.shipped, data.rates, data.texts),
    )
    model.save(WEIGHTS_FILE)


if __name__ == "__main__":
    main()
