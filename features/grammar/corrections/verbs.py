"""Finite verbs that spaCy misses: *'s* for *is* or *has*, *'d* for *had*, and false nouns."""

from features.grammar.corrections.participles import make_auxiliary
from features.grammar.lexicon import ADJECTIVES, NOUN_CLASS, VERB_CLASS, VERBS
from features.grammar.words import FINITE, Word

_PREDICATES = ("JJ", "JJR", "VBD", "VBG", "VBN")
_OPENS_OBJECT = ("NOUN", "PROPN", "PRON", "DET", "ADJ", "NUM", "SCONJ")
_OPENS_CLAUSE = ("WDT", "WP", "WRB")
# Few plurals ever stand before a noun, as in "the sales report".
_PLURAL_MODIFIERS = frozenset(
    "arms arts awards benefits communications customs drugs earnings games goods jobs materials "  # noqa: SIM905
    "news operations relations resources rights sales savings securities services skills sports "
    "standards studies systems weapons".split()
)


def is_mistaken_for_noun(word: Word) -> bool:
    """Say whether a supposed common noun is a verb in the present tense."""
    return (word.tag == "NNS" and _is_no_plural(word)) or _is_only_verb(word)


def _is_no_plural(word: Word) -> bool:
    """*Sings* in *my mother sings* is no plural, since *sing* is only a verb."""
    only_a_verb = word.lemma in VERB_CLASS and word.lemma not in NOUN_CLASS
    after_noun = word.before.pos in ("NOUN", "PROPN") and word.text.islower()
    return only_a_verb and after_noun and word.dep != "compound" and _lacks_a_verb(word)


def _is_only_verb(word: Word) -> bool:
    """*C-tests measure skill*: a supposed noun agrees with the one before it, has an object, and
    is all that the clause could have for a verb."""
    subject, after = word.before, word.after
    if not (word.text.islower() and word.lemma in VERB_CLASS and subject.pos == "NOUN"):
        return False
    opens_object = after.pos in _OPENS_OBJECT or after.tag in ("VBG", *_OPENS_CLAUSE)
    if word.tag == "NN":
        agrees = subject.tag == "NNS" and subject.form not in _PLURAL_MODIFIERS
        return agrees and (opens_object or after.tag == ".") and _clause_lacks_a_verb(word)
    first = subject
    while first.before.pos in ("NOUN", "ADJ", "X"):
        first = first.before
    agrees = subject.tag == "NN" and first.before.form in ("a", "an", "each", "every", "this")
    return agrees and opens_object and _clause_lacks_a_verb(word)


def make_present_tense(word: Word) -> None:
    word.pos, word.tag = "VERB", "VBZ" if word.tag == "NNS" else "VBP"
    if word.dep in ("compound", "nmod"):
        word.attach(word, "ROOT")
    if word.before.dep == "compound":
        word.before.dep = "nsubj"


def _clause_lacks_a_verb(word: Word) -> bool:
    """Look back to the clause's start, and on to the full stop or a clause in the object."""
    first = last = word
    while first.before.tag not in (".", "", *FINITE) and first.before.dep != "mark":
        first = first.before
        if first.pos == "ADP":  # the noun is a preposition's object, and no subject
            return False
    if word.after.tag in _OPENS_CLAUSE or word.after.dep == "mark":
        return first.before.tag not in FINITE and word.dep == "ROOT"
    while last.tag not in (".", "", *FINITE):
        last = last.after
    return first.before.tag not in FINITE and last.tag == "."


def correct_clitic(word: Word) -> None:
    """Decide between *is*, *has* and the genitive, and between *would* and *had*."""
    verb = word.after
    while verb.tag == "RB":
        verb = verb.after
    if word.form == "'d":
        bare = verb.form == verb.lemma and verb.tag != "VBN"
        if verb.pos in ("VERB", "AUX") and not bare:
            word.tag, word.lemma, word.dep = "VBD", "have", "aux"
        return
    mistaken = word.tag == "POS" and _is_no_genitive(word, verb)
    if word.tag == "POS" and not mistaken:
        return
    participle = (verb.tag in ("VBN", "VBD") or verb.form in VERBS["never_passive"]) and (
        mistaken or word.head is verb
    )
    if verb.form in ("been", "got") or (participle and _is_active(verb)):
        if mistaken:
            make_auxiliary(word, verb, "aux")
        word.pos, word.tag, word.lemma, word.dep = "AUX", "VBZ", "have", "aux"
        verb.pos, verb.tag = "AUX" if verb.form == "been" else "VERB", "VBN"
    elif mistaken:
        word.pos, word.tag, word.lemma = "AUX", "VBZ", "be"
        _make_predicate(verb, word)


def _is_active(participle: Word) -> bool:
    return bool(participle.child("dobj")) or participle.form in VERBS["never_passive"]


def _is_no_genitive(clitic: Word, following: Word) -> bool:
    """A genitive has a noun after it, as in *John's tired horse*, or stands for one."""
    if following.lemma in ("be", "do") and following.tag in FINITE:  # but Margaret's does
        return False
    if clitic.dep in ("aux", "auxpass") or following.form == "been":
        return True
    end = following
    while end.tag in _PREDICATES or end.tag == "RB":
        end = end.after
    if end.pos in ("NOUN", "PROPN", "NUM") or end.form in ("-", '"'):
        return end is following and _is_lone_predicate(end) and _lacks_a_verb(clitic)
    owner = clitic.before
    phrase = owner.head if owner.dep == "poss" else owner
    if phrase.dep in ("pobj", "dobj", "attr") or end.tag in (*FINITE, "CC", "JJS", ","):
        return False  # one of the world's poor; the world's poor are many
    if end is not following or clitic.after.form == "not":
        return True
    is_last = clitic.after.pos in ("PUNCT", "")
    return not is_last and _lacks_a_verb(clitic)


def _lacks_a_verb(word: Word) -> bool:
    """Say whether the word stands in a sentence, and not a heading, that has no finite verb."""
    while word.before.tag not in (".", ""):
        word = word.before
    while word.tag not in (".", "", *FINITE):
        word = word.after
    return word.tag == "."


def _is_lone_predicate(word: Word) -> bool:
    """*The dog's barking.* The parser has made a noun of the sentence's last word."""
    return word.after.tag == "." and (word.text.endswith("ing") or word.text in ADJECTIVES)


def _make_predicate(word: Word, be: Word) -> None:
    if word.tag == "VBG" or (word.pos == "NOUN" and word.form.endswith("ing")):
        word.pos, word.tag = "VERB", "VBG"
        make_auxiliary(be, word, "aux")
    elif word.tag in ("VBN", "VBD"):
        word.tag = "VBN"
        make_auxiliary(be, word, "auxpass")
    else:
        be.dep = "ROOT"
        if word.pos in ("ADJ", "NOUN"):
            word.pos, word.tag, word.dep = "ADJ", "JJR" if word.tag == "JJR" else "JJ", "acomp"
