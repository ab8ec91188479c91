"""Everything that is found out about a study, as tables."""

from dataclasses import dataclass, field, fields
from typing import Any

import pandas as pd

from ctestlab.calibration.checks.dependence import Testlet
from ctestlab.calibration.model import Bank


@dataclass(frozen=True)
class Summary:
    """The study as a whole. What the data cannot give is NaN.

    Attributes:
        name, kind, people_note, reading: the study's name, kind, note on its people and notes.
        alpha, alpha_low, alpha_high: the reliability, by passages, and its 90% interval.
        alpha_by_gaps: what it would be if gaps were independent.
        testlet: how far a person's ability varies from passage to passage.
        mean, sd: of the people's true abilities, in logits.
        outside: the correlation of the abilities with the outside scores.
        anchors: how many passages were held at their earlier values.
        parts: how many sets of passages there are that nothing connects.
        typed: whether there are typed answers, rather than marks only.
        warnings: those of the notes on reading that change a result.
        wrong_kinds: how many wrong answers are of each of `features.marking.KINDS`.
        accent_answers, accent_people: how many answers were wrong only by their accents, and how
            many people gave one.
        updated: the anchors were estimated again, from their old values and the new answers.
        stopped: how many people stopped early.
        not_reached: whether the gaps that they did not reach calibrate as ``wrong`` or ``missing``.
        own_levels: how well boundaries could be fitted to the people's own CEFR levels, if any.
        equal_groups: the user says that the takers of all booklets are equally able.
        without_text: empty, or why the text models were not used: ``asked``, ``no texts``,
            ``language`` or ``unavailable``.
        freed, regapped, fresh: as in `anchoring.Ties`.
        repeated: the passages to which the anchor holds these same people's answers.
        of_totals: the study was calibrated by its totals, so no gap is judged.
        summed: the passages that the anchor knows only by totals, for whose sake marks were summed.
        forgiven: how many answers only lenient marking accepts.
        unanswered, absent: the listed passages, and the number of listed people, without answers.
        checksums: the SHA-256 of the ``marked answers``, and of any ``passages`` with their keys.
    """

    name: str
    kind: str
    people_note: str
    reading: list[str]
    alpha: float
    alpha_low: float
    alpha_high: float
    mean: float
    sd: float
    outside: float
    anchors: int
    booklets: int
    parts: int
    typed: bool
    alpha_by_gaps: float = float("nan")
    testlet: Testlet = field(default_factory=Testlet)
    warnings: list[str] = field(default_factory=list)
    wrong_kinds: dict[str, int] = field(default_factory=dict)
    accent_answers: int = 0
    accent_people: int = 0
    updated: bool = False
    stopped: int = 0
    not_reached: str = "missing"
    own_levels: dict[str, Any] = field(default_factory=dict)
    equal_groups: bool = False
    without_text: str = ""
    freed: list[str] = field(default_factory=list)
    regapped: list[str] = field(default_factory=list)
    fresh: list[str] = field(default_factory=list)
    repeated: list[str] = field(default_factory=list)
    of_totals: bool = False
    summed: list[str] = field(default_factory=list)
    forgiven: int = 0
    unanswered: list[str] = field(default_factory=list)
    absent: int = 0
    checksums: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Results:
    """A study's calibration and checks. `docs/calibration.md` describes the tables' columns."""

    calibration: Bank
    summary: Summary
    people: pd.DataFrame
    passages: pd.DataFrame
    gaps: pd.DataFrame
    key_check: pd.DataFrame
    groups: pd.DataFrame
    drift: pd.DataFrame
    booklets: pd.DataFrame
    score_table: pd.DataFrame
    curves: pd.DataFrame
    gap_curves: pd.DataFrame
    pairs: pd.DataFrame
    components: pd.DataFrame
    person_fit: pd.DataFrame
    wrong_answers: pd.DataFrame = field(default_factory=pd.DataFrame)
    left_out: pd.DataFrame = field(default_factory=pd.DataFrame)
    weights: pd.DataFrame = field(default_factory=pd.DataFrame)
    fitted_levels: pd.DataFrame = field(default_factory=pd.DataFrame)
    cuts: pd.DataFrame = field(default_factory=pd.DataFrame)
    classification: pd.DataFrame = field(default_factory=pd.DataFrame)
    band_table: pd.DataFrame = field(default_factory=pd.DataFrame)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables by name."""
        return {table.name: getattr(self, table.name) for table in fields(self)[2:]}
