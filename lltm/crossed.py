"""A logistic model with crossed and nested random effects: the LLTM with a residual for each item.

    logit P(correct_i) = x_i · weights + Σ_k z_ik · effect_k[group_k[i]],   effect_k ~ N(0, Σ_k)

z is 1 for a random intercept, and a predictor for a random slope. The effects are integrated out by
Laplace's approximation, as in R's ``lme4::glmer``. Time is linear in the groups of one grouping and
those nested in it, such as people and their sittings, and cubic in the rest, such as gaps.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import linalg
from threadpoolctl import threadpool_limits

from lltm.laplace import Layout, Mode
from lltm.solver import minimise, warn_unless

__all__ = ["CrossedFit", "fit_crossed"]

_Z = 1.959964
_LARGEST_SD = 10  # logits; beyond it, Laplace's approximation is too poor to give an interval
_WILDEST = 200  # logits; a search that leaps further is sent back before rounding errors stop it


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


# The matrices are small: a second thread would spend several times as long waiting as working.
@threadpool_limits.wrap(limits=1, user_api="blas")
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
    loss, gradient = model.evaluate(point)
    warn_unless(converged, "Drop a random slope, or look for predictors that repeat each other.")

    count, effects, covariances = design.shape[1], {}, {}
    roots = model.roots(point)
    for name, has, root, places in zip(groups, seen, roots, model.layout.places, strict=True):
        found = np.zeros((sizes[name] if sizes else len(has), len(root)))
        found[np.flatnonzero(has)] = model.mode.effects[places] @ root.T
        effects[name], covariances[name] = found if name in slopes else found[:, 0], root @ root.T
    covariance, sd_intervals = model.curvature(point).covariance, {}
    if intervals:
        covariance = model.covariance(point, gradient, covariance)
        sd_intervals = {
            name: np.array([_sd_interval(model, point, loss, covariance, row) for row in rows])
            for name, rows in zip(groups, model.root_rows(), strict=True)
        }
    weights, errors = (
        model.unit @ point[:count],
        model.unit @ covariance[:count, :count] @ model.unit.T,
    )
    log_likelihood = float(np.sum(ridge * weights**2) / 2 - loss)
    return CrossedFit(
        weights, errors, covariances, effects, log_likelihood, converged, sd_intervals
    )


@dataclass(frozen=True)
class _Guess:
    covariance: np.ndarray

    def solve(self, gradient: np.ndarray) -> np.ndarray:
        return self.covariance @ gradient


def _orthonormaliser(products: np.ndarray) -> np.ndarray:
    return linalg.solve_triangular(linalg.cholesky(products), np.eye(len(products)))


class _Model:
    """−log likelihood of a point: the weights, then the lower triangle of each grouping's root.

    A root's entries may take either sign, so that a variance of zero is no boundary.
    """

    mode: Mode

    def __init__(
        self,
        correct: np.ndarray,
        design: np.ndarray,
        codes: Sequence[np.ndarray],
        slopes: Sequence[np.ndarray],
        ridge: float | np.ndarray,
    ) -> None:
        # Orthonormal columns make the search the same whatever their units and origins.
        self.units = [_orthonormaliser(z.T @ z / len(z)) for z in slopes]
        self.layout = Layout(correct, codes, list(map(np.dot, slopes, self.units)))
        precision = np.diag(np.broadcast_to(ridge, design.shape[1]))
        self.unit = _orthonormaliser((design.T @ design + precision) / len(design))
        self.designs = [design[batch.rows] @ self.unit for batch in self.layout.batches]
        self.ridge = self.unit.T @ precision @ self.unit
        triangles = [np.tri(len(unit)) for unit in self.units]
        self.free = linalg.block_diag(np.zeros((0, 0)), *triangles) > 0
        self.start = np.r_[np.zeros(design.shape[1]), np.eye(len(self.free))[self.free]]
        self.answers = [np.bincount(groups) for groups in codes]
        self.least = np.inf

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

    def evaluate(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the loss and its gradient, and keep the ``mode`` of the least loss so far."""
        if not np.abs(point).max() < _WILDEST:
            return np.inf, np.zeros_like(point)
        weights = point[: len(self.ridge)]
        offsets = [design @ weights for design in self.designs]
        mode = Mode(
            self.layout, offsets, self.root(point), self.mode if self.least < np.inf else None
        )
        loss, by_root, by_offsets = mode.laplace()
        loss += weights @ self.ridge @ weights / 2
        if not mode.converged and self.least < np.inf:
            return np.inf, np.zeros_like(point)
        if loss < self.least:
            self.least, self.mode = loss, mode
        by_weights = sum(map(np.dot, by_offsets, self.designs)) + self.ridge @ weights
        return loss, np.r_[by_weights, by_root[self.free]]

    def curvature(self, point: np.ndarray) -> _Guess:
        """Guess the covariance at the best point so far. Given the roots, it is the weights'."""
        weights = self.mode.weight_information(self.designs) + self.ridge
        # n groups, each measured with reliability r, tell an SD to within SD / √(2 n r²).
        counts = [n for n, unit in zip(self.answers, self.units, strict=True) for _ in unit]
        variances = np.maximum(np.sum(self.root(point) ** 2, axis=1), 0.1)
        told = [
            2 * v * np.sum((n / (n * v + 6)) ** 2) for n, v in zip(counts, variances, strict=True)
        ]
        roots = np.diag(np.repeat(told, self.free.sum(axis=1)))
        return _Guess(np.linalg.inv(linalg.block_diag(weights, roots)))

    def fit(self, steps: int) -> tuple[np.ndarray, bool]:
        point, _, converged = minimise(self, self._approach(min(steps, 8)), 1e-7, steps)
        return point, converged and self.mode.converged

    def _approach(self, steps: int) -> np.ndarray:
        """Come near the fit by scoring in the variances, where the loss is nearer a parabola."""
        point, count = self.start, len(self.ridge)
        is_sd = np.r_[np.zeros(count, bool), np.eye(len(self.free), dtype=bool)[self.free]]
        loss, gradient = self.evaluate(point)
        for number in range(steps):
            step = -self.curvature(point).solve(gradient)
            if -gradient @ step < 2:
                break
            if number == 0:  # as yet the effects also hold what the weights will explain
                step[count:] = 0
            trial = point + step
            trial[is_sd] = point[is_sd] * np.maximum(1 + 2 * step[is_sd] / point[is_sd], 0.2) ** 0.5
            new_loss, gradient = self.evaluate(trial)
            if not new_loss <= loss:
                break
            point, loss = trial, new_loss
        return point

    def covariance(self, point: np.ndarray, gradient: np.ndarray, guess: np.ndarray) -> np.ndarray:
        """Invert the Hessian, from differences of the gradient along the guess's own axes."""
        axes, step = linalg.cholesky(guess, lower=True), 0.005
        hessian = np.array([self.evaluate(point + step * axis)[1] - gradient for axis in axes.T])
        hessian = hessian @ axes / step
        values, vectors = linalg.eigh((hessian + hessian.T) / 2)
        # A root can turn without changing a singular Σ. The weights don't move that way.
        return (axes @ vectors / np.maximum(values, 1e-3)) @ (axes @ vectors).T


