"""Whether passages can be gapped as ordered. The gap model is not asked."""

from collections.abc import Mapping
from dataclasses import replace

from ctestlab.authoring.order import Order
from ctestlab.authoring.prediction import is_piloted
from ctestlab.authoring.search import check_room
from ctestlab.authoring.standard import standard_test
from ctestlab.errors import InputError
from features.construction import gappable_words
from features.languages import common_language, get_language, group_by_language
from features.passages import Passage


def settle(order: Order, passages: Mapping[str, Passage]) -> tuple[Order, dict[str, str]]:
    """Fill in the length and the language: the calibration's, or else that of most passages.

    Returns:
        The order, and by id a fault for each passage that seems to be in another language.
    """
    texts, calibration = {id_: p.text for id_, p in passages.items()}, order.calibration
    groups = {} if order.language else group_by_language(texts)
    if calibration and not order.language:
        language, whose = calibration.language, "the calibration is"
    else:
        commonest = max(groups, key=lambda each: len(groups[each]), default=None)
        language, whose = common_language(texts, order.language or commonest), "other passages are"
    foreign = {
        id_: f"Passage {id_!r}: It reads as {other.name}, and {whose} in {language.name}. Give "
        f"it a file of its own, or --language {language.code} if it is in {language.name} too."
        for other, ids in groups.items()
        for id_ in ids
        if other != language
    }
    if calibration and not (order.keeps_gaps and is_piloted(passages, order)):
        from ctestlab.calibration.gap_model import with_gap_weights

        calibration = with_gap_weights(calibration)
    length = order.length or "shown"
    return replace(order, length=length, language=language.code, calibration=calibration), foreign


def require_rates(order: Order, option: str) -> None:
    """Raise an `InputError` if a settled order can give no error rates."""
    language = get_language(order.language or "en")
    if not (language.has_models or order.calibration):
        raise InputError(
            f"The passages are in {language.name}, and {option} needs a text model, which only "
            f"English, German and French have. Leave {option} out for standard tests, or give "
            "--language if the language was misjudged."
        )


def unfit(passages: Mapping[str, Passage], order: Order) -> dict[str, str]:
    """Say which passages cannot be gapped as ordered, and why."""
    faults = {}
    for passage_id, passage in passages.items():
        try:
            _check(passage, order)
        except ValueError as error:
            faults[passage_id] = f"Passage {passage_id!r}: {error}"
    return faults


def unmatched(passages: Mapping[str, Passage], order: Order) -> list[str]:
    """Complain of each forced word that no passage can gap."""
    texts = [passage.text for passage in passages.values()] if order.force else []
    words = [word for text in texts for word in gappable_words(text, order.language)]
    found = order.forced_among(words)
    return [
        f"The forced word {word!r} cannot be gapped in any passage. It must stand after the first "
        "sentence and have two letters or more. Check its spelling, or leave it out."
        for word in order.force
        if word not in found
    ]


def _check(passage: Passage, order: Order) -> None:
    if passage.gaps and order.keeps_gaps:
        return
    words = gappable_words(passage.text, order.language)
    if (forced := len(order.forced_among(words))) > order.gap_count:
        raise ValueError(
            f"It has {forced} forced words for {order.gap_count} gaps. "
            "Force fewer words or ask for more gaps."
        )
    if order.target is None:
        standard_test(passage.text, order)
    else:
        check_room(words, order)
