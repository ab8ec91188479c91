"""Turn passages into finished tests, each predicted afresh."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from ctestlab.authoring.choices import mean_rate, with_old_key
from ctestlab.authoring.fitness import require_rates, settle, unfit, unmatched
from ctestlab.authoring.notes import KEPT, notes_on
from ctestlab.authoring.order import TOLERANCE, Order
from ctestlab.authoring.prediction import predict_difficulty, predict_gaps
from ctestlab.authoring.search import Search
from ctestlab.authoring.standard import standard_test
from ctestlab.errors import InputError
from features.parallel import progress
from features.passages import Passage, parse_passage


@dataclass(frozen=True, eq=False)
class CTest:
    """A finished test.

    Attributes:
        passage: the text with its gaps and their key.
        gaps: a row a gap, as `predict_gaps` gives them, and ``added``: the whole words that
            joined the key because they fit too, joined by ``|``.
        order: what was asked for, and for which learners, with its length and language filled in.
        reach: if the target was missed, the lowest and highest error rates found for the text.
        booklet: its booklet's number, from 1, if it is in one.
        notes: what its author should know.
        difficulty: in logits on the scale of the order's calibration, if it has one.
    """

    passage: Passage
    gaps: pd.DataFrame = field(repr=False)
    order: Order
    reach: tuple[float, float] | None = None
    booklet: int | None = None
    notes: tuple[str, ...] = ()
    difficulty: float | None = None

    @property
    def error_rate(self) -> float:
        """The predicted share of wrong answers, from 0 to 1; NaN in a language without a model."""
        return float(self.gaps["error_rate"].mean())


@dataclass(frozen=True)
class Draft:
    """A test whose gaps are chosen. ``added`` has an entry for each gap, or none."""

    passage: Passage
    target: float | None = None
    reach: tuple[float, float] | None = None
    notes: tuple[str, ...] = ()
    added: tuple[str, ...] = ()


def make_ctests(passages: Mapping[str, Passage], order: Order | None = None) -> dict[str, CTest]:
    """Gap each passage as ordered, by default in the standard way.

    The text never changes and its first sentence stays whole. If a target is out of reach, the
    test is the nearest one found, and has a ``reach``.

    Raises:
        InputError: naming every passage that is too short or in another language than the rest,
            and every forced word that no passage can gap.
    """
    order, foreign = settle(order or Order(), passages)
    if order.target is not None:
        require_rates(order, "--target")
    if faults := [*(unfit(passages, order) | foreign).values(), *unmatched(passages, order)]:
        raise InputError(*faults)
    steps = progress(passages.items(), "Writing the tests")
    return finish({id_: draft(passage, order) for id_, passage in steps}, order)


def draft(passage: Passage, order: Order) -> Draft:
    """Choose the gaps of one passage that `unfit` has passed."""
    if order.target is not None:
        return _to_target(Search(passage, order), order.target)
    if passage.gaps and order.keeps_gaps:
        return Draft(passage, notes=(KEPT,))
    standard = standard_test(passage.text, order)
    return Draft(replace(standard, gaps=tuple(with_old_key(g, passage) for g in standard.gaps)))


def finish(drafts: Mapping[str, Draft], order: Order) -> dict[str, CTest]:
    """Predict the drafts just as they will be read back, and write their notes."""
    passages = {id_: parse_passage(own.passage.marked()) for id_, own in drafts.items()}
    if not passages:
        return {}
    tables = dict(iter(predict_gaps(passages, order).groupby("passage_id")))
    on_scale = predict_difficulty(passages, order).tolist() if order.calibration else None
    tests = {}
    for place, (id_, own) in enumerate(drafts.items()):
        gaps = tables[id_].drop(columns="passage_id").reset_index(drop=True)
        gaps["added"] = list(own.added) or ""
        missed = _missed(own, gaps["error_rate"].mean())
        tests[id_] = CTest(
            passages[id_],
            gaps,
            replace(order, target=own.target),
            reach=own.reach if missed else None,
            notes=(*missed, *own.notes, *notes_on(passages[id_], gaps, order)),
            difficulty=on_scale[place] if on_scale else None,
        )
    return tests


def _to_target(search: Search, target: float) -> Draft:
    chosen, reach = search.nearest(target), None
    if abs(mean_rate(chosen) - target) > TOLERANCE:
        found = [chosen, search.nearest(0), search.nearest(1)]
        chosen = min(found, key=lambda gaps: round(abs(mean_rate(gaps) - target), 3))
        reach = min(map(mean_rate, found)), max(map(mean_rate, found))
    names = [choice.gap.word for choice in chosen if choice.word.is_name]
    return Draft(
        Passage(search.passage.text, tuple(choice.gap for choice in chosen)),
        target,
        reach,
        notes=(f"Names are gapped: {', '.join(names)}.",) if names else (),
        added=tuple("|".join(choice.added) for choice in chosen),
    )


def _missed(own: Draft, rate: float) -> list[str]:
    if own.target is None or abs(rate - own.target) <= TOLERANCE:
        return []
    if own.reach is None:
        return [f"The target of {own.target:.2f} was missed. This is the nearest test found."]
    low, high = own.reach
    allowed = f"this text allows {low:.2f} to {high:.2f}"
    if low < own.target < high:
        allowed += ", but not every rate between"
    return [f"The target of {own.target:.2f} is out of reach: {allowed}. This is the nearest test."]
