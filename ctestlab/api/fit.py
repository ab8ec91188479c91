"""An explanatory model: a formula in, tables out."""

import warnings
from itertools import combinations, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
from scipy.special import chdtrc, expit, logit, ndtr, ndtri

from ctestlab.errors import InputError
from ctestlab.explanatory import inference
from ctestlab.explanatory.fitting import Model, ModelWarning, fit_formula
from ctestlab.formatting import percent
from ctestlab.report import regression
from ctestlab.report.rendering import card
from ctestlab.study.findings import counted
from lltm.metrics import Estimate

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def fit_lltm(formula: str, data: pd.DataFrame, *, steps: int = 300) -> "LLTMFit":
    """Fit a logistic mixed model, as R's ``glmer(formula, data, binomial)`` does.

    Args:
        formula: in lme4's notation, such as
            ``correct ~ frequency * group + (1 | person_id) + (1 | gap_id)``.
        data: a row an answer, such as `Study.to_frame` gives. The response is 0/1 or boolean.
        steps: the most steps of the search.

    Missing values, collinear terms, separation, a variance at zero and a fit that has not
    converged each give a `ModelWarning`, which stays in the fit's ``notes``.
    """
    fit = LLTMFit(fit_formula(formula, data, steps))
    for note in fit.notes:
        warnings.warn(note, ModelWarning, stacklevel=2)
    return fit


