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

`features.gaps` measures {count} features of each gap: those of section 4 of
{{cite:t}}`beinborn2014` in its four dimensions, a few of our own, and a masked language model's.

```python
from features.gaps import gap_alternatives, gap_features
from features.passages import parse_passage

passages = {{"bones": parse_passage("Scientists have ma[ny] tools for dating anc[ient] bones.")}}
print(gap_features(passages, first_language="es", names=["frequency", "candidates"]))
print(gap_alternatives(passages))
```

Without `names`, every feature is measured. The language model is loaded only if one of the named
features needs it. A yes-or-no feature is 1 or 0. These features are for English, and for study.
`ctestlab predict --gaps` uses [a smaller set](#the-gap-models-features) that needs no parser.

- In `carbon-fr[ee]`, the part shown whole is context, so the solution is *free*.
- In `wor[ld's]`, the word counts as inflected, and *world* is a rival of the right length.
- In `ma[de|ny]`, the first ending is the solution. The others add to its odds and are no rivals.
- A name's frequency is the higher of English and the first language. An obscure name that stands
  nowhere whole is at best an even guess.
- If the prefix is not half the word, candidates are within one letter of the solution's length.
- The language model reads a passage of over 500 word pieces in equal parts.

The last column names the paper's resource wherever an open one stands in for it. The word table
and its licences are described in `features/gaps/data/NOTICE.md`.
"""
OF_THE_MODEL = """\
## The gap model's features

`gap_design` gives each measure less its *centre*. A *step* is a sizeable
change, in the direction that makes a gap harder; [the model](model-card-gaps.md) states its priors
in steps. *Zipf* is log10 of a word's uses in a billion words. Two words are *forms* of each other
if they share their first four letters or more, and differ in at most the last three of the longer
and the last one of the shorter. The two features of the first language are 0 if it is the test's
own.

Both sets of features are cached by passage, show a progress bar on a terminal, and go to a
[Dask cluster](benchmarks.md#cores-a-cluster-and-a-gpu) if one is named.
"""


def page() -> str:
    """Return the page, with a table for each dimension."""
    lines = [INTRODUCTION.format(count=len(FEATURES))]
    for dimension, names in DIMENSIONS.items():
        lines += [f"## {dimension.capitalize()}", ""]
        lines += ["| feature | meaning | source | stands in for |", "|---|---|---|---|"]
        for feature in (FEATURES[name] for name in names):
            label = f"`{feature.name}`"
            cells = label, feature.meaning, feature.source or "the text", feature.stands_in_for
            lines.append(f"| {' | '.join(cells)} |")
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
