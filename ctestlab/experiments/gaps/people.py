"""What people wrote, set beside the predictions: learners' wrong answers and teachers' guesses."""

from collections import Counter

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from ctestlab.experiments.gaps.data import GapData
from ctestlab.experiments.gaps.learners import difficulty_class
from ctestlab.experiments.gaps.measures import fleiss_kappa
from ctestlab.models.gaps import load_gap_model
from features.gaps import gap_alternatives
from features.gaps.candidates import candidate_space
from features.gaps.table import gap_sites
from features.passages import normalise_answer
from lltm.metrics import bootstrap

EVERYONE = "everyone"
_FEWEST_PEOPLE = 5
PROPOSERS = LANGUAGE_MODEL, SAME_GAPS, OTHER_GAPS = (
    "the language model",
    "frequency, for the same gaps",
    "frequency, for the other gaps",
)


def wrong_answers(data: GapData) -> dict[tuple[str, int], Counter[str]]:
    """Count each gap's typed wrong answers, as whole words in lower case. Blanks don't count."""
    answers = data.study.answers
    typed = answers[~answers["correct"] & answers["answer"].notna()]
    counts = {
        key: Counter[str]() for key in zip(data.gaps["passage_id"], data.gaps["gap"], strict=True)
    }
    for passage_id, gap, answer in typed[["passage_id", "gap", "answer"]].values:
        prefix = normalise_answer(data.study.passages[passage_id].gaps[gap - 1].prefix)
        if given := normalise_answer(answer):
            # After one letter, as in a[nd], a whole word cannot be told from an ending.
            is_whole = len(prefix) > 1 and len(given) > len(prefix) and given.startswith(prefix)
            counts[passage_id, gap][given if is_whole else prefix + given] += 1
    return counts


def check_alternatives(data: GapData) -> pd.DataFrame:
    """Return a row a proposed word: its ``proposer``, ``place``, and how many people ``gave`` it.

    The baselines propose the commonest words that fit the prefix and the length: as many as the
    language model does, and one for each gap where it has none.
    """
    proposed, sites = gap_alternatives(data.study.passages), gap_sites(data.study.passages)
    wrong, rows = wrong_answers(data), []
    for passage_id, gap, place in data.gaps[["passage_id", "gap", "place"]].values:
        site, given = sites[passage_id, gap], wrong[passage_id, gap]
        head = normalise_answer(site.gap.prefix).removesuffix(site.prefix)
        own = [normalise_answer(word) for word in proposed[passage_id, gap]]
        common = [head + word for word in candidate_space(site)[1 : 1 + max(1, len(own))]]
        rows += [(LANGUAGE_MODEL, place, given[word]) for word in own]
        rows += [(SAME_GAPS if own else OTHER_GAPS, place, given[word]) for word in common]
    return pd.DataFrame(rows, columns=["proposer", "place", "gave"])


def worst_misses(data: GapData, predicted: np.ndarray, count: int = 8) -> pd.DataFrame:
    """Return the gaps predicted worst, one for each place, in their sentences."""
    gaps = data.gaps.assign(predicted=predicted, miss=np.abs(predicted - data.rates).round(6))
    worst = gaps.sort_values("miss", ascending=False, kind="stable").drop_duplicates("place")
    sites, wrong, rows = gap_sites(data.study.passages), wrong_answers(data), []
    for gap in worst.head(count).to_dict("records"):
        site = sites[gap["passage_id"], gap["gap"]]
        before = site.passage.text[site.sentence.start_char : site.gap.start]
        after = site.passage.text[site.gap.end : site.sentence.end_char]
        commonest = wrong[gap["passage_id"], gap["gap"]].most_common(1)
        rows.append(
            {
                "sentence": f"{before}{site.gap.prefix}[{site.gap.endings[0]}]{after}",
                "predicted": gap["predicted"],
                "observed": gap["error_rate"],
                "people": gap["people"],
                "commonest wrong answer": ", ".join(f"{w} ({n})" for w, n in commonest) or None,
            }
        )
    return pd.DataFrame(rows)


def ability_by_level(data: GapData) -> pd.DataFrame:
    """Return ``level``, ``people``, ``error_rate`` and an estimate of the ``ability`` to ask for.

    It is the ability at which the shipped model's rates average what those people got wrong.
    The last row is everyone's, and levels with fewer than five people have none.
    """
    model = load_gap_model()

    def matching_ability(logits: np.ndarray, correct: np.ndarray) -> float:
        wrong = np.clip(1 - correct.mean(), 0.01, 0.99)
        shift = brentq(lambda shift: expit(logits - shift).mean() - wrong, -50, 50, xtol=1e-4)
        return shift / model.ability_slope

    gaps = data.gaps.assign(logit=model.regression.logits(data.features))
    answers, rows = data.study.answers.merge(gaps), []
    levels = answers["person_id"].map(data.study.people["cefr"])
    for level, own in [*answers.groupby(levels), (EVERYONE, answers)]:
        count = own["person_id"].nunique()
        if level == EVERYONE or (level and count >= _FEWEST_PEOPLE):
            logits, correct, who = (own[c].to_numpy() for c in ("logit", "correct", "person_id"))
            ability = bootstrap(matching_ability, logits, correct, clusters=who)
            rows.append((level, count, 1 - correct.mean(), ability))
    return pd.DataFrame(rows, columns=["level", "people", "error_rate", "ability"])


def teachers_guesses(data: GapData) -> tuple[pd.DataFrame, float]:
    """Return the guesses at the data's gaps, and the teachers' Fleiss' kappa.

    The table has ``rater_id``, the guessed ``class``, the ``observed`` class and the ``place``.
    Several teachers' median comes last, as one more rater; between two classes it is the higher.
    """
    gaps = data.gaps.assign(observed=difficulty_class(data.rates.astype(float)))
    if data.study.ratings is None or gaps.empty:
        return pd.DataFrame(columns=["rater_id", "class", "observed", "place"]), np.nan
    guesses = data.study.ratings.merge(gaps, on=["passage_id", "gap"])
    keys = ["passage_id", "gap", "observed", "place"]
    kappa = fleiss_kappa(guesses.groupby([*keys, "class"]).size().unstack(fill_value=0))
    if guesses["rater_id"].nunique() > 1:
        median = np.ceil(guesses.groupby(keys)["class"].median()).astype(int).reset_index()
        guesses = pd.concat([guesses, median.assign(rater_id="the teachers' median")])
    return guesses[["rater_id", "class", "observed", "place"]], kappa
