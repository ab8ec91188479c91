"""Paper and Moodle must be the same test."""

import csv
import html
import re
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from ctestlab.errors import InputError
from ctestlab.report.booklet import Booklet, Layout
from ctestlab.report.moodle import moodle_xml
from ctestlab.report.printing import pages
from ctestlab.study import read_passages, read_study
from features.languages import detect_language, get_language
from features.marking import right_but_for_accents
from features.passages import Gap, Passage, parse_passage

TEXTS = {
    "en": "The old market opens early on Saturdays. A well-kn[own] baker i[s] there, and he "
    "doe[sn't] mind the unpredi[ctable] weather or the col[our] of the sky.",
    "de": "Der alte Markt öffnet samstags sehr früh. Die Plä[tze] sind schnell bes[etzt], und die "
    "Kaffeemasc[hine] läuft oh[ne] Pause bis zum Mittag.",
    "fr": "Le vieux marché ouvre très tôt le samedi. Toute l'an[née], les gens vien[nent] ici : "
    "ils aim[ent] le ca[fé] et le pain frais !",
    "es": "El viejo mercado abre muy temprano los sábados. La ge[nte] llega de[sde] los pueblos "
    "cer[canos] para comprar fr[uta] y pan recién hecho.",
}
PASSAGES = {code: parse_passage(text) for code, text in TEXTS.items()}
ENGLISH = PASSAGES["en"]
UNEVEN = parse_passage(TEXTS["en"].replace("[our]", "[our|or]"))


@pytest.fixture
def printed(tmp_path):
    """Print one passage, and return the page, the key and the Moodle file's questions by type."""

    def print_(passage=ENGLISH, **layout):
        booklets = [Booklet({"market": passage}, 2)]
        layout = Layout(**{"language": detect_language(passage.text).code} | layout)
        (tmp_path / "passages.xml").write_bytes(moodle_xml(booklets, layout))
        page, key = (BeautifulSoup(own, "html.parser").body for own in pages(booklets, layout))
        questions = ElementTree.parse(tmp_path / "passages.xml").iter("question")
        return page, key, {q.get("type"): q.findall("*/text")[-1].text for q in questions}

    return print_


def boxes(cloze):
    """Return each box's answers, with whether they earn the mark."""
    bodies = re.findall(r"\{1:SHORTANSWER:(.*?)\}", cloze)
    return [
        {re.sub("^(=|%0%)|#.*", "", o): o[0] == "=" for o in body.split("~")} for body in bodies
    ]


def moodle_accepts(cloze, typed):
    """Mark an answer to a question's first box by the rules of Moodle's own parser."""
    body = re.search(r"SHORTANSWER:(.*?)(?<!\\)\}", cloze)[1]
    for option in re.split(r"(?<!\\)~", body):
        answer = html.unescape(re.split(r"(?<!\\)#", option[1:])[0])
        answer = answer.replace(r"\}", "}").replace(r"\#", "#").strip()
        bits = (re.escape(bit.replace(r"\*", "*")) for bit in re.split(r"(?<!\\)\*", answer))
        if option[0] == "=" and re.fullmatch(".*".join(bits), typed, re.IGNORECASE):
            return True
    return False


@pytest.mark.parametrize("marking", ["strict", "lenient"])
@pytest.mark.parametrize(
    ("marked", "forgiven", "wrong"),
    [
        ("Plä[tze]", "Platze Plaetze PLÀTZE", "Plätzé Plotze"),
        ("Grö[ße]", "sse Groesse Große Grösse", "se Grose"),
        ("l'él[ève]", "eve éve êve eleve l’eleve l'elève", "èvé ive"),
        ("hétérog[énéité]", "eneite heterogeneite hètérogénèité", "enaite"),
        ("př[íliš]", "ilis prilis ìlis", "ilís"),
    ],
)
def test_moodle_and_the_key_mark_accents_as_the_calibration_did(
    printed, tmp_path, marking, marked, forgiven, wrong
):
    passage = parse_passage(f"So {marked} hier.")
    _, key, moodle = printed(passage, marking=marking, language="en")
    (gap,), lenient = passage.gaps, marking == "lenient"
    assert moodle_accepts(moodle["cloze"], gap.word)
    for typed in forgiven.split():
        assert right_but_for_accents(gap, typed)
        assert moodle_accepts(moodle["cloze"], typed) == lenient, typed
    assert not any(moodle_accepts(moodle["cloze"], typed) for typed in wrong.split())
    assert ("accent counts as right" in key.text) == lenient
    assert read_passages(tmp_path / "passages.xml") == {"market": passage}


@pytest.mark.parametrize("mark", "'’‘ʼ`´′")
def test_moodle_accepts_every_apostrophe_that_we_do(printed, mark):
    cloze = printed(parse_passage("He doe[sn’t] mind it at all."))[2]["cloze"]
    assert moodle_accepts(cloze, f"sn{mark}t") and moodle_accepts(cloze, f"Doesn{mark}t")


@pytest.mark.parametrize("ending", ["a*b", "a\\b", "ab\\", "a\\*", "a}#b", "a<b&"])
def test_moodles_own_signs_in_a_key_stand_for_themselves(printed, ending):
    cloze = printed(Passage(f"x{ending}", (Gap(0, "x", (ending,)),)), language="en")[2]["cloze"]
    assert moodle_accepts(cloze, ending) and moodle_accepts(cloze, f"x{ending}")
    assert not moodle_accepts(cloze, "azb")


def test_a_tilde_which_moodle_cannot_escape_is_refused(printed):
    with pytest.raises(InputError, match="has a ~"):
        printed(parse_passage("It is ni[ce|~] here."), language="en")


