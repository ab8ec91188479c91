"""Measure how near `ctestlab gap --target` comes, and how long it takes with an empty cache.

It takes the first B2 passages of the sample that have sixty words after their first sentence, and
cuts each to just those sixty.
"""

import os
import re
import tempfile
import time

import click
import pandas as pd

from ctestlab import pretrained
from ctestlab.authoring.order import TOLERANCE
from ctestlab.datasets.sample_study import sample_passages
from features.construction import gappable_words
from features.passages import Passage

WORDS = 60
TARGETS = (0.15, 0.3, 0.45)


def sixty_word_texts() -> dict[str, Passage]:
    sample, texts = sample_passages().query("cefr == 'B2'"), {}
    for passage_id, text in zip(sample["passage_id"], sample["text"], strict=True):
        second_sentence = text.rfind(" ", 0, gappable_words(text)[0].start)
        words = list(re.compile(r"\S+").finditer(text, second_sentence))
        if len(words) >= WORDS:
            texts[passage_id] = Passage(text[: words[WORDS - 1].end()].rstrip(".,;:") + ".")
    return texts


@click.command(help=__doc__)
@click.option("--texts", default=10, help="How many passages.")
@click.option("--half-words", is_flag=True, help="Keep to the half-word rule.")
def main(texts: int, half_words: bool) -> None:
    passages, rows = list(sixty_word_texts().items()), []
    with tempfile.TemporaryDirectory() as empty:
        os.environ["CTESTLAB_CACHE"] = empty
        pretrained("en").gap(dict(passages[-1:]), gaps=1)  # loads the models
        click.echo(f"Start-up: {time.process_time():.0f} s of CPU")
        for number, (passage_id, passage) in enumerate(passages[:texts]):
            # Only a passage's first target meets an empty cache, so each target takes that turn.
            for turn in range(len(TARGETS)):
                target, start = TARGETS[(number + turn) % len(TARGETS)], time.process_time()
                order = {"target": target, "half_words": half_words}
                test = pretrained("en").gap({passage_id: passage}, **order)[passage_id]
                rows.append(
                    {
                        "target": target,
                        "miss": abs(test.error_rate - target),
                        "spread": test.gaps["error_rate"].std(),
                        "additions": test.gaps["added"].ne("").sum(),
                        "seconds": None if turn else time.process_time() - start,
                    }
                )
    table = pd.DataFrame(rows).groupby("target")
    summary = table.agg(
        tests=("miss", "size"),
        met=("miss", lambda misses: (misses <= TOLERANCE).sum()),
        worst_miss=("miss", "max"),
        sd_of_gaps=("spread", "mean"),
        keys_widened=("additions", "sum"),
        median_seconds=("seconds", "median"),
        most_seconds=("seconds", "max"),
    )
    click.echo(summary.round(3).to_string())


if __name__ == "__main__":
    main()
