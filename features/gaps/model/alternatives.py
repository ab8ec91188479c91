"""Second answers: words outside a gap's key that fit it, and that learners are likely to write."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from features.gaps.model.rivals import Rivals, gap_rivals
from features.gaps.slot import gap_index
from features.languages import get_language
from features.passages import Passage

MOST = 3
# By the language model, a second answer needs this probability and this share of the solution's.
_LEAST_PROBABILITY, _LEAST_SHARE = 0.0005, 0.05
_LEAST_CHOSEN = 0.03  # the share of learners who are expected to write it


def gap_alternatives(
    passages: Mapping[str, Passage], *, length: str = "shown", language: str = "en"
) -> pd.Series:
    """Return, for each gap, a list of up to three whole words outside its key that also fit.

    Where the ``length`` is ``shown`` they have a letter for each blank; where it is ``hidden``
    they may be shorter or longer.
    """
    found = gap_rivals(passages, get_language(language).code, length=length)
    words = [alternatives(rivals) for rivals in found.values()]
    return pd.Series(words, gap_index(passages), name="alternatives", dtype=object)


def alternatives(rivals: Rivals) -> list[str]:
    """Return one gap's second answers as they would be written, the likeliest first."""
    slot, chosen = rivals.slot, rivals.chances
    # The nearest words judge the grammar best, and the whole passage the sense.
    fit = (rivals.cue("nearest_words") + rivals.cue("whole_passage")) / 2
    fits = fit >= max(np.log(_LEAST_PROBABILITY), fit[0] + np.log(_LEAST_SHARE))
    fits &= ~rivals.accepted & (chosen >= _LEAST_CHOSEN)
    if rivals.length == "shown":
        fits &= rivals.cue("right_length") > 0
    words = [rivals.words[at] for at in np.argsort(-chosen, kind="stable") if fits[at]]
    # The model cannot tell "friedman" from its first piece, "fried".
    real = [
        word
        for at, word in enumerate(words)
        if get_language(slot.language).is_word(word)
        and not any(word[:-2].startswith(stem) for stem in (slot.word, *words[:at]))
    ]
    return [rivals.written(word) for word in real][:MOST]
