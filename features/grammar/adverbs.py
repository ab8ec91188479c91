"""Adverbs and adverbials, emphasis and negation."""

from collections.abc import Iterator

from features.grammar.lexicon import ADVERBS
from features.grammar.words import Feature, Match, Phrases, Rule, Text, Word

# These are adverbials whatever they are tagged as.
_ALWAYS_ADVERBIAL = frozenset(
    {"today", "tomorrow", "tonight", "yesterday", "e.g.", "i.e.", "viz.", "maybe"}
)
_PREPOSITIONS = {("instead", "of"), ("result", "of"), ("consequence", "of"), ("addition", "to")}
_EMPHATIC_PHRASES = Phrases(["a_lot", "for_sure", "such_a", "such_an"])
_EMPHATIC_WORDS = frozenset({"just", "really", "more", "most", "so", "real", "do", "does", "did"})
_IN_A_CLASS = frozenset().union(
    *(ADVERBS[name] for name in ("place", "time", "downtoners", "hedges", "amplifiers"))
)


def _adverbials(name: str) -> Rule:
    phrases = Phrases(ADVERBS[name])

    def rule(text: Text) -> Iterator[Match]:
        for first, last in phrases.find(text):
            if _is_adverbial(first, last):
                yield Match(first.start, last.end)

    return rule


def _is_adverbial(first: Word, last: Word) -> bool:
    if first.form in ("kind", "sort"):  # not "a kind of fish"
        return first.pos == "ADV" and first.before.pos != "DET"
    if (last.form, last.after.form) in _PREPOSITIONS or _is_degree(first):
        return False
    if first is not last:
        return True
    return first.pos == "ADV" or (first.form in _ALWAYS_ADVERBIAL and first.after.tag != "POS")


def _is_degree(word: Word) -> bool:
    """*Around ten*, *far more* and *so far* do not say where."""
    if word.form == "around":
        return word.after.tag in ("CD", "$")
    return word.form == "far" and (
        word.after.tag in ("JJR", "RBR") or word.before.form in ("so", "thus", "by", "as")
    )


def _is_emphatic(word: Word) -> bool:
    if word.lemma == "do":  # "I do like it", not "do I?" or "I do not"
        return word.dep == "aux" and word.after is word.head
    if word.form in ("so", "real"):
        return word.dep == "advmod" and word.after is word.head and word.head.pos in ("ADJ", "ADV")
    return word.pos == "ADV"


def emphatics(text: Text) -> Iterator[Match]:
    yield from filter(_is_emphatic, text.spelt(_EMPHATIC_WORDS))
    yield from (Match(first.start, last.end) for first, last in _EMPHATIC_PHRASES.find(text))


def other_adverbs(text: Text) -> Iterator[Word]:
    """Adverbs but emphatics, hedges, amplifiers, downtoners and those of time and place."""
    for word in text.labelled("ADV"):
        if word.form not in _IN_A_CLASS and not (
            word.form in _EMPHATIC_WORDS and _is_emphatic(word)
        ):
            yield word


def discourse_particles(text: Text) -> Iterator[Word]:
    for word in text.spelt(ADVERBS["discourse_particles"]):
        if word.opens_sentence and (word.after.form == "," or word.pos == "INTJ"):
            yield word


def synthetic_negation(text: Text) -> Iterator[Word]:
    """*No* before a noun, *neither* and *nor*; not the answer *no*."""
    return (word for word in text.spelt({"no", "neither", "nor"}) if word.pos != "INTJ")


FEATURES = {
    "adv": Feature("general adverbs", other_adverbs, 42),
    "adv_place": Feature("place adverbs", _adverbials("place"), 4),
    "adv_time": Feature("time adverbs", _adverbials("time"), 5),
    "conj_advl": Feature("linking adverbials", _adverbials("conjuncts"), 45),
    "downtoner": Feature("downtoners", _adverbials("downtoners"), 46),
    "hedge": Feature("hedges", _adverbials("hedges"), 47),
    "amplifier": Feature("amplifiers", _adverbials("amplifiers"), 48),
    "emphatic": Feature("emphatics", emphatics, 49),
    "discourse_particle": Feature("discourse particles", discourse_particles, 50),
    "advl_stance_all": Feature("stance adverbials", _adverbials("stance")),
    "neg_synthetic": Feature("negation with “no”", synthetic_negation, 66),
    "neg_analytic": Feature(
        "negation with “not”", lambda text: text.spelt({"not", "n't", "nt"}), 67
    ),
}