def _sd_interval(
    model: _Model, point: np.ndarray, loss: float, covariance: np.ndarray, rows: np.ndarray
) -> tuple[float, float]:
    """Return the least and the greatest ``|rows @ point|`` that a likelihood ratio test allows."""
    if np.linalg.norm(model.root(point)) > _LARGEST_SD:
        return np.nan, np.nan
    sd, spread = np.linalg.norm(rows @ point), rows @ covariance @ rows.T
    se = np.sqrt(rows @ point @ spread @ rows @ point) / sd if sd else np.sqrt(spread.trace())
    if se < sd / 10:  # then the logarithm is so nearly normal that the ends are right to about 1%
        return sd * np.exp(-_Z * se / sd), sd * np.exp(_Z * se / sd)
    # Where the loss is flat, the covariance alone would send the search far away.
    guess = np.linalg.inv(
        np.linalg.inv(covariance) + np.linalg.inv(model.curvature(point).covariance) / 10
    )
    rough = float(min(se, max(sd, 0.3 * np.linalg.norm(rows))))
    profile = _Profile(model, rows, point, loss, guess, rough)
    return profile.end(-1), profile.end(1)


@dataclass
class _Profile:
    """The model's loss, with the SD ``|rows @ point|`` tied to a ``target`` by a stiff spring."""

    model: _Model
    rows: np.ndarray
    best: np.ndarray
    least: float
    guess: np.ndarray  # of the covariance
    se: float  # roughly
    target: float = 0.0
    known: dict[bytes, tuple[float, np.ndarray]] = field(default_factory=dict)

    def end(self, side: int) -> float:
        """Find where √(2 × the loss's rise), which is nearly linear in the SD, reaches z."""
        point, sd = self.best, float(np.linalg.norm(self.rows @ self.best))
        if side < 0 and sd < self.se / 30:
            return 0.0
        inside, outside = (sd, 0.0), None  # each an SD with its z
        self.target = max(sd + side * 1.04 * _Z * self.se, 0)
        for _ in range(10):
            point, _, _ = minimise(self, point, 5e-3, 15)
            found = float(np.linalg.norm(self.rows @ point))
            z = np.sqrt(2 * max(self._unstretched(point)[0] - self.least, 1e-12))
            if abs(z - _Z) < 0.03:
                return sd + (found - sd) * _Z / z
            if z < _Z and self.target == 0:
                return 0.0
            if np.linalg.norm(self.model.root(point)) > _LARGEST_SD and z < _Z:
                return np.inf if side > 0 else np.nan
            inside, outside = ((found, z), outside) if z < _Z else (inside, (found, z))
            if outside:
                aim = float(np.interp(_Z, [inside[1], outside[1]], [inside[0], outside[0]]))
            else:
                aim = sd + (found - sd) * min(3, 1.05 * _Z / z)
            self.target = max(aim + self.target - found, 0)  # the spring gives a little
        return np.nan

    def _unstretched(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        if point.tobytes() not in self.known:
            self.known[point.tobytes()] = self.model.evaluate(point)
        return self.known[point.tobytes()]

    def _stretch(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        root = self.rows @ point
        sd = np.linalg.norm(root)
        along = root @ self.rows / sd if sd else self.rows[0]
        return 5 * (sd - self.target) / self.se, 5 * along / self.se

    def evaluate(self, point: np.ndarray) -> tuple[float, np.ndarray]:
        (loss, gradient), (stretch, along) = self._unstretched(point), self._stretch(point)
        return loss + stretch**2 / 2, gradient + stretch * along

    def curvature(self, point: np.ndarray) -> _Guess:
        _, along = self._stretch(point)
        moved = self.guess @ along
        return _Guess(self.guess - np.outer(moved, moved) / (1 + along @ moved))
