"""Second answers: words outside a gap's key that fit it, and that learners are likely to write."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd
import regex

from features.gaps import lexicon
from features.gaps.cache import remembered
from features.gaps.language_model import Cloze, language_model
from features.gaps.model.reading import MODULES, is_form_of
from features.gaps.model.rivals import Rivals, gap_rivals, masked_model
from features.gaps.slot import Slot, cloze, gap_index
from features.languages import get_language
from features.passages import Passage, normalise_answer
from features.pretrained import REVISIONS

MOST = 3
# To be read in its sentence, a rival needs this probability and this share of the solution's.
_LEAST_PROBABILITY, _LEAST_SHARE = 0.0005, 0.05
_LEAST_CHOSEN = 0.03  # the share of learners who are expected to write it
_WORDS_BEFORE, _WORDS_AFTER = 12, 8
_GRAMMAR_WORD, _SURELY_GRAMMAR = 5.6, 6.0  # Zipf values; *house* lies between them


class Fit(NamedTuple):
    """How a word, in lower case, reads in a gap when the words around it are whole.

    Attributes:
        own: its natural log probability.
        lead: that, less the solution's.
    """

    slot: Slot
    word: str
    own: float
    lead: float

    @property
    def is_likely(self) -> bool:
        """Whether it reads well enough to be suggested."""
        if self.lead < (-2.5 if turns_on_grammar(self.slot, self.word) else -4):
            return False
        if self.slot.language != "en":
            return self.own > -4.7
        # The model spreads its doubt over short words, whether they fit or not.
        return self.own > (-4 if len(self.word) < 4 else -6.5 if self.lead > 0 else -5.5)

    @property
    def is_grammatical(self) -> bool:
        """Whether it may be right, given that able people wrote it. This asks less."""
        is_english = self.slot.language == "en"
        if turns_on_grammar(self.slot, self.word, _SURELY_GRAMMAR if is_english else _GRAMMAR_WORD):
            return self.lead > (-4 if is_english else 1)
        return self.lead > -8


def gap_alternatives(
    passages: Mapping[str, Passage], *, length: str = "shown", language: str = "en"
) -> pd.Series:
    """Return, for each gap, a list of up to three whole words outside its key that also fit.

    Where the ``length`` is ``shown`` they have a letter for each blank; where it is ``hidden``
    they may be shorter or longer.
    """
    found = gap_rivals(passages, get_language(language).code, length=length)
    words = alternatives(list(found.values()))
    return pd.Series(words, gap_index(passages), name="alternatives", dtype=object)


def alternatives(gaps: Sequence[Rivals]) -> list[list[str]]:
    """Return each gap's second answers as they would be written, the likeliest first."""
    asked = [(at, word) for at, gap in enumerate(gaps) for word in _candidates(gap)]
    fits = read_in_sentence([(gaps[at].slot, word) for at, word in asked])
    found: list[list[str]] = [[] for _ in gaps]
    for (at, word), fit in zip(asked, fits, strict=True):
        if fit.is_likely and len(found[at]) < MOST:
            found[at].append(gaps[at].written(word))
    return found


def turns_on_grammar(slot: Slot, word: str, zipf: float = _GRAMMAR_WORD) -> bool:
    """Say whether a word is another form of the solution, or either is a word of grammar."""
    commoner = max(lexicon.zipf(each, slot.language) for each in (word, slot.word))
    return commoner >= zipf or is_inflection(slot, word)


def is_inflection(slot: Slot, word: str) -> bool:
    """Say whether a word is another form of the solution, with or without an umlaut or accent."""
    plain = (regex.sub(r"\p{M}", "", normalize("NFD", each)) for each in (word, slot.word))
    if slot.language == "en" and word in lexicon.bare_forms(slot.word):
        return True
    return is_form_of(*plain)


def read_in_sentence(answers: Sequence[tuple[Slot, str]]) -> list[Fit]:
    """Let the masked language model judge words for gaps, which are all in one language."""
    if not answers:
        return []
    language, keys = answers[0][0].language, []
    for slot, word in answers:
        stretches, [solution], _ = cloze([slot], *slot.window(_WORDS_BEFORE, _WORDS_AFTER))
        written = solution[: len(slot.prefix)] + normalise_answer(word)[len(slot.prefix) :]
        keys += [json.dumps([*stretches, each]) for each in (written, solution)]
    model = masked_model(language)

    def spell(missing: list[str]) -> list[float]:
        clozes = [Cloze((left, right), (it,)) for left, right, it in map(json.loads, missing)]
        return language_model(model, language).spell(clozes)

    scores = remembered(spell, keys, f"spelt {model} {REVISIONS.get(model)}", MODULES)
    return [
        Fit(slot, word, own, own - solution)
        for (slot, word), own, solution in zip(answers, scores[::2], scores[1::2], strict=True)
    ]


def _candidates(rivals: Rivals) -> Iterator[str]:
    """Return the rivals that are worth a closer reading, the likeliest first."""
    fit = (rivals.cue("nearest_words") + rivals.cue("whole_passage")) / 2
    fits = fit >= max(np.log(_LEAST_PROBABILITY), fit[0] + np.log(_LEAST_SHARE))
    fits &= ~rivals.accepted & (rivals.chances >= _LEAST_CHOSEN)
    if rivals.length == "shown":
        fits &= rivals.cue("right_length") > 0
    order = np.argsort(-rivals.chances, kind="stable")
    words = filter(rivals.is_nameable, (rivals.words[at] for at in order if fits[at]))
    return (word for word in words if _can_be_judged(rivals.slot, word))


def _can_be_judged(slot: Slot, word: str) -> bool:
    """Tense and person rest on more than a sentence, and only RoBERTa is sure of agreement."""
    if slot.language != "en":
        return word[-2:] == slot.word[-2:] and not turns_on_grammar(slot, word)
    is_pronoun = {word, slot.word} <= {"her", "him", "his"}
    return not (is_pronoun or "'" in slot.word or is_inflection(slot, word))
