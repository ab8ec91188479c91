"""The predictors that are compared, and the two ways of holding gaps out."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, SVR

from ctestlab.models.gaps import fit_regression
from features.gaps import DIMENSIONS
from features.gaps.solution import PHRASE_HEADS, WORD_CLASSES

Predictor = Callable[[pd.DataFrame], np.ndarray]
Learner = Callable[[pd.DataFrame, np.ndarray, np.ndarray], Predictor]  # features, rates, texts

CLASS_LIMITS = (0.25, 0.5, 0.75)
MOST_FOLDS = 8
_MOST_SINGLE_FOLDS = 400
PAPER_DIMENSIONS = ("solution", "candidates", "between gaps", "paragraph")
WORD_CLASS = [f"is_{name}" for name in WORD_CLASSES]
SIGOTT = ["frequency", *WORD_CLASS, *(f"in_{name}_phrase" for name in PHRASE_HEADS)]
_COST = 1.0  # scikit-learn's and Weka's default, never tuned
_TOLERANCE = 1e-6  # tighter than the default, so that other machines get the same digits
_LASSO_PENALTIES = (4.0, 1.0, 2.0, 8.0, 16.0)  # the first serves where none can be chosen


def features_of(*dimensions: str) -> list[str]:
    """List the features of some dimensions."""
    return [name for dimension in dimensions for name in DIMENSIONS[dimension]]


def difficulty_class(rates: np.ndarray) -> np.ndarray:
    """Return the paper's classes, from 1 (error rate up to 0.25) to 4 (over 0.75)."""
    return np.digitize(np.round(rates, 9), CLASS_LIMITS, right=True) + 1


def mean_rate(features: pd.DataFrame, rates: np.ndarray, texts: np.ndarray) -> Predictor:
    """The naive baseline of regression."""
    return lambda new: np.full(len(new), rates.mean())


def majority_class(features: pd.DataFrame, rates: np.ndarray, texts: np.ndarray) -> Predictor:
    """The naive baseline of classification."""
    return lambda new: np.full(len(new), np.bincount(difficulty_class(rates)).argmax())


def support_vectors(names: Sequence[str], classify: bool = False) -> Learner:
    """The paper's learners: they predict the error rate, or else its class."""

    def learn(features: pd.DataFrame, rates: np.ndarray, texts: np.ndarray) -> Predictor:
        if classify and len(set(difficulty_class(rates))) == 1:
            return majority_class(features, rates, texts)
        # Clipping stops a new text's paragraph features from lying far outside the known ones.
        scaler, columns = MinMaxScaler(clip=True), features.columns.get_indexer(names)
        machine = SVC(C=_COST, tol=_TOLERANCE) if classify else SVR(C=_COST, tol=_TOLERANCE)
        targets = difficulty_class(rates) if classify else rates
        machine.fit(scaler.fit_transform(features.to_numpy()[:, columns]), targets)

        def predict(new: pd.DataFrame) -> np.ndarray:
            predicted = machine.predict(scaler.transform(new.to_numpy()[:, columns]))
            return predicted if classify else predicted.clip(0, 1)

        return predict

    return learn


def logistic() -> Learner:
    """The learner behind ``ctestlab predict --gaps``."""

    def learn(features: pd.DataFrame, rates: np.ndarray, texts: np.ndarray) -> Predictor:
        regression = fit_regression(features, rates, texts)
        return lambda new: expit(regression.logits(new))

    return learn


def lasso(features: pd.DataFrame, rates: np.ndarray, texts: np.ndarray) -> Predictor:
    """A logistic regression that picks its own features, and its penalty by held-out texts."""

    def held_out_error(penalty: float) -> float:
        return sum(
            np.square(_lasso(features.iloc[train], rates[train], penalty)(features) - rates)[
                test
            ].sum()
            for train, test in _folds(texts, 4)
        )

    several = len(set(texts)) > 1
    penalty = min(_LASSO_PENALTIES, key=held_out_error) if several else _LASSO_PENALTIES[0]
    return _lasso(features, rates, penalty)


def _lasso(features: pd.DataFrame, rates: np.ndarray, penalty: float) -> Predictor:
    scaler = StandardScaler().fit(features.to_numpy())
    # A rate is a wrong and a right answer, each weighted by its share.
    model = LogisticRegression(
        penalty="l1", C=1 / penalty, solver="liblinear", intercept_scaling=10, random_state=0
    ).fit(
        np.tile(scaler.transform(features.to_numpy()), (2, 1)),
        np.repeat([1, 0], len(rates)),
        np.r_[rates, 1 - rates].clip(1e-9),
    )
    return lambda new: model.predict_proba(scaler.transform(new.to_numpy()))[:, 1]


def select_features(
    features: pd.DataFrame, rates: np.ndarray, texts: np.ndarray, most: int = 21
) -> list[str]:
    """Wrapper selection: add the feature that best predicts held-out texts, while that gains 1%.

    Each trial fits a ridge regression, since the paper's thousands of support-vector fits would
    take minutes. The paper kept 21 features.
    """
    groups = texts if len(set(texts)) > 1 else np.arange(len(rates))
    folds = []
    for train, test in _folds(groups, 4):
        scaler = StandardScaler().fit(features.to_numpy()[train])
        known, new = (scaler.transform(features.to_numpy()[rows]) for rows in (train, test))
        centre = rates[train].mean()
        gram = known.T @ known + 10 * np.eye(features.shape[1])
        folds.append((gram, known.T @ (rates[train] - centre), new, rates[test] - centre))

    def error(columns: list[int]) -> float:
        return sum(
            np.square(
                new[:, columns] @ np.linalg.solve(gram[np.ix_(columns, columns)], moments[columns])
                - truth
            ).sum()
            for gram, moments, new, truth in folds
        )

    chosen, best = list[int](), np.inf
    while len(chosen) < min(most, features.shape[1]):
        left = [column for column in range(features.shape[1]) if column not in chosen]
        score, column = min((round(error([*chosen, column]), 9), column) for column in left)
        if score >= 0.99 * best:
            break
        chosen, best = [*chosen, column], score
    return features.columns[chosen].tolist()


def hold_out(
    learner: Learner,
    features: pd.DataFrame,
    rates: np.ndarray,
    texts: np.ndarray,
    groups: np.ndarray | None = None,
) -> np.ndarray:
    """Predict each gap from a fit that lacks its whole text, or else its one of ``groups``.

    Beyond eight texts, they are held out in eight lots, and so are groups beyond 400.
    """
    predicted = np.empty(len(rates))
    folds = _folds(texts, MOST_FOLDS) if groups is None else _folds(groups, _MOST_SINGLE_FOLDS)
    for train, test in folds:
        predictor = learner(features.iloc[train], rates[train], texts[train])
        predicted[test] = predictor(features.iloc[test])
    return predicted


def _folds(groups: np.ndarray, most: int) -> list[tuple[np.ndarray, np.ndarray]]:
    return list(GroupKFold(min(most, len(set(groups)))).split(groups, groups=groups))
