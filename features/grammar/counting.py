"""From texts to matches, counts and rates."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import pandas as pd

from features.grammar import adverbs, clauses, noun_phrases, verbs
from features.grammar.corrections import correct
from features.grammar.words import Feature, Text, Word, link_words
from features.parsing import parse_tokens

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
_INVISIBLE = re.compile("[\u00ad\u200b\ufeff]")
_ACCENT_FOR_APOSTROPHE = re.compile(r"(?<=\w)[`´′](?=\w)")
# A book would exhaust the parser's memory, so it is cut at sentence ends, or failing that anywhere.
_PIECE = re.compile(r".{1,10000}$|.{1,10000}[.!?] |.{1,10000}")
_TYPE_TOKEN_WORDS = 100


def tidy(text: str) -> str:
    """Return the text as the rules read it: on one line, with single spaces."""
    visible = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(_ACCENT_FOR_APOSTROPHE.sub("'", visible).split())


def count_features(texts: Sequence[str]) -> pd.DataFrame:
    """Return a row for each intact text and a column for each of `FEATURES`, with its count.

    ``word_length`` is in letters and ``tt_ratio`` is the share of different words among the
    first 100. Both are NaN for a text without words.
    """
    tidied = [tidy(text) for text in texts]
    rows = [
        [*_measures(text), *[len(list(rule(words))) for rule in _RULES.values()]]
        for text, words in zip(tidied, _read(tidied), strict=True)
    ]
    return pd.DataFrame(rows, columns=list(FEATURES))


def as_rates(counts: pd.DataFrame) -> pd.DataFrame:
    """Turn counts into rates per 1,000 words. The three measures stay as they are."""
    rates = counts[list(_RULES)].mul(1000).div(counts["word_count"].where(lambda n: n > 0), axis=0)
    return counts[list(MEASURES)].join(rates)


def find_features(text: str) -> dict[str, list[tuple[int, int]]]:
    """Return what each rule matched, in reading order, as offsets into ``tidy(text)``."""
    words = next(_read([tidy(text)]))
    return {
        name: sorted((match.start, match.end) for match in rule(words))
        for name, rule in _RULES.items()
    }


def concordance(texts: Sequence[str], feature: str, width: int = 40) -> pd.DataFrame:
    """Return a row for each match of one feature.

    Its columns are ``text`` (a position in ``texts``), ``left``, ``match`` and ``right``, with
    up to ``width`` characters on each side.
    """
    tidied, rows = [tidy(text) for text in texts], []
    for position, (text, words) in enumerate(zip(tidied, _read(tidied), strict=True)):
        for start, end in sorted((match.start, match.end) for match in _RULES[feature](words)):
            left, right = text[max(0, start - width) : start], text[end : end + width]
            rows.append((position, left, text[start:end], right))
    return pd.DataFrame(rows, columns=["text", "left", "match", "right"])


def _read(tidied: list[str]) -> Iterator[Text]:
    """Parse the texts, and correct and index their words."""
    pieces = [list(_PIECE.finditer(text)) for text in tidied]
    parses = parse_tokens([piece[0].rstrip() for own in pieces for piece in own])
    for own in pieces:
        words: list[Word] = []
        for piece in own:
            starts, *rest = next(parses)
            words += link_words([[piece.start() + start for start in starts], *rest])
        correct(words)
        yield Text(words)


def _measures(text: str) -> tuple[int, float, float]:
    """Measure words as a reader counts them: *don't*, *well-known* and *3.5* are one each."""
    words = _WORD.findall(text.lower())
    if not words:
        return 0, float("nan"), float("nan")
    letters, opening = _JOINERS.sub("", "".join(words)), words[:_TYPE_TOKEN_WORDS]
    return len(words), len(letters) / len(words), len(set(opening)) / len(opening)
