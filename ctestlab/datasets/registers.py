"""Passages to factor, each with the source that it was cut from and its register."""

import re
from collections.abc import Iterable, Iterator

import pandas as pd

from ctestlab.datasets.public import masc, onestop
from ctestlab.datasets.sample_study import sample_passages
from ctestlab.datasets.sources import PUBLIC, SAMPLE, find_source
from ctestlab.datasets.texts import Corpus, cut_to_length
from ctestlab.errors import InputError

# Headers, addresses and stage directions make up much of these, and are no running text.
_NOISY = ("email", "movie-script", "spam", "twitter")
_SHORTEST = 70


def load_registers(study: str, passages: int) -> tuple[Corpus, pd.DataFrame]:
    """Return at most so many texts to factor, and the ``source`` and ``register`` of each.

    The public texts are `register_passages`. Any other passage is its own source, and a user's
    passages are of one register.
    """
    if passages < 1:
        raise InputError(f"passages is {passages}. Ask for one at least.")
    source = find_source(study)
    if source is PUBLIC:
        table = register_passages()
        table = table.loc[table.index.isin(table.sample(frac=1, random_state=0).index[:passages])]
        origin = f"MASC ({masc.DATASET.credit}) and OneStopEnglish, by {onestop.DATASET.credit}"
        return Corpus(table.pop("text"), source.name, origin), table
    corpus = source.corpus(passages)
    table = pd.DataFrame({"source": corpus.texts.index, "register": "all"}, corpus.texts.index)
    if corpus.kind == SAMPLE.name:
        table["register"] = sample_passages().set_index("passage_id")["register"]
    return corpus, table


def register_passages() -> pd.DataFrame:
    """Return ``source``, ``register`` and ``text`` of 70 to 100 words, from MASC and OneStop.

    Each MASC file is cut into passages from start to end. Each OneStopEnglish article gives its
    opening at each of its three levels.
    """
    lines = masc.load_masc().query("register not in @_NOISY")
    rows = [
        (file, register, text)
        for (file, register), sentences in lines.groupby(["file", "register"])["text"]
        for text in _passages(map(_punctuated, sentences) if register == "telephone" else sentences)
    ]
    rows += [
        (article, "graded news", cut_to_length(text))
        for article, text in onestop.load_onestop()[["article", "text"]].to_numpy()
    ]
    table = pd.DataFrame(rows, columns=["source", "register", "text"]).drop_duplicates("text")
    name = table["source"].str.replace(r"^\w+/|\.txt$", "", regex=True)
    return table.set_axis(name + "-" + (name.groupby(name).cumcount() + 1).astype(str))


def _passages(sentences: Iterable[str]) -> Iterator[str]:
    words: list[str] = []
    for sentence in sentences:
        words += sentence.split()
        if len(words) >= _SHORTEST:
            yield cut_to_length(" ".join(words))
            words = []


def _punctuated(turn: str) -> str:
    """Give a turn of a telephone call the capitals and the full stop that the parser expects."""
    turn = re.sub(r"\bi\b", "I", turn)
    return f"{turn[0].upper()}{turn[1:]}."
