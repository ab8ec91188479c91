"""Write docs/gap-features.md from the features' own descriptions.

python scripts/document_gap_features.py
"""

from pathlib import Path

from ctestlab.calibration.pretrained.gaps.design import TERMS
from features.gaps import DIMENSIONS, FEATURES

PAGE = Path(__file__).parents[1] / "docs" / "gap-features.md"
INTRODUCTION = """\
# Gap features

<!-- Written by scripts/document_gap_features.py. -->

`features.gaps` has {count} features for studying English gaps: those of {{cite:t}}`beinborn2014`,
a few of our own, and a masked language model's. `predict --gaps` uses
[a smaller set](#the-gap-models-features). Both are cached by passage, and can go to a
[Dask cluster](benchmarks.md#cores-a-cluster-and-a-gpu).

```python
from features.gaps import gap_alternatives, gap_features
from features.passages import parse_passage

passages = {{"bones": parse_passage("Scientists have ma[ny] tools for dating anc[ient] bones.")}}
print(gap_features(passages, first_language="es", names=["frequency", "candidates"]))
print(gap_alternatives(passages))
```

Without `names`, all are measured. A model is loaded only if one needs it. Yes or no is 1 or 0.

- In `carbon-fr[ee]`, the part shown whole is context, so the solution is *free*.
- In `wor[ld's]`, the word counts as inflected, and *world* is a rival of the right length.
- In `ma[de|ny]`, the first ending is the solution. The others add to its odds and are no rivals.
- A name's frequency is the higher of English and the first language. An obscure name that stands
  nowhere whole is at best an even guess.
- If the prefix is not half the word, candidates are within one letter of the solution's length.
- The language model reads a passage of over 500 word pieces in equal parts.

`features/gaps/data/NOTICE.md` gives the word table's sources and licences.
"""
OF_THE_MODEL = """\
## The gap model's features

The model takes each measure less its *centre*. A *step* is a sizeable change towards a harder gap.
*Zipf* is log10 of a word's uses in a billion words. Two words are *forms* of each other if they
share four letters or more at the start, and differ in at most the last three of the longer and the
last one of the shorter. Without a first language other than the test's, `cognate` and `loanword`
lie at their centres. The last four serve only calibrations of earlier releases: their third reading
is of the eight words before the gap.
"""
TWINS = "Each has a twin for the gap's own sentence, named `sentence_…` for `passage_…`.\n"


def page() -> str:
    """Return the page, with a section for each dimension."""
    lines = [INTRODUCTION.format(count=len(FEATURES))]
    for dimension, names in DIMENSIONS.items():
        lines += [f"## {dimension.capitalize()}", ""]
        lines += [TWINS] * any(name.startswith("sentence_") for name in names)
        by_source: dict[str, list[str]] = {}
        for feature in (FEATURES[name] for name in names):
            if feature.name.startswith("sentence_"):
                continue
            source = f"From {feature.source or 'the text'}"
            source += f", in place of {feature.stands_in_for}" * bool(feature.stands_in_for)
            by_source.setdefault(source, []).append(f"- `{feature.name}`: {feature.meaning}")
        lines += ["\n\n".join("\n".join([f"{key}:", "", *own]) for key, own in by_source.items())]
        lines.append("")
    lines += [OF_THE_MODEL, "| feature | measure | centre | step |", "|---|---|---|---|"]
    for name, term in TERMS.items():
        measure = term.meaning + " English only." * term.english_only
        numbers = f"{term.centre:g} | {term.step:g}".replace("-", "−")
        lines.append(f"| `{name}` | {measure} | {numbers} |")
    lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
