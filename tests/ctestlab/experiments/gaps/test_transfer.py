from collections import Counter

import pandas as pd

from ctestlab.experiments.gaps.transfer import second_answers
from features.gaps.model.rivals import cue_weights, gap_rivals
from features.passages import parse_passage


def test_a_proposal_and_its_rival_by_frequency_meet_the_typed_words():
    passages = {"p": parse_passage("We had eggs, bacon and fr[esh] tomatoes for breakfast.")}
    [rivals] = gap_rivals(passages).values()
    typed = [Counter(fried=2), Counter(front=1), Counter()]
    gaps = pd.DataFrame({"rivals": [rivals] * 3, "wrong": typed, "place": list("abc")})
    found = second_answers(gaps, cue_weights())
    assert found.to_numpy().tolist() == [
        ["a", True, False],
        ["b", False, True],
        ["c", False, False],
    ]
