"""Rotations of factor loadings, with the settings that R's psych gives them."""

import numpy as np

from ctestlab.errors import InputError

ROTATIONS = ("promax", "oblimin", "varimax")
_MOST_STEPS = 2000
_PROMAX_POWER = 4


def rotate(loadings: np.ndarray, rotation: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the pattern and structure matrices of unrotated loadings (features by factors)."""
    if rotation not in ROTATIONS:
        raise InputError(f"rotation is {rotation!r}. Choose from {', '.join(ROTATIONS)}.")
    if loadings.shape[1] == 1:
        return loadings, loadings
    # Kaiser's normalisation gives every feature the same say. One that did not vary has length 0.
    rows = loadings / np.maximum(np.linalg.norm(loadings, axis=1, keepdims=True), 1e-12)
    if rotation == "oblimin":
        axes = _oblimin(loadings)
    else:
        axes = _varimax(rows) if rotation == "varimax" else _promax(rows)
    return _pattern(loadings, axes), loadings @ axes


def _pattern(loadings: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """The axes are the rotated factors, as unit columns in the space of the unrotated ones."""
    return loadings @ np.linalg.inv(axes).T


def _unit(axes: np.ndarray) -> np.ndarray:
    return axes / np.linalg.norm(axes, axis=0)


def _varimax(loadings: np.ndarray) -> np.ndarray:
    """Find the perpendicular axes on which the squared loadings vary most (Kaiser 1958)."""
    axes, reached = np.eye(loadings.shape[1]), 0.0
    for _ in range(_MOST_STEPS):
        turned = loadings @ axes
        gradient = loadings.T @ (turned * (turned**2 - (turned**2).mean(axis=0)))
        left, sizes, right = np.linalg.svd(gradient)
        axes, before, reached = left @ right, reached, sizes.sum()
        if reached <= before * (1 + 1e-9):
            break
    return axes


def _promax(loadings: np.ndarray) -> np.ndarray:
    """Come closest to varimax's loadings raised to a power (Hendrickson and White 1964)."""
    turned = loadings @ _varimax(loadings)
    target = np.sign(turned) * np.abs(turned) ** _PROMAX_POWER
    return _unit(np.linalg.pinv(np.linalg.lstsq(loadings, target)[0]).T)


def _oblimin(loadings: np.ndarray) -> np.ndarray:
    """Minimise the products of each feature's squared loadings on different factors (quartimin),
    by gradient projection (Jennrich 2002)."""

    def criterion(axes: np.ndarray) -> tuple[float, np.ndarray]:
        pattern = _pattern(loadings, axes)
        others = (pattern**2).sum(axis=1, keepdims=True) - pattern**2
        gradient = -np.linalg.inv(axes).T @ (pattern * others).T @ pattern
        return (pattern**2 * others).sum() / 4, gradient - axes * (axes * gradient).sum(axis=0)

    axes, step = np.eye(loadings.shape[1]), 1.0
    for _ in range(_MOST_STEPS):
        value, gradient = criterion(axes)
        if (slope := (gradient**2).sum()) < 1e-12:
            break
        step *= 2
        while (
            step > 1e-9 and criterion(_unit(axes - step * gradient))[0] > value - step * slope / 2
        ):
            step /= 2
        axes = _unit(axes - step * gradient)
    return axes
