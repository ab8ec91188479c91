import re
from pathlib import Path

import pandas as pd
import pytest

from features.construction import standard_ctest
from features.errors import LanguageError
from features.languages import LANGUAGES, common_language, detect_language, get_language
from features.passages import parse_passage

TEXTS = Path(__file__).with_name("pasted") / "texts.csv"
GERMAN = "Unser Hund läuft jeden Morgen durch den Wald, und danach schläft er bis zum Mittag."
FRENCH = "Notre chien court chaque matin dans la forêt, puis il dort jusqu'à midi sous la table."
ENGLISH = "Our dog runs through the wood every morning, and then he sleeps until noon."


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (GERMAN, "de"),
        (FRENCH, "fr"),
        ("The cat sat.", "en"),
        ("World War I ended.", "en"),
        ("Mitochondrial dysfunction precipitates neuronal apoptosis via caspase activation.", "en"),
        ("Le chat dort.", "fr"),
        ("Nuestro perro corre cada mañana por el bosque y después duerme hasta la tarde.", "es"),
        ("Onze hond rent elke ochtend door het bos en slaapt daarna tot de middag.", "nl"),
        ("Blorf zint quaggle mip. Snark vello trum dax wug fep.", "und"),
        ("Start. aaxx bbxx ccxx ddxx eexx", "und"),
        ("12 + 30", "und"),
        ("Jürgen Weißmüller left Mönchengladbach with Brünhilde Schwarzenbach to see her.", "en"),
        (
            "Amélie runs Boulangerie de la Vieille Église in Saint-Étienne, and René helps her.",
            "en",
        ),
        ("Mary Whitworth und Keith Hathaway wohnen in South Kensington bei Harry Smith.", "de"),
        ("Günther Schönberger et Käthe Übelacker vont à Großschönau avec Jörg Weiß.", "fr"),
        ("THE OLD BRIDGE WAS CLOSED FOR A WEEK AFTER THE STORM.", "en"),
    ],
)
def test_the_language_is_detected(text, code):
    assert detect_language(text).code == code


def test_mixed_passages_are_named_unless_the_language_is_given():
    texts = {"a": GERMAN, "b": FRENCH, "c": GERMAN}
    with pytest.raises(LanguageError, match=r"German: 'a', 'c'; French: 'b'.*--language"):
        common_language(texts)
    assert common_language(texts, "de-CH").code == "de"


def test_a_few_words_cannot_make_a_study_mixed():
    assert common_language({"a": ENGLISH, "b": "Bon appétit, Marie!"}).code == "en"
    assert common_language({"a": "Es ist früh.", "b": "Der Fluss ist ruhig."}).code == "de"


def test_any_iso_code_is_a_language_and_nothing_else_is():
    assert (get_language("ES").name, get_language("es").has_models) == ("Spanish", False)
    with pytest.raises(LanguageError, match="'german' is no language's code"):
        get_language("german")


@pytest.mark.parametrize(
    ("code", "marked"),
    [
        ("en", "It has approx. 300 farms, incl. Hill Farm. |As Fig. 2 in vol. 3 shows, it is big."),
        ("en", 'It is too small for me. "|Cats like art. |Go home!" she said. |Dr. J. Lee left.'),
        ("en", "A heading\n\nThe long\nline goes on. |We met in May. |Snow fell."),
        ("de", "Wir essen z. B. Äpfel. |Über uns wohnt er. |Ärzte mögen mich. |Öl ist teuer."),
        ("de", "Am 3. Mai kam er. |Im 19. Jahrhundert gab es ca. 300 Höfe. |Es sind 12. |Gut."),
        ("de", "Er sagte: „Komm her.“ |Sie kam vom 3. bis 5. Tag, d. h. Montag bis Mittwoch."),
        ("fr", "M. Dupont arrive. |Élise dit : « Viens ici ! » |À demain ? |Ça va."),
        ("fr", "Il est né en 52 av. J.-C. à Rome. |Il aime l'art. |Voir le vol. 3, p. 12."),
        ("en", "Ring tel. 555 0142 or ext. 20. |Go to rm. 14, apt. 3, bldg. C. |Most do."),
        (
            "en",
            "We climbed Mt. Kenya with Capt. Hill. |It took 9 hrs. |That was the end. |40 came.",
        ),
        (
            "en",
            "They lack vitamin D. |Doctors know. |The U.S. Army and J. A. Smith do, etc. |So do I.",
        ),
        ("de", "Es ist Freitag, 3. Mai. |Im späten 19. Jahrhundert, als 1. Preis, 2. Klasse."),
        ("de", "Aus dem 17./18. Jahrhundert. |Vom 3.–5. Juni ist sein großes 25. Sommerfest."),
        (
            "de",
            "Es fährt nur die 12. |Viele gehen. |Er wurde 3. |Danach kam Linie 7. |Kinder warten.",
        ),
        ("de", "Es hat Vitamin C. |Kinder mögen es. |Es regierte Karl V. |Damals war J. Roth da."),
        ("de", "Es war 1990. |Bauern kamen. |Es stand 3:1. |Bayern verlor in Zi. 14, Tel. 0711."),
        ("de", "Man kauft Obst usw. |Dann liest man z. B. Die Zeit, d. h. Sie lesen sie."),
        (
            "fr",
            "Riche en vitamine C. |Pierre aime. |Il fait 20 °C. |Marie a un plan B. |Les gens non.",
        ),
        ("fr", "Il a eu un A. |Ensuite J. Le Goff et M. Le Gall ont vu J. Petit, tél. 01 23."),
        ("es", "El Sr. García llega. ¿|Dónde está? |Él no sabe."),
        ("ru", "Он пришёл домой. |Она читала книгу."),
    ],
)
def test_sentences_start_at_the_bars(code, marked):
    assert "|".join(get_language(code).sentences(marked.replace("|", ""))) == marked


