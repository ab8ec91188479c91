import itertools

import pytest

THREE = ["Response 1", "Response 2", "Response 3"]
TWINS = ["ferry", "sleep", "sleep again"]
TICK = "tick 'right answer' beside 'Show the'"


def shuffled(sitting, people=12):
    orders = itertools.cycle(itertools.permutations(sitting.ids[:3]))
    return [[sitting.cell(id_, 7, "x") for id_ in next(orders)] for _ in range(people)]


@pytest.mark.parametrize("minority", [1, 9, 15])
def test_a_random_question_is_matched_cell_by_cell(sitting, minority):
    rows = [[sitting.cell("garden")]] * (30 - minority) + [[sitting.cell("sleep")]] * minority
    sitting.moodle(["Response 1"], rows)
    assert sitting.read().answers["correct"].all()
    assert (sitting.scores("s0"), sitting.scores("s29")) == ({"garden": 10}, {"sleep": 10})


@pytest.mark.parametrize("people", [2, 12])
def test_a_shuffled_quiz(sitting, people):
    scores = sitting.moodle(THREE, shuffled(sitting, people)).read().scores()
    assert (len(scores), set(scores["correct"])) == (3 * people, {7})


@pytest.mark.parametrize(
    ("rights", "scores"),
    [((5, 1, 6), (5, 1, 6)), ((0, 2, 6), (0, 2, 6)), ((0, 0, 0), (0, 0, 0))],
    ids=["the-last-passage-left", "one-settles-the-other", "nothing-right"],
)
def test_weak_cells_of_a_shuffled_quiz_are_settled_by_elimination(sitting, rights, scores):
    order = ("sleep", "garden", "ferry")
    weak = [sitting.cell(id_, right) for id_, right in zip(order, rights, strict=True)]
    sitting.moodle(THREE, [weak, *shuffled(sitting)])
    assert sitting.scores("s0") == dict(zip(order, scores, strict=True))


@pytest.mark.parametrize("right", [0, 1])
def test_an_unclear_cell_stops_the_reading_until_the_box_is_ticked(sitting, right):
    drawn = ["garden"] * 6 + ["sleep"] * 4
    rows = [[sitting.cell(id_, 8)] for id_ in drawn[:-1]] + [[sitting.cell("sleep", right, "x")]]
    faults = sitting.moodle(["Response 1"], rows).faults()
    assert "row 11, column C ('Response 1')" in faults
    assert TICK in faults
    ticked = [[*row, sitting.cell(id_)] for row, id_ in zip(rows, drawn, strict=True)]
    assert sitting.moodle(["Response 1", "Right answer 1"], ticked).scores("s9") == {"sleep": right}
    asked = [[f"Text 1: {id_} zo_____", *row] for row, id_ in zip(rows, drawn, strict=True)]
    assert sitting.moodle(["Question 1", "Response 1"], asked).scores("s9") == {"sleep": right}


def test_two_gappings_with_half_their_key_in_common_are_told_apart(sitting):
    keys = {"a": sitting.key("garden"), "b": sitting.key("garden")[:6] + sitting.key("ferry")[6:]}
    texts = ([id_, " ".join(f"zo[{end}]" for end in key)] for id_, key in keys.items())
    sitting.write([["passage_id", "text"], *texts], "passages.csv")
    rows = [["; ".join(f"part {n}: {a}" for n, a in enumerate(key, 1))] for key in keys.values()]
    assert sitting.moodle(["Response 1"], rows).scores("s1") == {"b": 10}


def test_a_cell_that_fits_two_other_passages_is_not_given_to_the_usual_one(sitting):
    sitting.write(
        [["passage_id", "text"], *([i, sitting.text(i[:5])] for i in TWINS)], "passages.csv"
    )
    rows = [[sitting.cell("ferry")]] * 5 + [[sitting.cell("sleep", 8)]]
    assert TICK in sitting.moodle(["Response 1"], rows).faults()


def test_a_drawn_passage_that_the_study_lacks_is_a_fault(sitting):
    rows = [[sitting.cell("garden")]] * 21 + [[sitting.cell("unknown", 8)]] * 9
    assert "rows 23, 24" in sitting.moodle(["Response 1"], rows).faults()
    assert sitting.totals("s29", matches=(("Response 1", "garden"),)) == (0, 10)
    keyed = [[sitting.cell(id_, 0), sitting.cell(id_)] for id_ in ("garden", "unknown")]
    assert "row 3" in sitting.moodle(["Response 1", "Right answer 1"], keyed).faults()


def test_weak_students_do_not_make_a_fixed_question_look_random(sitting):
    slips = [f"part {n}: {'q' * n}" for n in range(1, 11)]
    half_right = "; ".join([*sitting.cell("ferry").split("; ")[:5], *slips[5:]])
    other_half = "; ".join([*slips[:5], *sitting.cell("ferry").split("; ")[5:]])
    weak = ["; ".join(slips)] * 4 + [sitting.cell("ferry", 0, "x"), sitting.cell("sleep", 2)] * 2
    sitting.moodle(["Response 1"], [[cell] for cell in (half_right, other_half, *weak)])
    assert set(sitting.read().answers["passage_id"]) == {"ferry"}


@pytest.mark.parametrize(
    "numbers",
    [("1", "2a", "2b"), ("1.1", "1.2", "2.1"), ("A", "Text 2", "iii"), ("1", "1", "1")],
    ids=" ".join,
)
@pytest.mark.parametrize(
    "words",
    [
        ("", "Response", ""),
        ("Question", "Response", ""),
        ("Question", "Response", "Right answer"),
        ("Frage", "Antwort", "Richtige Antwort"),
        ("Question", "Réponse", "Réponse correcte"),
        ("Kysymys", "Vastaus", "Oikea vastaus"),
    ],
    ids="-".join,
)
def test_a_teachers_own_question_numbers(sitting, words, numbers):
    headings = [f"{word} {number}" for number in numbers for word in words if word]
    row = []
    for right, id_ in enumerate(sitting.ids[:3], start=4):
        cells = [f"Text 1: {id_} zo_____", sitting.cell(id_, right), sitting.cell(id_)]
        row += itertools.compress(cells, words)
    assert sitting.moodle(headings, [row] * 3).scores("s0") == {"garden": 4, "ferry": 5, "sleep": 6}


def test_right_answers_alone_are_never_scored(sitting):
    sitting.moodle(["Right answer 1"], [[sitting.cell("garden")]])
    assert "download the responses" in sitting.faults()


def test_other_kinds_of_question_are_passed_over(sitting):
    rows = [["True", sitting.cell("garden"), "-"]] * 3
    assert "nobody responded" in sitting.moodle(THREE, rows).faults(empty_passage="wrong")
    assert sitting.totals("s0", ignore=("Response 3",)) == (10, 10)
    assert sitting.totals("s0", matches=(("Response 3", "choir"),), empty_passage="wrong") == (
        10,
        20,
    )
