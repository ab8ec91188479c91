"""What a test developer asks for, whether a text allows it, and where its error rates come from."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ctestlab.calibration import gap_model, prediction
from ctestlab.calibration.model import Bank, error_rate
from ctestlab.errors import InputError
from ctestlab.study import LEVELS
from features.construction import Word, gappable_words, standard_ctest
from features.languages import Language, group_by_language
from features.passages import Passage, normalise_answer

STANDARD_GAPS = 20
TOLERANCE = 0.02  # a test this near its target has met it


@dataclass(frozen=True)
class Order:
    """The test that is wanted; `ctestlab.Calibration.gap` explains the fields.

    Raises:
        InputError: with every value that makes no sense.
    """

    bank: Bank = field(repr=False, compare=False)
    gaps: int | None = None
    target: float | None = None
    ability: float | str = 0.0
    half_words: bool = False
    force: Sequence[str] = ()
    forbid: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in ("force", "forbid"):
            given = getattr(self, name)
            words = map(normalise_answer, [given] if isinstance(given, str) else given)
            object.__setattr__(self, name, tuple(dict.fromkeys(filter(None, words))))
        faults = [
            f"{word!r} is both forced and forbidden. Take it off one list."
            for word in self.force
            if word in self.forbid
        ]
        if self.gap_count < 1:
            faults.append(f"A C-test needs at least one gap, not {self.gaps}.")
        if self.target is not None and not 0 < self.target < 1:
            faults.append(
                f"The target is {self.target:g}. Give an error rate between 0 and 1, "
                "such as 0.3 for 30% wrong answers."
            )
        if self.ability in LEVELS:
            if not self.bank.is_pretrained:
                faults.append(
                    f"The ability is {self.ability}, but a calibration counts from its own people. "
                    "Leave --ability out, or give logits above them, such as -1."
                )
        elif isinstance(self.ability, str) or not math.isfinite(self.ability):
            faults.append(
                f"The ability is {self.ability!r}. Give a number of logits, such as -1, or a level "
                "from A1 to C2."
            )
        if faults:
            raise InputError(*faults)

    @property
    def language(self) -> Language:
        """That of the passages."""
        return self.bank.language

    @property
    def shows_length(self) -> bool:
        """Whether takers see how many letters are missing."""
        return self.bank.conditions.length != "hidden"

    @property
    def has_rates(self) -> bool:
        """Whether a text model or a calibration can give error rates."""
        return self.language.has_models or not self.bank.is_pretrained

    @property
    def gap_count(self) -> int:
        """The number of gaps to make."""
        return STANDARD_GAPS if self.gaps is None else self.gaps

    @property
    def keeps_gaps(self) -> bool:
        """Nothing is asked of the gaps, so those that a passage has may stay."""
        return not (self.gaps or self.target or self.half_words or self.force or self.forbid)

    def forbids(self, word: Word) -> bool:
        """Say whether the word must stay whole."""
        return any(is_spelt(word, spelling) for spelling in self.forbid)

    def forced_among(self, words: Sequence[Word]) -> dict[str, list[Word]]:
        """Return the places where each forced word may be gapped, if it has any."""
        places = {
            spelling: [w for w in words if is_spelt(w, spelling) and not self.forbids(w)]
            for spelling in self.force
        }
        return {spelling: found for spelling, found in places.items() if found}

    def ready_for(self, passages: Mapping[str, Passage], option: str | None) -> "Order":
        """Return it with any gap model that the passages need. ``option`` depends on rates."""
        if option and not self.has_rates:
            raise InputError(
                f"The passages are in {self.language.name}, and {option} needs a text model, which "
                f"only English, German and French have. Leave {option} out for standard tests, or "
                "give --language if the language was misjudged."
            )
        if not self.has_rates or (self.keeps_gaps and self.piloted_as(passages)):
            return self
        return replace(self, bank=gap_model.with_gap_weights(self.bank))

    def piloted_as(self, passages: Mapping[str, Passage]) -> list[str]:
        """Return the calibration's ids, if it holds every passage with just these gaps and key."""
        ids = {passage: id_ for id_, passage in self.bank.passages.items()}
        found = [ids[passage] for passage in passages.values() if passage in ids]
        return found if len(found) == len(passages) else []

    def predict_gaps(self, passages: Mapping[str, Passage]) -> pd.DataFrame:
        """Return a row a gap, with at least its ``word``, ``error_rate`` and ``alternatives``.

        Piloted passages need no text model, and so print at once and in any language. Of one
        that is known by its totals alone, every gap gets the mean rate.
        """
        piloted = self.piloted_as(passages)
        if self.has_rates and not piloted:
            return prediction.predict_gaps(self.bank, passages, self.ability)
        rows = [
            (id_, number, gap.word, np.nan, "")
            for id_, passage in passages.items()
            for number, gap in enumerate(passage.gaps, start=1)
        ]
        columns = ["passage_id", "gap", "word", "error_rate", "alternatives"]
        table = pd.DataFrame(rows, columns=columns)
        if not piloted:
            return table
        places = [table["passage_id"].map(dict(zip(passages, piloted, strict=True))), table["gap"]]
        saved = self.bank.gap_table.reindex(pd.MultiIndex.from_arrays(places))  # NaN if dropped
        (difficulty, se), (mean, sd, _) = saved[["difficulty", "se"]].values.T, self.bank.population
        rate = error_rate(difficulty - mean - float(self.ability), np.hypot(sd, se))
        table = table.assign(error_rate=rate, difficulty=difficulty, se=se, piloted=True)
        unmeasured = places[0].isin(self.bank.by_totals) & table["error_rate"].notna()
        table.loc[unmeasured, "error_rate"] = table.groupby("passage_id")["error_rate"].transform(
            "mean"
        )
        table.loc[unmeasured, ["difficulty", "se"]] = np.nan
        return table

    def predict_difficulty(self, passages: Mapping[str, Passage]) -> np.ndarray:
        """Return the difficulty that `ctestlab predict` gives each passage, in logits."""
        if piloted := self.piloted_as(passages):
            return self.bank.passage_table.loc[piloted, "difficulty"].to_numpy()
        return prediction.predict_passages(self.bank, passages)["difficulty"].to_numpy()


