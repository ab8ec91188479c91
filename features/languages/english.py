"""English."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import regex

from features.languages.general import Language, Variant, dictionary, word_set

# British and American pairs that english_spellings.txt lacks.
_FURTHER_PAIRS = (
    "cheque/check cheques/checks kerb/curb kerbs/curbs storey/story storeys/stories "
    "practise/practice practises/practices practised/practiced practising/practicing "
    "enquiry/inquiry enquiries/inquiries enquire/inquire enquires/inquires enquired/inquired "
    "skilful/skillful skilfully/skillfully wilful/willful draughts/drafts maths/math mum/mom "
    "mums/moms mummy/mommy speciality/specialty specialities/specialties doughnut/donut "
    "doughnuts/donuts acknowledgement/acknowledgment acknowledgements/acknowledgments "
    "judgements/judgments learnt/learned burnt/burned dreamt/dreamed spelt/spelled "
    "smelt/smelled spilt/spilled spoilt/spoiled leapt/leaped leant/leaned towards/toward "
    "afterwards/afterward"
)
# Britain mostly spells these American words the same way: a story is seldom a storey.
_ONE_WAY = regex.compile("(check|curb|story|storie|draft|ton|griffin|connection|medieval|wagon)s?")
_NOT_STANDARD = regex.compile(r"(mini)?buss|gasses|gag(e|ing)|cancelat|(dia|mono|epi|pro)logs?$")


class English(Language):
    """British and American English alike."""

    parser = "en_core_web_sm"
    masked_model = "FacebookAI/roberta-base"
    abbreviations = word_set(
        "approx capt cf dr e.g esp excl i.e incl lt messrs mr mrs mt prof sgt viz vs"
    )
    closing_abbreviations = word_set("assoc ave corp dept esq etc govt inc misc univ")
    openers = word_set(
        "a about after afterwards all also although an and another any as at because before both "
        "but by during each even every everyone few for from he her here his how however i if in "
        "it its later many meanwhile more most my nobody not now of often on once only other "
        "others our people several she since so some sometimes still such that the their then "
        "there these they this those though thus to today unfortunately usually we what when "
        "where while why with without yet you your"
    )
    labels = word_set(
        "appendix block building category class exit gate generation grade group hepatitis "
        "letter line model option plan platform point room row section size type vitamin zone"
    )
    numbered = word_set("art c ca ch chap est ex fig figs max min no nos op para ref sec tab vol")
    numbers = (
        "two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred|thousand|[mb]illion|"
        "(thir|fou?r|fif|six|seven|eigh|nine)(teen|ty)|twenty"
    )
    whole_words = frozenset(
        {"arc", "ark", "art", "etc", "fed", "fig", "ill", "may", "me", "miss", "no", "ore"}
        | {"Al", "Bart", "ID", "Jan", "Ken", "May", "No", "OK"}
    )

    def is_word(self, word: str) -> bool:
        """Look the word up in an American dictionary, and among the British spellings."""
        known = dictionary(self.code)
        parts = word.lower().replace("’", "'").split("-")
        return all(part in known or part in _spellings() for part in parts)

    def respellings(self, word: str) -> Iterator[Variant]:
        """Respell the last part of *well-organised*, and the first of *neighbour's*."""
        head, stem, tail = regex.fullmatch(r"(.*-|)(.*?)(['’]s?|)", word, regex.S).groups()
        for variant in _spellings().get(stem, []):
            yield Variant(head + variant.word + tail, variant.usage)


@cache
def _spellings() -> dict[str, list[Variant]]:
    lines = Path(__file__).with_name("english_spellings.txt").read_text("utf-8").splitlines()
    listed = " ".join(line for line in lines if not line.startswith("#"))
    spellings: dict[str, list[Variant]] = {}
    for british, american in (pair.split("/") for pair in f"{listed} {_FURTHER_PAIRS}".split()):
        if not _NOT_STANDARD.match(american):
            spellings.setdefault(british, []).append(Variant(american, "American"))
            if not _ONE_WAY.fullmatch(american):
                spellings.setdefault(american, []).append(Variant(british, "British"))
    return spellings
