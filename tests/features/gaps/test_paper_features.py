"""Each feature of the 2014 paper, on the kind of example that the paper gives for it."""

import math
import runpy
from pathlib import Path

import pytest

from features.gaps import DIMENSIONS, FEATURES, gap_features, spelling
from features.gaps.paper.candidates import candidate_space, expected_lengths
from features.gaps.paper.table import gap_sites
from features.passages import parse_passage

EASY_THEN_RARE = "If y[ou] look around, the chances seem plen[tiful]."
PLAIN_THEN_ODD = "We can st[and] here on Wedn[esday]."
CROWDED_THEN_ALONE = "They s[at] down to hear the infor[mation]."
UNUSUAL_THEN_USUAL = "The o[ar] lay in one o[f] the boats."

# The first gap's value is the higher.
HIGHER = {
    "frequency": EASY_THEN_RARE,
    "content_word": "The d[og] lay o[n] the mat.",
    "trigram_probability": "In the United States o[f] America they write o[n] paper.",
    "senses": "They found a we[ll] with no oxy[gen].",
    "word_level": "The plen[tiful] food was go[od].",
    "unseen_word_level": "A plen[tiful] crop is rare, but a mea[gre] year follows a meagre one.",
    "tag_sequence_probability": "She sat in t[he] garden, tired th[ough] happy.",
    "cognate_similarity": "We need infor[mation] about the neigh[bourhood].",
    "character_probability": PLAIN_THEN_ODD,
    "ending_probability": "They were sing[ing] in rhy[thm].",
    "phonetic_score": "On Wedn[esday] we s[it] here.",
    "phonetic_similarity": "We can s[it] on the ya[cht].",
    "candidates": CROWDED_THEN_ALONE,
    "unigram_rank": UNUSUAL_THEN_USUAL,
    "trigram_rank": UNUSUAL_THEN_USUAL,
    "syntax_rank": "The s[ly] fox is one o[f] the animals.",
    "unigram_rivals": CROWDED_THEN_ALONE,
    "trigram_rivals": "I think th[at] is the infor[mation].",
    "syntax_rivals": CROWDED_THEN_ALONE,
    "unigram_share": "One o[f] the men held an o[ar].",
    "trigram_share": "One o[f] the men held an o[ar].",
    "syntax_share": "One o[f] the men was s[ly] today.",
    "top_candidates": "I think th[at] is the infor[mation].",
    "greatest_similarity": "On this ba[sis] we need oxy[gen].",
    "previous_frequency": "The plen[tiful] food w[as] good.",
    "previous_trigram_probability": "The plen[tiful] food w[as] good.",
}
HIGHER_SENTENCE = {
    "word_length": "International organisations colla[borate]. We s[it] here.",
    "words_a_sentence": "We all s[it] here in the sun every day. We s[it] here.",
    "syllables": "International organisations colla[borate]. We s[it] here.",
    "flesch_kincaid": "International organisations colla[borate]. We s[it] here.",
    "type_token_ratio": "We s[it] here. The dog s[aw] the dog.",
    "verb_variation": "They sing a[nd] dance. They sing a[nd] they sing.",
    "entities": "Mary flew fr[om] London to Paris. She w[as] tired.",
    "noun_phrases": "The girl ga[ve] her brother a book. He sm[iled].",
    "verb_phrases": "She came, s[at] down and ate. He h[as] been sleeping.",
    "prepositional_phrases": "We s[at] on a bench in the park. We s[at] down.",
    "subordinate_clauses": "We le[ft] because it rained. We le[ft] early.",
    "pronouns": "She to[ld] him. The dog ba[rked].",
    "nouns": "Dogs ch[ase] cats. She to[ld] him.",
    "verbs": "She sm[iled]. The old man i[n] the park smiled.",
    "determiners": "The dog s[aw] a cat. She to[ld] him.",
    "adjectives": "The big old dog ba[rked]. She to[ld] him.",
}
EXACT = {
    "length": (EASY_THEN_RARE, [3, 9]),
    "ending_length": ("It i[s] a gard[en] of fl[owers].", [0, 1, math.log2(5)]),
    "is_compound": ("The coas[tline] has a car[pet] of carbon-fr[ee] plants.", [1, 0, 1]),
    "is_name": ("We saw Lon[don] in the ra[in].", [1, 0]),
    "is_familiar_name": ("In Lon[don] we met Mr Kronen[berger] and Pe[ter] Smith.", [1, 0, 0]),
    "has_apostrophe": ("The wor[ld’s] oceans a[re] deep.", [1, 0]),
    "is_cognate": ("We need infor[mation] about the neigh[bourhood].", [1, 0]),
    "is_academic": ("The spe[cies] lives near our ho[use].", [1, 0]),
    "is_latin": ("It is appro[priate] to drink wa[ter].", [1, 0]),
    "is_lemma": ("In har[der] times it is ha[rd] to save.", [0, 1]),
    "is_inflected": ("In har[der] times the wor[ld's] ba[nks] find it ha[rd].", [1, 1, 1, 0]),
    "intact_elsewhere": ("Water is scarce. We need wa[ter], fo[od] and more fo[od].", [1, 0, 0]),
    "splits_syllable": ("A mac[hine] cleans the win[dow].", [1, 0]),
    "splits_compound": ("One gree[nhouse] faces the other greenho[use].", [1, 0]),
    "in_noun_phrase": ("T[he] dog sl[ept] i[n] the sun.", [1, 0, 0]),
    "in_verb_phrase": ("T[he] dog sl[ept] i[n] the sun.", [0, 1, 0]),
    "in_prepositional_phrase": ("T[he] dog sl[ept] i[n] the sun.", [0, 0, 1]),
    "position": ("W[e] all s[at] down here.", [0, 7 / 21]),
    "position_in_sentence": ("W[e] sat. Then w[e] left.", [0, 1 / 4]),
    "earlier_gaps": ("W[e] all s[at] down. Then w[e] left.", [0, 1, 2]),
    "earlier_gaps_in_sentence": ("W[e] all s[at] down. Then w[e] left.", [0, 1, 0]),
    "repeated_solution": ("People mar[ry] la[ter] and la[ter].", [0, 1, 1]),
    "prefix_th": ("Th[ese] are t[he] things th[at] matter.", [1, 0, 1]),
}
CLASSES = "Sh[e] h[as] quic[kly] pai[nted] t[he] o[ld] do[or] a[nd] sat o[n] it."
CLASS_ORDER = "pronoun auxiliary adverb verb determiner adjective noun conjunction preposition"