def test_paper_and_moodle_show_the_same_numbers_of_letters(printed):
    page, _, moodle = printed()
    assert [len(gap.select("i")) for gap in page.select(".gap")] == [3, 1, 4, 6, 3]
    assert re.findall(r"\}<sub[^>]*>\((\d)\)", moodle["cloze"]) == list("31463")


def test_a_hidden_length_shows_in_no_blank_and_no_box(printed):
    page, _, moodle = printed(length="hidden")
    assert len({str(blank) for blank in page.select(".gap .blank")}) == 1
    assert len({max(map(len, answers)) for answers in boxes(moodle["cloze"])}) == 1
    assert "<sub" not in moodle["cloze"] + moodle["description"]
    assert "does not show how many" in page.text
    assert "does not show how many" in moodle["description"]


@pytest.mark.parametrize("code", TEXTS)
@pytest.mark.parametrize("length", ["shown", "hidden"])
def test_moodle_marks_as_we_do_and_its_files_read_back(printed, tmp_path, code, length, recwarn):
    passage = PASSAGES[code]
    keys = boxes(printed(passage, length=length)[2]["cloze"])
    for gap, answers in zip(passage.gaps, keys, strict=True):
        assert {answer: gap.accepts(answer) for answer in answers} == answers
        assert gap.answers <= {answer.lower() for answer in answers}
    assert read_passages(tmp_path / "passages.xml") == {"market": passage}
    assert not recwarn.list

    def parts(answers):
        return "; ".join(f"part {number}: {answer}" for number, answer in enumerate(answers, 1))

    right, words = [next(iter(answers)) for answers in keys], [gap.word for gap in passage.gaps]
    question = "_____ (3) ".join(passage.stretches())
    with (tmp_path / "answers.csv").open("w", encoding="utf-8", newline="") as file:
        report = csv.writer(file)
        report.writerow(["ID number", "State", "Question 1", "Response 1", "Right answer 1"])
        for person, given in {"a": right, "b": words, "c": ["x", *right[1:]]}.items():
            report.writerow([person, "Finished", question, parts(given), parts(right)])
    marks = read_study(tmp_path).answers.groupby("person_id", observed=True)["correct"].sum()
    assert marks.tolist() == [len(right), len(right), len(right) - 1]


@pytest.mark.parametrize(
    ("passage", "length", "counts"),
    [(ENGLISH, "shown", False), (UNEVEN, "shown", True), (ENGLISH, "hidden", True)],
)
def test_instructions_and_key_agree_on_a_longer_word(printed, passage, length, counts):
    page, key, moodle = printed(passage, length=length)
    for text in (page.text, key.select_one(".rule").text, moodle["description"]):
        assert ("a shorter or longer word does not count" in text) != counts


def test_the_key_names_other_spellings_and_whether_they_could_be_written(printed):
    assert "too short or long for the blanks: color (American)" in printed()[1].text
    assert "add them to the key: color (American)" in printed(length="hidden")[1].text


def test_a_booklet_has_its_title_fields_example_time_and_score(printed):
    page, key, moodle = printed(title="<Spring> 1/2", minutes=12)
    assert page.h1.text == "<Spring> 1/2 – Booklet 2"
    assert [span.text for span in page.select(".fields span")] == ["Name", "Student ID", "Date"]
    assert [line.text.strip() for line in page.select(".example dd")] == [
        "On Sundays we of___ go f__ a long wa__.",
        "On Sundays we often go for a long walk.",
    ]
    assert page.select_one(".score").text == "Score / 5"
    assert "Time limit: 12 minutes" in page.text
    assert key.h1.text == "<Spring> 1/2 – Booklet 2 – Key"
    assert moodle["category"] == "$course$/top/<Spring> 1//2 booklet 2"
    for part in ("&lt;Spring&gt;", "of<b>ten</b>", "12 minutes"):
        assert part in moodle["description"]


def test_the_example_and_the_time_limit_can_be_left_out(printed):
    assert "5 minutes" in printed()[0].text
    assert not printed(minutes=0, example="")[0].select(".example, .time")


@pytest.mark.parametrize("code", ["de", "fr"])
def test_the_instructions_are_in_the_tests_language(printed, code):
    page, _, moodle = printed(PASSAGES[code])
    wording = get_language(code).wording
    assert page.parent["lang"] == code
    assert wording.student_id in page.text
    assert f"{wording.task} {wording.exact_length}" in page.text
    assert f"{wording.task} {wording.exact_count}" in moodle["description"]
    assert "missing" not in page.text


def test_a_users_own_words_replace_ours(printed):
    own = "Completa <las> palabras.\n\nNo uses {diccionario}."
    page, _, moodle = printed(PASSAGES["es"], instructions=own)
    assert [p.text for p in page.select(".instructions")] == own.split("\n\n")
    description = BeautifulSoup(moodle["description"], "html.parser")
    assert [p.text for p in description.select("p")][:2] == own.split("\n\n")
    assert "Sundays" not in page.text + description.text
    assert "Hola, ami__." in printed(PASSAGES["es"], example="Hola, ami[go].")[0].text


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Layout(example="No gaps."), "has no gaps"),
        (lambda: Layout(example="Bro[ken."), "no partner"),
        (lambda: Layout(minutes=-1), "0 for none"),
        (lambda: Booklet({"a": Passage("Intact.")}), "'a' has no gaps"),
    ],
)
def test_what_cannot_be_printed_is_refused(make, message):
    with pytest.raises(InputError, match=message):
        make()
