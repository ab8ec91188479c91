import numpy as np
import pytest
import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

from features.gaps import gap_alternatives, gap_features
from features.gaps.language_model import Cloze, language_model, vocabulary, word_scores
from features.passages import parse_passage
from features.pretrained import load_pretrained


def alternatives(marked, **options):
    return gap_alternatives({"p": parse_passage(marked)}, **options).tolist()


def test_scores_are_the_models_own_probabilities():
    reader = language_model()
    tokenizer = load_pretrained(AutoTokenizer, reader.name)
    model = load_pretrained(AutoModelForMaskedLM, reader.name)
    ids = tokenizer("She drank a cup of coffee.", return_tensors="pt")["input_ids"]
    ids[0, 6] = tokenizer.mask_token_id
    with torch.inference_mode():
        direct = model(ids.to(model.device)).logits[0, 6].log_softmax(-1)

    [[scores]] = reader.read([Cloze(("She drank a cup of ", "."), ("coffee",))])

    for word in ("coffee", "cocoa", "cider"):
        [piece] = tokenizer(f" {word}", add_special_tokens=False)["input_ids"]
        score = scores[vocabulary("coffee").index(word)]
        assert score == pytest.approx(direct[piece].item(), abs=0.02)
    assert np.exp(scores).sum() <= 1


def test_a_word_of_several_pieces_is_scored_by_the_chain_rule():
    steps = [np.log([0.5, 0.3, 0.2]), np.log([0.1, 0.6, 0.3])]
    pieces = np.array([[0, 1, -1, -1], [0, 2, -1, -1], [1, 0, -1, -1], [1, 2, -1, -1]])
    scores = word_scores(steps, pieces, frequency=np.array([1.0, 1, 3, 1]))
    # The last two part from the solution at once, and share their first piece by frequency.
    assert np.exp(scores) == pytest.approx([0.5 * 0.6, 0.5 * 0.3, 0.3 * 0.75, 0.3 * 0.25])


@pytest.mark.parametrize(
    "name", ["odds_others_hidden", "odds_others_shown", "predictability", "learner_odds"]
)
def test_context_raises_the_solution(measure, name):
    [helped] = measure(name, "The dog wagged its t[ail] happily.")
    [unhelped] = measure(name, "She said one word, t[ail], and left.")
    assert helped > unhelped + 0.5


def test_other_gaps_matter_only_when_hidden(measure):
    alone, crowded = "The dog wagged its t[ail].", "The d[og] wag[ged] i[ts] t[ail]."
    shown, hidden = "odds_others_shown", "odds_others_hidden"
    assert measure(shown, crowded)[-1] == pytest.approx(measure(shown, alone)[0], abs=1e-3)
    assert measure(hidden, crowded)[-1] < measure(hidden, alone)[0] - 1


def test_a_longer_prefix_and_a_wider_key_raise_the_odds(measure):
    short, longer, wider = (
        measure("learner_odds", f"Scientists have {gap} tools for this.")[0]
        for gap in ("m[any]", "ma[ny]", "ma[ny|de]")
    )
    assert short < longer < wider


def test_a_possessive_has_its_owner_for_a_rival(measure):
    [possessive] = measure("learner_odds", "It is the wor[ld's] largest lake.")
    [plain] = measure("learner_odds", "It is the largest lake in the wo[rld].")
    assert possessive < 0 < plain


def test_an_obscure_name_is_a_guess_unless_it_can_be_copied(measure):
    assert measure("learner_odds", "We met Mr Kronen[berger] there.") == [0]
    assert measure("learner_odds", "Mr Kronenberger came. We met Mr Kronen[berger].")[0] > 3


def test_a_second_answer_is_proposed_unless_the_key_has_it():
    sentence = "Scientists have {} tools that let them date old bones."
    assert alternatives(sentence.format("ma[ny]"))[0][0] == "made"
    assert "made" not in alternatives(sentence.format("ma[ny|de]"))[0]
    assert alternatives("They live in the United States o[f] America.") == [[]]
    assert alternatives("It is the wor[ld's] largest lake.") == [[]]


def test_an_alternative_fits_the_blanks_unless_they_are_hidden():
    breakfast = "We had eggs, bacon and {} tomatoes for breakfast."
    assert alternatives(breakfast.format("fr[esh]")) == [["fried"]]
    assert alternatives(breakfast.format("fr[ied]"), length="hidden") == [["fresh"]]
    dog = "We saw a b[ig] dog in the garden."
    assert "black" not in alternatives(dog)[0]
    assert "black" in alternatives(dog, length="hidden")[0]


@pytest.mark.parametrize(
    "marked",
    [
        "The rooms would be prohib[itively] expensive to heat.",
        "He lived on frozen pizza, which w[as] neither healthy nor cheap.",
        "Anna was tired of the rubbish that she saw from h[er] window.",
    ],
)
def test_no_alternative_breaks_the_grammar(marked):
    assert alternatives(marked, length="hidden") == [[]]


def test_an_alternative_keeps_the_prefix_as_written():
    assert "These" in alternatives("Th[ose] books are mine.")[0]


@pytest.mark.parametrize(
    "marked",
    [
        "H[i]",
        "His œu[vre] is small.",
        "It is carbon-[free], car[bon-free] and state-of-the-a[rt].",
        "I don'[t] know, we cou[ldn’t] say, it is the gi[rls'] turn at five o'cl[ock].",
        'THE NA[TO] ca[fé] in İsta[nbul] opened in 19[90] ("na[ïve]").',
        "A <mask> a[nd] </s> 🙂 stand\n\n  he[re]\tin ice[ cream], wa[ter]fa[ll]s and Мос[ква].",
    ],
)
def test_every_feature_is_finite_on_odd_gaps(marked):
    passage = parse_passage(marked)
    table = gap_features({"p": passage})
    assert len(table) == len(passage.gaps) == len(alternatives(marked))
    assert np.isfinite(table.to_numpy()).all()


def test_a_passage_longer_than_the_model_reads_keeps_its_gaps_in_order(measure):
    filler = "It rained all day, and nobody came. " * 60
    marked = f"The dog wagged its t[ail]. {filler}She said one word, t[ail], and left."
    helped, unhelped = measure("odds_others_hidden", marked)
    assert helped > 0 > unhelped
