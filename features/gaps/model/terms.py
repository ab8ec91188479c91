"""What makes a function a term of the gap model, a reason in `explain` and a row of the manual."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

Dimension = Literal["word", "rivals", "neighbours", "passage"]
Measure = Callable[[Any], float]


class Term(NamedTuple):
    """One measure of a gap. Calibrations store weights by its name, so it may never change.

    Attributes:
        dimension: which of the 2014 paper's four it belongs to.
        centre: a typical value. The model takes the measure less this.
        step: a sizeable change in it, whose sign says which way makes a gap harder.
        high, low: what a value above and below the centre says of a gap.
        meaning: how it is measured.
    """

    dimension: Dimension
    centre: float
    step: float
    high: str
    low: str
    meaning: str
    measure: Measure
    english_only: bool = False


class Terms(dict[str, Term]):
    """Terms by name, each added by decorating the function that measures it."""

    def add(
        self, dimension: Dimension, centre: float, step: float, high: str, low: str, **kind: bool
    ) -> Callable[[Measure], Measure]:
        """Add a function under its own name, with its docstring's first line as its meaning."""

        def added(measure: Measure) -> Measure:
            meaning = (measure.__doc__ or "").partition("\n")[0]
            term = Term(dimension, centre, step, high, low, meaning, measure, **kind)
            self[measure.__name__] = term
            return measure

        return added
