"""Nonsense passages with known difficulties, for checking that a calibration recovers them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from ctestlab.study.model import Study, describe_passages, describe_people
from features.passages import parse_passage


@dataclass
class SimulatedBank:
    """Passages in no language, so that no text model applies. ``difficulty`` is (passages, gaps).

    ``dependence`` is the SD in logits of a person's luck with a whole passage.
    """

    passages: int = 4
    gaps: int = 20
    gap_sd: float = 1.5
    dependence: float = 0.5
    seed: int = 0

    def __post_init__(self) -> None:
        self.rng = np.random.default_rng(self.seed)
        centres = self.rng.normal(-0.5, 0.7, (self.passages, 1))
        self.difficulty = centres + self.rng.normal(0, self.gap_sd, (self.passages, self.gaps))

    @property
    def unit(self) -> float:
        """One simulated logit in calibrated logits, which average over the luck with a passage."""
        return (1 + (16 * 3**0.5 / (15 * np.pi) * self.dependence) ** 2) ** -0.5

    def study(
        self,
        ability: np.ndarray,
        /,
        booklets: np.ndarray | None = None,
        bonus: np.ndarray | float = 0.0,
        **people: np.ndarray,
    ) -> Study:
        """Simulate people of these abilities; ``people`` are further columns, such as ``group``.

        ``booklets`` has each person's passages, shape (people, taken); by default all.
        ``bonus`` is added to the logits, shape (people, taken, gaps).
        """
        count = len(ability)
        taken = np.tile(np.arange(self.passages), (count, 1)) if booklets is None else booklets
        standing = ability[:, None] + self.rng.normal(0, self.dependence, taken.shape)
        logit = standing[..., None] - self.difficulty[taken] + bonus
        correct = (self.rng.random(logit.shape) < expit(logit)).ravel()
        person, slot, gap = np.indices(logit.shape).reshape(3, -1)
        person_ids = pd.Index([f"s{number}" for number in range(count)])
        passage_ids = pd.Index([f"t{number}" for number in range(self.passages)])
        typed = np.where(correct, 0, self.rng.integers(1, 5, len(correct)))
        answers = pd.DataFrame(
            {
                "person_id": person_ids[person],
                "passage_id": passage_ids[taken[person, slot]],
                "gap": gap + 1,
                "answer": pd.Index(["rk", "", "rp", "lt", "nd"])[typed],
                "correct": correct,
            }
        )
        text = " ".join(["vlim zo[rk]"] * self.gaps)
        return Study(
            name="simulated",
            kind="sample",
            passages={id_: parse_passage(f"Plo {id_} {text}.") for id_ in passage_ids},
            passage_info=describe_passages(list(passage_ids)),
            answers=answers,
            people=describe_people(list(person_ids), pd.DataFrame(people, index=person_ids)),
        )
