"""Fit a formula to a DataFrame, and predict from the fit."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from ctestlab.errors import InputError
from ctestlab.explanatory import design, estimability
from ctestlab.explanatory.design import Columns
from ctestlab.explanatory.formula import Bar, Formula, read_formula
from ctestlab.study.findings import counted, listed
from lltm import ConvergenceWarning
from lltm.crossed import CrossedFit, fit_crossed

_AT_ZERO, _HUGE = 0.01, 7  # standard deviations, in logits
_SEPARATED_RIDGE = 1e-6  # holds an infinite weight where its answers' chances are all but 0 or 1


class ModelWarning(UserWarning):
    """Something in the data or the formula changes what the fit means."""


@dataclass(frozen=True)
class RandomEffect:
    """One bar of a formula: its grouping columns, their groups, and its intercept and slopes."""

    grouping: list[str]
    groups: pd.MultiIndex
    columns: Columns

    @property
    def names(self) -> list[str]:
        """Each standard deviation's name, such as ``person_id`` or ``frequency | person_id``."""
        group = ":".join(self.grouping)
        return [group if n == "Intercept" else f"{n} | {group}" for n in self.columns.names]


@dataclass(frozen=True)
class Model:
    """A fitted formula. ``random`` has the keys of ``fit``, and ``frame`` the rows that counted.

    ``infinite`` marks the weights that separation leaves without a finite estimate.
    """

    formula: Formula
    frame: pd.DataFrame
    correct: np.ndarray
    fixed: Columns
    infinite: np.ndarray
    random: dict[str, RandomEffect]
    fit: CrossedFit
    notes: tuple[str, ...] = ()

    def logits(self, data: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's logit, and the variance of the effects of its groups that are new.

        Both are NaN where a predictor is missing.
        """
        frame = design.select(data, self.formula.predictors)
        complete = frame.notna().all(axis=1).to_numpy()
        frame, results = frame[complete].reset_index(drop=True), np.full((2, len(data)), np.nan)
        if not complete.any():
            return results[0], results[1]
        for name in frame:
            frame[name] = self._as_fitted(design.plain(frame[name]))
        logits, variance = self.fixed.of(frame) @ self.fit.weights, np.zeros(len(frame))
        for label, effect in self.random.items():
            slopes, found = effect.columns.of(frame), np.full(len(frame), -1)
            if set(effect.grouping) <= {*data.columns, *data.index.names}:
                codes, groups = design.group_codes(design.select(data, effect.grouping)[complete])
                found = effect.groups.get_indexer(groups)[codes]
            logits += (found >= 0) * np.sum(slopes * self.fit.effects[label][found], axis=1)
            spread = slopes @ self.fit.effect_covariance[label]
            variance += (found < 0) * np.sum(spread * slopes, axis=1)
        results[:, complete] = logits, variance
        return results[0], results[1]

    def _as_fitted(self, values: pd.Series) -> pd.Series:
        fitted, name = self.frame[values.name], values.name
        is_factor = any(f"{way}({name}" in self.formula.text for way in ("factor", "C", "relevel"))
        if is_factor or fitted.dtype == "category":
            if new := values[~values.isin(fitted.unique())].unique().tolist():
                raise InputError(
                    f"{name} holds {listed(map(repr, new))}, which the fit never saw. It knows "
                    f"{listed(map(repr, fitted.unique().tolist()))}."
                )
            return values.astype(object).astype(fitted.dtype)
        if values.dtype == "category":
            raise InputError(f"{name} was fitted as numbers, but now holds {values.iloc[0]!r}.")
        return values


@threadpool_limits.wrap(limits=1, user_api="blas")  # as in fit_crossed
def fit_formula(text: str, data: pd.DataFrame, steps: int) -> Model:
    """Fit by Laplace's approximation. What the reader must know is in the model's ``notes``."""
    formula = read_formula(text)
    frame, notes = _complete_rows(design.select(data, formula.columns))
    correct = design.marks(formula.response, frame)

    fixed, matrix = design.columns_for(formula.fixed, frame)
    names = np.array(fixed.names, object)
    if dropped := estimability.aliases(matrix):
        notes += [estimability.collinear_note(names[n], names[of]) for n, of in dropped.items()]
        names, matrix = np.delete(names, list(dropped)), np.delete(matrix, list(dropped), axis=1)
    if not len(names):
        raise InputError("The formula has no fixed term. Keep the intercept, or add a predictor.")
    notes += estimability.nearly_collinear(matrix, names)
    separated, infinite = estimability.separation(correct, matrix)
    ridge = np.zeros(len(names))
    if infinite.any():
        notes.append(_separation_note(names[infinite], separated))
        ridge[infinite] = _SEPARATED_RIDGE * np.mean(matrix[:, infinite] ** 2, axis=0)

    random: dict[str, RandomEffect] = {}
    codes, slopes = {}, {}
    for bar in formula.bars:
        label = f"{' + '.join(map(str, bar.terms))} | {':'.join(bar.grouping)}"
        effect, groups, values = _random_effect(label, bar, frame)
        if twice := {n for other in random.values() for n in other.names} & set(effect.names):
            raise InputError(
                f"The formula has the random effect {listed(twice)} twice. A bar has an intercept "
                "unless it starts with 0, as in (1 | person_id) + (0 + frequency | person_id)."
            )
        random[label], codes[label], slopes[label] = effect, groups, values
    notes += estimability.confounded(codes, slopes)

    try:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fit = fit_crossed(
                correct, matrix, codes, ridge, slopes=slopes, intervals=True, steps=steps
            )
    except MemoryError as error:
        raise InputError(str(error)) from None
    model = Model(formula, frame, correct, replace(fixed, names=list(names)), infinite, random, fit)
    return replace(model, notes=(*notes, *_boundaries(model, slopes)))


def _complete_rows(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    missing, notes = frame.isna(), []
    incomplete = missing.any(axis=1)
    where = listed([f"{name} ({count:,})" for name, count in missing.sum().items() if count], 20)
    if incomplete.all():
        reason = f"Every row has a missing value, in {where}" if len(frame) else "It has no rows"
        raise InputError(f"The data cannot be fitted. {reason}.")
    if incomplete.any():
        notes.append(
            f"{incomplete.sum():,} of {counted(len(frame), 'row')} left out for missing values in "
            f"{where}. Fill them in, or use data.dropna(subset=[…]) before every fit that you "
            "will compare."
        )
        frame = frame[~incomplete].reset_index(drop=True)
    return pd.DataFrame({name: design.plain(frame[name]) for name in frame}, copy=False), notes


def _separation_note(names: np.ndarray, separated: np.ndarray) -> str:
    if separated.all():
        raise InputError(
            f"Complete separation: {listed(names)} predict every answer without fail, so nothing "
            "can be estimated. Drop the term that was computed from the response."
        )
    return (
        f"Separation by {listed(names, 10)}: {counted(int(separated.sum()), 'answer')} can be "
        "predicted without fail, as when a level is always right, so there is no finite estimate. "
        "Merge that level with another, drop its rows, or make the term a random effect."
    )


def _random_effect(
    label: str, bar: Bar, frame: pd.DataFrame
) -> tuple[RandomEffect, np.ndarray, np.ndarray]:
    codes, groups = design.group_codes(frame[bar.grouping])
    if len(groups) in (1, len(frame)):
        each = "only one group" if len(groups) == 1 else "a group for every answer"
        raise InputError(f"({label}) has {each}, so its variance cannot be estimated. Drop it.")
    columns, slopes = design.columns_for(bar.terms, frame)
    for column in estimability.aliases(slopes):
        raise InputError(
            f"In ({label}), {columns.names[column]} is constant, or collinear with the terms "
            "before it. Drop that slope."
        )
    return RandomEffect(bar.grouping, groups, columns), codes, slopes


def _boundaries(model: Model, slopes: dict[str, np.ndarray]) -> Iterator[str]:
    """Name the estimates that have run to an end of their range, or not settled."""
    if not model.fit.converged:
        yield (
            f"The fit of {model.formula.text} has not converged, so do not report it. Allow more "
            "steps=, drop a random slope, or scale() the predictors."
        )
    for label, effect in model.random.items():
        covariance, values = model.fit.effect_covariance[label], slopes[label]
        products = values.T @ values / len(values)
        at_zero = covariance.diagonal() * products.diagonal() < _AT_ZERO**2
        for name in np.array(effect.names)[at_zero]:
            yield (
                f"The variance of {name} is estimated at zero (a singular fit): its groups differ "
                "no more than chance has them. Dropping it leaves the other estimates as they are."
            )
        if np.trace(covariance @ products) > _HUGE**2:
            yield (
                f"The variance of ({label}) is implausibly large. Nearly all of its groups "
                "are all right or all wrong (separation), and then Laplace's approximation fails. "
                "Drop that effect, or gather more answers for each group."
            )
        if not at_zero.any() and np.linalg.eigvals(covariance @ products).real.min() < _AT_ZERO**2:
            yield (
                f"The effects in ({label}) are perfectly correlated (a singular fit). Write || for "
                "uncorrelated ones, or drop a slope."
            )
