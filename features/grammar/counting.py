"""From texts to matches, counts and rates."""

import re
from collections.abc import Sequence

import pandas as pd

from features.cleaning import clean_text
from features.grammar import adverbs, clauses, noun_phrases, verbs
from features.grammar.reading import read_words
from features.grammar.words import Feature

MEASURES = {
    "word_count": Feature("number of words", None),
    "word_length": Feature("word length", None, 44),
    "tt_ratio": Feature("type/token ratio", None, 43),
}
FEATURES = MEASURES | noun_phrases.FEATURES | verbs.FEATURES | clauses.FEATURES | adverbs.FEATURES
# Features that are an exact sum or difference of others, and so cannot be factored with them.
TOTALS = {
    "nn_all": "common nouns plus proper nouns",
    "nn_other": "all nouns less nominalisations and gerunds",
}
# Features that mostly count the same words as a wider one. Together they make spurious factors.
OVERLAPS = {
    **dict.fromkeys(["nn_animate", "nn_group", "nn_quantity"], "nn_common"),
    **dict.fromkeys(["vb_public", "vb_suasive"], "vb_comm"),
    **dict.fromkeys(["coord_phrase", "coord_clause", "sub_other"], "conj_all"),
    "vb_private": "vb_mental",
    "vb_copula": "jj_pred",
    "th_vb": "th_stance_all",
}

_RULES = {name: feature.rule for name, feature in FEATURES.items() if feature.rule}
_WORD = re.compile(r"[^\W_]+(?:(?:['’‘.-]|(?<=\d)[,:](?=\d))[^\W_]+)*")
_JOINERS = re.compile(r"['’‘ʼ.,:-]")
_ACCENT_FOR_APOSTROPHE = re.compile(r"(?<=\w)[`´′](?=\w)")
_TYPE_TOKEN_WORDS = 100


def tidy(text: str) -> str:
    """Return the text as the rules read it: after `clean_text`, on one line, with single spaces."""
    return " ".join(_ACCENT_FOR_APOSTROPHE.sub("'", clean_text(text).text).split())


def count_features(texts: Sequence[str], parser: str = "sm") -> pd.DataFrame:
    """Return a row for each intact text and a column for each of `FEATURES`, with its count.

    ``word_length`` is in letters and ``tt_ratio`` is the share of different words among the
    first 100. Both are NaN for a text without words. ``parser`` is one of `PARSERS`.
    """
    tidied = [tidy(text) for text in texts]
    rows = [
        [*_measures(text), *[len(list(rule(words))) for rule in _RULES.values()]]
        for text, words in zip(tidied, read_words(tidied, parser), strict=True)
    ]
    return pd.DataFrame(rows, columns=list(FEATURES))


def as_rates(counts: pd.DataFrame) -> pd.DataFrame:
    """Turn counts into rates per 1,000 words. The three measures stay as they are."""
    rates = counts[list(_RULES)].mul(1000).div(counts["word_count"].where(lambda n: n > 0), axis=0)
    return counts[list(MEASURES)].join(rates)


def find_features(text: str, parser: str = "sm") -> dict[str, list[tuple[int, int]]]:
    """Return what each rule matched, in reading order, as offsets into ``tidy(text)``."""
    words = next(read_words([tidy(text)], parser))
    return {
        name: sorted((match.start, match.end) for match in rule(words))
        for name, rule in _RULES.items()
    }


def concordance(
    texts: Sequence[str], features: str | Sequence[str], width: int = 40, parser: str = "sm"
) -> pd.DataFrame:
    """Return a row for each match of one feature or several, in reading order.

    Its columns are ``text`` (a position in ``texts``), ``feature``, ``left``, ``match`` and
    ``right``, with up to ``width`` characters on each side, and the match's ``start`` and ``end``
    in ``tidy(text)``.
    """
    names = [features] if isinstance(features, str) else features
    tidied, rows = [tidy(text) for text in texts], []
    for position, (text, words) in enumerate(zip(tidied, read_words(tidied, parser), strict=True)):
        found = [(match.start, match.end, name) for name in names for match in _RULES[name](words)]
        for start, end, name in sorted(found):
            left, right = text[max(0, start - width) : start], text[end : end + width]
            rows.append((position, name, left, text[start:end], right, start, end))
    return pd.DataFrame(rows, columns=["text", "feature", "left", "match", "right", "start", "end"])


def _measures(text: str) -> tuple[int, float, float]:
    """Measure words as a reader counts them: *don't*, *well-known* and *3.5* are one each."""
    words = _WORD.findall(text.lower())
    if not words:
        return 0, float("nan"), float("nan")
    letters, opening = _JOINERS.sub("", "".join(words)), words[:_TYPE_TOKEN_WORDS]
    return len(words), len(letters) / len(words), len(set(opening)) / len(opening)
