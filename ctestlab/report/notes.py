"""What the author and the markers of a test are told, on the screen and in its key."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from ctestlab.authoring.ctests import CTest, booklet_means, by_booklet
from ctestlab.authoring.order import TOLERANCE, Order
from ctestlab.calibration.model import Bank
from ctestlab.placement import assembly, band_table
from ctestlab.placement.forms import Assembly
from ctestlab.report.booklet import Booklet, must_fill_blanks
from ctestlab.study.findings import listed
from features.keys import Note, spelling_notes
from features.passages import Passage

_WORDS = tomllib.loads((Path(__file__).parent / "templates/paper/key.toml").read_text("utf-8"))
_CLEARLY_HARDER = 0.5  # logits, about half a level


def say(language: str, sentence: str, **values: object) -> str:
    """Fill in a sentence of ``key.toml``, in English unless the language has its own."""
    return _WORDS.get(language, _WORDS["en"])[sentence].format(**values)


def sentences(notes: Iterable[Note], passage: Passage, language: str) -> list[str]:
    """Give each kind of note a sentence that lists its gaps."""
    words, named = _WORDS.get(language, _WORDS["en"]), dict[str, list[str]]()
    for kind, number, other, usage in notes:
        gap = passage.gaps[number - 1]
        other += f" ({words['usages'].get(usage, usage)})" if usage else ""
        values = {"gap": f"{gap.prefix}[{gap.endings[0]}]", "word": gap.word, "number": number}
        item = say(language, "other_word" if other else "gap", other=other, **values)
        named.setdefault(words["notes"][kind], []).append(item)
    colon = "\u00a0:" if language == "fr" else ":"
    return [f"{opening}{colon} {', '.join(items)}." for opening, items in named.items()]


def authors_notes(test: CTest) -> list[str]:
    """Say in English all that should be checked in a test, as if it were printed alone."""
    exact = must_fill_blanks([test.passage], test.order.shows_length)
    spellings = spelling_notes(test.passage, test.order.language, exact)
    return [*_missed(test, "en"), *sentences([*test.notes, *spellings], test.passage, "en")]


def booklets_of_tests(tests: Mapping[str, CTest]) -> list[Booklet]:
    """Prepare tests for print. The key adds other spellings, by its whole booklet's rule."""
    order, booklets = next(iter(tests.values())).order, []
    language, means = order.language.code, booklet_means(tests)
    for number, own in by_booklet(tests).items():
        passages = {id_: test.passage for id_, test in own.items()}
        rates = {id_: test.gaps["error_rate"].to_numpy() for id_, test in own.items()}
        notes = {
            id_: [*_missed(test, language), *sentences(test.notes, test.passage, language)]
            for id_, test in own.items()
        }
        remark = whose_rates(order, language)
        if order.has_rates:
            remark = f"{say(language, 'expect', rate=means[number])} {remark}"
        booklets.append(
            _booklet(passages, number, rates if order.has_rates else {}, notes, remark, order.bank)
        )
    return booklets


def booklets_of_forms(forms: Assembly) -> list[Booklet]:
    """Prepare forms for print, with each one's raw scores and bands at the top of its key."""
    language, known, booklets = forms.bank.language.code, forms.bank.gap_table["error_rate"], []
    for number, ids in forms.table.groupby("form")["passage_id"]:
        passages = {id_: forms.passages[id_] for id_ in ids}
        rates = {
            id_: np.array([known.get((id_, n + 1), np.nan) for n in range(len(passage.gaps))])
            for id_, passage in passages.items()
        }
        scores = forms.scores[forms.scores["form"] == number]
        remark = [
            say(language, "for_calibration"),
            say(language, "raw_score", most=len(scores) - 1),
        ]
        if any(np.isnan(own).any() for own in rates.values()):
            remark.append(say(language, "not_all_count"))
        bands = pd.DataFrame() if forms.cuts is None else band_table(scores, forms.cuts)
        for band in bands.to_dict("records"):
            remark.append(
                say(language, "band_with_doubt" if band["borderline"] else "band", **band)
            )
        number = number if forms.table["form"].max() > 1 else None
        booklets.append(_booklet(passages, number, rates, {}, " ".join(remark), forms.bank))
    return booklets


