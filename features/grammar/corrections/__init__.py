"""Corrections to spaCy's labels where it errs in a regular way.

They are made once, before any rule runs, so that all features agree on what a word is.
"""

from features.grammar.corrections import nouns, participles, verbs
from features.grammar.words import Word

_PREFIXES = frozenset(
    "anti co counter e ex inter mid mis multi non over post pre pro re semi sub under".split()  # noqa: SIM905
)
_NOUNS, _NOUN_RELATIONS = ("NOUN", "PROPN"), ("compound", "nmod", "nummod")
_PARTICLES = frozenset({"by", "down", "in", "off", "on", "out", "up"})


def correct(words: list[Word]) -> None:
    """Relabel the words in place."""
    for word in words:
        if word.form in ("-", "/") or _is_prefix(word):
            word.pos = word.tag = "X"
        elif word.form in _PARTICLES:
            _correct_particle(word)
        elif word.text == "I":
            nouns.correct_numeral(word)
        elif word.form in ("'s", "'d"):
            verbs.correct_clitic(word)
        elif word.pos == "PROPN":
            nouns.correct_name(word)
        elif word.tag in ("NN", "NNS") and verbs.is_mistaken_for_noun(word):
            verbs.make_present_tense(word)
        elif word.pos == "NOUN" or word.tag == "ADD":
            nouns.correct_noun(word)
        elif word.tag == "VBG" and word.dep == "compound":  # an imaging company
            word.pos, word.tag, word.lemma = "NOUN", "NN", word.form
        elif word.tag == "VBD":
            participles.correct_past_tense(word)
        elif word.tag == "VBN":
            participles.correct_participle(word)
        elif word.pos == "ADJ" and word.dep in _NOUN_RELATIONS and word.head.pos in _NOUNS:
            word.dep = "amod"  # before its noun it modifies it, whatever the parser calls that


def _is_prefix(word: Word) -> bool:
    """spaCy cuts *non-smoker*, *C-test* and *ice-cream* in three, and may call two parts nouns."""
    if word.after.form != "-" or word.after.start != word.end:
        return False
    last = word.after.after
    joins_noun = last.start == word.after.end and last.pos in _NOUNS and last.form not in _PARTICLES
    is_letter = len(word.form) == 1 and word.form.isalpha()
    return word.form in _PREFIXES or (joins_noun and (is_letter or word.pos == "NOUN"))


def _correct_particle(word: Word) -> None:
    if word.before.form == "-" and word.before.end == word.start:
        # A passer-by or a check-in is one noun, and has no preposition.
        if word.pos in ("NOUN", "PROPN"):
            word.before.before.pos, word.before.before.tag = word.pos, word.tag
        word.pos = word.tag = "X"
    elif word.dep == "advmod" and word.form in ("in", "on") and word.after.pos == "PUNCT":
        # "The house that she lives in" has a preposition, and "a man who came in" has none.
        subject = word.head.child("nsubj")
        if word.head.dep == "relcl" and subject and not subject.tag.startswith("W"):
            word.pos, word.tag, word.dep = "ADP", "IN", "prep"