class LLTMFit:
    """A fitted formula. Effects are log-odds of a right answer, and intervals are of 95%.

    Attributes:
        coefficients: a row for each term: ``estimate, se, low, high, z, p``, by Wald's test.
        covariance: of the estimates, for contrasts of your own.
        sds: a row for each random effect, such as ``person_id`` or ``frequency | person_id``:
            ``sd, low, high``, by profile likelihood.
        correlations: a row for each pair of effects in one bar: ``correlation``.
        effects: by grouping, each group's most likely intercept and slopes, as lme4's ``ranef``.
        answers: how many rows were fitted.
        parameters: how many coefficients, variances and correlations were.
        notes: the warnings that the fit gave.
    """

    def __init__(self, model: Model) -> None:
        self._model, fit = model, model.fit
        self.formula, self.notes, self.converged = model.formula.text, model.notes, fit.converged
        self.answers, self.log_likelihood = len(model.correct), fit.log_likelihood
        self.parameters = len(fit.weights) + len(inference.variance_parameters(model))
        self.aic = 2 * self.parameters - 2 * self.log_likelihood
        self.bic = float(np.log(self.answers)) * self.parameters - 2 * self.log_likelihood

        terms = pd.Index(model.fixed.names, name="term")
        estimate = np.where(model.infinite, np.copysign(np.inf, fit.weights), fit.weights)
        se = np.where(model.infinite, np.nan, fit.se)
        margin, z = ndtri(0.975) * se, estimate / se
        columns = {"estimate": estimate, "se": se, "low": estimate - margin}
        columns |= {"high": estimate + margin, "z": z, "p": 2 * ndtr(-np.abs(z))}
        self.coefficients = pd.DataFrame(columns, terms)
        self.covariance = pd.DataFrame(fit.covariance, terms, terms)

        sds: dict[str, np.ndarray] = {}
        correlations = {}
        self.effects: dict[str, pd.DataFrame] = {}
        for label, effect in model.random.items():
            covariance, names = fit.effect_covariance[label], effect.names
            sd = np.sqrt(covariance.diagonal())
            sds |= dict(zip(names, np.c_[sd, fit.sd_intervals[label]], strict=True))
            for a, b in combinations(range(len(sd)), 2):
                correlations[f"{names[a]}, {names[b]}"] = covariance[a, b] / (sd[a] * sd[b])
            groups = (
                effect.groups if effect.groups.nlevels > 1 else effect.groups.get_level_values(0)
            )
            table = pd.DataFrame(fit.effects[label], groups, effect.columns.names)
            grouping = ":".join(effect.grouping)
            self.effects[grouping] = pd.concat([self.effects.get(grouping), table], axis=1)
        self.sds = pd.DataFrame(sds.values(), pd.Index(sds, name="effect"), ["sd", "low", "high"])
        self.correlations = pd.Series(correlations, dtype=float).to_frame("correlation")

    def compare(self, *others: "LLTMFit") -> pd.DataFrame:
        """Return a row for each model, from the smallest up, as lme4's ``anova`` does.

        ``chi2``, ``df`` and ``p`` test a model against the row above. They are missing where that
        is not nested in it; then go by ``aic`` or ``bic``. A variance's p is about twice too big.
        """
        fits = sorted([self, *others], key=lambda fit: fit.parameters)
        for other in others:
            if not inference.same_answers(self._model, other._model):
                raise InputError(
                    f"The models were fitted to different answers ({self.answers:,} and "
                    f"{other.answers:,}), so their likelihoods cannot be compared. Fit both to one "
                    "frame, after data.dropna(subset=[…]) if values are missing."
                )
        table = pd.DataFrame(
            [(fit.parameters, fit.log_likelihood, fit.aic, fit.bic) for fit in fits],
            pd.Index([fit.formula for fit in fits], name="model"),
            ["parameters", "log_likelihood", "aic", "bic"],
        )
        nested = [inference.is_nested(a._model, b._model) for a, b in pairwise(fits)]
        gains = table.diff()
        tested = np.array([False, *nested]) & (gains["parameters"] > 0).to_numpy()
        table["chi2"] = 2 * gains["log_likelihood"].clip(lower=0).where(tested)
        table["df"] = gains["parameters"].where(tested)
        return table.assign(p=chdtrc(table["df"], table["chi2"]))

    def predict(
        self,
        data: pd.DataFrame,
        scale: Literal["probability", "logit"] = "probability",
        average: bool = False,
    ) -> pd.Series:
        """Return the chance of a right answer in each row, or its log-odds.

        People and gaps that were fitted keep their effects. One that is new, or whose column is
        absent, is typical, with an effect of 0 as in lme4. With ``average``, the chance is instead
        the mean over all that it might be, which lies nearer one half.
        """
        if scale not in ("probability", "logit"):
            raise InputError(f"scale is {scale!r}. Choose 'probability' or 'logit'.")
        logits, variance = self._model.logits(data)
        if average:
            nodes, weights = np.polynomial.hermite_e.hermegauss(41)
            chances = (
                w * expit(logits + n * variance**0.5) for n, w in zip(nodes, weights, strict=True)
            )
            logits = logit(sum(chances) / weights.sum())
        return pd.Series(logits if scale == "logit" else expit(logits), data.index, name=scale)

    def variance_explained(self, grouping: str = "gap_id") -> Estimate:
        """Return ``value, low, high``: the share of the gaps' variance that their features explain.

        For the share of people's variance that their own columns explain, name their grouping.
        """
        return inference.share_explained(self._model, grouping)

    def table(self, digits: int = 2) -> pd.DataFrame:
        """Return the table of a paper, as text: fixed effects, random effects and the fit."""
        sizes = {name: len(groups) for name, groups in self.effects.items()}
        totals = {"Answers": self.answers} | {
            f"Groups of {regression.in_words(n)}": size for n, size in sizes.items()
        }
        fit = {"Log-likelihood": self.log_likelihood, "AIC": self.aic, "BIC": self.bic}
        parts = self.coefficients, self.sds, self.correlations["correlation"]
        return regression.paper_table(*parts, totals | fit, digits)

    def to_latex(self, digits: int = 2) -> str:
        """Return `table` as a ``tabular`` for the booktabs package."""
        return regression.latex(self.table(digits))

    def save(self, path: str | Path, digits: int = 2) -> None:
        """Write `table` to a file ending in ``.docx`` (Word), ``.tex``, ``.xlsx`` or ``.csv``."""
        regression.write(self.table(digits), Path(path), [self.formula, *self._remarks()])

    def summary(self) -> str:
        """Return the formula, `table` and the notes as plain text."""
        return regression.Text(
            "\n\n".join([self.formula, regression.text(self.table()), *self._remarks()])
        )

    def plot_coefficients(self, intercept: bool = False) -> "Figure":
        """Draw each estimate with its interval, and return the figure."""
        from ctestlab.figures import plot_estimates

        rows = self.coefficients.rename(columns={"estimate": "value"}).reset_index()
        if not intercept and len(rows) > 1:
            rows = rows[rows["term"] != "Intercept"]
        rows = rows.assign(term=rows["term"].map(regression.in_words))
        return plot_estimates(rows, "term", xlabel="Log-odds of a right answer", reference=0)

    def _remarks(self) -> list[str]:
        remarks = ["Log-odds of a right answer, by Laplace's approximation."]
        if "gap_id" in self.effects and (share := self.variance_explained()).high > 0:
            value, low, high = map(percent, share)
            remarks.append(f"The gaps' features explain {value} [{low}, {high}] of their variance.")
        return [*remarks, *self.notes]

    def __repr__(self) -> str:
        notes = f", {counted(len(self.notes), 'note')}" * bool(self.notes)
        return f"<LLTMFit {self.formula}: {self.answers:,} answers, AIC {self.aic:,.1f}{notes}>"

    def _repr_html_(self) -> str:
        return card(self.formula, self._remarks(), self.table(), most=60)