@pytest.mark.parametrize("name", HIGHER)
def test_a_graded_feature_ranks_two_gaps(measure, name):
    first, second = measure(name, HIGHER[name])
    assert first > second


@pytest.mark.parametrize("name", EXACT)
def test_a_countable_feature_is_exact(measure, name):
    marked, expected = EXACT[name]
    assert measure(name, marked) == pytest.approx(expected)


@pytest.mark.parametrize(("place", "name"), list(enumerate(CLASS_ORDER.split())))
def test_a_word_has_one_class(measure, place, name):
    assert measure(f"is_{name}", CLASSES) == [gap == place for gap in range(9)]


@pytest.mark.parametrize("name", HIGHER_SENTENCE)
def test_a_passage_lies_between_its_sentences(measure, name):
    first, second = measure(f"sentence_{name}", HIGHER_SENTENCE[name])
    whole, again = measure(f"passage_{name}", HIGHER_SENTENCE[name])
    assert first > whole == again
    assert whole > second or name == "verb_variation"  # the second sentence repeats a verb


def test_every_feature_of_the_paper_has_an_example():
    tested = {*HIGHER, *EXACT, *(f"is_{name}" for name in CLASS_ORDER.split())}
    tested |= {f"{span}_{name}" for span in ("passage", "sentence") for name in HIGHER_SENTENCE}
    assert tested == set(FEATURES) - set(DIMENSIONS["language model"])


@pytest.mark.parametrize(
    ("prefix", "word", "lengths"),
    [
        pytest.param("thi", "thicker", [5, 6, 7, 8], id="the-papers-example"),
        pytest.param("o", "of", [2, 3, 4], id="never-the-bare-prefix"),
        pytest.param("t", "thicker", [6, 7, 8], id="short-prefix"),
        pytest.param("thicke", "thicker", [7, 8], id="long-prefix"),
    ],
)
def test_the_length_has_a_tolerance_of_one(prefix, word, lengths):
    assert list(expected_lengths(prefix, word)) == lengths


def test_the_candidates_are_the_solution_and_its_rivals_outside_the_key():
    [site] = gap_sites({"p": parse_passage("The blanket got thi[cker|nner].")}).values()
    solution, *rivals = candidate_space(site)
    assert solution == "thicker"
    assert {"thick", "thing", "thirsty"} <= set(rivals)
    assert not {"thin", "thinner", "thicker", "thickness"} & set(rivals)


@pytest.mark.parametrize("name", ["frequency", "length", "candidates", "unigram_rank"])
def test_the_shown_part_of_a_compound_is_context(measure, name):
    assert measure(name, "It is carbon-fr[ee] power.") == measure(name, "It is fr[ee] power.")


def test_the_first_language_decides_cognates_and_familiar_names(measure):
    marked = "We took the Deutsche Ba[hn] to the hos[pital] in the ci[ty]."
    assert measure("frequency", marked, "de")[0] > measure("frequency", marked, "es")[0] + 1
    assert measure("is_cognate", "It is a huge edi[fice].", "es") == [1]
    assert measure("is_cognate", "It is a huge edi[fice].", "fi") == [0]
    with pytest.raises(ValueError, match="no word list for 'German'"):
        measure("is_cognate", marked, "German")


def test_the_letter_model_is_a_distribution():
    letters = "abcdefghijklmnopqrstuvwxyz'"
    following = [spelling.letter_log_probabilities(f"th{letter}")[2] for letter in letters]
    end = spelling.letter_log_probabilities("th")[2]
    assert sum(10**step for step in [*following, end]) == pytest.approx(1)


def test_an_unknown_feature_is_refused():
    with pytest.raises(ValueError, match="no gap feature 'frequncy'"):
        gap_features({}, names=["frequncy"])


def test_the_manuals_table_is_current():
    script = runpy.run_path(str(Path(__file__).parents[3] / "scripts/document_gap_features.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), (
        "run python scripts/document_gap_features.py"
    )
