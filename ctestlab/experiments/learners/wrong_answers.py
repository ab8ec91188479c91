"""What people write when they are wrong: variety, near misses, length and rivals of the key."""

from difflib import SequenceMatcher

import numpy as np
import pandas as pd
import seaborn as sns

from ctestlab.chapter import by_sign, interval, new_figure, note, show_figure
from ctestlab.study import Study
from features.passages import Gap, normalise_answer
from features.surface import zipf
from lltm.metrics import bootstrap, pearson

_PLACE = ["passage_id", "gap"]
_NO_TYPED = "This needs wrong answers as they were typed, and the study has none."


def wrong_answers(study: Study) -> pd.DataFrame:
    """Return the wrong answers that are not blank, with the ``written`` word and the ``key``."""
    answers = study.answers
    wrong = answers[~answers["correct"] & (answers["answer"].fillna("").str.strip() != "")]
    gaps = [study.passages[id_].gaps[gap - 1] for id_, gap in wrong[_PLACE].to_numpy()]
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


def commonest(gaps: pd.DataFrame, wrong: pd.DataFrame, passage_id: str) -> pd.DataFrame:
    """List one passage's gaps with their three commonest wrong answers."""
    counts = _counts(wrong[wrong["passage_id"] == passage_id]).groupby("gap").head(3)
    labels = counts["written"] + " (" + counts["count"].astype(str) + ")"
    own = gaps[gaps["passage_id"] == passage_id]
    return pd.DataFrame(
        {
            "Gap": own["gap"],
            "Key": own["word"],
            "Error rate": own["error_rate"],
            "Commonest wrong answers": [", ".join(labels[counts["gap"] == n]) for n in own["gap"]],
        }
    )


def show_variety(gaps: pd.DataFrame, wrong: pd.DataFrame, people: str) -> str:
    """Plot how many different wrong answers a gap draws, and return what the plot says."""
    if wrong.empty:
        note(_NO_TYPED)
        return ""
    different = wrong.groupby(_PLACE)["written"].nunique().rename("different")
    table = gaps.join(different, on=_PLACE).fillna({"different": 0})
    table["variety"] = 10 * table["different"] / table["people"]
    figure, axes = new_figure(height=3)
    sns.scatterplot(table, x="error_rate", y="variety", alpha=0.3, linewidth=0, ax=axes)
    axes.set(xlabel="Error rate of the gap", ylabel="Different wrong answers\nfor every ten people")
    show_figure(figure, "The variety of wrong answers against each gap's error rate.", people)
    r = bootstrap(pearson, *table[["error_rate", "variety"]].to_numpy().T)
    reading = by_sign(
        r.low,
        r.high,
        "Harder gaps draw more different answers, not just the same mistake more often",
        "Harder gaps draw fewer different answers",
        "Variety has no clear tie to difficulty here",
    )
    pairs = wrong.groupby(["written", "key"]).size()
    near = pairs[[_one_letter_off(*pair) for pair in pairs.index]].sum() / pairs.sum()
    return (
        f"{reading}: the correlation is {interval(*r)}. A gap draws {table['different'].mean():.1f}"
        f" different wrong answers on average, and {near:.0%} of the typed wrong answers are one "
        "letter away from the key: a slip of spelling or of inflection, which look alike."
    )


def wrong_lengths(study: Study, wrong: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Compare the weaker and the stronger half on answers that break the half-word rule.

    Only gaps that follow the rule count. People are ranked against others on the same passages.
    """
    ruled = wrong[wrong["key"].str.len() // 2 == wrong["shown"]]
    if ruled.empty:
        return pd.DataFrame(), _NO_TYPED
    scores = study.scores().assign(share=lambda table: table["correct"] / table["gaps"])
    lead = scores["share"] - scores.groupby("passage_id")["share"].transform("mean")
    standing = lead.groupby(scores["person_id"]).mean().round(9)
    misfit = (ruled["written"].str.len() // 2 != ruled["shown"]).groupby(ruled["person_id"])
    misfits, typed = misfit.agg(["sum", "size"]).reindex(standing.index, fill_value=0).to_numpy().T
    strong = (standing > standing.median()).to_numpy()
    rows = [
        (
            name,
            int(half.sum()),
            _share(misfits[half], np.ones(half.sum())),
            interval(*bootstrap(_share, misfits[half], typed[half])),
        )
        for name, half in (("weaker", ~strong), ("stronger", strong))
    ]
    gap = bootstrap(
        lambda m, t, s: _share(m[s], t[s]) - _share(m[~s], t[~s]), misfits, typed, strong
    )
    reading = by_sign(
        gap.low,
        gap.high,
        "The share is higher among stronger people, as it was in the paper",
        "The share is higher among weaker people, the reverse of the paper's finding",
        "Stronger and weaker people do not clearly differ in this share",
    )
    columns = ["Half", "People", "Wrong lengths a person", "Share of wrong answers [95% interval]"]
    return pd.DataFrame(rows, columns=columns), (
        f"{_share(misfits, typed):.0%} of the typed wrong answers have an impossible length. "
        f"{reading} (stronger minus weaker: {interval(*gap)})."
    )


def rivals(gaps: pd.DataFrame, wrong: pd.DataFrame) -> pd.DataFrame:
    """List the gaps where one wrong answer, given at least twice, is commoner than the key."""
    table = gaps.merge(_counts(wrong).drop_duplicates(_PLACE), on=_PLACE)
    table["right"] = ((1 - table["error_rate"]) * table["people"]).round().astype(int)
    table = table[(table["count"] > table["right"]) & (table["count"] > 1)]
    table = table.sort_values("count", ascending=False, kind="stable")
    headings = {"passage_id": "Passage", "gap": "Gap", "word": "Key", "right": "Gave the key"}
    headings |= {"written": "Rival", "count": "Gave the rival"}
    return table[list(headings)].rename(columns=headings)


def _counts(wrong: pd.DataFrame) -> pd.DataFrame:
    counts = wrong.groupby([*_PLACE, "written"]).size().reset_index(name="count")
    return counts.sort_values("count", ascending=False, kind="stable")


def _share(part: np.ndarray, whole: np.ndarray) -> float:
    return part.sum() / whole.sum() if whole.sum() else np.nan


def _one_letter_off(written: str, key: str) -> bool:
    edits = [op for op in SequenceMatcher(None, written, key).get_opcodes() if op[0] != "equal"]
    return sum(max(a_end - a, b_end - b) for _, a, a_end, b, b_end in edits) == 1
