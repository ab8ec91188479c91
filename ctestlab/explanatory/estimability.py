"""What the answers cannot tell: collinear terms, separation, and effects that repeat others."""

from collections.abc import Iterator, Mapping

import numpy as np
from scipy import linalg
from scipy.special import expit

from ctestlab.study.findings import listed

_ALIASED = 1e-11  # of a column's sum of squares that the columns before it leave unexplained
_INFLATED = 1000  # a variance inflation factor


def aliases(design: np.ndarray) -> dict[int, list[int]]:
    """Return each column that is a sum of multiples of earlier ones, with those."""
    products = design.T @ design
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-300))
    products, found = products / np.outer(lengths, lengths), {}
    kept: list[int] = []
    root = np.zeros_like(products)  # Cholesky's, of the kept columns
    for column in range(len(products)):
        lower = root[: len(kept), : len(kept)]
        shared = linalg.solve_triangular(lower, products[kept, column], lower=True)
        if (left := products[column, column] - shared @ shared) < _ALIASED:
            weights = linalg.solve_triangular(lower.T, shared)
            found[column] = np.array(kept, int)[np.abs(weights) > 1e-5].tolist()
        else:
            root[len(kept), : len(kept) + 1] = [*shared, left**0.5]
            kept.append(column)
    return found


def collinear_note(name: str, others: np.ndarray) -> str:
    """Say why a column was dropped."""
    if set(others) <= {"Intercept"}:
        return (
            f"{name} never varies, so it is collinear with the intercept and was left out. Drop "
            "it from the formula, or merge levels if it is a combination that nobody met."
        )
    return (
        f"{name} is collinear with {listed(others)}, so it was left out, and its effect counts "
        "as theirs. Drop one of these terms from the formula."
    )


def nearly_collinear(design: np.ndarray, names: np.ndarray) -> Iterator[str]:
    """Name the columns whose variance is inflated a thousandfold by the others."""
    products, sums = design.T @ design, design.sum(axis=0)
    lengths = np.sqrt(products.diagonal())
    inverse = np.linalg.inv(products / np.outer(lengths, lengths))
    inflation = inverse.diagonal() * (1 - (sums / lengths) ** 2 / len(design))
    if (inflation > _INFLATED).any():
        yield (
            f"{listed(names[inflation > _INFLATED])}: nearly collinear, with variance "
            f"inflated up to {inflation.max():,.0f}-fold, so their separate effects are barely "
            "known. Drop one, or center() a predictor before it is squared or multiplied."
        )


def separation(correct: np.ndarray, design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return which answers the fixed terms predict without fail, and which weights are infinite.

    Plain logistic regression settles within a few of Newton's steps, unless some answers are
    separated. Their logits go on growing by 1 or more at every step.
    """
    logits, sign = np.zeros(len(correct)), 2.0 * correct - 1
    lengths = np.sqrt(np.einsum("np,np->p", design, design))
    for _ in range(25):
        missed, information = expit(-sign * logits), 1e-14 * np.diag(lengths**2)
        for rows in range(0, len(design), 30_000):
            part, chance = design[rows : rows + 30_000], missed[rows : rows + 30_000]
            information += part.T * (chance * (1 - chance)) @ part
        step = design @ np.linalg.solve(information, (sign * missed) @ design)
        logits += step
        if np.abs(step).max() < 0.05:
            return np.zeros(len(correct), bool), np.zeros(len(lengths), bool)
    separated = sign * logits > 15
    infinite = np.zeros(len(lengths), bool)
    for column, others in aliases(design[~separated]).items():
        infinite[[column, *others]] = True
    return separated & infinite.any(), infinite


def confounded(codes: Mapping[str, np.ndarray], slopes: Mapping[str, np.ndarray]) -> Iterator[str]:
    """Name the random effects whose variances cannot be told apart, by their bars' labels."""
    seen: list[str] = []
    for name, groups in codes.items():
        own = slopes[name]
        for other in seen:  # groups are numbered as they appear, so equal groupings are equal
            if np.array_equal(groups, codes[other]) and np.array_equal(own, slopes[other]):
                yield (
                    f"({name}) and ({other}) group the answers in the same way, so only the sum of "
                    "their variances is known. Drop one."
                )
        seen.append(name)
        if own.shape[1] > 1:
            typical = np.zeros((groups.max() + 1, own.shape[1]))
            typical[groups] = own
            if np.array_equal(typical[groups], own):
                yield (
                    f"In ({name}), the slope's predictor never varies within a group, so the slope "
                    "cannot be told from the intercept. Put it on the other grouping, or drop it."
                )
