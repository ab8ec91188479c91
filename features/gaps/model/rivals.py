"""The words that compete for a gap, and how a learner chooses among them.

Each word gets a weighted sum of `CUES`, and is chosen with a chance that grows exponentially with
it: a conditional logit.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, partial

import numpy as np

from features.gaps import lexicon
from features.gaps.cache import for_each_passage
from features.gaps.language_model import log_odds
from features.gaps.model.reading import CUES, MODULES, read_gaps
from features.gaps.slot import Slot
from features.languages import Language, get_language
from features.passages import Gap, Passage
from features.pretrained import REVISIONS

LENGTHS = ("shown", "hidden")
WEIGHTS_FILE = lexicon.DATA / "cues.json"
# Takers who see no blanks still expect about half of the word to be missing.
HALF_WORD_PULL = 1.0
# The weights that the retired measures were made with, for English and for the other languages.
_WITH_THIRD_READING = (
    (0.0989, 0.2156, 0.1215, 0.3361, 0.9353, 1.8228, 2.6266, -3.8783),
    (0.1882, 0.2849, 0.2081, 0.287, 1.3849, 1.0082, 2.9166, -4.1592),
)


@dataclass(frozen=True, eq=False)
class Rivals:
    """The likeliest words that complete one gap's prefix, solution first, in lower case.

    Attributes:
        slot: the gap.
        cues: shape (words, `CUES`), after one more reading if `read_gaps` made it.
        is_guess: the solution is an obscure name, which nobody can know although it has no rival.
        passage: the rivals of every gap of the passage, this one included.
        weights: of the cues.
        length: whether takers see how many letters are missing, as one of `LENGTHS`.
    """

    slot: Slot
    words: list[str]
    cues: np.ndarray
    is_guess: bool
    passage: list["Rivals"] = field(repr=False)
    weights: np.ndarray
    length: str = "shown"

    def cue(self, name: str) -> np.ndarray:
        """Return one of the `CUES` for every word."""
        return self.cues[:, CUES.index(name) - len(CUES)]

    @cached_property
    def accepted(self) -> np.ndarray:
        """Which words are in the key."""
        return np.array([word in self.slot.accepted for word in self.words])

    @cached_property
    def surprise(self) -> float:
        """Minus the solution's log probability with no prefix, as the mean of the readings."""
        return -self.cues[0, : CUES.index("frequency") - len(CUES)].mean(dtype=float)

    @cached_property
    def chances(self) -> np.ndarray:
        """Each word's chance of being chosen, by a learner who writes one of them."""
        scores = self.cues @ self.weights
        if self.length == "hidden":
            pull = half_word_pull(np.array([len(word) for word in self.words]), self.slot.prefix)
            scores = self.cues[:, :-2] @ self.weights[:-2] + pull
        return np.exp(scores - np.logaddexp.reduce(scores))

    @property
    def odds(self) -> float:
        """The log odds that a word of the key is chosen."""
        odds = log_odds(np.log(self.chances), self.accepted)
        return min(odds, 0.0) if self.is_guess else odds

    def strongest(self, least: float = 0.1) -> list[str]:
        """Return the words outside the key with at least this chance, as written, best first.

        They come to mind, and need not fit: those that do are the gap's `alternatives`.
        """
        order = np.argsort(-self.chances, kind="stable")
        strong = order[(self.chances[order] >= least) & ~self.accepted[order]]
        return [self.written(self.words[at]) for at in strong if self.is_nameable(self.words[at])]

    def is_nameable(self, word: str) -> bool:
        """Say whether a rival is a dictionary word with no apostrophe that the solution lacks.

        The model scores *can't* and *friedman* by their first pieces, *can* and *fried*.
        """
        is_plain = "'" not in word or "'" in self.slot.word
        return is_plain and get_language(self.slot.language).is_word(word)

    def written(self, word: str) -> str:
        """Return one of the words as it would stand in the text."""
        return self.slot.gap.prefix + word[len(self.slot.prefix) :]


def half_word_pull(lengths: np.ndarray, prefix: str) -> np.ndarray:
    """Favour the words of which the prefix is half, if it is half of the first."""
    is_half = lengths // 2 == len(prefix)
    return HALF_WORD_PULL * (is_half & is_half[0])


@cache
def cue_weights(language: str = "en") -> np.ndarray:
    """Return the weight of each of the `CUES`, as scripts/train_gap_model.py fitted it."""
    stored = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return np.array([stored["en" if language == "en" else "other"][cue] for cue in CUES])


def check_length(length: str) -> None:
    """Raise a `ValueError` unless this is one of `LENGTHS`."""
    if length not in LENGTHS:
        raise ValueError(
            f"The length is {length!r}. Give 'shown' if takers see how many letters are missing, "
            "and 'hidden' if they do not."
        )


def masked_model(language: str | Language) -> str:
    """Return the name of the masked language model that reads a language."""
    found = get_language(language)
    if found.masked_model is None:
        raise ValueError(
            f"The passages are in {found.name}, and gaps can be predicted only for English (en), "
            "German (de) and French (fr). If they are in one of those, name it with --language."
        )
    return found.masked_model


def gap_rivals(
    passages: Mapping[str, Passage],
    language: str = "en",
    model: str | None = None,
    length: str = "shown",
    before: bool = False,
) -> dict[tuple[str, int], Rivals]:
    """Return each gap's rivals by passage id and gap number (from 1).

    ``model`` names another masked language model than the language's own. ``before`` adds the
    third reading, on which the `RETIRED` measures rest.
    """
    check_length(length)
    model = model or masked_model(language)
    # The key plays no part until a word is marked, so widening it needs no new reading.
    bare = (
        Passage(passage.text, tuple(Gap(g.start, g.prefix, g.endings[:1]) for g in passage.gaps))
        for passage in passages.values()
    )
    recipe = f"rivals {language} {model} {REVISIONS.get(model)} {before}"
    stored = for_each_passage(
        partial(read_gaps, language=language, model=model, before=before), bare, recipe, MODULES
    )
    found = {}
    weights = np.array(_WITH_THIRD_READING[language != "en"]) if before else cue_weights(language)
    for (passage_id, passage), gaps in zip(passages.items(), stored, strict=True):
        own: list[Rivals] = []
        for index, (words, cues, is_guess) in enumerate(gaps):
            slot, table = Slot(passage, index, language=language), np.array(cues, "float32")
            own.append(Rivals(slot, words, table, is_guess, own, weights, length))
            found[passage_id, index + 1] = own[-1]
    return found