def whose_rates(order: Order, language: str = "en") -> str:
    """Say for whom the rates hold, or that there are none."""
    if not order.has_rates:
        return say(language, "no_model", name=order.language.name)
    if not order.bank.is_pretrained:
        return say(
            language, "for_others" if order.ability else "for_calibration", ability=order.ability
        )
    said = ["for_level" if isinstance(order.ability, str) else "for_logits"]
    first = order.bank.conditions.first_language
    said += ["first_language"] * (first not in (None, order.language.code))
    said += ["rough"] * (order.language.code != "en")
    return " ".join(say(language, name, ability=order.ability, code=first) for name in said)


def tests_summary(tests: Mapping[str, CTest]) -> Iterator[str]:
    """Yield what holds for the tests together, after each one's own notes."""
    order, means = next(iter(tests.values())).order, booklet_means(tests)
    if kept := [repr(id_) for id_, test in tests.items() if test.kept]:
        yield f"The gaps that were marked in {listed(kept)} were kept."
    if any(not note.word for test in tests.values() for note in test.notes):
        yield "To keep a word whole, give --forbid WORD, or move the brackets by hand."
    for number, own in by_booklet(tests).items():
        if number:
            yield f"Booklet {number} has an error rate of {means[number]:.3f}."
            yield from _falls(own, order)
    if len(means) > 1 and np.ptp(list(means.values())) > TOLERANCE:
        yield "To bring the booklets closer, give more candidates or a --target."
    if len(means) > 1 and not order.piloted_as({id_: t.passage for id_, t in tests.items()}):
        yield (
            "The booklets were compared by prediction only. Pilot their passages, then choose "
            "again with --calibration."
        )
    yield whose_rates(order)
    if not order.has_rates:
        yield "If the language was misjudged, give --language."
    else:
        yield say("en", "sees" if order.shows_length else "does_not_see")


def forms_summary(forms: Assembly) -> Iterator[str]:
    """Yield each form's passages and least error, and how parallel the forms are."""
    least = forms.scores.groupby("form")["se"].min()
    for number, ids in forms.table.groupby("form")["passage_id"]:
        yield f"Form {number}: {', '.join(ids)}. Standard error from {least[number]:.2f} logits."
    if len(least) > 1:
        apart = f"{forms.difference:.2f} points in 100"
        yield f"By the calibration, their expected scores differ by at most {apart}."
    if forms.difference >= assembly.TOLERANCE:
        yield "So use each form's own score table, or calibrate more passages."


def _booklet(
    passages: dict[str, Passage],
    number: int | None,
    rates: dict[str, np.ndarray],
    notes: dict[str, list[str]],
    remark: str,
    bank: Bank,
) -> Booklet:
    """A gap without a rate is not in the calibration, and so counts in no score."""
    language = bank.language.code
    unscored = {id_: (np.flatnonzero(np.isnan(own)) + 1).tolist() for id_, own in rates.items()}
    for id_, numbers in unscored.items():
        said = sentences([Note("dropped", number) for number in numbers], passages[id_], language)
        tried_out = len(numbers) == len(passages[id_].gaps)
        notes[id_] = [*([say(language, "tried_out")] if tried_out else said), *notes.get(id_, [])]
    shown = {
        id_: own.tolist()
        for id_, own in rates.items()
        if not (unscored[id_] or id_ in bank.by_totals)
    }
    return Booklet(passages, number, shown, notes, remark, unscored)


def _missed(test: CTest, language: str) -> list[str]:
    if not (test.order.target and test.missed):
        return []
    low, high = test.reach or (np.nan, np.nan)
    reason = "in_between" if low < test.order.target < high else "out_of_reach"
    return [
        say(
            language,
            reason if test.reach else "missed",
            target=test.order.target,
            low=low,
            high=high,
        )
    ]


def _falls(booklet: Mapping[str, CTest], order: Order) -> Iterator[str]:
    if falls := [
        f"{first!r} comes before {second!r}"
        for first, second in combinations(booklet, 2)
        if booklet[first].difficulty - booklet[second].difficulty > _CLEARLY_HARDER
    ]:
        remedy = "Give more candidates" + ("" if order.target else ", or a --target")
        yield (
            f"In it, {listed(falls)}: the earlier text is harder to read, as `ctestlab predict` "
            f"says, but its gaps are easier. {remedy}, to make both rise."
        )
