"""Fit the model of passages, with penalties chosen by the training data's marginal likelihood."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from lltm.arrays import Parameters
from lltm.data import LEVEL_COUNT, Labels, Responses, checked
from lltm.passages import Answers, Joint
from lltm.results import Fit, Items
from lltm.solver import minimise, tune, warn_unless
from lltm.tensors import cutpoints, placed

FLAT = 100.0  # a prior standard deviation that is as good as no penalty
_SETTLED = 0.02  # relative change of every chosen quantity in one round


@dataclass(frozen=True)
class Settings:
    """The model's form. What is None is chosen from the training data.

    Attributes:
        discrimination: predicted from the ``"text"``, one ``"common"`` value, or ``"one"``.
        weight_sd: prior SD of the weight of a standardised feature.
        residual_sd: SD of a difficulty around its prediction; 0 gives the plain LLTM.
        discrimination_sd: SD of a log discrimination around its prediction.
        dispersion: 1 treats a passage's gaps as independent and equally hard.
        level_slope: ``"own"`` lets the levels have a slope; ``"one"`` is the paper's form.
        ratio: 8 weighs the mean losses of labels and answers as the paper's 1v8. None adds
            their log-likelihoods, so that each kind of evidence counts by its amount.
        ability_sd: without outside scores, abilities are normal with mean 0 and this SD,
            which fixes the scale.
        steps: the most steps that the solver takes at a time.
    """

    discrimination: Literal["text", "common", "one"] = "text"
    weight_sd: float | None = None
    residual_sd: float | None = None
    discrimination_sd: float | None = None
    dispersion: float | None = None
    level_slope: Literal["own", "one"] = "own"
    ratio: float | None = None
    ability_sd: float = 1.0
    steps: int = 300

    def __post_init__(self) -> None:
        if self.discrimination not in ("text", "common", "one"):
            raise ValueError("discrimination must be 'text', 'common' or 'one'.")
        if self.level_slope not in ("own", "one"):
            raise ValueError("level_slope must be 'own' or 'one'.")
        for name in ("weight_sd", "residual_sd", "discrimination_sd"):
            if not 0 <= (getattr(self, name) or 0) < np.inf:
                raise ValueError(f"{name} must be a finite number from 0 up, or None.")
        for name in ("dispersion", "ratio", "ability_sd", "steps"):
            if getattr(self, name) is not None and not 0 < getattr(self, name) < np.inf:
                raise ValueError(f"{name} must be a finite number above 0.")


def fit(
    features: np.ndarray | None = None,
    responses: Responses | None = None,
    labels: Labels | None = None,
    settings: Settings | None = None,
    *,
    groups: np.ndarray | None = None,
    free: np.ndarray | None = None,
) -> Fit:
    """Fit to answers (the test-taker objective), labels (the CEFR objective) or both (joint).

    Args:
        features: of the items that ``responses`` counts, shape (items, features). Without
            features, this is a 2PL model whose items are shrunk toward their mean.
        groups: a number for each feature, shape (features,); each group gets its own penalty.
        free: marks items whose difficulty owes nothing to the prediction, shape (items,).

    It runs on a GPU if there is one, or on the device that ``CTESTLAB_DEVICE`` names. Nothing in
    it is random. A `ConvergenceWarning` says if it has not converged.
    """
    settings = settings or Settings()
    features, labels = checked(features, responses, labels)
    for name, marks, count in zip(("free", "groups"), (free, groups), features.shape, strict=True):
        if marks is not None and np.shape(marks) != (count,):
            raise ValueError(f"{name} must have shape ({count},), not {np.shape(marks)}.")
    seen = features[np.unique(responses.item)] if responses else features[:0]
    standardiser = _standardiser(np.vstack([seen, labels.features]))
    prior_sd, pools = _prior(settings, features, responses, labels, groups, free)
    objective = Joint(
        features=_design(features, standardiser),
        prior_sd=prior_sd,
        answers=Answers(responses, len(features), settings.ability_sd) if responses else None,
        label_features=_design(labels.features, standardiser),
        level_counts=placed(labels.shares()),
        dispersion=settings.dispersion or 1.0,
        learn_dispersion=bool(responses and not settings.dispersion and responses.total.max() > 1),
        pools=tuple((pool, float(prior_sd.flat()[pool][0])) for pool in pools),
    )
    point, settled = torch.zeros_like(prior_sd.flat()), True
    if pools or objective.learn_dispersion:
        # From no cost at all, κ would run off into the hundreds, and rounding steer the way back.
        objective = replace(objective, slope_cost=0.5)
        objective, point, settled = tune(objective, point, Joint.retuned, _SETTLED, settings.steps)
    # Only now, since a marginal likelihood would take weighted labels for many copies of each.
    if responses and settings.ratio and len(labels.levels):
        weight = float(responses.total.sum()) / (settings.ratio * len(labels.levels))
        objective = replace(objective, level_counts=weight * objective.level_counts)
    point, _, converged = minimise(objective, point, 1e-7, settings.steps)
    warn_unless(converged and settled, "Allow more steps, or fix the penalties in its settings.")
    return _result(objective, point, standardiser, converged and settled)


def _standardiser(rows: np.ndarray) -> np.ndarray:
    """Return the matrix that takes [1, features] to [1, standardised features]."""
    mean, sd = rows.mean(axis=0, dtype=float), rows.std(axis=0, dtype=float)
    scale = np.divide(1, sd, out=np.zeros_like(sd), where=sd > 1e-9)
    matrix = np.diag(np.r_[1, scale])
    matrix[0, 1:] = -mean * scale
    return matrix


def _design(features: np.ndarray, standardiser: np.ndarray) -> Tensor:
    design = torch.nn.functional.pad(placed(features), (1, 0))
    return design.mul_(placed(standardiser.diagonal())).add_(placed(standardiser[0]))


def _prior(
    settings: Settings,
    features: np.ndarray,
    responses: Responses | None,
    labels: Labels,
    groups: np.ndarray | None,
    free: np.ndarray | None,
) -> tuple[Parameters, list[Tensor]]:
    """Return the first guess at the prior, and masks of parameters that share an unknown SD."""
    items, width = features.shape
    _, group, sizes = np.unique(
        np.zeros(width) if groups is None else groups, return_inverse=True, return_counts=True
    )
    own_slope = bool(responses) and settings.level_slope == "own" and len(labels.levels) > 0
    from_text = width if responses and settings.discrimination == "text" else 0
    varies = bool(responses) and settings.discrimination != "one"
    shrunk = np.ones(items, bool) if free is None else ~np.asarray(free, bool)
    sds, pools = [], []

    def add(given: float | None, guess: np.ndarray, pool: np.ndarray) -> None:
        sds.append(guess if given is None else np.full(guess.shape, given))
        pools.append(pool if given is None else np.zeros(guess.shape))

    def fix(*values: float) -> None:
        sds.append(np.array(values))
        pools.append(np.zeros(len(values)))

    fix(FLAT if responses else 0)  # with labels alone, the cutpoints take the intercept's part
    add(settings.weight_sd, 0.7 / np.sqrt(sizes[group]), 4 + group)
    # The weak prior on the steps keeps levels that no text has at a finite distance.
    fix(2 if own_slope else 0, FLAT, *[4] * (LEVEL_COUNT - 2))
    fix(10 if varies else 0)
    add(settings.weight_sd, np.full(from_text, 0.03 / np.sqrt(width or 1)), np.full(from_text, 3))
    add(settings.residual_sd if responses else 0, np.full(items, 0.5), shrunk * 1)
    sds[-1] = np.where(shrunk, sds[-1], 10.0)
    add(settings.discrimination_sd if varies else 0, np.full(items, 0.1), np.full(items, 2))
    sd, pool = (
        placed(np.r_[np.concatenate(parts[:-2]), np.column_stack(parts[-2:]).ravel()])
        for parts in (sds, pools)
    )
    v, head, w, residuals = sd.split([1 + width, LEVEL_COUNT, 1 + from_text, 2 * items])
    masks = [pool == number for number in pool.unique() if number]
    return Parameters(v, head, w, residuals.view(-1, 2)), masks


def _result(objective: Joint, point: Tensor, standardiser: np.ndarray, converged: bool) -> Fit:
    parameters, curvature = objective.parameters(point), objective.curvature(point)
    difficulty, discrimination = objective.items(parameters)
    slope = parameters.head[0].exp().item()
    labelled = len(objective.level_counts) > 0
    residual_sds = objective.prior_sd.residuals[:, 0]
    v, w = parameters.difficulty.cpu().numpy(), parameters.discrimination.cpu().numpy()
    covariance = curvature.weight_covariance().cpu().numpy()
    return Fit(
        items=Items(
            difficulty.cpu().numpy(),
            discrimination.cpu().numpy(),
            curvature.difficulty_variance().sqrt().cpu().numpy(),
        ),
        difficulty_weights=standardiser @ v,
        discrimination_weights=standardiser[:, : len(w)] @ w,
        weight_covariance=standardiser @ covariance @ standardiser.T,
        residual_sd=residual_sds.min().item() if len(residual_sds) else 0.0,
        cutpoints=cutpoints(parameters.head).cpu().numpy() / (slope if labelled else np.nan),
        level_slope=slope,
        dispersion=objective.dispersion,
        converged=converged,
    )
