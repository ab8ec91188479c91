"""The answered gaps of one study or of several, as the gap chapters take them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ctestlab.datasets import load_studies
from ctestlab.experiments.gaps.measures import difficulty_class
from ctestlab.study import Study
from features.gaps.paper.table import gap_sites
from features.passages import Passage
from features.surface import is_english

KEY = ["passage_id", "gap"]
_SAMPLE_TEXTS, _REAL_TEXTS = 6, 24  # the language model takes a few seconds a passage


def load_gap_study(
    study: str, texts: int = 0, seed: int = 0, fewest_words: int = 10
) -> tuple[Study, str]:
    """Return at most so many English ``texts`` of each study as one study, and its description.

    0 takes six of the sample, or 24 of a real study. ``passage_info`` gains the column ``study``.
    Where the studies are too small to predict one text from another, the sample stands in.
    """
    parts = {name: _draw(own, texts, seed) for name, own in load_studies(study, seed).items()}
    remark = ""
    if not all(_is_enough(part, fewest_words) for part in parts.values()):
        parts = {name: _draw(own, 0, seed) for name, own in load_studies("sample", seed).items()}
        remark = (
            f" The sample stands in. To use its own data, the study would need {fewest_words} "
            "gapped words in two or more English texts, with three answers to a gap, and both "
            "easier and harder gaps in most texts."
        )
    pooled = _pool(parts)
    return pooled, (
        f"{pooled.people_note} This chapter takes {pooled.passage_info['source_id'].nunique():,} "
        f"English texts: {len(pooled.passages):,} passages, {len(pooled.gap_errors()):,} gaps and "
        f"{len(pooled.answers):,} answers from {pooled.answers['person_id'].nunique():,} people."
        f"{remark}"
    )


def labelled_gaps(study: Study) -> pd.DataFrame:
    """Return `Study.gap_errors`, indexed by ``passage_id`` and ``gap``, with more about each gap.

    The labels are its ``study``, ``text``, ``sentence`` and ``place``, which is one word of a
    text in all the gappings that damage it. ``context`` is the sentence with the gap marked.
    """
    gaps, found = study.gap_errors().set_index(KEY), gap_sites(study.passages)
    sites = [found[key] for key in gaps.index]
    info = study.passage_info.loc[gaps.index.get_level_values("passage_id")].set_axis(gaps.index)
    return gaps.assign(
        study=info["study"],
        text=info["source_id"],
        sentence=info["source_id"] + [f" {site.sentence.start}" for site in sites],
        place=info["source_id"] + [f" {site.start}" for site in sites],
        context=[
            f"{site.passage.text[site.sentence.start_char : site.gap.start]}{site.gap.prefix}"
            f"[{site.gap.endings[0]}]{site.passage.text[site.gap.end : site.sentence.end_char]}"
            for site in sites
        ],
    )


def in_each(phrases: Mapping[str, str]) -> str:
    """Join a phrase for each study: ``0.7 in the 2019 study and 0.6 in the 2024 study``."""
    first, *others = phrases.values()
    if set(others) <= {first}:
        return f"{first} in each study" if others else first
    return " and ".join(f"{own} in the {name}" for name, own in phrases.items())


def _draw(study: Study, texts: int, seed: int) -> Study:
    if texts <= 0:
        texts = _SAMPLE_TEXTS if study.kind == "sample" else _REAL_TEXTS
    answered = set(study.answers["passage_id"])
    usable = [id_ for id_, p in study.passages.items() if id_ in answered and is_english(p.text)]
    sources = study.passage_info["source_id"][usable]
    drawn = np.random.default_rng(seed).permutation(sources.unique().tolist())[:texts]
    kept = sources.index[sources.isin(drawn)]
    return replace(
        study,
        passages={id_: study.passages[id_] for id_ in kept},
        passage_info=study.passage_info.loc[kept],
        answers=study.answers[study.answers["passage_id"].isin(kept)],
    )


def _is_enough(study: Study, fewest_words: int) -> bool:
    if study.passage_info["source_id"].nunique() < 2:
        return False
    gaps = labelled_gaps(_pool({"study": study}))
    classes = gaps.groupby("text")["error_rate"].agg(lambda own: len(set(difficulty_class(own))))
    return bool(
        gaps["place"].nunique() >= fewest_words
        and gaps["people"].mean() >= 3
        and (classes > 1).mean() > 0.5
    )


def _pool(studies: Mapping[str, Study]) -> Study:
    """Join studies. Where there are several, each id starts with its study's name."""
    passages: dict[str, Passage] = {}
    infos, answers, people = [], [], []
    for name, study in studies.items():
        mark = f"{name}: " if len(studies) > 1 else ""
        passages |= {mark + id_: passage for id_, passage in study.passages.items()}
        info = study.passage_info.add_prefix(mark, axis="index")
        infos.append(info.assign(study=name, source_id=mark + info["source_id"]))
        ids = {key: mark + study.answers[key].astype(str) for key in ("person_id", "passage_id")}
        answers.append(study.answers.assign(**ids))
        people.append(study.people.add_prefix(mark, axis="index"))
    name = " and ".join(study.name for study in studies.values())
    all_answers = pd.concat(answers, ignore_index=True)
    return Study(name, study.kind, passages, pd.concat(infos), all_answers, pd.concat(people))
