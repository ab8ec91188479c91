"""Adaptive tests: their rules, applied to many people at once or to one person step by step."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ctestlab.calibration.model import Bank
from ctestlab.calibration.storage import HasBank, as_bank
from ctestlab.errors import InputError
from ctestlab.placement.bands import band_numbers, band_probability, cut_points
from ctestlab.placement.candidates import gather_candidates
from ctestlab.placement.cuts import GivenCuts, read_cuts
from ctestlab.placement.pool import Pool, Standing
from ctestlab.study.reading import Texts
from features.marking import right_but_for_accents
from features.passages import Gap, Passage
from lltm import adaptive

STOP = -1  # in the place of a next passage
_AT_ONCE = 50  # people; the limit on exposure can be passed by so many

Answer = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Rules:
    """When an adaptive test stops, and how it spreads its use of passages.

    Attributes:
        se: stop once the standard error is this small, in logits.
        confidence: stop once the band is this likely to be right. It needs cuts.
        least, most: passages for one person, whatever those two say.
        among: the next passage is drawn from so many of the best (*randomesque* control).
        exposure: a passage rests while this share of the people so far has seen it (the
            *restricted* method), unless nothing else is left.
    """

    se: float | None = None
    confidence: float | None = None
    least: int = 1
    most: int = 8
    among: int = 5
    exposure: float = 1.0

    def __post_init__(self) -> None:
        needs = {
            "se": (self.se is None or self.se > 0, "above 0"),
            "confidence": (self.confidence is None or 0 < self.confidence < 1, "between 0 and 1"),
            "least": (1 <= self.least <= self.most, f"from 1 to most, which is {self.most}"),
            "among": (self.among >= 1, "1 or more"),
            "exposure": (0 < self.exposure <= 1, "above 0 and at most 1"),
        }
        if faults := [
            f"{name} is {getattr(self, name)}. It must be {need}."
            for name, (holds, need) in needs.items()
            if not holds
        ]:
            raise InputError(*faults)


class Selector:
    """Chooses passages by the rules, and counts in ``given`` how many ``people`` saw each.

    Args:
        cuts: the abilities at which the second and later bands begin.
        source: a number for each passage. Nobody gets two passages with the same one.
    """

    def __init__(
        self,
        pool: Pool,
        rules: Rules,
        cuts: Sequence[float] | np.ndarray = (),
        source: np.ndarray | None = None,
        seed: int | None = None,
    ) -> None:
        if rules.confidence and not len(cuts):
            raise InputError("Stopping by confidence in the band needs cuts. Give them, or use se.")
        self.pool, self.rules, self.cuts = pool, rules, np.asarray(cuts, float)
        self.source = np.arange(len(pool)) if source is None else source
        self.given, self.people = np.zeros(len(pool), int), 0
        self._rng = np.random.default_rng(seed)

    def step(
        self, taken: np.ndarray, marks: np.ndarray, allowed: np.ndarray | bool = True
    ) -> tuple[Standing, np.ndarray]:
        """Return where people stand, as in `Pool.standing`, and each one's next passage or `STOP`.

        ``allowed`` may limit each person's passages, shape (people, passages).
        """
        rules, (people, turns) = self.rules, taken.shape
        standing = self.pool.standing(taken, marks)
        self.people += people if turns == 0 else 0
        allowed = allowed & (self.source[taken][..., None] != self.source).all(axis=1)
        going = allowed.any(axis=1) & (turns < rules.most)
        if turns >= rules.least:
            going &= ~self._knows_enough(standing)
        rested = allowed & (self.given < rules.exposure * self.people)
        allowed = np.where(rested.any(axis=1, keepdims=True), rested, allowed)
        chosen = np.full(people, STOP)
        if going.any():
            posterior, information = standing.posterior[going], self.pool.grid_information
            chosen[going] = adaptive.choose(
                posterior, information, allowed[going], rules.among, self._rng
            )
            np.add.at(self.given, chosen[going], 1)
        return standing, chosen

    def run(self, people: int, answer: Answer, allowed: np.ndarray | None = None) -> pd.DataFrame:
        """Give the test to simulated or recorded people.

        Args:
            answer: takes people's numbers and a passage for each, and returns their marks, shape
                (people, gaps).

        Returns:
            Each person's ``ability``, ``se`` and number of ``passages``.
        """
        results, firsts = np.zeros((people, 3)), range(0, people, _AT_ONCE)
        # Each wave has its own draws, so that a last digit cannot change everybody's test.
        for first, rng in zip(firsts, self._rng.spawn(len(firsts)), strict=True):
            self._rng = rng
            who = np.arange(first, min(first + _AT_ONCE, people))
            taken = np.zeros((len(who), 0), int)
            marks = np.zeros((len(who), 0, self.pool.difficulty.shape[1]), bool)
            while True:
                standing, chosen = self.step(taken, marks, allowed is None or allowed[who])
                results[who, :2] = np.c_[standing.ability, standing.se]
                results[who, 2] = taken.shape[1]
                if not (going := chosen != STOP).any():
                    break
                who, taken = who[going], np.c_[taken, chosen][going]
                marks = np.hstack([marks[going], answer(who, chosen[going])[:, None]])
        table = pd.DataFrame(results, columns=["ability", "se", "passages"])
        return table.astype({"passages": int})

    def _knows_enough(self, standing: Standing) -> np.ndarray:
        enough = standing.se <= (self.rules.se or 0)
        if self.rules.confidence:
            sure = band_probability(self.cuts, standing.ability, standing.se)
            enough |= sure >= self.rules.confidence
        return enough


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
        calibration: Bank | HasBank | str | Path,
        rules: Rules | None = None,
        cuts: GivenCuts | None = None,
        unpiloted: Texts | None = None,
        seed: int | None = None,
    ) -> None:
        calibration = as_bank(calibration)
        self._cuts = None if cuts is None else read_cuts(cuts, calibration)
        self._lenient = calibration.conditions.marking == "lenient"
        self._candidates = candidates = gather_candidates(calibration, unpiloted)
        points = () if self._cuts is None else cut_points(self._cuts)
        source = candidates.about["source"].to_numpy()
        self._selector = Selector(candidates.pool, rules or Rules(), points, source, seed)
        candidates.pool.prepare()

    def step(self, answers: Mapping[str, Sequence[str | bool | None]]) -> Step:
        """Score one person's answers so far, and choose their next passage.

        Args:
            answers: by passage id, what was typed in each gap, or a mark for each. None is a
                blank. Begin with ``{}``. Call it once for each step, since it counts the passage
                as seen.
        """
        ids, pool = self._candidates.about.index, self._candidates.pool
        marks = np.zeros((1, len(answers), pool.difficulty.shape[1]), bool)
        for turn, (id_, given) in enumerate(answers.items()):
            marks[0, turn, : len(given)] = self._marks(id_, given)
        taken = np.array([[ids.get_loc(id_) for id_ in answers]], int)
        (_, ability, se), (chosen,) = self._selector.step(taken, marks)
        step = Step(None, None, ability.item(), se.item())
        if chosen != STOP:
            step = step._replace(
                passage_id=ids[chosen], passage=self._candidates.passages[ids[chosen]]
            )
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
        return pd.Series(shares, self._candidates.about.index, name="exposure")

    def _marks(self, passage_id: str, answers: Sequence[str | bool | None]) -> list[bool]:
        if passage_id not in self._candidates.passages:
            raise InputError(f"The test has no passage {passage_id!r}. Use a step's passage_id.")
        gaps = self._candidates.passages[passage_id].gaps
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
