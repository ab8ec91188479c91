"""Exploratory factor analysis: a thin wrapper round factor_analyzer, checked against R's psych."""

import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from factor_analyzer import FactorAnalyzer, Rotator, calculate_bartlett_sphericity, calculate_kmo

from ctestlab.errors import InputError
from features.grammar import FEATURES

ROTATIONS = ("promax", "oblimin", "varimax")
HEYWOOD = 0.995  # factor_analyzer keeps each feature's own variance at 0.005 or more
_SINGULAR = 1e-8
_SCORE = re.compile(r"D[1-6]|biber_[1-6]")


class HeywoodWarning(UserWarning):
    """The factors explain all of a feature's variance, or more than all of it."""


@dataclass(frozen=True)
class Dimensions:
    """Rotated factors. The matrices have a row for each feature and a column for each factor.

    Attributes:
        pattern: each factor's own effect on a standardised feature.
        structure: the correlation of each feature with each factor.
        weights: the regression weights that turn standardised rates into scores.
        mean, sd: each feature's rate in the passages that were factored.
    """

    pattern: pd.DataFrame
    structure: pd.DataFrame
    weights: pd.DataFrame
    mean: pd.Series
    sd: pd.Series

    @property
    def correlations(self) -> pd.DataFrame:
        """The correlations between the factors."""
        phi = np.linalg.lstsq(self.pattern, self.structure)[0]
        return pd.DataFrame(phi, index=self.pattern.columns, columns=self.pattern.columns)

    @property
    def communality(self) -> pd.Series:
        """The share of each feature's variance that the factors explain."""
        return (self.pattern * self.structure).sum(axis=1)

    @property
    def variance(self) -> pd.Series:
        """The share of all the features' variance that each factor explains."""
        return (self.pattern * self.structure).mean()

    def scores(self, rates: pd.DataFrame) -> pd.DataFrame:
        """Return regression scores, a row for each passage; 0 is the factored passages' mean."""
        return ((rates[self.mean.index] - self.mean) / self.sd) @ self.weights

    def salient(self, factor: str, cutoff: float = 0.2) -> pd.Series:
        """Return the structure loadings of the features that load most on this factor."""
        size = self.structure.abs()
        own = (size.idxmax(axis=1) == factor) & (size[factor] >= cutoff)
        return self.structure.loc[own, factor].sort_values(key=abs, ascending=False)

    def arranged(
        self, order: Sequence[int], signs: np.ndarray, names: Sequence[str]
    ) -> "Dimensions":
        """Return the factors at the positions ``order``, times ``signs``, under new names."""

        def arrange(matrix: pd.DataFrame) -> pd.DataFrame:
            return (matrix.iloc[:, list(order)] * signs).set_axis(list(names), axis=1)

        return replace(
            self,
            pattern=arrange(self.pattern),
            structure=arrange(self.structure),
            weights=arrange(self.weights),
        )


def feature_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Return a table without the ids and the scores that `passage_rates` puts beside the rates."""
    table = table.drop(columns="passage_id", errors="ignore")
    if table.columns.isin(list(FEATURES)).any():  # in any other table, D1 may be a variable
        table = table[[name for name in table if not _SCORE.fullmatch(str(name))]]
    if others := list(table.select_dtypes(exclude=["number", "bool"])):
        raise InputError(f"These columns hold no rates: {_listed(others)}. Leave them out.")
    return table


def factor_analysis(rates: pd.DataFrame, factors: int = 6, rotation: str = "promax") -> Dimensions:
    """Factor a table of passages by features, by minimum residuals and a rotation.

    ``promax`` and ``oblimin`` let the factors correlate, and ``varimax`` does not.
    Factors are named F1, F2… from the largest down, each with its strongest loading positive.
    A singular correlation matrix raises `InputError` and a Heywood case warns; both name the
    features.
    """
    _check_rotation(rotation)
    rates = feature_columns(rates)
    correlations = _correlations(rates)
    count = len(correlations)
    if not determines(count, factors):
        raise InputError(
            f"{count} features cannot determine {factors} factors. "
            "Ask for fewer factors (one at least), or prune less."
        )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)  # its old spelling of a scikit-learn option
        analyser = FactorAnalyzer(factors, rotation=None, is_corr_matrix=True).fit(correlations)
    pattern, structure = rotate(analyser.loadings_, rotation)
    weights = np.linalg.solve(correlations, structure)
    pattern, structure, weights = (
        pd.DataFrame(matrix, index=rates.columns) for matrix in (pattern, structure, weights)
    )
    found = _in_fixed_order(Dimensions(pattern, structure, weights, rates.mean(), rates.std()))
    if heywood := list(rates.columns[found.communality >= HEYWOOD]):
        message = (
            f"Heywood case: the factors explain all the variance of {_listed(heywood)}, which is "
            "implausible. Leave out features that overlap, or ask for fewer factors."
        )
        warnings.warn(message, HeywoodWarning, stacklevel=2)
    return found


def rotate(loadings: np.ndarray, rotation: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the pattern and structure matrices of unrotated loadings (features by factors)."""
    _check_rotation(rotation)
    if loadings.shape[1] == 1:
        return loadings, loadings
    # As in psych, promax and varimax have Kaiser's normalisation and oblimin has not.
    rotator = Rotator(rotation, normalize=rotation != "oblimin", max_iter=2000, tol=1e-7)
    pattern = rotator.fit_transform(loadings)
    return pattern, pattern if rotation == "varimax" else pattern @ rotator.phi_


