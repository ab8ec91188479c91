"""All that differs between languages: a module each, and general rules for any other.

Importing this package loads no word list, parser or model.
"""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

import regex

from features.errors import LanguageError
from features.languages.english import English
from features.languages.french import French
from features.languages.general import UNKNOWN, Language, Variant
from features.languages.german import German
from features.languages.wording import Wording

__all__ = [
    "ENGLISH",
    "LANGUAGES",
    "Language",
    "Variant",
    "Wording",
    "common_language",
    "detect_language",
    "get_language",
    "group_by_language",
]

LANGUAGES: dict[str, Language] = {
    language.code: language for language in (English("en"), German("de"), French("fr"))
}
ENGLISH = LANGUAGES["en"]
_TELLING_WORDS = 12  # a shorter text is too easily mistaken to be held against the others
_NAMED = 5
# Among 140 languages, "The cat sat." is as good Romanian as English. Our own are likelier here.
_PRIOR_ODDS = 10
_LATIN_ODDS = 0.1  # or scientific English would pass for it
_ENOUGH_CHARACTERS = 2000
_NAME = regex.compile(
    r"""(?<![\w-]) (?:\w['’])? \p{Lu}[\w'’-]* [,.]?
        (?: (?: [ ](?:de|du|des|la|del|di|van|von|zur|der) )+ (?=[ ]\p{Lu}) )?""",
    regex.VERBOSE,
)
_FEWEST_WITHOUT_NAMES = 3  # words


@cache
def get_language(language: str | Language) -> Language:
    """Return the language with an ISO 639 code such as ``de``, ``de-CH`` or ``es``.

    One that is not in `LANGUAGES` gets the general rules. An unknown code raises a `LanguageError`.
    """
    if isinstance(language, Language):
        return language
    code = language.strip().lower().replace("_", "-").partition("-")[0]
    if code in LANGUAGES:
        return LANGUAGES[code]
    if not Language(code).name:
        raise LanguageError(
            f"{language!r} is no language's code. Give {', '.join(LANGUAGES)} or another "
            "ISO 639 code, such as es."
        )
    return Language(code)


def detect_language(text: str) -> Language:
    """Return the language of an intact text. Its code is ``und`` if the text reads as none."""
    code = likeliest_language(text, tuple(LANGUAGES))
    return LANGUAGES.get(code) or Language(code if Language(code).name else UNKNOWN)


def common_language(texts: Mapping[str, str], language: str | Language | None = None) -> Language:
    """Return the one language of intact texts by passage id, or ``language`` if that is given.

    Raises:
        LanguageError: if the texts are in several languages, with the passages in each.
    """
    if language:
        return get_language(language)
    found = group_by_language(texts)
    if len(found) > 1:
        groups = "; ".join(f"{each.name}: {_some(ids)}" for each, ids in found.items())
        raise LanguageError(
            f"The passages are not all in one language ({groups}). Give each language its own "
            "files, or name the one that they are in with --language."
        )
    return next(iter(found), None) or detect_language(" ".join(texts.values()))


def commonest_language(texts: Mapping[str, str]) -> Language:
    """Return the language that most of the intact texts are in."""
    found = group_by_language(texts)
    return max(found, key=lambda each: len(found[each])) if found else common_language(texts)


def group_by_language(texts: Mapping[str, str]) -> dict[Language, list[str]]:
    """Return the ids of the intact texts in each language, without those too short to tell."""
    found: dict[Language, list[str]] = {}
    for passage_id, text in texts.items():
        if len(text.split()) >= _TELLING_WORDS:
            found.setdefault(detect_language(text), []).append(passage_id)
    return found


def _some(ids: list[str]) -> str:
    more = f" and {len(ids) - _NAMED} more" if len(ids) > _NAMED else ""
    return ", ".join(map(repr, ids[:_NAMED])) + more


@lru_cache(maxsize=4096)
def likeliest_language(text: str, expected: tuple[str, ...]) -> str:
    """Return the code of the language that is likelier than all others together, or `UNKNOWN`."""
    if not any(map(str.isalpha, text)):
        return UNKNOWN
    odds = dict.fromkeys(expected, _PRIOR_ODDS) | {"la": _LATIN_ODDS}
    ranked = _identifier().rank(_without_names(text[:_ENOUGH_CHARACTERS]))
    weights = {code: probability * odds.get(code, 1) for code, probability in ranked}
    best = max(weights, key=weights.__getitem__)
    # zxx is the model's own code for what is no language.
    return best if best != "zxx" and weights[best] > sum(weights.values()) / 2 else UNKNOWN


def _without_names(text: str) -> str:
    """A name says where someone is from, and nothing of the language that tells of them."""
    rest = _NAME.sub(" ", text).split()
    if len(rest) >= _FEWEST_WITHOUT_NAMES:
        return " ".join(rest)
    return text.lower() if text.isupper() else text


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
