"""An adaptive test on a calibration's passages, one person and one step at a time."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from ctestlab.errors import InputError
from ctestlab.placement.bands import band_numbers, band_probability, cut_points
from ctestlab.placement.opening import opened
from ctestlab.placement.selection import STOP, Rules, Selector
from ctestlab.placement.stock import Unpiloted, take_stock
from features.marking import right_but_for_accents
from features.passages import Gap, Passage

if TYPE_CHECKING:
    from ctestlab.calibration.model import Calibration


class Step(NamedTuple):
    """The next passage, or None at the end, and where the person stands so far, in logits."""

    passage_id: str | None
    passage: Passage | None
    ability: float
    se: float
    band: str | None = None
    band_probability: float | None = None


class AdaptiveTest:
    """Chooses each person's passages. It keeps no person's answers, only counts of its passages.

    Args:
        calibration: or its folder.
        rules: by default, everybody takes eight passages.
        cuts: a table or a file of them, as for `read_cuts`.
        unpiloted: further gapped passages, or their file. They are predicted from their text, and
            count for less.
        seed: for the same draws every time.
    """

    def __init__(
        self,
        calibration: "Calibration | str | Path",
        rules: Rules | None = None,
        cuts: pd.DataFrame | str | Path | None = None,
        unpiloted: Unpiloted | None = None,
        seed: int | None = None,
    ) -> None:
        calibration, self._cuts = opened(calibration, cuts)
        self._lenient = calibration.conditions.marking == "lenient"
        self._stock = stock = take_stock(calibration, unpiloted)
        points = () if self._cuts is None else cut_points(self._cuts)
        source = stock.about["source"].to_numpy()
        self._selector = Selector(stock.pool, rules or Rules(), points, source, seed)
        stock.pool.prepare()

    def step(self, answers: Mapping[str, Sequence[str | bool | None]]) -> Step:
        """Score one person's answers so far, and choose their next passage.

        Args:
            answers: by passage id, what was typed in each gap, or a mark for each. None is a
                blank. Begin with ``{}``. Call it once for each step, since it counts the passage
                as seen.
        """
        ids, pool = self._stock.about.index, self._stock.pool
        marks = np.zeros((1, len(answers), pool.difficulty.shape[1]), bool)
        for turn, (id_, given) in enumerate(answers.items()):
            marks[0, turn, : len(given)] = self._marks(id_, given)
        taken = np.array([[ids.get_loc(id_) for id_ in answers]], int)
        (_, ability, se), (chosen,) = self._selector.step(taken, marks)
        step = Step(None, None, ability.item(), se.item())
        if chosen != STOP:
            step = step._replace(passage_id=ids[chosen], passage=self._stock.passages[ids[chosen]])
        if self._cuts is None:
            return step
        points = self._selector.cuts
        return step._replace(
            band=self._cuts["band"].iloc[band_numbers(points, step.ability)],
            band_probability=band_probability(points, ability, se).item(),
        )

    @property
    def exposure(self) -> pd.Series:
        """The share of the people so far who were given each passage, by ``passage_id``."""
        shares = self._selector.given / max(self._selector.people, 1)
        return pd.Series(shares, self._stock.about.index, name="exposure")

    def _marks(self, passage_id: str, answers: Sequence[str | bool | None]) -> list[bool]:
        if passage_id not in self._stock.passages:
            raise InputError(f"The test has no passage {passage_id!r}. Use a step's passage_id.")
        gaps = self._stock.passages[passage_id].gaps
        if isinstance(answers, str) or len(answers) != len(gaps):
            raise InputError(
                f"Passage {passage_id!r} has {len(gaps)} gaps. Give a list with an answer for "
                'each, and "" for a blank.'
            )
        return [self._is_right(gap, answer) for gap, answer in zip(gaps, answers, strict=True)]

    def _is_right(self, gap: Gap, answer: str | bool | None) -> bool:
        if isinstance(answer, str):
            return gap.accepts(answer) or (self._lenient and right_but_for_accents(gap, answer))
        if answer not in (None, False, True):
            raise InputError(f"{answer!r} is no answer. Give the typed text, True or False.")
        return bool(answer)
