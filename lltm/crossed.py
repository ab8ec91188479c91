"""A logistic model with crossed and nested random effects: the LLTM with a residual for each item.

    logit P(correct_i) = x_i · weights + Σ_k z_ik · effect_k[group_k[i]],   effect_k ~ N(0, Σ_k)

z is 1 for a random intercept, and a predictor for a random slope. The effects are integrated out by
Laplace's approximation, as in R's ``lme4::glmer``. Time is linear in the groups of one grouping and
those nested in it, such as people and their sittings, and cubic in the rest, such as gaps.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg, optimize

from lltm.laplace import Layout, Mode
from lltm.solver import minimise, warn_unless

__all__ = ["CrossedFit", "fit_crossed"]

_Z = 1.959964


@dataclass(frozen=True)
class CrossedFit:
    """Estimates in logits.

    Attributes:
        weights: shape (features,).
        covariance: of the weights. It takes the standard deviations as known, unless the fit was
            asked for ``intervals``.
        effect_covariance: each grouping's Σ, shape (slopes, slopes).
        effects: each group's most likely effect, shape (groups,), or with slopes (groups, slopes).
        sd_intervals: if asked for, each grouping's 95% intervals, shape (slopes, 2).
    """

    weights: np.ndarray
    covariance: np.ndarray
    effect_covariance: dict[str, np.ndarray]
    effects: dict[str, np.ndarray]
    log_likelihood: float
    converged: bool
    sd_intervals: dict[str, np.ndarray]

    @property
    def se(self) -> np.ndarray:
        """The standard errors of the weights."""
        return np.sqrt(np.diag(self.covariance))

    @property
    def sd(self) -> dict[str, float]:
        """The standard deviation of each grouping's intercept, or of its first slope."""
        return {name: float(own[0, 0] ** 0.5) for name, own in self.effect_covariance.items()}


def fit_crossed(
    correct: np.ndarray,
    design: np.ndarray,
    groups: Mapping[str, np.ndarray],
    ridge: float | np.ndarray = 0.0,
    sizes: Mapping[str, int] | None = None,
    *,
    slopes: Mapping[str, np.ndarray] | None = None,
    intervals: bool = False,
    steps: int = 300,
) -> CrossedFit:
    """Fit 0/1 answers ``(n,)`` to a ``design`` ``(n, features)`` that holds its own intercept.

    ``groups`` gives each answer's code, from 0, in each grouping. ``sizes`` gives the number of
    groups where some have no answers. ``ridge`` is the precision of a normal prior on the weights.
    ``slopes`` replaces a grouping's intercept by correlated effects of the columns ``(n, slopes)``;
    for uncorrelated ones, give the same codes under two names. ``intervals`` also finds how
    uncertain the standard deviations are, and allows for it in the weights' errors, as lme4 does.
    """
    slopes, ones = slopes or {}, np.ones((len(correct), 1))
    given = [np.asarray(slopes.get(name, ones), float) for name in groups]
    seen = [np.bincount(codes) > 0 for codes in groups.values()]
    codes = [(np.cumsum(has) - 1)[own] for has, own in zip(seen, groups.values(), strict=True)]
    model = _Model(np.asarray(correct, float), np.asarray(design, float), codes, given, ridge)
    point, converged = model.fit(steps)
    loss, _ = model.evaluate(point)
    warn_unless(converged, "Drop a random slope, or look for predictors that repeat each other.")

    count, effects, covariances = design.shape[1], {}, {}
    roots = model.roots(point)
    for name, has, root, places in zip(groups, seen, roots, model.layout.places, strict=True):
        found = np.zeros((sizes[name] if sizes else len(has), len(root)))
        found[np.flatnonzero(has)] = model.mode.effects[places] @ root.T
        effects[name], covariances[name] = found if name in slopes else found[:, 0], root @ root.T
    covariance, sd_intervals = model.curvature(point).covariance, {}
    if intervals:
        covariance = model.covariance(point, covariance)
        sd_intervals = {
            name: np.array([_sd_interval(model, point, loss, covariance, row) for row in rows])
            for name, rows in zip(groups, model.root_rows(), strict=True)
        }
    log_likelihood = float(np.sum(ridge * point[:count] ** 2) / 2 - loss)
    weights = point[:count], covariance[:count, :count]
    return CrossedFit(*weights, covariances, effects, log_likelihood, converged, sd_intervals)


@dataclass(frozen=True)
class _Guess:
    covariance: np.ndarray

    def solve(self, gradient: np.ndarray) -> np.ndarray:
        return self.covariance @ gradient


