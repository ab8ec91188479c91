"""Wrong answers that strong people give, which may belong in the key."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from ctestlab.calibration.checks.fit import Residuals
from ctestlab.calibration.checks.reliability import ScoreVariance
from ctestlab.calibration.checks.shifts import q_values
from ctestlab.calibration.checks.wrong_answers import LEAST_PEOPLE, WrongAnswers

_POSSIBLE, _CLEAR = 1.645, 3.0  # z: one wrong answer in 20, and in 700, reaches these by chance
_FALSE_DISCOVERIES = 0.2  # among the clear ones: a large bank has millions of wrong answers
_LEAST_SHARE = 0.02
_VARIANT = "spelling variant"
COLUMNS = [
    *("passage_id", "gap", "word", "answer", "answer_word", "people", "share", "evidence", "z"),
    *("ability", "ability_right", "ability_other_wrong", "error_rate", "error_rate_if_accepted"),
    *("discrimination", "discrimination_if_accepted", "alpha_if_accepted", "kind"),
]


def key_candidates(
    wrong: WrongAnswers, residuals: Residuals, variance: ScoreVariance, read: bool = False
) -> pd.DataFrame:
    """Return the candidates, with what accepting each alone would change.

    Other spellings of the key are always listed, and first; then come real words, clearest first.
    Under the model, which wrong answer a person gives has nothing to do with their ability.
    ``z`` is how far a candidate's givers stand above the gap's other wrong answerers. Able
    people share mistakes of grammar too, so no ungrammatical answer is clear; with ``read``, a
    language model judges that.
    """
    table = _proposable(wrong, residuals, variance)
    if table.empty:
        return pd.DataFrame(columns=COLUMNS)
    gap = _gap_sums(residuals, variance).loc[table["index"]].set_axis(table.index)
    givers, others = table["people"], gap["people"] - gap["right"] - table["people"]
    other_sum = gap["ability"] - gap["right_ability"] - table["ability"]
    mean = gap["ability"] / gap["people"]
    sd = np.sqrt((gap["squares"] / gap["people"] - mean**2).where(lambda spread: spread > 1e-9))

    def discrimination(right: pd.Series, ability_sum: pd.Series) -> pd.Series:
        spread = np.sqrt(right * (gap["people"] - right)).where(lambda root: root > 0)
        return (ability_sum - right * mean) / (sd * spread)

    table = table.assign(
        share=givers / gap["people"],
        error_rate=1 - gap["right"] / gap["people"],
        error_rate_if_accepted=others / gap["people"],
        discrimination=discrimination(gap["right"], gap["right_ability"]),
        discrimination_if_accepted=discrimination(
            gap["right"] + givers, gap["right_ability"] + table["ability"]
        ),
        ability=table["ability"] / givers,
        ability_right=gap["right_ability"] / gap["right"].where(gap["right"] > 0),
        ability_other_wrong=other_sum / others.where(others > 0),
    )
    lead = table["ability"] - table["ability_other_wrong"]
    table["z"] = lead / (sd * np.sqrt(1 / givers + 1 / others.where(others > 0)))
    # Nearer to those who were right than to the others; with nobody right, above average.
    strong = table["ability"] >= (table["ability_right"] + table["ability_other_wrong"]) / 2
    strong |= (table["ability"] > mean) & table["ability_right"].isna()
    # If the key itself is wrong, there may be no other wrong answer to compare with.
    as_able = ~(table["ability"] < table[["ability_right", "ability_other_wrong"]].max(axis=1))
    usual = (table["share"] > 0.5) & as_able & (givers >= 5)
    outdoes = (table["ability"] > table["ability_right"]) & (table["ability"] > mean + sd / 2)
    shortfall = (table["ability_right"] - table["ability"]) / sd
    like_right = ~(shortfall > np.maximum(0.3, _POSSIBLE / np.sqrt(givers)))
    q = q_values(ndtr(-table["z"].fillna(0)))
    clear = usual | (strong & like_right & (table["z"] >= _CLEAR) & (q < _FALSE_DISCOVERIES))
    possible = (strong & (table["z"] >= _POSSIBLE)) | (outdoes & (others == 0))
    variant = table["kind"] == _VARIANT
    common = (table["share"] >= _LEAST_SHARE) & (givers >= LEAST_PEOPLE)
    judged = clear & common & ~variant
    clear[judged] = np.array(_grammatical(table[judged], wrong, read), bool)
    table["evidence"] = np.where((clear | variant) & common, "clear", "possible")
    table = table.assign(variant=variant)[variant | ((clear | possible) & common)]
    table["alpha_if_accepted"] = _alpha_if_accepted(table, gap.loc[table.index], variance)
    ranked = table.round({"z": 6}).sort_values(
        ["variant", "evidence", "z"], ascending=[False, True, False]
    )
    return ranked[COLUMNS].reset_index(drop=True)


def _grammatical(table: pd.DataFrame, wrong: WrongAnswers, read: bool) -> list[bool]:
    """Unread, only another form of a correctly spelt key is held to be ungrammatical."""
    if table.empty:
        return []
    from features.gaps.model.alternatives import is_inflection, read_in_sentence
    from features.gaps.slot import Slot

    answers, language = [], wrong.language
    for id_, number, ending in table[["passage_id", "gap", "answer"]].to_numpy():
        slot = Slot(wrong.passages[id_], number - 1, language=language.code)
        answers.append((slot, slot.prefix + ending))
    if read:
        return [fit.is_grammatical for fit in read_in_sentence(answers)]
    return [not (is_inflection(it, word) and language.is_word(it.word)) for it, word in answers]


def _proposable(wrong: WrongAnswers, residuals: Residuals, variance: ScoreVariance) -> pd.DataFrame:
    """Return the wrong answers that could be right, with sums over the people who gave each."""
    design = residuals.design
    table = wrong.distinct.assign(
        ability=wrong.sums(residuals.rest),
        effect=wrong.sums(variance.person_effect[design.person]),
        residual=wrong.sums(variance.residual[design.sitting]),
    )
    # Without a word list, what looks like a misspelling may be another word.
    words = ["real word"] if wrong.language.has_word_list else ["unknown", "misspelling"]
    shared = table["kind"].isin(words) & (table["people"] >= LEAST_PEOPLE)
    return table[shared | (table["kind"] == _VARIANT)].reset_index(drop=True)


def _gap_sums(residuals: Residuals, variance: ScoreVariance) -> pd.DataFrame:
    design, ability = residuals.design, residuals.rest
    return pd.DataFrame(
        {
            "people": np.bincount(design.gap),
            "right": np.bincount(design.gap, design.correct),
            "ability": np.bincount(design.gap, ability),
            "squares": np.bincount(design.gap, ability**2),
            "right_ability": np.bincount(design.gap, ability * design.correct),
            "effect": np.bincount(design.gap, variance.person_effect[design.person]),
        }
    )


def _alpha_if_accepted(
    table: pd.DataFrame, gap: pd.DataFrame, variance: ScoreVariance
) -> list[float]:
    """Update α's sums of squares for the extra points. Exact if everyone took every passage."""
    added, length = table["people"] * (1 - table["share"]), variance.length
    person = 2 * (table["effect"] - table["share"] * gap["effect"]) / length + added / length**2
    residual = 2 * table["residual"] + added * (1 - 1 / length)
    return [variance.alpha(*more) for more in zip(person, residual, strict=True)]
