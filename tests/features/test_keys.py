from pathlib import Path

import pytest

from features.construction import standard_ctest
from features.keys import key_variants, spelling_notes, weak_gaps
from features.passages import parse_passage


def test_variants_say_what_to_add_and_whether_they_fit():
    gaps = parse_passage("orga[nises] Col[our] ty[re] col[our|or] ri[ver]").gaps
    assert [key_variants(gap, "en") for gap in gaps] == [
        [("organizes", "American", "nizes", True)],
        [("Color", "American", "or", False)],
        [("tire", "American", "", False)],
        [],
        [],
    ]


def test_every_american_spelling_is_named():
    text = (Path(__file__).with_name("pasted") / "spelling.csv").read_text().split('"')[1]
    named = {note.word for note in spelling_notes(standard_ctest(text, 6), "en")}
    assert named >= {"color", "theater", "honor", "humor", "apologize", "behavior"}


def test_any_length_fits_where_none_is_shown():
    passage = parse_passage("The col[our] fades.")
    assert spelling_notes(passage, "en")[0].kind == "spelling_other_length"
    assert spelling_notes(passage, "en", exact=False)[0].kind == "spelling_fits"


@pytest.mark.parametrize(
    ("language", "text", "kinds"),
    [
        ("en", "On T[V] i[t's] so, we do[n’t] see.", ["abbreviation", "apostrophe", "apostrophe"]),
        ("en", "See t[he] end of t[he] day a[nd] t[he] night.", ["again", "again"]),
        ("en", "T[wo] or twenty-fi[ve] of[ten], o[ne] te[nt].", ["number", "number"]),
        ("en", "A ho[tel], a ta[xi], no ti[me], no ho[use].", ["international"] * 2),
        ("en", "Th[at] bri[dge] is a Bridge that we li[ke].", ["repeated"]),
        ("en", "A neighbou[r] i[s] no[t] wit[h] us.", ["given_away"] * 2),
        ("de", "Einundzw[anzig], sieb[zehn], dr[ei] u[nd] e[in] Si[eb].", ["number"] * 3),
        ("fr", "L'an[née] d[u] grand-pè[re] e[t] l'hô[tel] de tr[ois] amis.", ["number"]),
    ],
)
def test_gaps_that_a_teacher_would_reject(language, text, kinds):
    assert [note.kind for note in weak_gaps(parse_passage(text), language)] == kinds
