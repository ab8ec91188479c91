"""Corrections to spaCy's labels where its small model errs in a regular way.

They are made once, before any rule runs, so that all features agree on what a word is.
"""

import re

from features.grammar.lexicon import NOUN_CLASS, WORDNET
from features.grammar.words import Word

_NOUNS = ("NOUN", "PROPN")
_MODIFIERS = ("compound", "amod", "nmod")
_TITLES = frozenset({"general", "major", "private", "chief", "executive", "official", "west"})
_PREFIXES = frozenset({"anti", "co", "e", "ex", "mid", "multi", "non", "pre", "re", "semi", "sub"})
_ADDRESS = re.compile(r"@|^https?:|^www\.|\.(?:com|org|net)$")


def correct(words: list[Word]) -> None:
    """Relabel the words in place."""
    for word in words:
        if word.form in ("-", "/") or _is_prefix(word):
            word.pos = word.tag = "X"
        elif word.pos == "PROPN":
            _correct_name(word)
        elif word.pos == "NOUN" or word.tag == "ADD":
            _correct_noun(word)
        elif word.tag == "VBN":
            _correct_participle(word)
        elif word.pos == "ADJ":
            _correct_adjective(word)
        elif word.form in ("'s", "'d"):
            _correct_clitic(word)
        elif word.dep == "advmod" and word.form in ("in", "on") and word.after.pos == "PUNCT":
            _correct_stranded(word)


def _is_prefix(word: Word) -> bool:
    """spaCy cuts *non-smoker* in three, and gives each part the whole word's label."""
    return word.form in _PREFIXES and word.after.form == "-" and word.after.start == word.end


def _correct_name(word: Word) -> None:
    if not any(map(str.isalpha, word.text)):
        word.pos = word.tag = "X"
    elif _is_adjective_in_name(word):
        word.pos, word.tag, word.dep = "ADJ", "JJ", "amod"
    elif _is_common_noun(word):
        word.pos, word.lemma = "NOUN", _singular(word.form)


def _is_adjective_in_name(word: Word) -> bool:
    """*National* in *the National Museum*, but not *Frank* in *Frank Smith*."""
    if word.dep not in _MODIFIERS or word.head.start < word.start:
        return False
    before_name = word.head.pos == "PROPN" and not _is_ordinary(word.head)
    if before_name and word.form in WORDNET["sometimes_names"] and not word.head.child("det"):
        return False
    return word.form in WORDNET["mostly_adjectives"] and word.form not in _TITLES


def _is_common_noun(word: Word) -> bool:
    """Say whether a supposed name is an ordinary noun that merely has a capital, or none."""
    if word.form in WORDNET["only_names"]:
        return False
    if word.text.islower():
        return word.form in NOUN_CLASS
    head = word
    while head.dep == "compound" and head.head.pos == "PROPN":
        head = head.head
    run = [head, *(child for child in head.children if child.dep == "compound"), word]
    if not all(_is_ordinary(part) for part in run):
        return False
    determiner = head.child("det", "poss")
    if determiner and (determiner.form in ("a", "an") or determiner.tag == "PRP$"):
        return True
    return head is word and word.opens_sentence and word.form != _singular(word.form)


def _is_ordinary(word: Word) -> bool:
    return _singular(word.form) in NOUN_CLASS and word.form not in WORDNET["sometimes_names"]


def _singular(form: str) -> str:
    return form[:-1] if form[-1] == "s" and form[:-1] in NOUN_CLASS else form


def _correct_noun(word: Word) -> None:
    if word.text[0].isupper():
        unknown = word.lemma.lower() not in NOUN_CLASS and not word.text.isupper()
        named = unknown and not word.opens_sentence
        if named or (
            word.form in WORDNET["only_names"] and word.text.istitle() and len(word.form) > 3
        ):
            word.pos = "PROPN"
    elif word.lemma not in NOUN_CLASS and _ADDRESS.search(word.form):
        word.pos = "PROPN"
    word.lemma = word.lemma.lower()


def _correct_participle(word: Word) -> None:
    """A main verb without an auxiliary is a past tense, where the two forms are alike."""
    finite = word.dep in ("ROOT", "relcl") and word.form.endswith("ed")
    if finite and not word.child("aux", "auxpass", "agent", "nsubjpass"):
        word.tag = "VBD"


def _correct_clitic(word: Word) -> None:
    """Decide between *is*, *has* and the genitive, and between *would* and *had*."""
    verb = word.after
    while verb.tag == "RB":
        verb = verb.after
    if word.form == "'d":
        bare = verb.form == verb.lemma and verb.tag != "VBN"
        if verb.pos in ("VERB", "AUX") and not bare:
            word.tag, word.lemma, word.dep = "VBD", "have", "aux"
    elif verb.form in ("been", "got") or (word.dep == "auxpass" and word.head.child("dobj")):
        word.pos, word.tag, word.lemma, word.dep = "AUX", "VBZ", "have", "aux"
    elif word.tag == "POS" and verb.tag == "VBG" and verb.dep == "ROOT":
        word.pos, word.tag, word.lemma = "AUX", "VBZ", "be"


def _correct_stranded(word: Word) -> None:
    """The *in* of *the house that she lives in* is a preposition; of *a man who came in*, not."""
    subject = word.head.child("nsubj")
    if word.head.dep == "relcl" and subject and not subject.tag.startswith("W"):
        word.pos, word.tag, word.dep = "ADP", "IN", "prep"


def _correct_adjective(word: Word) -> None:
    """An adjective before its noun modifies it, whatever the parser calls the relation."""
    if word.dep in ("compound", "nmod", "nummod") and word.head.pos in _NOUNS:
        word.dep = "amod"
