"""What the user decides about a calibration, and what may not contradict an earlier one."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import pandas as pd
from wordfreq import available_languages

from ctestlab.calibration.model import Bank, Conditions
from ctestlab.errors import InputError
from ctestlab.study.findings import listed
from features.languages import detect_language, get_language
from features.passages import Passage

_TELLING = 12  # words, from which a language can be told
_FIRST_LANGUAGE = (
    r"l1|(first|native).?language|mother.?tongue|(erst|mutter)sprache|langue.?maternelle"
)
_MOST_PEOPLE = 2 / 3


@dataclass(frozen=True)
class Plan:
    """The options of `ctestlab.calibrate`, which explains each.

    Without ``gap_model``, the text gives only the levels. That spares a large bank the gap
    features, which take about half a CPU-second a passage.
    """

    anchor: Bank | None = None
    release: Collection[str] = ()
    equal_groups: bool = False
    text: bool = True
    update: bool = False
    not_reached: str = "missing"
    length: str | None = None
    first_language: str | None = None
    marking: str | None = None
    gap_model: bool = True

    def __post_init__(self) -> None:
        saved, faults = self.anchor.passage_table.index if self.anchor else (), []
        if unknown := [id_ for id_ in self.release if id_ not in saved]:
            faults.append(f"Cannot release {listed(unknown)}: name a passage of the --anchor.")
        if self.update and not self.anchor:
            faults.append("--update needs --anchor, the calibration that is to be updated.")
        if self.not_reached not in ("wrong", "missing"):
            faults.append(f"not_reached is {self.not_reached!r}. Give 'wrong' or 'missing'.")
        if self.length not in (None, "shown", "hidden"):
            faults.append(f"length is {self.length!r}. Give 'shown' or 'hidden'.")
        if self.marking not in (None, "strict", "lenient"):
            faults.append(f"marking is {self.marking!r}. Give 'strict' or 'lenient'.")
        check_first_language(self.first_language)
        if faults:
            raise InputError(*faults)
        if self.anchor:
            check_conditions(self.anchor, None, self.length, self.first_language, self.marking)
            check_informative(self.anchor)

    def conditions(self, language: str | None, spoken: str | None = None) -> Conditions:
        """Fill in what was not given from the anchor, or else from the study.

        ``language`` is that of its passages, and ``spoken`` its people's `shared_first_language`.
        """
        earlier = self.anchor.conditions if self.anchor else Conditions()
        is_bound = self.anchor and self.anchor.gap_weights
        usual = (is_bound and earlier.first_language) or spoken or earlier.first_language
        return Conditions(
            language=language,
            length=self.length or earlier.length or "shown",
            first_language=self.first_language or usual,
            marking=self.marking or earlier.marking,
        )


def check_conditions(
    calibration: Bank,
    language: str | None = None,
    length: str | None = None,
    first_language: str | None = None,
    marking: str | None = None,
) -> None:
    """Refuse conditions that contradict a calibration's. A first language binds only weights."""
    saved = calibration.conditions
    for option, ours, theirs in (
        ("language", saved.language, language and get_language(language).code),
        ("length", saved.length, length),
        ("first-language", calibration.gap_weights and saved.first_language, first_language),
        ("marking", saved.marking, marking),
    ):
        if ours and theirs and ours != theirs:
            raise InputError(
                f"--{option} is {theirs}, but the calibration was made with --{option} {ours} and "
                f"holds only for that. Leave --{option} out, or calibrate a test given in this way."
            )


def check_language(calibration: Bank, passages: Mapping[str, Passage]) -> None:
    """Refuse new passages that are plainly in another language than the calibration's."""
    ours = calibration.language
    known = {passage.text for passage in calibration.passages.values()}
    found = {id_: detect_language(p.text) for id_, p in passages.items() if p.text not in known}
    if strays := [
        f"{id_} ({language.name})"
        for id_, language in found.items()
        if language.code not in (ours.code, "und") and len(passages[id_].text.split()) >= _TELLING
    ]:
        raise InputError(
            f"The calibration's language is {ours.name}, but not that of {listed(strays)}. A scale "
            f"holds for one language: leave those passages out, or give --language {ours.code} if "
            "they were misjudged."
        )


def check_informative(calibration: Bank) -> None:
    """Refuse to measure other people by answers that were all right or all wrong."""
    gaps = calibration.gap_table
    if (rates := set(gaps.loc[gaps["people"] > 0, "error_rate"])) in ({0}, {1}):
        raise InputError(
            f"Every answer in this calibration was {'wrong' if rates == {1} else 'right'}, so it "
            "does not know how hard its gaps are. Check its key, or calibrate more people."
        )


def check_first_language(code: str | None) -> str | None:
    """Return the code, unless there is no word list in which to look for its cognates."""
    if code not in (None, *(known := sorted(available_languages("small")))):
        raise InputError(f"There is no word list for {code!r}. Use one of {', '.join(known)}.")
    return code


def shared_first_language(people: pd.DataFrame) -> str | None:
    """Return the first language of two in three of those who gave one, if it has a word list.

    A cell may hold its code, or its name in that language, English, German or French.
    """
    columns = [name for name in people if re.fullmatch(_FIRST_LANGUAGE, str(name), re.IGNORECASE)]
    if not columns:
        return None
    from babel import Locale

    codes = {"mandarin": "zh", "farsi": "fa", "norwegian": "nb", "no": "nb"}
    for code in available_languages("small"):
        own = Locale.parse("sr" if code == "sh" else code)
        names = (each.languages.get(code, code) for each in (own, *map(Locale, ("en", "de", "fr"))))
        codes |= {name.casefold(): code for name in (code, *names)}
    given = people[columns[0]].dropna().astype(str).str.strip().str.casefold()
    given = given[given != ""].str.replace(r"^(\w\w)[-_]\w+$", r"\1", regex=True)
    counts = given.map(codes).value_counts()
    return counts.index[0] if counts.max() >= _MOST_PEOPLE * len(given) else None