def quick_loadings(
    covariance: np.ndarray, factors: int, rotation: str
) -> tuple[np.ndarray, np.ndarray]:
    """Return the pattern and structure matrices for a covariance matrix, in no fixed order.

    Iterated principal axes reach the minimum-residual fit far sooner than factor_analyzer's
    numerical derivatives do, which matters where a table is factored hundreds of times.
    """
    sd = np.sqrt(np.maximum(np.diag(covariance), 1e-12))
    reduced = covariance / np.outer(sd, sd)
    communality = np.full(len(reduced), 0.5)
    for _ in range(200):
        np.fill_diagonal(reduced, communality)
        values, vectors = np.linalg.eigh(reduced)
        loadings = vectors[:, -factors:] * np.sqrt(np.maximum(values[-factors:], 1e-9))
        previous, communality = communality, np.minimum((loadings**2).sum(axis=1), HEYWOOD)
        if abs(communality - previous).max() < 1e-4:
            break
    # Kaiser's normalisation divides by a row's length, which is 0 if a feature did not vary.
    return rotate(loadings + 1e-9, rotation)


def determines(features: int, factors: int) -> bool:
    """Say whether so many features have as many correlations as the factors have free loadings."""
    return 1 <= factors < features and (features - factors) ** 2 >= features + factors


def adequacy(rates: pd.DataFrame) -> dict[str, float]:
    """Return the Kaiser-Meyer-Olkin index ``kmo``, and Bartlett's ``chi_square`` and ``p``."""
    rates = feature_columns(rates)
    kmo = _kmo(rates)[1]
    chi_square, p = calculate_bartlett_sphericity(rates)
    return {"kmo": float(kmo), "chi_square": float(chi_square), "p": float(p)}


def feature_adequacy(rates: pd.DataFrame) -> pd.Series:
    """Return each feature's own KMO index: Σr² / (Σr² + Σp²) over its correlations r with the
    other features and its partial correlations p, with all the rest held fixed."""
    return pd.Series(_kmo(rates)[0], index=rates.columns)


def _kmo(rates: pd.DataFrame) -> tuple[np.ndarray, float]:
    _correlations(rates)
    with warnings.catch_warnings():
        # It takes any small determinant for a singular matrix, which was ruled out above.
        warnings.filterwarnings("ignore", "The inverse of the variance-covariance")
        return calculate_kmo((rates - rates.mean()) / rates.std())


def parallel_analysis(rates: pd.DataFrame, shuffles: int = 50, seed: int = 0) -> pd.DataFrame:
    """Return each ``eigenvalue``, largest first, beside what ``chance`` gives in its place.

    Chance is the 95th percentile when every column is shuffled, which keeps the rates' skew.
    """
    rates = feature_columns(rates)
    _check_varying(rates)
    rng, values = np.random.default_rng(seed), rates.to_numpy(float)

    def eigenvalues(table: np.ndarray) -> np.ndarray:
        return np.linalg.eigvalsh(np.atleast_2d(np.corrcoef(table, rowvar=False)))[::-1]

    chance = [eigenvalues(rng.permuted(values, axis=0)) for _ in range(shuffles)]
    return pd.DataFrame(
        {"eigenvalue": eigenvalues(values), "chance": np.quantile(chance, 0.95, axis=0)},
        index=pd.RangeIndex(1, values.shape[1] + 1, name="factor"),
    )


def count_factors(rates: pd.DataFrame, seed: int = 0) -> int:
    """Return how many of the leading eigenvalues exceed chance in `parallel_analysis`."""
    scree = parallel_analysis(rates, seed=seed)
    return int((scree["eigenvalue"] > scree["chance"]).cummin().sum())


def _check_rotation(rotation: str) -> None:
    if rotation not in ROTATIONS:
        raise InputError(f"rotation is {rotation!r}. Choose from {', '.join(ROTATIONS)}.")


def _listed(names: Iterable[object]) -> str:
    return ", ".join(map(str, names))


def _check_varying(rates: pd.DataFrame) -> None:
    if unusable := list(rates.columns[~np.isfinite(rates).all() | (rates.nunique() < 2)]):
        raise InputError(
            f"These features never vary or have missing values: {_listed(unusable)}. "
            "Leave out passages without words, and then the features that `prune` does not keep."
        )


def _correlations(rates: pd.DataFrame) -> np.ndarray:
    _check_varying(rates)
    if len(rates) <= rates.shape[1]:
        raise InputError(
            f"{len(rates)} passages are too few to factor {rates.shape[1]} features. "
            "Add passages, or use the reference dimensions."
        )
    correlations = np.atleast_2d(np.corrcoef(rates.to_numpy(float), rowvar=False))
    values, vectors = np.linalg.eigh(correlations)
    involved = (np.abs(vectors[:, values < _SINGULAR]) > 1e-4).any(axis=1)
    if involved.any():
        raise InputError(
            f"The correlation matrix is singular: among {_listed(rates.columns[involved])}, "
            "one feature is an exact combination of others. Leave it out, as `prune` does."
        )
    return correlations


def _in_fixed_order(found: Dimensions) -> Dimensions:
    order = np.argsort(-found.variance.to_numpy(), kind="stable")
    structure = found.structure.to_numpy()
    signs = np.sign(structure[np.abs(structure).argmax(axis=0)[order], order])
    return found.arranged(list(order), signs, [f"F{n + 1}" for n in range(len(order))])
