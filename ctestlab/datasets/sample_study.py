"""The sample: our own passages, with model-labelled levels, answered by simulated people."""

from pathlib import Path

import numpy as np
import pandas as pd
import wordfreq
from scipy.special import expit

from ctestlab.study import LEVELS
from ctestlab.study.model import Study, describe_passages, describe_people, mark_answers
from features.passages import Gap, Passage, parse_passage

SAMPLE_FOLDER = Path(__file__).with_name("sample")

# Standard deviations in logits, from a mixed model of the 2019 study.
GAP_SD = 2.38
PERSON_BY_PASSAGE_SD = 0.54

_LOGITS_A_LEVEL = 0.7
_PEOPLE = 720
_BOOKLET = np.array([0, 1, 7, 23, 61, 127])  # places in a circle of passages, from a person's start
_BLANK_SHARE = 0.3  # of wrong answers


def sample_passages() -> pd.DataFrame:
    """Return ``passage_id``, ``cefr``, ``register``, the ``marked`` and the intact ``text``."""
    table = pd.read_csv(SAMPLE_FOLDER / "passages.csv", dtype=str)
    intact = [parse_passage(marked).text for marked in table["text"]]
    return table.assign(marked=table["text"], text=intact)


def sample_difficulty() -> pd.Series:
    """Return the true difficulty of each sample passage in logits: its level plus noise."""
    table = sample_passages().set_index("passage_id")
    level = table["cefr"].map(LEVELS.index)
    noise = np.random.default_rng(0).normal(0, 0.4, len(table))
    return (level - level.mean()) * _LOGITS_A_LEVEL + noise


def load_sample(seed: int = 0, every: int = 1) -> Study:
    """Simulate people on the sample passages, or on ``every`` nth of them.

    A gap's difficulty is its passage's plus pure noise. No text feature enters the truth, so
    nothing can predict how the gaps of one sample passage differ.
    """
    rng = np.random.default_rng(seed)
    table = sample_passages().set_index("passage_id").iloc[every // 2 :: every]
    passages = {str(id_): parse_passage(marked) for id_, marked in table["marked"].items()}
    ids = [f"p{number:03}" for number in range(1, _PEOPLE + 1)]
    ability = pd.Series(rng.normal(1, 1.2, _PEOPLE), index=ids)
    answers = _simulate_answers(passages, ability, rng)
    answers["correct"] = mark_answers(answers, passages)
    return Study(
        name="the sample",
        kind="sample",
        passages=passages,
        passage_info=describe_passages(list(passages), table),
        answers=answers,
        people=describe_people(ids, _simulate_people(ability, rng)),
    )


def _simulate_people(ability: pd.Series, rng: np.random.Generator) -> pd.DataFrame:
    self_rating = (ability - 1 + rng.normal(0, 0.7, len(ability))) / _LOGITS_A_LEVEL / 1.5 + 2.5
    return pd.DataFrame(
        {
            "ability": ability + rng.normal(0, 0.35, len(ability)),
            "cefr": np.take(LEVELS, self_rating.round().clip(0, 5).astype(int)),
            "group": rng.choice(["morning", "evening"], len(ability)),
        }
    )


def _simulate_answers(
    passages: dict[str, Passage], ability: pd.Series, rng: np.random.Generator
) -> pd.DataFrame:
    # Booklets start all round the circle, so they overlap and use every passage alike.
    order = rng.permutation(len(passages))
    taken = order[(rng.permutation(len(ability))[:, None] + _BOOKLET) % len(passages)]
    difficulty, rivals = sample_difficulty(), _words_by_prefix()
    rows = []
    for position, (passage_id, passage) in enumerate(passages.items()):
        takers = ability[(taken == position).any(axis=1)]
        standing = takers.to_numpy() + rng.normal(0, PERSON_BY_PASSAGE_SD, len(takers))
        offsets = rng.normal(0, GAP_SD, len(passage.gaps))
        gap_difficulty = difficulty[passage_id] + offsets - offsets.mean()
        for number, gap in enumerate(passage.gaps, start=1):
            right = rng.random(len(takers)) < expit(standing - gap_difficulty[number - 1])
            wrong = _wrong_answers(gap, rivals.get(gap.prefix.lower(), []), len(takers), rng)
            typed = np.where(right, gap.endings[0], wrong).tolist()
            rows += [(p, passage_id, number, a) for p, a in zip(takers.index, typed, strict=True)]
    answers = pd.DataFrame(rows, columns=["person_id", "passage_id", "gap", "answer"])
    return answers.sort_values(["person_id", "passage_id", "gap"], ignore_index=True)


def _wrong_answers(gap: Gap, rivals: list[str], count: int, rng: np.random.Generator) -> list[str]:
    """Draw blanks, misspellings and common words that start with the prefix."""
    ending = gap.endings[0]
    choices = [word[len(gap.prefix) :] for word in rivals] + [ending[:-1], ending + "s"]
    choices = [choice for choice in choices if not gap.accepts(choice)]
    ranks = np.minimum(rng.geometric(0.4, count), len(choices)) - 1
    blanks = rng.random(count) < _BLANK_SHARE
    return ["" if blank else choices[rank] for blank, rank in zip(blanks, ranks, strict=True)]


def _words_by_prefix() -> dict[str, list[str]]:
    words: dict[str, list[str]] = {}
    for word in wordfreq.top_n_list("en", 3000, wordlist="small"):
        for length in range(1, len(word)):
            known = words.setdefault(word[:length], [])
            if len(known) < 6 and word.isalpha():
                known.append(word)
    return words
