"""Learners' answers: what they write when they are wrong, and their scores as `lltm` takes them."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from rapidfuzz.distance import Levenshtein

from ctestlab.study import LEVELS, Study
from features.passages import Gap, normalise_answer
from features.surface import zipf
from lltm import Responses

PLACE = ["passage_id", "gap"]


def wrong_answers(study: Study) -> pd.DataFrame:
    """Return the wrong answers that are not blank, with the ``written`` word, the ``key`` and
    the number of letters ``shown``."""
    answers = study.answers
    wrong = answers[~answers["correct"] & (answers["answer"].fillna("").str.strip() != "")]
    gaps = [study.passages[id_].gaps[gap - 1] for id_, gap in wrong[PLACE].to_numpy()]
    written = [whole_word(gap, answer) for gap, answer in zip(gaps, wrong["answer"], strict=True)]
    return wrong.assign(
        written=pd.array(written, dtype="str"),
        key=pd.array([normalise_answer(gap.word) for gap in gaps], dtype="str"),
        shown=np.array([len(gap.prefix) for gap in gaps], dtype=int),
    )


def whole_word(gap: Gap, answer: str) -> str:
    """Read an answer as an ending, unless it makes a commoner word as it stands."""
    prefix, answer = normalise_answer(gap.prefix), normalise_answer(answer)
    is_whole = answer.startswith(prefix) and answer != prefix
    return answer if is_whole and zipf(answer) >= zipf(prefix + answer) else prefix + answer


def tally(wrong: pd.DataFrame) -> pd.DataFrame:
    """Return ``passage_id, gap, written, count``, with the commonest wrong answers first."""
    counts = wrong.groupby([*PLACE, "written"]).size().reset_index(name="count")
    return counts.sort_values("count", ascending=False, kind="stable")


def rivals(gaps: pd.DataFrame, wrong: pd.DataFrame) -> pd.DataFrame:
    """List the gaps where one wrong answer, given at least twice, is commoner than the key."""
    table = gaps.merge(tally(wrong).drop_duplicates(PLACE), on=PLACE)
    table["right"] = ((1 - table["error_rate"]) * table["people"]).round().astype(int)
    table = table[(table["count"] > table["right"]) & (table["count"] > 1)]
    table = table.sort_values("count", ascending=False, kind="stable")
    headings = {"passage_id": "Passage", "gap": "Gap", "word": "Key", "right": "Gave the key"}
    headings |= {"written": "Rival", "count": "Gave the rival"}
    return table[list(headings)].rename(columns=headings)


def one_letter_off(wrong: pd.DataFrame) -> pd.Series:
    """Mark the answers that one added, dropped or changed letter would turn into the key."""
    distances = map(Levenshtein.distance, wrong["written"], wrong["key"])
    return pd.Series([distance == 1 for distance in distances], wrong.index, bool)


def wrong_lengths(study: Study, wrong: pd.DataFrame) -> pd.DataFrame:
    """Return for each person the wrong answers ``typed`` into gaps that follow the half-word rule,
    the ``misfits`` among them that break it, and whether the person is in the ``stronger`` half.

    People are ranked against others on the same passages.
    """
    scores = study.scores().assign(share=lambda table: table["correct"] / table["gaps"])
    lead = scores["share"] - scores.groupby("passage_id")["share"].transform("mean")
    standing = lead.groupby(scores["person_id"]).mean().round(9)
    ruled = wrong[wrong["key"].str.len() // 2 == wrong["shown"]]
    misfit = (ruled["written"].str.len() // 2 != ruled["shown"]).groupby(ruled["person_id"])
    table = misfit.agg(misfits="sum", typed="size").reindex(standing.index, fill_value=0)
    return table.assign(stronger=standing > standing.median())


def describe(study: Study) -> str:
    """Name the study and its size."""
    return (
        f"{study.people_note} {len(study.people):,} people gave {len(study.answers):,} answers on "
        f"{len(study.passages):,} passages, made from "
        f"{study.passage_info['source_id'].nunique():,} texts."
    )


def passage_responses(study: Study) -> Responses:
    """Count each person's right gaps in each passage. Both are numbered in the study's order."""
    scores = study.scores()
    return Responses(
        person=study.people.index.get_indexer(scores["person_id"]),
        item=study.passage_info.index.get_indexer(scores["passage_id"]),
        correct=scores["correct"].to_numpy(),
        total=scores["gaps"].to_numpy(),
    )


def draw_levels(axes: Axes, cutpoints: np.ndarray, *, names: bool = True) -> None:
    """Draw the boundaries that fall within the axes, and name the levels between them."""
    low, high = axes.get_xlim()
    edges = np.r_[low, cutpoints.clip(low, high), high]
    for cutpoint in cutpoints[(low < cutpoints) & (cutpoints < high)]:
        axes.axvline(cutpoint, color="grey", linestyle=":", linewidth=1)
    for level, left, right in zip(LEVELS, edges[:-1], edges[1:], strict=True):
        if names and right - left > (high - low) / 30:
            place = axes.get_xaxis_transform()
            axes.text((left + right) / 2, 1.02, level, ha="center", transform=place)
