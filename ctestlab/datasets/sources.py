"""What ``sample``, ``public`` or a path stands for. Nothing else tells the three apart."""

import warnings
from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ctestlab.datasets.public.cefr_sp import load_cefr_sp
from ctestlab.datasets.public.clear import load_clear
from ctestlab.datasets.public.lee2019 import load_lee2019
from ctestlab.datasets.public.lee2024 import load_lee2024
from ctestlab.datasets.public.tam_ctest import load_tam_ctest
from ctestlab.datasets.sample_study import load_sample, sample_difficulty, sample_passages
from ctestlab.datasets.texts import Corpus, Labelled, cut_to_length, split_labelled
from ctestlab.study import Study, StudyWarning, read_study

FEWEST_LABELLED_TEXTS = 40


class Source(ABC):
    """The data behind one value of the notebooks' parameter ``study``. Each method reads only
    the files that it needs.

    Attributes:
        name: that value.
        description: what a book built on it says of its data.
        bank_note: who the people are when a bank is simulated on its corpus.
        path: where the study lies, if it is a user's own.
    """

    name: str
    description: str
    bank_note = ""
    path: Path | None = None

    @abstractmethod
    def study(self, seed: int) -> Study:
        """Return passages with people's answers."""

    def studies(self, seed: int) -> dict[str, Study]:
        """Return every study that has answers to single gaps, by a short name."""
        return {"study": self.study(seed)}

    def one_test(self, seed: int) -> Study:
        """Return a study of few passages with many takers each, if there is a choice."""
        return self.study(seed)

    @abstractmethod
    def labelled(self, seed: int, most: int, share: float) -> Labelled:
        """Return texts with levels; see `load_labelled`."""

    @abstractmethod
    def corpus(self, most: int) -> Corpus:
        """Return at most so many different English texts of a C-test's length."""


class Sample(Source):
    """The project's own passages, with model-labelled levels and simulated people."""

    name = "sample"
    description = (
        "This book ran on the sample: passages written for the project, with model-labelled "
        "levels and simulated people. It shows that the code runs and is evidence of nothing."
    )
    bank_note = "Simulated people: the sample."

    def study(self, seed: int) -> Study:
        return load_sample(seed)

    def one_test(self, seed: int) -> Study:
        return load_sample(seed, every=43)

    def labelled(self, seed: int, most: int, share: float) -> Labelled:
        source = "The sample passages, with model-labelled levels."
        return split_labelled(sample_passages(), seed, share, self.name, source)

    def corpus(self, most: int) -> Corpus:
        texts = sample_passages().set_index("passage_id")["text"].head(most)
        truth = sample_difficulty().head(most).rename("simulated truth")
        return Corpus(texts, self.name, "the sample", difficulty=truth)


class Public(Source):
    """Two studies' answers, CEFR-SP's labelled sentences and CLEAR's rated excerpts."""

    name = "public"
    description = (
        "This book ran on the public data: real learners' answers and real graded texts. "
        "Where an experiment simulates people, its tables and figures say so."
    )
    bank_note = (
        "Simulated people on real CLEAR excerpts, whose true difficulty is teachers' "
        "judgement (Crossley and others, 2021)."
    )

    def study(self, seed: int) -> Study:
        return load_lee2019()

    def studies(self, seed: int) -> dict[str, Study]:
        return {"2019 study": load_lee2019(), "2024 study": load_lee2024()}

    def one_test(self, seed: int) -> Study:
        return load_tam_ctest()

    def labelled(self, seed: int, most: int, share: float) -> Labelled:
        table = load_cefr_sp().sample(frac=1, random_state=0)
        test = table["split"] == "test"
        # A few test sentences also stand in the makers' training files.
        training = table[~test & ~table["text"].isin(table.loc[test, "text"])]
        table = pd.concat([training.head(most or len(table)), table[test]])
        return Labelled(
            texts=table["text"].tolist(),
            levels=table[["first", "second"]].to_numpy(),
            held_out=(table["split"] == "test").to_numpy(),
            kind=self.name,
            source="CEFR-SP sentences, each labelled by two English-education professionals "
            "(Arase, Uchida and Kajiwara, 2022).",
        )

    def corpus(self, most: int) -> Corpus:
        table = load_clear().sample(frac=1, random_state=0).head(most).set_index("passage_id")
        origin = "CLEAR excerpts (Crossley and others, 2021), cut to the length of a C-test"
        ratings = -table["easiness"].rename("teachers' ratings")
        return Corpus(table["text"].map(cut_to_length), self.name, origin, difficulty=ratings)


class Own(Source):
    """A user's study. The sample stands in for what it lacks, and says so."""

    path: Path

    def __init__(self, path: str | Path) -> None:
        self.name, self.path = str(path), Path(path)
        self.description = f"This book ran on your own study, “{self.path.name}”."

    def study(self, seed: int = 0) -> Study:
        # A build prints the notes once, before any chapter runs; they are also in `Study.notes`.
        with warnings.catch_warnings(action="ignore", category=StudyWarning):
            return read_study(self.path)

    def studies(self, seed: int) -> dict[str, Study]:
        study = self.study()
        return {"study": study if study.passages and study.totals is None else load_sample(seed)}

    def labelled(self, seed: int, most: int, share: float) -> Labelled:
        study = self.study()
        table = _with_texts(study)
        table = table[(table["cefr"] != "") & study.is_english]
        table = table.drop_duplicates("source_id").drop_duplicates("text")
        if len(table) >= FEWEST_LABELLED_TEXTS:
            return split_labelled(table, seed, share, "own", "The study's own passages and levels.")
        sample = Sample().labelled(seed, most, share)
        need = (
            f"To use its own, the study would need levels for {FEWEST_LABELLED_TEXTS} different "
            f"English texts, and it has {len(table)}."
        )
        return replace(sample, source=f"{sample.source} {need}")

    def corpus(self, most: int) -> Corpus:
        study = self.study()
        if not study.is_english:
            remark = "They stand in for the study's own, since the rules are written for English."
            return replace(Sample().corpus(most), remark=remark)
        texts = _with_texts(study).drop_duplicates("source_id")["text"].drop_duplicates()
        return Corpus(texts.head(most), "own", f"the texts of {study.name}")


SAMPLE, PUBLIC = Sample(), Public()


def find_source(study: str | Path) -> Source:
    """Look up ``"sample"``, ``"public"`` or the path of a study."""
    named: dict[object, Source] = {source.name: source for source in (SAMPLE, PUBLIC)}
    return named.get(study) or Own(study)


def _with_texts(study: Study) -> pd.DataFrame:
    texts = {id_: passage.text for id_, passage in study.passages.items()}
    return study.passage_info.assign(text=pd.Series(texts, dtype=object))
