"""The measures that the gap model rests on, for English, German and French. None needs a parser."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from features.gaps.rivals import Rivals, check_length, gap_rivals
from features.gaps.words import word_measures
from features.parallel import progress
from features.passages import Passage

_REACH = 12.0  # characters, about two words, over which a neighbour's sway falls to 1/e
_EVEN_CHANCE = -7.0  # the log probability at which about half of the learners solve a gap


def gap_measures(
    passages: Mapping[str, Passage],
    first_language: str = "de",
    length: str = "shown",
    language: str = "en",
    model: str | None = None,
) -> pd.DataFrame:
    """Return a row a gap, indexed by ``passage_id`` and ``gap``.

    The columns are the gap's `Rivals`, what `word_measures` gives, and four measures of context.
    ``model`` names another masked language model than the language's own.
    """
    check_length(length)
    found, rows = gap_rivals(passages, language, model), []
    for passage_id, passage in progress(passages.items(), "Weighing the words"):
        gaps = [found[passage_id, gap + 1] for gap in range(len(passage.gaps))]
        for rivals, unsolved in zip(gaps, _unsolved_neighbours(gaps), strict=True):
            slot = rivals.slot
            row = {
                "rivals": rivals,
                "surprise": -rivals.cues[0, :3].mean(dtype=float),
                "copied": float(rivals.cue("copied")[0] > 0),
                "copied_name": float(rivals.cue("copied_name")[0]),
                "unsolved_neighbours": unsolved,
            }
            rows.append(
                row | word_measures(slot.word, slot.prefix, length, first_language, language)
            )
    return pd.DataFrame(rows, pd.MultiIndex.from_tuples(list(found), names=["passage_id", "gap"]))


def rival_odds(rivals: pd.Series, weights: np.ndarray, length: str = "shown") -> pd.DataFrame:
    """Return the two measures that depend on the weights of the cues, for each gap's `Rivals`."""
    against = {
        "rivalry": [-each.odds(weights, length) for each in rivals],
        "rivalry_of_any_length": [-each.odds(weights, "hidden") for each in rivals],
    }
    # Beyond odds of about 20 to 1 either way, slips and lucky guesses take over.
    return 5 * np.tanh(pd.DataFrame(against, rivals.index, dtype=float) / 5)


def _unsolved_neighbours(gaps: list[Rivals]) -> np.ndarray:
    """Sum the other gaps' chances of staying unsolved, each weighted by its nearness.

    The chances leave the prefixes out, so that resizing one gap changes no other's difficulty.
    """
    starts = np.array([each.slot.start for each in gaps])
    expected = np.array([each.cues[0, :3].mean(dtype=float) for each in gaps])
    nearness = np.exp(-np.abs(starts[:, None] - starts) / _REACH) - np.eye(len(gaps))
    return nearness @ (1 / (1 + np.exp((expected - _EVEN_CHANCE) / 2)))