@pytest.mark.parametrize(
    ("code", "marked"),
    [
        ("de", "Am 3. Mai ist z. B. Markt. Über d[ie] Straße ge[hen] Maria u[nd] ihre Kin[der]."),
        ("de", "Es ist früh. Die Kaffeemasc[hine] steht a[uf] dem Fuß[ball] im Gar[ten]."),
        ("de", "Es ist früh. Die Stud[enten] schreiben ei[ne] E-Mail a[us] Berlin ohne Gr[üße]."),
        ("fr", "Il pleut ! Pendant l'an[née], il y a aujourd'h[ui] moins d’e[au] à Paris ici."),
        ("en", "It is late. We wa[tch] TV, etc. and t[he] student(s) run 5 km. S[o] do I."),
        ("de", "Es ist früh. Wir es[sen] Obst usw. u[nd] trinken ca. zw[ei] bzw. drei Te[es]."),
        ("de", "Es ist früh. Viele Student:innen ler[nen], Lehrer*innen und LeserInnen au[ch]."),
        ("de", "Es ist früh. Jede:r Kund/-innen und Schüler(in) ge[ht] zur Ärzt_innen Pra[xis]."),
        ("fr", "Il pleut. Les étudiant·es vo[nt], ami·e·s, ami(e)s, ami-es, ami.e.s et no[us]."),
        ("es", "Llueve mucho. Hoy vi[ene] María con s[u] perro a l[a] casa."),
        ("hi", "यह घर है। वहाँ कि[ताब] और पा[नी] है।"),
    ],
)
def test_each_language_is_gapped_by_its_own_rules(code, marked):
    passage = parse_passage(marked)
    assert standard_ctest(passage.text, len(passage.gaps), code) == passage


def test_gapping_detects_the_language():
    text = f"{GERMAN} Die Kinder spielen im Garten."
    assert [gap.word for gap in standard_ctest(text, 2).gaps] == ["Kinder", "im"]


@pytest.mark.parametrize(
    ("code", "word", "others"),
    [
        ("en", "organises", "organizes"),
        ("en", "Color", "colour"),
        ("en", "neighbour's", "neighbor's"),
        ("en", "well-travelled", "well-traveled"),
        ("en", "cheque", "check"),
        ("en", "check", ""),
        ("en", "buses", ""),
        ("en", "hour", ""),
        ("de", "Straße", "strasse"),
        ("de", "Strasse", "straße"),
        ("de", "daß", "dass"),
        ("de", "dass", ""),
        ("de", "Biografie", "biographie"),
        ("de", "potentiell", "potenziell"),
        ("de", "Graf", ""),
        ("de", "sozial", ""),
        ("fr", "connaître", "connaitre"),
        ("fr", "l'ile", "l'île"),
        ("fr", "boîtes", "boites"),
        ("fr", "coût", "cout"),
        ("fr", "événement", "évènement"),
        ("fr", "cèderai", "céderai"),
        ("fr", "renouvelle", "renouvèle"),
        ("fr", "aiguë", "aigüe"),
        *(("fr", word, "") for word in ("sûr", "sur", "du", "fûmes", "fût", "appelle", "médecin")),
        *(("fr", word, "") for word in ("élever", "belle", "règlement", "rejette", "démesure")),
        ("es", "casa", ""),
    ],
)
def test_other_spellings(code, word, others):
    assert " ".join(variant.word for variant in get_language(code).variants(word)) == others


@pytest.mark.parametrize(
    ("code", "words", "non_words"),
    [
        ("en", "fried colour don't well-known", "dae tht recieve"),
        ("de", "Plätze Bahnhofsuhr ginge", "Plaetze nich"),
        ("fr", "l'année chaine aujourd'hui", "annee tres"),
    ],
)
def test_words_are_told_from_common_misspellings(code, words, non_words):
    assert list(filter(get_language(code).is_word, f"{words} {non_words}".split())) == words.split()


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_the_instructions_allow_another_length_just_if_the_key_does(language):
    wording, even, uneven = language.wording, "ma[de|ny]", "col[our|or]"
    said = [wording.instructions([parse_passage(key)]) for key in (even, uneven)]
    assert said == [
        f"{wording.task} {rule}" for rule in (wording.exact_length, wording.usual_length)
    ]
    assert wording.hidden_length in wording.instructions([], length_shown=False)
    assert wording.apostrophe in wording.instructions([parse_passage("do[n't]")])
    example = parse_passage(wording.example)
    assert detect_language(example.text) == language
    assert [len(gap.prefix) for gap in example.gaps] == [len(g.word) // 2 for g in example.gaps]


def test_french_punctuation_stays_on_its_line():
    assert get_language("fr").typeset("« Oui ? » dit-il.") == "«\xa0Oui\xa0?\xa0» dit-il."


def test_an_inclusive_form_is_one_word():
    assert get_language("de").words("Die Student:innen, Lehrer*innen") == [
        "Die",
        "Student",
        "Lehrer",
    ]


@pytest.mark.parametrize(
    "case", list(pd.read_csv(TEXTS).itertuples()), ids=lambda case: case.passage_id
)
def test_texts_as_people_write_them(case):
    if case.rule == "language":
        assert detect_language(case.text).code == case.value
    else:
        gaps = standard_ctest(case.text, 6).gaps
        if case.rule == "first_gap_in":
            assert gaps[0].word == case.value
        else:
            assert not [gap.word for gap in gaps if case.value in re.findall(r"\w+", gap.word)]
