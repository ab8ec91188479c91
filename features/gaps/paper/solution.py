"""Solution difficulty: does a learner know the word, and can they write it? (Section 4.1)"""

import math

from rapidfuzz.distance import Levenshtein

from features.gaps import lexicon, spelling
from features.gaps.paper.catalogue import Dimension
from features.gaps.paper.site import Site

SOLUTION = Dimension("solution")
feature = SOLUTION.feature

WORD_CLASSES = {
    "noun": ("NOUN",),
    "verb": ("VERB",),
    "adjective": ("ADJ",),
    "adverb": ("ADV",),
    "auxiliary": ("AUX",),
    "determiner": ("DET",),
    "pronoun": ("PRON",),
    "preposition": ("ADP", "PART"),
    "conjunction": ("CCONJ", "SCONJ"),
}
PHRASE_HEADS = {
    "noun": ("NOUN", "PROPN", "PRON"),
    "verb": ("VERB", "AUX"),
    "prepositional": ("ADP",),
}
_PARTS_OF_A_PHRASE = ("det", "amod", "nummod", "poss", "cc", "mark", "aux", "neg", "prt")
_INFLECTED_TAGS = ("NNS", "VBD", "VBG", "VBN", "VBZ", "JJR", "JJS", "RBR", "RBS")
_BASIC = "the 850 commonest A1 words"


@feature("wordfreq", "Web1T")
def frequency(site: Site) -> float:
    """How common the word is: log10 of its uses in a billion words."""
    # A name such as Deutsche Bahn is rare in English, and yet well known to the learners.
    if site.first_language and site.language == "en" and is_name(site):
        return max(lexicon.zipf(site.word), lexicon.native_zipf(site.word, site.first_language))
    return lexicon.zipf(site.word, site.language)


@feature("spaCy", "DKPro Core")
def content_word(site: Site) -> float:
    """The word is a noun, name, full verb, adjective or adverb, and so no function word."""
    return site.token.pos_ in ("NOUN", "PROPN", "VERB", "ADJ", "ADV")


@feature("cefrpy")
def word_level(site: Site) -> float:
    """The level at which the word is learnt, from 1 (A1) to 6 (C2). Not in the paper."""
    # A name is no vocabulary item, and is known or not according to its fame.
    by_frequency = lexicon.level_by_frequency(frequency(site))
    if is_name(site):
        return by_frequency
    return lexicon.listed("level", site.word, site.lemma, default=by_frequency)


@feature("cefrpy")
def unseen_word_level(site: Site) -> float:
    """That level, or 1 if the word can be copied from the passage. Not in the paper."""
    return 1 if intact_elsewhere(site) else word_level(site)


@feature()
def length(site: Site) -> float:
    """The number of characters in the word."""
    return len(site.word)


@feature()
def ending_length(site: Site) -> float:
    """Log2 of the number of characters to be written. Not in the paper."""
    return math.log2(len(site.word) - len(site.prefix))


@feature("CMU Sphinx trigram model", "Web1T")
def trigram_probability(site: Site) -> float:
    """Log10 probability of the word and the next one, after the word before."""
    before, after = site.neighbours
    return lexicon.trigram(before, site.word, after)


@feature("word table", "jWordSplitter")
def is_compound(site: Site) -> float:
    """The word is two words joined, as *coastline* is, or has a hyphen."""
    return "-" in site.gap.word or spelling.compound_break(site.word) > 0


@feature("WordNet 3.0", "UBY")
def senses(site: Site) -> float:
    """Log2 of the number of senses of the word's base form."""
    return math.log2(lexicon.listed("senses", site.lemma, site.word, default=1))


def _add_word_class(name: str) -> None:
    def measure(site: Site) -> float:
        return site.token.pos_ in WORD_CLASSES[name]

    SOLUTION.add(f"is_{name}", f"The word's class is {name}.", measure, "spaCy", "DKPro Core")


def _add_constituent(name: str) -> None:
    def measure(site: Site) -> float:
        head = site.token.head if site.token.dep_ in _PARTS_OF_A_PHRASE else site.token
        return head.pos_ in PHRASE_HEADS[name]

    meaning = f"The type of the smallest phrase around the word is {name} (for Sigott's baseline)."
    SOLUTION.add(f"in_{name}_phrase", meaning, measure, "spaCy", "a constituency parser")


for _name in WORD_CLASSES:
    _add_word_class(_name)
for _name in PHRASE_HEADS:
    _add_constituent(_name)


