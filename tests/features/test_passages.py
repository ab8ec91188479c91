import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from features.passages import Gap, parse_passage


def test_a_gap_keeps_its_prefix_its_endings_and_its_place():
    passage = parse_passage("We ma[de|ny] tools.")
    assert passage.text == "We made tools."
    assert passage.gaps == (Gap(3, "ma", ("de", "ny")),)
    assert passage.stretches() == ["We ", " tools."]


@pytest.mark.parametrize(
    ("marked", "word"),
    [
        ("She do[esn't] know.", "doesn't"),
        ("A well-kn[own] fact.", "well-known"),
        ("At the ca[fé].", "café"),
        ("He said “ye[s]”.", "yes"),
    ],
)
def test_the_gapped_word_is_whole(marked, word):
    assert [gap.word for gap in parse_passage(marked).gaps] == [word]


@pytest.mark.parametrize("answer", ["esn't", "doesn't", " ESN’T ", "Doesn`t"])
def test_scoring_ignores_case_spaces_and_the_kind_of_apostrophe(answer):
    assert Gap(0, "do", ("esn't",)).accepts(answer)


@pytest.mark.parametrize("answer", ["", " ", "do", "esnt", "es n't"])
def test_a_blank_the_prefix_or_a_slip_is_wrong(answer):
    assert not Gap(0, "do", ("esn't",)).accepts(answer)


@pytest.mark.parametrize("text", ["As noted[1] before.", "It was their [sic] idea."])
def test_brackets_of_the_text_itself_are_no_gaps(text):
    passage = parse_passage(text)
    assert (passage.text, passage.gaps) == (text, ())


@pytest.mark.parametrize(
    ("marked", "fault"),
    [
        ("We ma[de tools.", "no partner"),
        ("We made] tools.", "no partner"),
        ("We ma[de|] tools.", "empty ending"),
        ("We ma[de] [tools].", "no letters before"),
    ],
)
def test_broken_brackets_are_named(marked, fault):
    with pytest.raises(ValueError, match=fault):
        parse_passage(marked)


letters = st.text("abé", min_size=1, max_size=4)
gapped = st.builds(lambda a, b: f"{a}[{'|'.join(b)}]", letters, st.lists(letters, min_size=1))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(letters | gapped | st.sampled_from([r"\[x\]", ",", "|"]), min_size=1))
def test_writing_undoes_reading(words):
    marked = " ".join(words)
    passage = parse_passage(marked)
    assert passage.marked() == marked
    assert all(passage.text[gap.start : gap.end] == gap.word for gap in passage.gaps)
