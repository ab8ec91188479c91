"""Which gaps of a revised passage are still the ones that were calibrated."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import replace

import pandas as pd
from rapidfuzz.distance import Levenshtein

from ctestlab.calibration.model import Bank
from ctestlab.study import Study
from features.cleaning import gapping
from features.passages import Passage, normalise_answer

_LEAST_LIKENESS = 0.8  # the share of words that a revision leaves; below it, the passage is new
_REACH = 2  # words on each side of a gap whose change makes it another gap


def keys(passage: Passage) -> list[frozenset[str]]:
    """Return the endings that each gap accepts."""
    return [frozenset(map(normalise_answer, gap.endings)) for gap in passage.gaps]


def same_gaps(first: Passage, second: Passage) -> bool:
    """Say whether two passages differ in nothing but typography and further accepted endings."""
    return first == second or gapping(first) == gapping(second)


def kept_gaps(new: Passage, old: Passage) -> dict[int, int]:
    """Map the number of each unchanged gap of ``new`` to its number in ``old``.

    A gap is unchanged if it has the same prefix and key, and the intact words next to it are the
    same. So resizing, moving or removing one gap leaves all the others.
    """
    new_keys, old_keys = keys(new), keys(old)
    numbers = range(1, len(new.gaps) + 1)
    pairs = zip(numbers, numbers, strict=True) if same_gaps(new, old) else _aligned(new, old)
    return {number: was for number, was in pairs if new_keys[number - 1] == old_keys[was - 1]}


def _aligned(new: Passage, old: Passage) -> list[tuple[int, int]]:
    now, before = _tokens(new), _tokens(old)
    if Levenshtein.normalized_similarity(now, before) < _LEAST_LIKENESS:
        return []
    places, disturbed = dict[int, int](), set[int]()
    for edit in Levenshtein.opcodes(now, before):
        here, there = range(edit.src_start, edit.src_end), range(edit.dest_start, edit.dest_end)
        edited = [*(now[at] for at in here), *(before[at] for at in there)]
        if edit.tag == "equal":
            places.update(zip(here, there, strict=True))
        elif all(isinstance(word, str) for word in edited):
            disturbed.update(range(here.start - _REACH, here.stop + _REACH))
    numbers, old_numbers = _gap_numbers(now), _gap_numbers(before)
    kept = sorted(numbers.keys() & places.keys() - disturbed)
    return [(numbers[at], old_numbers[places[at]]) for at in kept]


def revised(calibration: Bank, passages: Mapping[str, Passage]) -> Bank:
    """Put these versions in the place of the calibration's passages with the same ids.

    Their unchanged gaps keep their values, under their new numbers, and the others have none.
    """
    saved, gaps = calibration.passages, calibration.gap_table
    changed = {id_: new for id_, new in passages.items() if id_ in saved and new != saved[id_]}
    if not changed:
        return calibration
    renumbered = {
        (id_, was): (id_, number)
        for id_, new in changed.items()
        for number, was in kept_gaps(new, saved[id_]).items()
    }
    gaps = gaps[~gaps.index.isin(changed, level="passage_id") | gaps.index.isin(renumbered)]
    index = [renumbered.get(place, place) for place in gaps.index]
    gaps = gaps.set_axis(pd.MultiIndex.from_tuples(index, names=gaps.index.names))
    return replace(calibration, passages={**saved, **changed}, gap_table=gaps)


def with_texts(study: Study, calibration: Bank | None) -> Study:
    """Lend a study without texts those that the calibration has under the same ids."""
    if study.passages or calibration is None:
        return study
    saved, ids = calibration.passages, study.passage_info.index
    return replace(study, passages={id_: saved[id_] for id_ in ids if id_ in saved})


def _tokens(passage: Passage) -> list[Hashable]:
    """Return the intact words and marks as text, and each gap as its prefix and word."""
    tokens: list[Hashable] = []
    for stretch, gap in zip(passage.stretches(), [*passage.gaps, None], strict=True):
        tokens += re.findall(r"\w+|\S", normalise_answer(stretch))
        tokens += [(normalise_answer(gap.prefix), normalise_answer(gap.word))] if gap else []
    return tokens


def _gap_numbers(tokens: list[Hashable]) -> dict[int, int]:
    places = [place for place, token in enumerate(tokens) if not isinstance(token, str)]
    return {place: number for number, place in enumerate(places, start=1)}
