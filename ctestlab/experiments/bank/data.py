"""A bank of passages with exam sessions: simulated, or a user's own study if it is large enough."""

from dataclasses import dataclass, replace

import numpy as np

from ctestlab.datasets.sources import SAMPLE, Source, find_source
from ctestlab.experiments.bank import simulation
from ctestlab.experiments.bank.simulation import Sessions
from ctestlab.study import Study
from lltm import Items, Responses

_FEWEST_TEXTS, _FEWEST_PEOPLE = 40, 300
_ESTIMATE_ERROR_SD = 0.5  # of the difficulties by which the simulated test chooses passages


@dataclass(frozen=True)
class Bank:
    """Passages and the sessions that took them.

    ``truth`` is each passage's true difficulty in logits and ``gaps`` that of its gaps, shape
    (passages, 20). Both are NaN where the people are real. ``truth_name`` says where the truth
    comes from, such as ``teachers' ratings``.
    """

    ids: list[str]
    texts: list[str]
    truth: np.ndarray
    gaps: np.ndarray
    sessions: Sessions
    kind: str
    people_note: str
    remark: str = ""
    truth_name: str = ""

    @property
    def description(self) -> str:
        """The bank in a sentence or two, for the top of a chapter."""
        size = f"{len(self.texts):,} passages and {len(self.sessions.taker):,} exam sessions."
        return f"{size} {self.people_note} {self.remark}".strip()


def load_bank(
    study: str, passages: int, sessions: int, seed: int = 0, *, simulated: bool = False
) -> Bank:
    """Return the bank for ``"sample"``, ``"public"`` or a study's path, with at most so many
    passages. A study that is too small gets the sample's, as does any if ``simulated``."""
    source = find_source(study)
    if source.path is None:
        return _simulate(source, passages, sessions, seed)
    if simulated:
        remark = "This needs a known truth, so it uses the sample in place of the study."
    elif bank := _own_bank(source.study(seed)):
        return bank
    else:
        remark = (
            f"This uses the sample: the study would need {_FEWEST_TEXTS} English texts, each "
            f"gapped once, and {_FEWEST_PEOPLE} people with an outside score."
        )
    return replace(_simulate(SAMPLE, passages, sessions, seed), remark=remark)


def _simulate(source: Source, passages: int, sessions: int, seed: int) -> Bank:
    rng, corpus = np.random.default_rng(seed), source.corpus(passages)
    assert corpus.difficulty is not None
    truth, name = corpus.difficulty.to_numpy(), str(corpus.difficulty.name)
    truth = (truth - truth.mean()) / truth.std() * simulation.DIFFICULTY_SD
    gaps = simulation.gap_difficulties(truth, rng)
    taken = simulation.administer(gaps, rng.normal(truth, _ESTIMATE_ERROR_SD), sessions, rng)
    ids, texts = corpus.texts.index.tolist(), corpus.texts.tolist()
    return Bank(ids, texts, truth, gaps, taken, corpus.kind, source.bank_note, truth_name=name)


def _own_bank(study: Study) -> Bank | None:
    people = study.people.dropna(subset="ability")
    scores = study.scores()
    scores = scores[scores["person_id"].isin(people.index)]
    # One gapping of each text, so that no split can part a text's gappings.
    answered = study.passage_info[study.passage_info.index.isin(scores["passage_id"])]
    ids = answered.drop_duplicates("source_id").index
    scores = scores[scores["passage_id"].isin(ids)]
    people = people[people.index.isin(scores["person_id"])]
    enough = len(ids) >= _FEWEST_TEXTS and len(people) >= _FEWEST_PEOPLE
    if not (enough and people["ability"].std() > 0 and study.is_english):
        return None
    responses = Responses(
        person=people.index.get_indexer(scores["person_id"]),
        item=ids.get_indexer(scores["passage_id"]),
        correct=scores["correct"].to_numpy(),
        total=scores["gaps"].to_numpy(),
        ability=((people["ability"] - people["ability"].mean()) / people["ability"].std()).values,
    )
    taker = ("r" + people["retest_id"]).where(people["retest_id"] != "", "p" + people.index)
    day = (people["date"] - people["date"].min()).dt.days.to_numpy(float)
    taken = Sessions(responses, taker.factorize()[0], day, np.full(len(people), np.nan))
    texts = [study.passages[id_].text for id_ in ids]
    unknown = np.full((len(ids), simulation.GAPS), np.nan)
    remark = "Outside scores are standardised."
    return Bank(list(ids), texts, unknown[:, 0], unknown, taken, "own", study.people_note, remark)


def give_test(
    bank: Bank, items: Items, in_use: np.ndarray, sessions: int, rng: np.random.Generator
) -> simulation.Sessions:
    """Let fresh people sit an adaptive test of the passages ``in_use``, chosen by ``items``."""
    # Rounded, so that another machine's last digits cannot change who gets which passage.
    estimates = items.difficulty[in_use].round(1)
    given = simulation.administer(bank.gaps[in_use], estimates, sessions, rng)
    item = np.flatnonzero(in_use)[given.responses.item]
    return replace(given, responses=replace(given.responses, item=item))


def give_pilot(
    bank: Bank, passages: np.ndarray, takers: int, rng: np.random.Generator
) -> Responses:
    """Give each passage of a mask to so many fresh people. Its rows follow one another."""
    item = np.repeat(np.flatnonzero(passages), takers)
    ability = rng.normal(0, simulation.ABILITY_SD, len(item))
    correct, total = simulation.answer(bank.gaps[item], ability, rng), simulation.GAPS
    outside = simulation.outside_scores(ability, rng)
    return Responses(np.arange(len(item)), item, correct, np.full(len(item), total), outside)


def joined(first: Responses | None, second: Responses) -> Responses:
    """Put together the answers of two groups of different people, if there is a first."""
    if first is None:
        return second
    return Responses(
        person=np.r_[first.person, first.people + second.person],
        item=np.r_[first.item, second.item],
        correct=np.r_[first.correct, second.correct],
        total=np.r_[first.total, second.total],
        ability=np.r_[first.ability, second.ability],
    )
