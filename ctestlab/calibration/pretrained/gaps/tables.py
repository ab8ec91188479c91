"""What the gap model learns from: a study's gaps, and single words with their error rates."""

from collections import Counter

import pandas as pd

from ctestlab.calibration.pretrained.gaps.design import text_measures
from ctestlab.study import Study
from features.gaps.model.word import Word, word_measures
from features.gaps.slot import Slot
from features.passages import normalise_answer

_CONTEXTS_ALIKE = 0.4  # the correlation of a word's error rates in two passages


def gap_table(
    study: Study, first_language: str = "de", length: str = "shown", model: str | None = None
) -> pd.DataFrame:
    """Return a row for each answered gap, indexed by ``passage_id`` and ``gap``.

    Beside its measures, a gap has its ``word``, ``people``, ``error_rate``, a count of the
    ``wrong`` words typed, and three labels: the ``study``, the ``text``, and the ``place``, which
    is one word of a text in all its gappings. ``model`` names another masked language model than
    the language's own.
    """
    errors = study.gap_errors().set_index(["passage_id", "gap"])
    passages = {id_: study.passages[id_] for id_ in errors.index.unique("passage_id")}
    measures = text_measures(passages, first_language, length, study.language.code, model)
    table = errors.join(measures)
    slots = [rivals.slot for rivals in table["rivals"]]
    info = study.passage_info.loc[table.index.get_level_values("passage_id")]
    names = info["study"].tolist() if "study" in info else [study.name] * len(info)
    texts = [f"{name}, {text}" for name, text in zip(names, info["source_id"], strict=True)]
    typed = study.answers[~study.answers["correct"]].dropna(subset="answer")
    given = typed.groupby(["passage_id", "gap"], observed=True)["answer"].agg(list).to_dict()
    return table.assign(
        study=names,
        text=texts,
        place=[f"{text}, {slot.start}" for text, slot in zip(texts, slots, strict=True)],
        wrong=[_words(given.get(key, []), s) for key, s in zip(table.index, slots, strict=True)],
    )


def _words(answers: list[str], slot: Slot) -> Counter[str]:
    """Count typed answers as whole words in lower case. Blanks do not count."""
    words: Counter[str] = Counter()
    for given in filter(None, map(normalise_answer, answers)):
        # After one letter, as in a[nd], a whole word cannot be told from an ending.
        is_whole = 1 < len(slot.prefix) < len(given) and given.startswith(slot.prefix)
        words[given if is_whole else slot.prefix + given] += 1
    return words


def word_table(errors: pd.DataFrame) -> pd.DataFrame:
    """Measure the words of the ``word-errors`` data, as gapped by half with the length hidden.

    Each band of proficiency counts as a ``study``, and each word as a ``place``.
    """
    words = errors["word"].str.lower().str.replace("’", "'")
    errors = errors.assign(word=words)[words.str.fullmatch(r"[a-z]{2,}('s)?")]
    halves = [(word, word[: sum(map(str.isalpha, word)) // 2]) for word in errors["word"]]
    table = pd.DataFrame(
        [word_measures(Word(*half, "hidden", "de")) for half in halves], errors.index
    )
    # A common word was gapped in many passages, so its rate owes less to any one context.
    passages = 1 + 10 ** (1 - table["rarity"])
    return table.assign(
        study="band " + errors["band"].astype(str),
        place=errors["word"],
        error_rate=errors["error_rate"],
        weight=passages / (1 + _CONTEXTS_ALIKE * (passages - 1)),
    ).reset_index(drop=True)