class _Model:
    """−log likelihood of a point: the weights, then the lower triangle of each grouping's root.

    A root's entries may take either sign, so that a variance of zero is no boundary.
    """

    def __init__(
        self,
        correct: np.ndarray,
        design: np.ndarray,
        codes: Sequence[np.ndarray],
        slopes: Sequence[np.ndarray],
        ridge: float | np.ndarray,
    ) -> None:
        # Orthonormal slopes make the search the same whatever their units and origins.
        self.units = [linalg.inv(linalg.cholesky(z.T @ z / len(z))) for z in slopes]
        self.layout = Layout(correct, codes, list(map(np.dot, slopes, self.units)))
        self.designs = [design[batch.rows] for batch in self.layout.batches]
        self.ridge = np.broadcast_to(ridge, design.shape[1])
        triangles = [np.tri(len(unit)) for unit in self.units]
        self.free = linalg.block_diag(np.zeros((0, 0)), *triangles) > 0
        self.start = np.r_[np.zeros(design.shape[1]), np.eye(len(self.free))[self.free]]
        # n groups, each measured with reliability r, tell an SD near 1 to within 1 / √(2 n r²).
        answers = [np.bincount(groups) for groups in codes]
        told = [2 * np.sum((count / (count + 6)) ** 2) for count in answers]
        self.root_information = np.repeat(told, [int(tri.sum()) for tri in triangles])
        self.mode = self._mode(self.start, None)

    def root(self, point: np.ndarray) -> np.ndarray:
        root = np.zeros(self.free.shape)
        root[self.free] = point[len(self.ridge) :]
        return root

    def roots(self, point: np.ndarray) -> list[np.ndarray]:
        """Return each grouping's square root of Σ, in the slopes' given units."""
        root, ends = self.root(point), np.cumsum([len(unit) for unit in self.units])
        return [
            unit @ root[end - len(unit) : end, end - len(unit) : end]
            for unit, end in zip(self.units, ends, strict=True)
        ]

    def root_rows(self) -> list[np.ndarray]:
        """Return for each grouping (slopes, slopes, point): ``rows[j] @ point`` has length SD j."""
        by_axis = map(self.roots, np.eye(len(self.start)))
        return [np.stack(roots, axis=-1) for roots in zip(*by_axis, strict=True)]

    def _mode(self, point: np.ndarray, last: Mode | None) -> Mode:
        offsets = [design @ point[: len(self.ridge)] for design in self.designs]
        return Mode(self.layout, offsets, self.root(point), last)

    def evaluate(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        self.mode = self._mode(point, self.mode)
        loss, by_root, by_offsets = self.mode.laplace()
        weights = point[: len(self.ridge)]
        by_weights = sum(map(np.dot, by_offsets, self.designs)) + self.ridge * weights
        return loss + self.ridge @ weights**2 / 2, np.r_[by_weights, by_root[self.free]]

    def curvature(self, point: np.ndarray) -> _Guess:
        """Guess the covariance at the point last evaluated. Given the roots, it is the weights'."""
        weights = self.mode.weight_information(self.designs) + np.diag(self.ridge)
        return _Guess(np.linalg.inv(linalg.block_diag(weights, np.diag(self.root_information))))

    def fit(self, steps: int) -> tuple[np.ndarray, bool]:
        # The second search starts from a guess of the curvature that was made near the end.
        point, _, _ = minimise(self, self.start, 10, steps)
        point, _, converged = minimise(self, point, 1e-7, steps)
        return point, converged and self.mode.converged

    def covariance(self, point: np.ndarray, guess: np.ndarray) -> np.ndarray:
        """Invert the Hessian, from differences of the gradient along the guess's own axes."""
        axes, step = linalg.cholesky(guess, lower=True), 0.005
        (_, gradient), mode, changes = self.evaluate(point), self.mode, []
        for axis in axes.T:
            changes.append((self.evaluate(point + step * axis)[1] - gradient) @ axes / step)
            self.mode = mode
        hessian = np.array(changes).reshape(axes.shape)
        values, vectors = linalg.eigh((hessian + hessian.T) / 2)
        # A root can turn without changing a singular Σ. The weights don't move that way.
        return (axes @ vectors / np.maximum(values, 1e-3)) @ (axes @ vectors).T


def _sd_interval(
    model: _Model, point: np.ndarray, loss: float, covariance: np.ndarray, rows: np.ndarray
) -> tuple[float, float]:
    """Return the least and the greatest ``|rows @ point|`` that a likelihood ratio test allows."""
    sd, spread = np.linalg.norm(rows @ point), rows @ covariance @ rows.T
    se = np.sqrt(rows @ point @ spread @ rows @ point) / sd if sd else np.sqrt(spread.trace())
    if se < sd / 10:  # then the logarithm is so nearly normal that the ends are right to about 1%
        return sd * np.exp(-_Z * se / sd), sd * np.exp(_Z * se / sd)
    axes = linalg.cholesky(covariance, lower=True)  # in these, the loss is nearly |move|² / 2
    centre, along, mode = rows @ point, rows @ axes, model.mode
    outward = centre @ along if sd else along[0]
    outward, scale = outward / np.linalg.norm(outward), se * (sd + se)
    last: dict[bytes, tuple[float, np.ndarray]] = {}

    def room(move: np.ndarray) -> tuple[float, np.ndarray]:
        if move.tobytes() not in last:
            value, gradient = model.evaluate(point + axes @ move)
            last[move.tobytes()] = loss + _Z**2 / 2 - value, -gradient @ axes
        return last[move.tobytes()]

    def end(side: int) -> float:
        def variance(move: np.ndarray) -> tuple[float, np.ndarray]:
            root = centre + along @ move
            return -side * root @ root / scale, -2 * side * root @ along / scale

        model.mode = mode
        limit = {"type": "ineq", "fun": lambda at: room(at)[0], "jac": lambda at: room(at)[1]}
        start = outward * (_Z if side > 0 else -min(_Z, sd / se / 2))
        found = optimize.minimize(
            variance, start, jac=True, method="SLSQP", constraints=limit, tol=1e-4
        )
        reached = np.linalg.norm(centre + along @ found.x)
        return np.nan if not found.success else 0.0 if reached < se / 30 else float(reached)

    return end(-1), end(1)
