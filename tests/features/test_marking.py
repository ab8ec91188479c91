import pytest

from features.marking import classify_answer, right_but_for_accents
from features.passages import parse_passage


def gap(marked):
    return parse_passage(marked).gaps[0]


@pytest.mark.parametrize(
    ("marked", "answer"),
    [
        ("t[he]", "ｈｅ"),
        ("ri[ver]", "ver\u200b"),
        ("co[ﬀee]", "ffee"),
        ("well-kn[own]", "known"),
        ("well-kn[own]", "well\u2011known"),
        ("l’an[née]", "anne\u0301e"),
    ],
)
def test_how_an_answer_was_typed_plays_no_part(marked, answer):
    assert gap(marked).accepts(answer)


@pytest.mark.parametrize(
    ("code", "marked", "answer", "kind", "word"),
    [
        ("en", "col[our]", "Colour", "right", "colour"),
        ("en", "col[our]", " ", "blank", ""),
        ("en", "col[our]", "or", "spelling variant", "color"),
        ("en", "gr[ey]", "gray", "spelling variant", "gray"),
        ("en", "ty[re]", "tire", "spelling variant", "tire"),
        ("en", "col[our]", "d", "real word", "cold"),
        ("en", "fr[esh]", "fried", "real word", "fried"),
        ("en", "th[at]", "t", "misspelling", "tht"),
        ("en", "rec[eive]", "ieve", "misspelling", "recieve"),
        ("en", "col[our]", "xyz", "non-word", "colxyz"),
        ("en", "well-kn[own]", "knit", "real word", "well-knit"),
        ("de", "Plä[tze]", "Plaetze", "accent", "plaetze"),
        ("de", "Str[aße]", "asse", "spelling variant", "strasse"),
        ("de", "Plä[tze]", "ne", "real word", "pläne"),
        ("de", "Mu[tter]", "Mütter", "real word", "mütter"),
        ("fr", "l'an[née]", "annee", "accent", "l'annee"),
        ("fr", "cha[îne]", "ine", "spelling variant", "chaine"),
        ("sw", "ru[dia]", "xyz", "unknown", "ruxyz"),
    ],
)
def test_answers_are_classed(code, marked, answer, kind, word):
    assert classify_answer(gap(marked), answer, code) == (kind, word)


@pytest.mark.parametrize(
    ("marked", "accepted", "refused"),
    [
        ("Gr[üße]", "üsse uesse usse Gruesse", "üse uessee öße"),
        ("él[ève]", "eve éve eleve", "eeve èvé"),
        ("c[œur]", "oeur coeur", "eur"),
        ("Mu[tter]", "tter", "Mütter Muetter"),
    ],
)
def test_the_lenient_policy_forgives_accents_and_nothing_else(marked, accepted, refused):
    answers = f"{accepted} {refused}".split()
    assert [a for a in answers if right_but_for_accents(gap(marked), a)] == accepted.split()


@pytest.mark.parametrize(
    ("marked", "answers"),
    [
        ("so[eur]", "eur sœur Sœur SŒUR soeur"),
        ("o[eufs]", "œufs oeufs"),
        ("c[œur]", "œur oeur coeur"),
        ("vi[tæ]", "tae vitae"),
    ],
)
def test_a_ligature_and_its_letters_are_one_spelling(marked, answers):
    assert all(map(gap(marked).accepts, answers.split()))
    assert not gap(marked).accepts("ur")
    assert classify_answer(gap("c[œur]"), "hœur", "fr").kind == "real word"
