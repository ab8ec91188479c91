import pytest

from features.construction import standard_ctest

OPENING = "This sentence stays whole. "


@pytest.mark.parametrize(
    ("rest", "marked"),
    [
        pytest.param("The river runs past it.", "The ri[ver] runs pa[st] it.", id="smaller-half"),
        pytest.param("Then I saw a big dog.", "Then I s[aw] a big d[og].", id="one-letter"),
        pytest.param("We paid 3.50 for two.", "We pa[id] 3.50 for t[wo].", id="number"),
        pytest.param("We met Maria in town.", "We m[et] Maria in to[wn].", id="name"),
        pytest.param("She doesn't like it.", "She doe[sn't] like i[t].", id="apostrophe"),
        pytest.param("The well-known song ends.", "The well-kn[own] song en[ds].", id="hyphen"),
    ],
)
def test_every_second_word_loses_its_larger_half(rest, marked):
    assert standard_ctest(OPENING + rest, gaps=2).marked() == OPENING + marked


def test_an_abbreviation_does_not_end_the_first_sentence():
    text = "Mr. Brown went to the shop today. He bought some bread."
    assert [gap.word for gap in standard_ctest(text, gaps=2).gaps] == ["bought", "bread"]


def test_the_text_after_the_last_gap_stays_whole():
    passage = standard_ctest(OPENING + "The river runs past it.", gaps=1)
    assert passage.marked() == OPENING + "The ri[ver] runs past it."


def test_a_short_text_is_refused_with_both_counts():
    with pytest.raises(ValueError, match=r"needs 40 words .* has 5"):
        standard_ctest(OPENING + "The river runs past it.")
