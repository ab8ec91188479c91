"""The partial credit and rating scale models, with each passage as one item."""

from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

import lltm
from ctestlab.api.calibration import Answers
from ctestlab.errors import InputError
from ctestlab.report.rendering import card
from ctestlab.study import Study, read_study
from ctestlab.study.findings import counted, listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Model = Literal["partial credit", "rating scale"]
_MOST_SCORES = 5000  # over all passages, since their information is a dense matrix
_ABILITIES = np.linspace(-10, 10, 2001)


class TotalsFit:
    """A model of passage totals. In its logits, 0 is the people's mean ability.

    Its unit is not a calibration's: abilities spread less here, the more that gaps hang together.

    Attributes:
        passages: ``passage_id, gaps, people, error_rate`` and ``difficulty``, the ability at which
            half the gaps are expected right; NaN if the observed scores do not span that.
        steps: ``passage_id, score``, the ``people`` with that score, and the ``step`` with its
            ``se``: the ability at which the score is as likely as the next lower one that occurs.
        people: ``person_id``, and ``ability`` and ``se``, expected a posteriori.
        sd: of the people's true abilities.
        reliability: of the abilities, as TAM's ``EAP.rel``.
        log_likelihood, parameters, aic, bic: BIC counts the people.
    """

    def __init__(self, model: Model, scores: pd.DataFrame) -> None:
        person, person_ids = pd.factorize(scores["person_id"])
        passage, ids = pd.factorize(scores["passage_id"], sort=True)
        correct, gaps = scores[["correct", "gaps"]].to_numpy(int).T
        self._fit = fit = lltm.fit_totals(lltm.Responses(person, passage, correct, gaps), model)
        self.model, self.sd, self.reliability = model, fit.sd, fit.reliability
        self.log_likelihood, self.parameters = fit.log_likelihood, fit.parameters
        self.aic = 2 * fit.parameters - 2 * fit.log_likelihood
        self.bic = float(np.log(len(person_ids))) * fit.parameters - 2 * fit.log_likelihood

        table = scores.groupby(passage).agg(gaps=("gaps", "max"), people=("gaps", "size"))
        table.insert(0, "passage_id", ids)
        table["error_rate"] = 1 - np.bincount(passage, correct) / np.bincount(passage, gaps)
        shares = self._expected(_ABILITIES) / table[["gaps"]].to_numpy()
        halves = [np.interp(0.5, own, _ABILITIES, left=np.nan, right=np.nan) for own in shares]
        self.passages = table.assign(difficulty=halves)

        counts, at = np.zeros(fit.steps.shape, int), np.isfinite(fit.steps).nonzero()
        np.add.at(counts, (passage, correct), 1)
        self.steps = pd.DataFrame({"passage_id": ids[at[0]], "score": at[1], "people": counts[at]})
        self.steps = self.steps.assign(step=fit.steps[at], se=fit.step_se[at])
        self.people = pd.DataFrame(
            {"person_id": person_ids, "ability": fit.ability, "se": fit.ability_se}
        )

    def plot_curves(self) -> "Figure":
        """Draw the expected score against the ability, for up to twelve passages."""
        from ctestlab.report.figures import expected_scores

        ability = np.linspace(-3, 3, 61) * max(self.sd, 0.3)
        curves = pd.DataFrame(self._expected(ability).T, ability, self.passages["passage_id"])
        return expected_scores(curves.iloc[:, :12]).figure

    def _expected(self, abilities: np.ndarray) -> np.ndarray:
        return np.arange(self._fit.steps.shape[1]) @ self._fit.probabilities(abilities)

    @property
    def _title(self) -> str:
        people = counted(len(self.people), "person", "people")
        return f"{self.model} model: {counted(len(self.passages), 'passage')}, {people}"

    def __repr__(self) -> str:
        return f"<TotalsFit {self._title}, AIC {self.aic:,.1f}>"

    def _repr_html_(self) -> str:
        figures = (
            f"SD of abilities {self.sd:.2f}, reliability {self.reliability:.2f}, log-likelihood "
            f"{self.log_likelihood:,.1f} with {self.parameters:,} parameters, AIC {self.aic:,.1f}."
        )
        return card(self._title.capitalize(), [figures], self.passages)


def fit_totals(study: Answers, model: Model = "partial credit") -> TotalsFit:
    """Fit each passage's total as one item, so that its gaps may depend on each other in any way.

    As in R's TAM, all booklets' takers are taken to come from one population. For a scale to save
    and to score others on, use `calibrate`, which takes totals too.

    Args:
        study: a `Study` of totals or of gaps, or its folder, file or DataFrame.
        model: ``partial credit`` gives each passage its own steps from score to score, which
            takes some hundred takers. ``rating scale`` gives passages of one length the same.
    """
    if model not in ("partial credit", "rating scale"):
        raise InputError(f"model is {model!r}. Give 'partial credit' or 'rating scale'.")
    study = study if isinstance(study, Study) else read_study(study)
    scores = study.scores()
    lengths = scores.groupby("passage_id", observed=True)["gaps"].agg(["min", "max"])
    if len(uneven := lengths.index[lengths["min"] < lengths["max"]]):
        raise InputError(
            f"{study.name}: not everybody had the same gaps of {listed(uneven)}, so their totals "
            "do not compare. Leave out those passages, or the gaps that only some had."
        )
    if scores["person_id"].duplicated().sum() < 2 or scores["correct"].nunique() < 2:
        raise InputError(
            f"{study.name}: this model needs people with different scores, who each took at least "
            "two passages. Use ctestlab.calibrate, which assumes more."
        )
    if len(lengths) * (lengths["max"].max() + 1) > _MOST_SCORES:
        raise InputError(
            f"{study.name}: {len(lengths):,} passages are too many for this model. Fit a part of "
            "them, or use ctestlab.calibrate."
        )
    return TotalsFit(model, scores)
