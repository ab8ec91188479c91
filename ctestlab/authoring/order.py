"""What a test developer asks for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ctestlab.authoring.layout import length_faults
from ctestlab.errors import InputError
from ctestlab.study import LEVELS
from features.construction import Word
from features.languages import get_language
from features.passages import normalise_answer

if TYPE_CHECKING:
    from ctestlab.calibration.model import Calibration

STANDARD_GAPS = 20
TOLERANCE = 0.02  # a test this near its target has met it


@dataclass(frozen=True)
class Order:
    """The test that is wanted. By default, the standard one.

    Attributes:
        gaps: how many in each passage. If left out it is twenty, and a passage that has gaps
            keeps them unless ``target``, ``half_words``, ``force`` or ``forbid`` is given.
        target: the wanted mean error rate, between 0 and 1.
        ability: the learners' CEFR level, such as ``"B1"``, or their mean in logits above that of
            the 2019 study (mostly B2 to C1). With a calibration, in logits above its people.
        first_language: the learners', as a code such as ``de`` or ``es``, for finding cognates.
        half_words: every gap shows the smaller half of its word, so only the choice of words
            can meet the target.
        force: words to gap at least once in each passage that has them after its first sentence.
        forbid: words never to gap. Case is ignored in both lists.
        length: whether takers see how many letters are missing: ``shown`` (default) or ``hidden``.
        language: the passages' ISO 639 code. By default it is detected.
        calibration: from `ctestlab.load`, to give rates for its people.
            The length, language and first language are then its own.

    Raises:
        InputError: with every value that makes no sense, or that contradicts the calibration.
    """

    gaps: int | None = None
    target: float | None = None
    ability: float | str = 0.0
    first_language: str = "de"
    half_words: bool = False
    force: Sequence[str] = ()
    forbid: Sequence[str] = ()
    length: str | None = None
    language: str | None = None
    calibration: "Calibration | None" = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        from features.gaps.lexicon import native_frequencies

        for name in ("force", "forbid"):
            given = getattr(self, name)
            words = map(normalise_answer, [given] if isinstance(given, str) else given)
            object.__setattr__(self, name, tuple(dict.fromkeys(filter(None, words))))
        if self.language:
            object.__setattr__(self, "language", get_language(self.language).code)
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
        faults += [*self._ability_faults(), *length_faults(self.length)]
        try:
            native_frequencies(self.first_language)
        except ValueError as error:
            faults.append(str(error))
        if faults:
            raise InputError(*faults)
        if self.calibration:
            from ctestlab.calibration.gap_model import under_conditions

            own = None if self.first_language == Order.first_language else self.first_language
            calibration = under_conditions(self.calibration, self.language, self.length, own)
            object.__setattr__(self, "calibration", calibration)
            object.__setattr__(self, "length", calibration.conditions.length)
            object.__setattr__(self, "first_language", calibration.conditions.first_language)

    def _ability_faults(self) -> list[str]:
        if self.ability in LEVELS and self.calibration:
            return [
                f"The ability is {self.ability}, but a calibration counts from its own people. "
                "Leave --ability out, or give logits above them, such as -1."
            ]
        if self.ability in LEVELS or (
            not isinstance(self.ability, str) and math.isfinite(self.ability)
        ):
            return []
        return [
            f"The ability is {self.ability!r}. Give a number of logits, such as -1, or a level "
            "from A1 to C2."
        ]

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


def is_spelt(word: Word, spelling: str) -> bool:
    """A compound such as *well-known* also answers to its last part, which is what is gapped."""
    return spelling in (normalise_answer(word.head + word.body), normalise_answer(word.body))
