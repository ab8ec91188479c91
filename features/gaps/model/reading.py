"""What speaks for each word that could complete a gap: a masked language model, and counts.

A learner has solved some of the neighbouring gaps and not others, so the model reads each gap with
those hidden and with them shown.
"""

from typing import Any

import numpy as np

from features.gaps import lexicon
from features.gaps.language_model import FLOOR, language_model, sharing_prefix
from features.gaps.slot import Slot, cloze
from features.languages import get_language
from features.passages import Passage

MODULES = ("model/reading", "language_model", "slot", "lexicon")  # all that a reading depends on
CUES = (
    "whole_passage",  # natural log probability, with every gap hidden
    "nearest_words",  # the same from two words on each side, all shown
    "frequency",  # natural log
    "copied",  # how rare it is, if it or a form of it stands whole in the passage
    "copied_name",  # yes or no, like the last two
    "right_length",
    "too_long",
)
_WORDS_BEFORE, _NEAREST_WORDS = 8, 2
_KEPT, _KEPT_OF_RIGHT_LENGTH = 30, 20
_COMMON, _OBSCURE = 6.0, 3.0  # Zipf values
_SHORTEST_STEM = 4


def read_gaps(passage: Passage, language: str, model: str, before: bool = False) -> list[Any]:
    """Return each gap's likeliest words, their `CUES`, and whether the solution is a mere guess.

    With ``before``, a third reading stands ahead of the cues: from the eight words before the gap.
    """
    slots = [Slot(passage, index, language=language) for index in range(len(passage.gaps))]
    if not slots:
        return []
    near = [cloze([slot], *slot.window(_NEAREST_WORDS, _NEAREST_WORDS)) for slot in slots]
    earlier = [cloze([slot], slot.window(_WORDS_BEFORE, 0)[0], slot.gap.end) for slot in slots]
    reader = language_model(model, language)
    whole, *others = reader.read(
        [
            cloze(slots, 0, len(passage.text)),
            *(each._replace(manner="piece by piece") for each in near),
            *(each._replace(manner="unfinished") for each in earlier if before),
        ]
    )
    gaps = []
    for at, slot in enumerate(slots):
        [nearest], *third = others[at :: len(slots)]
        # The whole passage is read only once, with one mask a word, which wrongs longer words.
        mended = np.where(reader.is_whole(near[at]), whole[at], np.maximum(whole[at], nearest))
        readings = np.column_stack([*(own[0] for own in third), mended, nearest])
        gaps.append(_likeliest(slot, near[at].words[0], np.maximum(readings, FLOOR)))
    return gaps


def _likeliest(slot: Slot, masked: str, readings: np.ndarray) -> list[Any]:
    places = sharing_prefix(masked, slot.prefix, slot.language)
    listed, zipfs = lexicon.completions(slot.prefix, slot.language)
    # A word such as "œuvre", whose prefix is spelt otherwise, is scored without rivals.
    others, readings = (listed != masked.lower()) & (len(places) > 1), readings[places]
    words = np.append(slot.word, listed[others])
    zipfs = np.r_[lexicon.zipf(slot.word, slot.language), zipfs[others]]
    lengths, seen = np.strings.str_len(words), np.zeros(len(words), bool)
    for intact in (word for word in slot.intact_words if word.startswith(slot.prefix)):
        alike = np.strings.startswith(words, intact[:_SHORTEST_STEM])
        seen[alike] |= np.array([is_form_of(word, intact) for word in words[alike]], bool)
    is_name, language = np.zeros(len(words), bool), get_language(slot.language)
    for at in [0, *np.flatnonzero(seen)] if slot.written[0].isupper() else []:
        is_name[at] = not language.is_word(str(words[at]))
    copied, right_length = seen * np.maximum(_COMMON - zipfs, 0), lengths == lengths[0]
    cues = [readings, np.log(10) * zipfs, copied, seen & is_name, right_length]
    table = np.column_stack([*cues, lengths > lengths[0]]).astype(float)

    order = np.argsort(-(readings.mean(axis=1) / 3 + zipfs + copied).round(3), kind="stable")
    kept = sorted({0, *order[:_KEPT], *order[right_length[order]][:_KEPT_OF_RIGHT_LENGTH]})
    is_guess = bool(is_name[0] and not seen[0] and zipfs[0] < _OBSCURE)
    return [words[kept].tolist(), table[kept].round(3).tolist(), is_guess]


def is_form_of(word: str, other: str) -> bool:
    """Say whether two words differ by an ending at most, as *predict* and *predicted* do."""
    shorter, longer = sorted((len(word), len(other)))
    stem = max(_SHORTEST_STEM, longer - 3, shorter - 1)
    return word[:stem] == other[:stem]
