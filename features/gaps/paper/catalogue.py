"""The record that makes a function a gap feature and a row of the manual's table."""

from collections.abc import Callable
from dataclasses import dataclass

from features.gaps.paper.site import Site

Measure = Callable[[Site], float]


@dataclass(frozen=True)
class Feature:
    """A number measured on a gap. ``stands_in_for`` names the 2014 paper's resource, if other."""

    name: str
    dimension: str
    meaning: str
    source: str
    stands_in_for: str
    measure: Measure


class Dimension:
    """A group of features, each added by decorating a function of a `Site`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.features: list[Feature] = []

    def feature(self, source: str = "", stands_in_for: str = "") -> Callable[[Measure], Measure]:
        """Add a function under its own name, with its docstring's first line as its meaning."""

        def add(measure: Measure) -> Measure:
            meaning = (measure.__doc__ or "").partition("\n")[0]
            self.add(measure.__name__, meaning, measure, source, stands_in_for)
            return measure

        return add

    def add(
        self, name: str, meaning: str, measure: Measure, source: str = "", stands_in_for: str = ""
    ) -> None:
        """Add a feature that is one of a family."""
        self.features.append(Feature(name, self.name, meaning, source, stands_in_for, measure))
