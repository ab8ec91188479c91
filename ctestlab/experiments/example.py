"""The running example of the book's first part: the sample's passages, and a simple simulation."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ctestlab.datasets.sample_study import PERSON_BY_PASSAGE_SD, sample_difficulty, sample_passages
from ctestlab.study import LEVELS
from features.passages import Passage, parse_passage
from lltm import Responses

_OURS, _OTHERS, _GAPS = 7, 5, 20


@dataclass(frozen=True)
class Example:
    """Everybody takes one passage, number ``ours``, whose gaps are in ``test``, and five others.

    ``levels`` (0 is A1), the ``truth`` of each difficulty in logits, and ``new`` have shape
    (passages,). ``new`` marks a quarter of the passages, with ours, to be held out. ``ability`` is
    true too, and has shape (people,).
    """

    texts: list[str]
    test: Passage
    levels: np.ndarray
    truth: np.ndarray
    new: np.ndarray
    ability: np.ndarray
    responses: Responses
    ours: int = _OURS
    people_note: str = "Simulated people: the running example."

    @property
    def description(self) -> str:
        """The data in two sentences, for the top of a chapter."""
        return (
            f"This part always uses the sample's {len(self.texts)} passages, with model-labelled "
            f"levels. {len(self.ability):,} simulated people take six each."
        )


def load_example(takers: int, seed: int) -> Example:
    """Let so many people answer. No feature of the text enters the truth."""
    rng, table, truth = np.random.default_rng(seed), sample_passages(), sample_difficulty().values
    others = np.delete(np.arange(len(table)), _OURS)
    item = np.ravel([[_OURS, *rng.choice(others, _OTHERS, replace=False)] for _ in range(takers)])
    person, ability = np.repeat(np.arange(takers), 1 + _OTHERS), rng.normal(size=takers)
    standing = ability[person] + rng.normal(0, PERSON_BY_PASSAGE_SD, len(item))
    correct = rng.binomial(_GAPS, expit(standing - truth[item]))
    return Example(
        texts=table["text"].tolist(),
        test=parse_passage(table["marked"][_OURS]),
        levels=table["cefr"].map(LEVELS.index).to_numpy(),
        truth=truth,
        new=np.arange(len(table)) % 4 == _OURS % 4,
        ability=ability,
        responses=Responses(person, item, correct, np.full(len(item), _GAPS)),
    )
