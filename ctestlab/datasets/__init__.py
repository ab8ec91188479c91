"""The three kinds of data: the sample, the public data and a user's own study."""

from ctestlab.datasets.sources import find_source
from ctestlab.datasets.texts import Corpus, Labelled
from ctestlab.errors import InputError
from ctestlab.study import Study

__all__ = ["load_corpus", "load_labelled", "load_one_test", "load_studies", "load_study"]


def load_study(study: str, seed: int = 0) -> Study:
    """Load ``"sample"`` (simulated from the seed), ``"public"`` or the study at a path."""
    return find_source(study).study(seed)


def load_studies(study: str, seed: int = 0) -> dict[str, Study]:
    """Load the 2019 and the 2024 study for ``"public"``, and otherwise `load_study`'s one.

    The sample stands in for a study without texts, or without answers to single gaps.
    """
    return find_source(study).studies(seed)


def load_one_test(study: str, seed: int = 0) -> Study:
    """Load few passages with many takers: five of the sample, TAM's C-test, or a path's study."""
    return find_source(study).one_test(seed)


def load_labelled(study: str, seed: int = 0, most: int = 0, share: float = 0.1) -> Labelled:
    """Return the ``texts`` with CEFR ``levels`` that go with the study, some of them ``held_out``.

    The public texts keep their makers' split, with at ``most`` so many for training (0 for all).
    Of other texts, a ``share`` is held out. A study with too few labels gets the sample's.
    """
    return find_source(study).labelled(seed, most, share)


def load_corpus(study: str, passages: int) -> Corpus:
    """Return at most so many different English ``texts`` that go with the study.

    Those of the sample and the public data have a ``difficulty`` that no answers went into.
    """
    if passages < 1:
        raise InputError(f"passages is {passages}. Ask for one at least.")
    return find_source(study).corpus(passages)
