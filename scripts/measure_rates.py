"""Measure the grammatical counts against the treebank and pybiber, and write the tables of
docs/rates.md. Needs the public data, and the extras bench, treebank and trf.

    python scripts/measure_rates.py [TABLE ...]
"""

import re
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.treebank.accuracy import (
    count_f1,
    one_line_counts,
    pybiber_counts,
    pybiber_scores,
    treebank_counts,
)
from benchmarks.treebank.gold import BASIC, LISTED
from ctestlab.chapter import interval
from ctestlab.datasets.public.onestop import load_onestop
from ctestlab.datasets.registers import register_passages
from ctestlab.datasets.texts import cut_to_length
from ctestlab.dimensions import BIBER_NAMES, biber_scores
from ctestlab.dimensions.matching import paper_structure
from features.grammar import FEATURES, PARSERS, as_rates, count_features
from features.parsing import english
from features.pipelines import pipeline
from lltm.metrics import bootstrap, pearson

PAGE = Path(__file__).parents[1] / "docs" / "rates.md"
LARGE_BELOW, FEWEST_MATCHES = 0.7, 50  # of a disagreement with pybiber that is worth explaining
PASSAGES_A_REGISTER = 80
WHY = {
    "that_del": "pybiber wants the verb of the clause right after a short subject, so it misses "
    "most with an auxiliary: *I think he will go*.",
    "rel_sentence": "pybiber takes every *which* after punctuation, and so ordinary "
    "non-restrictive relatives too.",
    "hedge": "*Almost* is a hedge here, and a downtoner in pybiber.",
    "wh_ques": "pybiber takes a wh-word between punctuation and an auxiliary, which also fits "
    "*Smith, who has left*.",
    "coord_clause": "pybiber takes any coordinator, *but* and *or* included, with a subject in "
    "the next three words. Ours is *and* alone.",
    "conj_advl": "pybiber also counts *instead of*, *as a result of* and *in addition to*.",
    "adv_place": "pybiber also counts prepositions (*across the EU*); we add *here* and *there*.",
    "adv": "pybiber counts every adverb and *not*. Ours leaves out the classes that Table E.1 "
    "leaves out.",
    "coord_phrase": "pybiber wants the same part of speech on each side, so it misses *the cat "
    "and the dog*.",
    "discourse_particle": "pybiber takes *now* or *well* after any punctuation. Ours must open "
    "the sentence and stand apart from it.",
    "jj_pred": "pybiber wants the adjective right after its verb, so it misses *is very tall*.",
    "vb_copula": "By default pybiber counts *be* only as the finite verb of a main clause.",
    "wh_cls": "pybiber takes a wh-word right after a verb, and subtracts the text's wh-relatives.",
}


class Treebank:
    """The well-formed sentences, with the gold counts and ours."""

    def __init__(self) -> None:
        self.sentences, self.gold, self.ours = treebank_counts()
        self.texts = list(self.sentences["text"])

    def f1(self, counts: pd.DataFrame, names: list[str], held_out: bool = False) -> str:
        """Write the mean F1 over some features, with an interval from resampled documents."""
        rows = (self.sentences["half"] == "held out") | (not held_out)
        gold, counted = (table.loc[rows, names].to_numpy() for table in (self.gold, counts))
        overlap, total = 2 * np.minimum(gold, counted), gold + counted
        with np.errstate(invalid="ignore"):  # a resample may lack a rare feature
            score = bootstrap(
                lambda part, whole: np.mean(part.sum(axis=0) / whole.sum(axis=0)),
                overlap,
                total,
                clusters=self.sentences.loc[rows, "document"].to_numpy(),
            )
        return interval(*score, digits=3 if len(names) > 1 else 2)


def basic_summary(treebank: Treebank) -> str:
    ours, simple = (
        treebank.f1(counts, list(BASIC), held_out=True)
        for counts in (treebank.ours, one_line_counts(treebank.texts))
    )
    held_out = (treebank.sentences["half"] == "held out").sum()
    names = ", ".join(f"`{name}`" for name in BASIC)
    return (
        f"Of the {len(treebank.texts):,} sentences, {held_out:,} are in the held-out half. There "
        f"the nine basic features ({names}) have a mean F1 of {ours}, and the baseline has "
        f"{simple}."
    )


