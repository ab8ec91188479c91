"""Paragraph difficulty: can a learner follow the text at all? (Section 4.4)

Each measure is taken twice: on the whole passage and on the gap's sentence.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

from features.gaps import spelling
from features.gaps.paper.catalogue import Dimension
from features.gaps.paper.solution import PHRASE_HEADS, WORD_CLASSES

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

PARAGRAPH = Dimension("paragraph")
_SUBORDINATE = ("advcl", "ccomp", "relcl", "acl", "csubj")


def _words(span: Span) -> list[Token]:
    return [token for token in span if not (token.is_punct or token.is_space)] or list(span)


def _sentences(span: Span) -> int:
    return max(1, sum(bool(token.is_sent_start) for token in span))


def word_length(span: Span) -> float:
    """Characters a word"""
    return sum(map(len, _words(span))) / len(_words(span))


def words_a_sentence(span: Span) -> float:
    """Words a sentence"""
    return len(_words(span)) / _sentences(span)


def syllables(span: Span) -> float:
    """Syllables a word, Fry's second axis,"""
    words = _words(span)
    return 1 + sum(len(spelling.syllable_breaks(word.lower_)) for word in words) / len(words)


def flesch_kincaid(span: Span) -> float:
    """The Flesch-Kincaid grade"""
    return 0.39 * words_a_sentence(span) + 11.8 * syllables(span) - 15.59


def type_token_ratio(span: Span) -> float:
    """Different words as a share of all words"""
    return len({word.lower_ for word in _words(span)}) / len(_words(span))


def verb_variation(span: Span) -> float:
    """Different verbs as a share of all verbs"""
    verbs = [token.lemma_ for token in span if token.pos_ in ("VERB", "AUX")]
    return len(set(verbs)) / max(1, len(verbs))


def entities(span: Span) -> float:
    """Named entities a sentence"""
    return len(span.ents) / _sentences(span)


def noun_phrases(span: Span) -> float:
    """Noun phrases a sentence"""
    return len(list(span.noun_chunks)) / _sentences(span)


def verb_phrases(span: Span) -> float:
    """Verb phrases a sentence"""
    verbs = (token for token in span if token.pos_ in PHRASE_HEADS["verb"])
    return sum(verb.dep_ not in ("aux", "auxpass", "amod") for verb in verbs) / _sentences(span)


def prepositional_phrases(span: Span) -> float:
    """Prepositional phrases a sentence"""
    return sum(token.dep_ in ("prep", "agent") for token in span) / _sentences(span)


def subordinate_clauses(span: Span) -> float:
    """Subordinate clauses a sentence"""
    return sum(token.dep_ in _SUBORDINATE for token in span) / _sentences(span)


def _add(name: str, meaning: str, measure: Callable[[Span], float]) -> None:
    @lru_cache(maxsize=16)
    def once(doc: Doc, start: int, end: int) -> float:
        return measure(doc[start:end])

    PARAGRAPH.add(
        f"passage_{name}",
        f"{meaning} in the passage.",
        lambda site: once(site.doc, 0, len(site.doc)),
        "spaCy",
        "DKPro Core",
    )
    PARAGRAPH.add(
        f"sentence_{name}",
        f"{meaning} in the gap's sentence.",
        lambda site: once(site.doc, site.sentence.start, site.sentence.end),
        "spaCy",
        "DKPro Core",
    )


def _add_word_class(name: str) -> None:
    def share(span: Span) -> float:
        return sum(word.pos_ in WORD_CLASSES[name] for word in _words(span)) / len(_words(span))

    _add(f"{name}s", f"The share of {name}s among the words", share)


for _measure in (
    word_length,
    words_a_sentence,
    syllables,
    flesch_kincaid,
    type_token_ratio,
    verb_variation,
    entities,
    noun_phrases,
    verb_phrases,
    prepositional_phrases,
    subordinate_clauses,
):
    _add(_measure.__name__, _measure.__doc__ or "", _measure)
for _name in ("pronoun", "noun", "verb", "determiner", "adjective"):
    _add_word_class(_name)
