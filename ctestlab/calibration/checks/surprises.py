"""What the gap model has learnt of these people, and where it is wrong."""

import numpy as np
import pandas as pd

from ctestlab.calibration import gap_model
from ctestlab.calibration.levels import Z90
from ctestlab.calibration.model import Bank, error_rate

SURPRISE = 1.5  # logits: the step from an error rate of a third to one of two thirds, roughly
_SURE = 1.96


def explain(calibration: Bank, gaps: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a table of the weights and further columns for ``gaps``; both empty without the text.

    Returns:
        For each ``feature``, its ``meaning`` and its ``effect`` with a 90% interval from ``low``
        to ``high``: the logits by which a gap gets harder when the feature rises by its standard
        deviation among these gaps, the others staying as they are.
        For each gap, the difficulty ``predicted`` from its text, the ``predicted_error_rate``, and
        ``surprise``: ``harder`` or ``easier`` if the answers put it clearly elsewhere.
    """
    model = calibration.gap_weights
    if model is None or gaps.empty:
        return pd.DataFrame(), gaps[[]]
    from ctestlab.calibration.pretrained.gaps import PLAIN_WORDS

    taken = {id_: calibration.passages[id_] for id_ in gaps.index.unique("passage_id")}
    features = gap_model.features_of(taken, model.feature_names, calibration.conditions)
    features = features.loc[gaps.index]
    step = features.std(ddof=0).to_numpy()
    effect, margin = (
        step * model.weights[1:],
        Z90 * step * np.diag(model.covariance)[1:] ** 0.5,
    )
    weights = pd.DataFrame(
        {
            "feature": model.feature_names,
            "meaning": [PLAIN_WORDS.get(name, f"{name} is high") for name in model.feature_names],
            "effect": effect,
            "low": effect - margin,
            "high": effect + margin,
        }
    )
    weights = weights[step > 1e-9].round(6)
    weights = weights.sort_values("effect", key=abs, ascending=False, ignore_index=True)

    predicted, (mean, sd, _) = model.prior.predict(features.to_numpy()), calibration.population
    miss = gaps["difficulty"] - predicted.difficulty
    clear = (miss.abs() >= SURPRISE) & (miss.abs() >= _SURE * gaps["se"])
    columns = {
        "predicted": predicted.difficulty,
        "predicted_error_rate": error_rate(predicted.difficulty - mean, np.hypot(sd, predicted.se)),
        "surprise": np.where(clear, np.where(miss > 0, "harder", "easier"), ""),
    }
    return weights, pd.DataFrame(columns, gaps.index).round(6)
