"""Lexico-grammatical rates: ours beside pybiber's, and our rules beside spaCy's parse.

Both count the sample's passages with a newly loaded pipeline, whose loading is not timed. Ours
starts from an empty cache. Each figure is the median of several rounds.
"""

import json
import os
import tempfile
import time
from collections.abc import Callable
from statistics import median
from typing import Any
from unittest.mock import patch

import numpy as np
import spacy

from ctestlab.datasets.sample_study import sample_passages
from ctestlab.experiments.validation.accuracy import count_f1, pybiber_counts
from features.grammar import as_rates, count_features
from features.parsing import english

_ROUNDS = 3
_SAME_RULE = ["vb_past", "pro_1", "pro_2", "pro_3", "pro_it", "mod_poss", "mod_pred"]


def measure() -> list[dict[str, Any]]:
    """Return a row for the comparison with pybiber, and one for the rules' share."""
    texts, model = list(sample_passages()["text"]), str(english().path)
    rounds = [_round(texts, model) for _ in range(_ROUNDS)]
    seconds = {name: median(timed[name] for timed, _ in rounds) for name in rounds[0][0]}
    ours, again, theirs = rounds[0][1]
    agreement = count_f1(theirs.to_numpy(), ours[theirs.columns].to_numpy())
    plain = agreement[theirs.columns.isin(_SAME_RULE)].min()
    words = f"{ours['word_count'].sum():,} words in {len(texts)} passages"
    verdict = "equal" if again.equals(ours) else "differ from"
    return [
        {
            "work": f"lexico-grammatical rates of {words}",
            "peer": "pybiber",
            "peer_seconds": seconds["pybiber"],
            "our_seconds": seconds["ours"],
            "target": "2 times as fast",
            "agreement": f"F1 is {plain:.2f} or more on past tense, pronouns and modals; over "
            f"all {theirs.shape[1]} shared counts, some defined differently, its median is "
            f"{np.nanmedian(agreement):.2f}.",
        },
        {
            "work": "the rules alone, on the same passages",
            "peer": "spaCy's parse, without entities",
            "peer_seconds": seconds["parse"],
            "our_seconds": seconds["rules"],
            "target": "under 15% of the parse",
            "agreement": f"Counts from stored parses {verdict} those from fresh ones.",
        },
    ]


def _round(texts: list[str], model: str) -> tuple[dict[str, float], tuple[Any, Any, Any]]:
    seconds = {}

    def timed(name: str, work: Callable[[], Any]) -> Any:
        start = time.perf_counter()
        result = work()
        seconds[name] = time.perf_counter() - start
        return result

    def rates() -> Any:
        counts = count_features(texts)
        as_rates(counts)
        return counts

    plain = spacy.load(model)
    theirs = timed("pybiber", lambda: pybiber_counts(texts, plain))
    english.cache_clear()  # a used pipeline remembers its words and lemmas
    nlp = english()
    timed("parse", lambda: list(nlp.pipe(texts, batch_size=32, disable=["ner"])))
    english.cache_clear()
    english()
    with (
        tempfile.TemporaryDirectory() as empty,
        patch.dict(os.environ, CTESTLAB_CACHE=empty, CTESTLAB_SPACY_MODEL=model),
    ):
        ours = timed("ours", rates)
        again = timed("rules", rates)  # the parses are stored now
    return seconds, (ours, again, theirs)


if __name__ == "__main__":
    print(json.dumps(measure(), indent=1))
