"""What makes a gap hard where it stands."""

import math
from dataclasses import replace

from features.gaps.model.rivals import Rivals
from features.gaps.model.terms import Terms

OF_CONTEXT = Terms()
term = OF_CONTEXT.add


def context_measures(gap: Rivals, terms: Terms = OF_CONTEXT) -> dict[str, float]:
    """Return every measure of the terms."""
    return {name: float(each.measure(gap)) for name, each in terms.items()}


@term("rivals", -1.5, 2.0, "other words come to mind first", "no other word comes to mind")
def wrong_word(gap: Rivals) -> float:
    """5 tanh(*o* / 5), for log odds *o*, within ±6, that a word outside the key is chosen."""
    # Beyond odds of about 20 to 1 either way, slips and lucky guesses take over.
    return 5 * math.tanh(-gap.odds / 5)


@term("rivals", 0.0, 2.0, "a shorter or longer word would fit", "no word of another length fits")
def wrong_word_of_any_length(gap: Rivals) -> float:
    """The same with the length hidden, since not everyone counts the blanks."""
    return wrong_word(replace(gap, length="hidden"))


@term("neighbours", 5.5, 3.5, "the context does not suggest it", "the context suggests it")
def unexpected(gap: Rivals) -> float:
    """Minus the solution's log probability with no prefix, averaged over the two readings."""
    return gap.surprise


@term("passage", 0.1, -0.35, "it stands whole in the passage", "it stands nowhere else")
def copied(gap: Rivals) -> float:
    """1 if the word or a form of it stands whole in the passage, and its Zipf is under 6."""
    return gap.cue("copied")[0] > 0


@term("passage", 0.0, -0.15, "a name that can be copied", "no name that can be copied")
def copied_name(gap: Rivals) -> float:
    """1 if it does so, has a capital and is in no dictionary."""
    return gap.cue("copied_name")[0]


@term("neighbours", 0.4, 0.3, "hard gaps close by", "no hard gap close by")
def hard_neighbours(gap: Rivals) -> float:
    """The other gaps' σ((unexpected − 7) / 2) × exp(−*d* / 12), summed, at *d* characters away."""
    # The prefixes are left out, so that resizing one gap changes no other's difficulty.
    return sum(
        math.exp(-abs(other.slot.start - gap.slot.start) / 12)
        / (1 + math.exp((7 - other.surprise) / 2))
        for other in gap.passage
        if other.slot is not gap.slot
    )


@term("neighbours", 0.2, -0.4, "another gap has the same word", "no other gap has this word")
def repeated(gap: Rivals) -> float:
    """1 if another gap has the same solution."""
    return sum(other.slot.word == gap.slot.word for other in gap.passage) > 1


# Stored calibrations have weights for these, which rest on a third reading. It doubles the time
# and predicts no better, so the shipped weights do without it.
RETIRED = Terms(
    (old, OF_CONTEXT[new]._replace(meaning=f"`{new}` with a third reading."))
    for old, new in {
        "rivalry": "wrong_word",
        "rivalry_of_any_length": "wrong_word_of_any_length",
        "surprise": "unexpected",
        "unsolved_neighbours": "hard_neighbours",
    }.items()
)
