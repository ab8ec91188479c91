"""The gap chapter's sections on teachers, learners and the shipped weights, which need no folds."""

import numpy as np
import pandas as pd

from ctestlab.chapter import interval, show_shaded, show_table
from ctestlab.chapter.prose import format_value
from ctestlab.experiments.gaps import people
from ctestlab.experiments.gaps.data import GapData
from ctestlab.experiments.gaps.prediction_chapter import class_row
from ctestlab.models.gaps import predict_gaps
from lltm.metrics import bootstrap


def teachers(data: GapData) -> str:
    """Score the teachers' guesses, if the study has any."""
    guesses, kappa = people.teachers_guesses(data)
    if guesses.empty:
        return "This study has no teachers' guesses at these gaps; they would go in a ratings file."
    rows = [
        {
            "teacher": rater_id,
            "gaps": len(own),
            "majority class": own["observed"].value_counts(normalize=True).max(),
            **class_row(*(own[column].to_numpy() for column in ("class", "observed", "place"))),
        }
        for rater_id, own in guesses.groupby("rater_id", sort=False)
    ]
    caption = "Teachers' guesses against the gaps' observed classes."
    show_table(pd.DataFrame(rows), caption, data.study.people_note)
    if np.isnan(kappa):
        return "Their agreement would need gaps that two teachers rated, and more than one class."
    return f"The teachers' agreement with each other, as Fleiss' kappa, is {format_value(kappa)}."


def levels(data: GapData) -> str:
    """Show which ability to ask for, for the people of each stated level."""
    if data.gaps.empty:
        return "This would need answers to an English passage."
    table = people.ability_by_level(data)
    shown = table.assign(ability=[interval(*ability, digits=1) for ability in table["ability"]])
    caption = "The ability at which the shipped weights match each group's error rate."
    show_table(shown.rename(columns={"error_rate": "error rate"}), caption, data.study.people_note)
    reading = "An ability of 0 stands for all the people of the 2019 study together."
    if len(table) == 1:
        reading += " Rows for single levels would need five or more people of a stated level."
    return reading


def example(data: GapData) -> str:
    """Show what the shipped weights say about the passage that most people took."""
    study = data.study
    if not study.passages:
        return "This would need an English passage."
    taken = study.answers["passage_id"].value_counts()
    passage_id = max(study.passages, key=lambda id_: taken.get(id_, 0))
    passage = study.passages[passage_id]
    table = predict_gaps({passage_id: passage}, first_language=data.first_language)
    learners = "Predicted for the real people of the 2019 study."
    caption = f"Passage {passage_id}, with the error rates that the shipped weights predict."
    show_shaded(passage, table["error_rate"].tolist(), caption, learners)
    others = [
        f"{words.replace('|', ' or ')} for {word}"
        for word, words in table[["word", "alternatives"]].values
        if words
    ]
    reading = f"Other answers that might fit: {'; '.join(others) or 'none'}."
    if study.kind == "public":
        reading += " The shipped weights have seen this passage; the tests below hold it out."
    return reading


def alternatives(data: GapData) -> str:
    """Check the proposed alternatives against the wrong answers that people typed."""
    wrong = sum(answers.total() for answers in people.wrong_answers(data).values())
    if not wrong:
        return "This check would need the wrong answers as they were typed, to English passages."
    checked = people.check_alternatives(data)
    if not checked["proposer"].eq(people.LANGUAGE_MODEL).any():
        return "The language model finds no second answer to any of these gaps."
    rows = {
        proposer: {
            "proposed by": proposer,
            "words proposed": len(own),
            "share that someone gave": interval(
                *bootstrap(np.mean, own["gave"].to_numpy() > 0, clusters=own["place"].to_numpy())
            ),
            "wrong answers matched": int(own["gave"].sum()),
        }
        for proposer in people.PROPOSERS
        if len(own := checked[checked["proposer"] == proposer])
    }
    caption = "Proposed alternatives against the wrong answers that people typed."
    show_table(pd.DataFrame(list(rows.values())), caption, data.study.people_note)
    model, same_gaps, others = (rows.get(proposer, {}) for proposer in people.PROPOSERS)
    return (
        f"A share of {model['share that someone gave']} of the language model's proposals was "
        f"written by at least one person, and they match {model['wrong answers matched']:,} of the "
        f"{wrong:,} typed wrong answers. The commonest words that fit the same gaps, whether or "
        f"not they make sense there, score {same_gaps.get('share that someone gave', '–')}; "
        f"at the gaps where it proposes nothing, {others.get('share that someone gave', '–')}."
    )
