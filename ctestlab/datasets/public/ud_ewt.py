"""The gold parses of the Universal Dependencies English Web Treebank (CC BY-SA 4.0)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ctestlab.datasets.registry import Dataset
from ctestlab.errors import InputError

if TYPE_CHECKING:
    import conllu


@dataclass(frozen=True)
class GoldSentence:
    """A sentence and its words, as `conllu` reads them.

    ``half`` is ``development`` or ``held out``. Documents alternate between the two, and the
    rules were written while looking at the development half only.
    """

    text: str
    words: list["conllu.Token"]
    document: int
    half: str

    @property
    def well_formed(self) -> bool:
        """Ten words or more, from a capital letter to a full stop, question or exclamation mark."""
        length = sum(word["upos"] != "PUNCT" for word in self.words)
        return length >= 10 and self.text[0].isupper() and self.text[-1] in ".?!"


def load_treebank() -> list[GoldSentence]:
    """Return the 2,001 sentences of the treebank's development file."""
    try:
        import conllu
    except ImportError as error:
        raise InputError(
            'Reading the treebank needs the package conllu: pip install "ctestlab[treebank]".'
        ) from error
    annotated = DATASET.file("en_ewt-ud-dev.conllu").read_text(encoding="utf-8")
    sentences, document = [], 0
    for sentence in conllu.parse(annotated):
        document += "newdoc id" in sentence.metadata
        words = [word for word in sentence if isinstance(word["id"], int)]
        half = "development" if document % 2 else "held out"
        sentences.append(GoldSentence(sentence.metadata["text"], words, document, half))
    return sentences


DATASET = Dataset(
    name="ud-ewt",
    title="English Web Treebank",
    contents="2,001 web sentences with their grammar marked",
    credit="Universal Dependencies; © Stanford University",
    licence="annotations CC BY-SA 4.0; the texts belong to their authors",
    people="none",
    repository="UniversalDependencies/UD_English-EWT",
    commit="15d613d8447b3478787d4c278730a1e48a945efb",
    folder="",
    files={
        "en_ewt-ud-dev.conllu": (
            "531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6"
        ),
    },
    load=load_treebank,
)