def parser_table(treebank: Treebank) -> str:
    rows, held_out = [], treebank.sentences["half"] == "held out"
    for parser in PARSERS:
        counts = count_features(treebank.texts, parser)[treebank.gold.columns]
        gold, ours = (table.loc[held_out].to_numpy() for table in (treebank.gold, counts))
        scores = pd.Series(count_f1(gold, ours), counts.columns)
        worst = scores[list(BASIC)].idxmin()
        pipeline.cache_clear()  # a used pipeline remembers its words, and each takes much memory
        nlp = pipeline(f"en_core_web_{parser}")
        timed = treebank.texts[: 64 if parser == "trf" else None]
        nlp("The first call sets things up.")
        start = time.process_time()
        list(nlp.pipe(timed, batch_size=32, disable=["ner"]))
        speed = sum(len(text.split()) for text in timed) / (time.process_time() - start)
        size = sum(file.stat().st_size for file in nlp.path.rglob("*"))
        rows.append(
            {
                "`--parser`": f"`{parser}`",
                "mean F1, the nine": treebank.f1(counts, list(BASIC), held_out=True),
                "the worst of them": f"`{worst}` {scores[worst]:.2f}",
                f"mean F1, all {scores.count()}": f"{scores.mean():.3f}",
                "words a CPU-second": f"{float(f'{speed:.2g}'):,.0f}",
                "on disk": f"{size / 1e6:,.0f} MB",
            }
        )
    return markdown(pd.DataFrame(rows))


def biber_table(_: Treebank) -> str:
    shuffled = register_passages().sample(frac=1, random_state=0)
    passages = shuffled.groupby("register").head(PASSAGES_A_REGISTER).reset_index()
    texts, sources = list(passages["text"]), passages["source"].to_numpy()
    ours, theirs = biber_scores(as_rates(count_features(texts))), pybiber_scores(texts, english())
    our_means, their_means = (each.groupby(passages["register"]).mean() for each in (ours, theirs))
    table = pd.DataFrame(
        {
            "column": f"`{id_}`",
            "name": BIBER_NAMES.loc[id_, "name"],
            "r with pybiber, passages": interval(
                *bootstrap(pearson, ours[id_].to_numpy(), theirs[id_].to_numpy(), clusters=sources)
            ),
            "r, register means": f"{our_means[id_].corr(their_means[id_]):.2f}",
            "our highest register": our_means[id_].idxmax(),
            "our lowest": our_means[id_].idxmin(),
        }
        for id_ in ours
    )
    size = (
        f"Both tools scored the same {len(texts):,} passages of MASC and OneStopEnglish, at most "
        f"{PASSAGES_A_REGISTER} from each of {len(our_means)} registers. The 95% intervals come "
        "from resampled source texts."
    )
    return f"{size}\n\n{markdown(table)}"


def feature_table(treebank: Treebank) -> str:
    rows = []
    for name, feature in FEATURES.items():
        row = {
            "column": f"`{name}`",
            "feature": feature.label,
            "in": f"{'E.1' * (name in paper_structure().index)} {feature.biber or ''}".strip(),
        }
        if name in treebank.gold:
            row["gold/ours"] = f"{treebank.gold[name].sum():,}/{treebank.ours[name].sum():,}"
            row["F1"] = treebank.f1(treebank.ours, [name]) + " †" * (name in LISTED)
        rows.append(row)
    return markdown(pd.DataFrame(rows).fillna("–"))


def pybiber_summary(treebank: Treebank) -> str:
    texts = list(load_onestop()["text"].map(cut_to_length))
    theirs = pybiber_counts(texts, english())
    ours = count_features(texts)[theirs.columns]
    agreement = pd.Series(count_f1(theirs.to_numpy(), ours.to_numpy()), theirs.columns)
    large = agreement[(agreement < LARGE_BELOW) & ((ours + theirs).sum() >= FEWEST_MATCHES)]
    reasons = [f"- `{name}`, {f1:.2f}: {WHY[name]}" for name, f1 in large.sort_values().items()]
    basic, on_treebank = (
        [n for n in BASIC if n in theirs],
        pybiber_counts(treebank.texts, english()),
    )
    summary = (
        f"Both tools counted the same {len(texts)} OneStopEnglish passages with the same parser. "
        f"Over the {len(agreement)} counts that they share, the median F1 between them is "
        f"{agreement.median():.2f}, and {(agreement >= 0.9).sum()} reach 0.90. On the {len(basic)} "
        "basic features that pybiber has, its mean F1 against the treebank is "
        f"{treebank.f1(on_treebank, basic)}, and ours is {treebank.f1(treebank.ours, basic)}. "
        f"These features have an F1 under {LARGE_BELOW:.2f} between the tools, on "
        f"{FEWEST_MATCHES} matches or more:"
    )
    return "\n".join([summary, "", *reasons])


def markdown(table: pd.DataFrame) -> str:
    rows = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    treebank = Treebank()
    tables = (basic_summary, feature_table, pybiber_summary, biber_table, parser_table)
    writers = {write.__name__: write for write in tables}
    for name in sys.argv[1:] or writers:
        opening = f"<!-- {name}: written by scripts/measure_rates.py -->"
        table, page = writers[name](treebank), PAGE.read_text(encoding="utf-8")
        before, after = re.split(f"{opening}.*?<!-- end -->", page, flags=re.S)
        PAGE.write_text(f"{before}{opening}\n\n{table}\n\n<!-- end -->{after}", encoding="utf-8")


if __name__ == "__main__":
    main()