@feature("spaCy")
def is_name(site: Site) -> float:
    """The word is a name or part of one."""
    return site.text[site.start].isupper() and site.token.pos_ == "PROPN"


@feature("spaCy, wordfreq")
def is_familiar_name(site: Site) -> float:
    """The word is a name that is famous or stands whole elsewhere. Not in the paper."""
    # John is a common word, but nothing tells a reader that this man is called John.
    is_famous = frequency(site) >= 4 and site.token.ent_type_ != "PERSON"
    return bool(is_name(site)) and (is_famous or bool(intact_elsewhere(site)))


@feature()
def has_apostrophe(site: Site) -> float:
    """The ending holds an apostrophe, as in *wor[ld's]*."""
    return "'" in site.word[len(site.prefix) :]


@feature("tag counts from CEFR-SP", "the paper's tag model")
def tag_sequence_probability(site: Site) -> float:
    """Log10 probability of the part-of-speech tags of the word and its two neighbours."""
    before, after = site.neighbouring_tags
    return math.log10(lexicon.tag_sequence(before, site.token.tag_, after))


@feature("wordfreq", "UBY's translations")
def cognate_similarity(site: Site) -> float:
    """Likeness in spelling, 0 to 1, to the nearest common word of the learners' first language."""
    if site.first_language is None:
        return 0
    forms = {site.word, site.lemma}
    return max(spelling.cognate_similarity(form, site.first_language) for form in forms)


@feature("wordfreq", "a cognate production algorithm")
def is_cognate(site: Site) -> float:
    """The word has five letters or more and that likeness is at least 0.75. Meaning is ignored."""
    return len(site.word) >= 5 and cognate_similarity(site) >= 0.75


@feature("CEFR-SP against wordfreq", "the COCA academic list")
def is_academic(site: Site) -> float:
    """The word is beyond A2 and half as common again in Wikipedia as in English at large."""
    return lexicon.listed("academic", site.word, site.lemma)


@feature("Etymological Wordnet", "Wikipedia's list of Latin roots")
def is_latin(site: Site) -> float:
    """The word comes from Latin, directly or through early French."""
    return lexicon.listed("latin", site.word, site.lemma)


@feature("spaCy", "DKPro Core")
def is_lemma(site: Site) -> float:
    """The word is in its dictionary form."""
    return site.word == site.lemma


@feature("spaCy", "DKPro Core")
def is_inflected(site: Site) -> float:
    """The word is a plural, a possessive, a comparative or a verb marked for tense or person."""
    marked = site.token.tag_ in _INFLECTED_TAGS and site.token.pos_ != "AUX"
    return marked or bool(has_apostrophe(site))


@feature()
def intact_elsewhere(site: Site) -> float:
    """The word stands whole somewhere else in the passage."""
    return site.word in site.intact_words


@feature(_BASIC, "BerkeleyLM on Basic English")
def character_probability(site: Site) -> float:
    """Log10 probability of the word's letters."""
    return sum(spelling.letter_log_probabilities(site.word))


@feature(_BASIC)
def ending_probability(site: Site) -> float:
    """Log10 probability of the ending's letters after the prefix. Not in the paper."""
    return sum(spelling.letter_log_probabilities(site.word)[len(site.prefix) :])


@feature(_BASIC, "Phonetisaurus on Basic English")
def phonetic_score(site: Site) -> float:
    """How unusual the word's letter-to-sound pairs are, in −log10 probability."""
    return spelling.sound_out(site.word)[1]


@feature("CMU dictionary")
def phonetic_similarity(site: Site) -> float:
    """Likeness, 0 to 1, of the word as sounded out to its true sounds; 0.5 if those are unknown."""
    if site.word not in lexicon.pronunciations():
        return 0.5
    true_sounds = lexicon.pronunciations()[site.word].split()
    return Levenshtein.normalized_similarity(spelling.sound_out(site.word)[0], true_sounds)


@feature("Pyphen", "a hyphenation dictionary")
def splits_syllable(site: Site) -> float:
    """The prefix ends inside a syllable, as in *mac[hine]*."""
    return len(site.prefix) not in spelling.syllable_breaks(site.word)


@feature("word table", "jWordSplitter")
def splits_compound(site: Site) -> float:
    """The prefix shows no more than a compound's first word, as in *green[house]*."""
    return len(site.prefix) <= max(spelling.compound_break(site.word), site.word.find("-") + 1)