def is_spelt(word: Word, spelling: str) -> bool:
    """A compound such as *well-known* also answers to its last part, which is what is gapped."""
    return spelling in (normalise_answer(word.head + word.body), normalise_answer(word.body))


def standard_test(text: str, order: Order) -> Passage:
    """Gap every second word. Forbidden words are passed over, as names are.

    A forced word takes a gap out of turn, and the counting starts again from it. A text with too
    few words raises a `ValueError`.
    """
    if not (order.force or order.forbid):
        return standard_ctest(text, order.gap_count, order.language)
    words = gappable_words(text, order.language)
    forced = {places[0] for places in order.forced_among(words).values()}
    counted = [w for w in words if w in forced or not (w.is_name or order.forbids(w))]
    chosen: set[Word] = set(forced)
    for before, word, after in zip(counted, counted[1:], [*counted[2:], None], strict=False):
        if len(chosen) < order.gap_count and not {before, after} & chosen:
            chosen.add(word)
    if len(chosen) < order.gap_count:
        raise ValueError(
            f"The text is too short for {order.gap_count} gaps: with the forced and forbidden "
            f"words it has room for {len(chosen)}. Add a sentence or ask for fewer gaps."
        )
    return Passage(text, tuple(word.gap() for word in counted if word in chosen))


def refusals(passages: Mapping[str, Passage], order: Order, any_language: bool) -> dict[str, str]:
    """Say which passages cannot be gapped as ordered, and why. The gap model is not asked."""
    faults, ours = {}, order.language
    for id_, passage in passages.items():
        try:
            _check(passage, order)
        except ValueError as error:
            faults[id_] = f"Passage {id_!r}: {error}"
    texts = {} if any_language else {id_: passage.text for id_, passage in passages.items()}
    return faults | {
        id_: f"Passage {id_!r}: It reads as {other.name}, and the test is in {ours.name}. Give "
        f"it a file of its own, or --language {ours.code} if it is in {ours.name} too."
        for other, ids in group_by_language(texts).items()
        for id_ in ids
        if other != ours
    }


def unmatched(passages: Mapping[str, Passage], order: Order) -> list[str]:
    """Complain of each forced word that no passage can gap."""
    texts = [passage.text for passage in passages.values()] if order.force else []
    words = [word for text in texts for word in gappable_words(text, order.language)]
    found = order.forced_among(words)
    return [
        f"The forced word {word!r} cannot be gapped in any passage. It must stand after the first "
        "sentence and have two letters or more. Check its spelling, or leave it out."
        for word in order.force
        if word not in found
    ]


def _check(passage: Passage, order: Order) -> None:
    if passage.gaps and order.keeps_gaps:
        return
    words, gaps = gappable_words(passage.text, order.language), order.gap_count
    if (forced := len(order.forced_among(words))) > gaps:
        raise ValueError(
            f"It has {forced} forced words for {gaps} gaps. Force fewer words or ask for more gaps."
        )
    if order.target is None:
        standard_test(passage.text, order)
    elif (allowed := sum(not order.forbids(word) for word in words)) < 2 * gaps:
        raise ValueError(
            f"The text is too short for {gaps} gaps: it needs {2 * gaps} words after its first "
            f"sentence and has {allowed}, not counting numbers, one-letter words and forbidden "
            "words. Add a sentence or ask for fewer gaps."
        )
