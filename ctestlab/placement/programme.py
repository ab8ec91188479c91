"""Integer programmes, written a variable and a rule at a time and solved by HiGHS."""

from collections.abc import Iterable, Mapping

import numpy as np
from scipy.sparse import lil_array

Terms = Mapping[int, float]  # a coefficient for each variable

# A limit on work rather than on time, so that a busy machine finds the same answer.
_MOST_NODES = 200


class Programme:
    """Numbers from zero up, whole ones by default, whose total cost is to be least.

    Give it rounded coefficients and bounds. The last digits of a prediction, which differ between
    machines, then have no say in the result.
    """

    def __init__(self) -> None:
        self._costs: list[float] = []
        self._most: list[float] = []
        self._whole: list[bool] = []
        self._rules: list[tuple[Terms, float, float]] = []

    def variable(self, cost: float, most: float = 1, whole: bool = True) -> int:
        """Add a variable with its cost for each unit, and return its number."""
        self._costs.append(cost)
        self._most.append(most)
        self._whole.append(whole)
        return len(self._costs) - 1

    def require(self, terms: Terms, low: float = -np.inf, high: float = np.inf) -> None:
        """Keep a sum within bounds."""
        self._rules.append((terms, low, high))

    def prefer(self, terms: Terms, cost: float, low: float = -np.inf, high: float = np.inf) -> None:
        """Charge so much for each unit by which a sum leaves its bounds."""
        if low > -np.inf:
            self.require({**terms, self.variable(cost, np.inf): 1}, low=low)
        if high < np.inf:
            self.require({**terms, self.variable(cost, np.inf): -1}, high=high)

    def solve(self, slack: float = 1e-3) -> np.ndarray:
        """Return each variable's value in the cheapest solution found, rounded.

        The search ends once at most this share of the cost, the ``slack``, could still be saved.
        """
        from scipy.optimize import Bounds, LinearConstraint, milp  # slow to load

        matrix = lil_array((len(self._rules), len(self._costs)))
        for row, (terms, _, _) in enumerate(self._rules):
            matrix[row, list(terms)] = list(terms.values())
        _, lows, highs = zip(*self._rules, strict=True)
        found = milp(
            self._costs,
            integrality=self._whole,
            bounds=Bounds(0, self._most),
            constraints=LinearConstraint(matrix.tocsr(), lows, highs),
            options={"node_limit": _MOST_NODES, "mip_rel_gap": slack},
        )
        if found.x is None:
            raise RuntimeError(f"The solver found nothing: {found.message}")
        return found.x.round().astype(int)


def count(variables: Iterable[int]) -> Terms:
    """The plain sum of some variables."""
    return dict.fromkeys(variables, 1)
