"""Each rule against examples.csv: a sentence with its hits between asterisks, and a near miss."""

import csv
import re
from pathlib import Path

import pytest

from features.grammar import FEATURES, find_features

with Path(__file__).with_name("examples.csv").open(encoding="utf-8") as file:
    EXAMPLES = {row["feature"]: row for row in csv.DictReader(file, delimiter="|")}


def marked(feature, text):
    for start, end in reversed(find_features(text)[feature]):
        text = f"{text[:start]}*{text[start:end]}*{text[end:]}"
    return text


def test_every_rule_has_examples():
    assert set(EXAMPLES) == {name for name, feature in FEATURES.items() if feature.rule}
    assert all(re.search(r"\*.+\*", row["hit"]) for row in EXAMPLES.values())


@pytest.mark.parametrize("feature", EXAMPLES)
def test_rule_finds_its_hits_and_not_its_near_miss(feature):
    hit, near_miss = EXAMPLES[feature]["hit"], EXAMPLES[feature]["near_miss"]
    assert marked(feature, hit.replace("*", "")) == hit
    assert marked(feature, near_miss) == near_miss


@pytest.mark.parametrize(
    ("feature", "expected"),
    [
        pytest.param("passive_short", "The thief got *caught*.", id="get-passive"),
        pytest.param("passive_short", "It is being *repaired*.", id="two-auxiliaries"),
        pytest.param("passive_short", "The work was *finished* by noon.", id="by-a-time"),
        pytest.param("passive_by", "It was *signed* and sealed by the king.", id="shared-agent"),
        pytest.param("passive_short", "The money is gone.", id="state"),
        pytest.param("passive_short", "The letter was *written* by hand.", id="by-a-means"),
        pytest.param("passive_by", "He was *hit* by a car.", id="vehicle-as-doer"),
        pytest.param("jj_attr", "She had a *long* and *happy* life.", id="conjoined-adjectives"),
        pytest.param("nn_common", "He is a non-*smoker*.", id="prefix-is-no-noun"),
        pytest.param("nn_all", "C-*tests* measure general *skill*.", id="letter-and-verb"),
        pytest.param("nn_all", "He sold T-*shirts* and ice-*cream*.", id="hyphenated-nouns"),
        pytest.param("vb_present", "Teachers *test* students.", id="verb-after-a-plural"),
        pytest.param("vb_present", "C-tests *measure* what people *know*.", id="clause-as-object"),
        pytest.param(
            "vb_present", "We *know* that C-tests *measure* skill.", id="verb-in-a-clause"
        ),
        pytest.param("vb_present", "A C-test *measures* language skill.", id="verb-after-singular"),
        pytest.param("nn_all", "The *sales* *report*.", id="plural-before-a-noun"),
        pytest.param("vb_perfect", "The dog*'s* been fed.", id="s-for-has"),
        pytest.param("mod_pred", "I*'d* like to go; he'd gone.", id="would-and-had"),
        pytest.param("prep_stranded", "That is the man who came in.", id="particle-in-a-relative"),
        pytest.param("wh_cls", "I wonder *what* she wants and *where* he went.", id="two-clauses"),
        pytest.param("wh_ques", "*What* should I do", id="no-question-mark"),
        pytest.param("jj_attr", "They toured the *National* Museum.", id="adjective-in-a-name"),
        pytest.param("jj_attr", "They met Frank Smith.", id="first-name"),
        pytest.param("vb_progress", "She has been *working* all day.", id="perfect-progressive"),
        pytest.param("mod_pred", "She'd already left.", id="d-for-had"),
        pytest.param("mod_poss", "We *can*not stay.", id="cannot"),
        pytest.param("that_del", 'She said, "It is late."', id="quotation"),
        pytest.param("that_del", "She made him leave.", id="bare-infinitive"),
        pytest.param("adv_place", "So far, around 30 people did far better.", id="degree"),
        pytest.param("wh_ques", "*Who* wrote this? *Why* is it so long?", id="two-questions"),
        pytest.param("wh_ques", "When it rains, do you stay in?", id="when-clause"),
        pytest.param("wh_ques", '"*What* do you want?" she asked.', id="quoted-question"),
        pytest.param("passive_short", "Was the letter *sent*?", id="passive-question"),
        pytest.param("passive_short", "When was the bridge *built*?", id="passive-wh-question"),
        pytest.param("passive_short", "The work must be *done* by Friday.", id="by-a-deadline"),
        pytest.param("passive_short", "We are very pleased with it.", id="feeling"),
        pytest.param("passive_by", "We were *affected* by what we saw.", id="clause-as-doer"),
        pytest.param("passive_short", "It was *measured* by weighing it.", id="by-doing"),
        pytest.param("vb_past", "When asked his name, he *laughed*.", id="reduced-clause"),
        pytest.param("vb_past", "She *phoned* and *informed* me.", id="conjoined-past"),
        pytest.param("nn_proper", "We met *Tom* at 9 AM.", id="time-of-day"),
        pytest.param("contract", "John*'s* gone home.", id="has-after-a-name"),
        pytest.param("vb_perfect", "John*'s* gone home.", id="has-is-perfect"),
        pytest.param("contract", "John*'s* tired.", id="is-after-a-name"),
        pytest.param("genitive", "John*'s* dog is old. John's gone home.", id="genitive-or-has"),
        pytest.param("genitive", "John's tired.", id="is-no-genitive"),
        pytest.param("genitive", "John*'s* tired horse stopped.", id="genitive-before-participle"),
        pytest.param("pro_1", "World War I ended.", id="roman-numeral"),
        pytest.param("pro_1", "Tell James *I* called.", id="pronoun-after-a-name"),
        pytest.param("nn_all", "My *mother-in-law* sings.", id="compound-is-one-noun"),
        pytest.param("prep", "My mother-in-law lives *in* Rome.", id="compound-has-no-preposition"),
    ],
)
def test_harder_cases(feature, expected):
    assert marked(feature, expected.replace("*", "")) == expected
