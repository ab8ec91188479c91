import re

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from ctestlab import pretrained
from ctestlab.datasets.sample_study import SAMPLE_FOLDER
from ctestlab.errors import InputError
from ctestlab.report import notes
from features.languages import get_language
from features.passages import Passage, parse_passage

SPANISH = {
    "mercado": Passage(
        "El viejo mercado abre muy temprano los sábados. La gente llega desde Toledo y los pueblos "
        "cercanos para comprar fruta y pan recién hecho."
    )
}


def sample(code):
    table = pd.read_csv(SAMPLE_FOLDER / f"passages-{code}.csv", index_col="passage_id")
    return {id_: parse_passage(text) for id_, text in table["text"][::4].items()}


def text_of(page):
    return BeautifulSoup(page.read_text("utf-8"), "html.parser").body.text


def intact(passages):
    return {id_: Passage(passage.text) for id_, passage in passages.items()}


@pytest.mark.usefixtures("model")
@pytest.mark.parametrize(("code", "rough"), [("de", "grobe Schätzungen"), ("fr", "approximatifs")])
def test_german_and_french_are_gapped_kept_tuned_and_printed(code, rough, tmp_path):
    marked, shipped = sample(code), pretrained(code)
    assert {id_: shipped.gap(marked)[id_].passage for id_ in marked} == marked
    words = [gap.word for passage in marked.values() for gap in passage.gaps]
    assert shipped.gap(intact(marked)).gaps["word"].tolist() == words
    tests = shipped.gap(intact(marked), booklet=2, target=0.3, gaps=10)
    assert tests.passages["error_rate"].tolist() == pytest.approx([0.2, 0.4], abs=0.02)
    tests.save(page=tmp_path / "test.html")
    assert get_language(code).wording.task in text_of(tmp_path / "test.html")
    assert rough in text_of(tmp_path / "test-key.html")
    assert not re.search(r"\b(the|gap|wrong)\b", text_of(tmp_path / "test-key.html"))


def test_the_keys_notes_are_in_the_tests_language(model, tmp_path):
    text = "Wir fuhren los. Am Abend waren dr[ei] Zimmer im Ho[tel] an der Str[aße] frei."
    pretrained("de").gap(text).save(page=tmp_path / "test.html")
    key = text_of(tmp_path / "test-key.html")
    for said in ("erschließen: dr[ei] (Lücke 1)", "gleich: Ho[tel]", "Strasse (Schweiz) statt"):
        assert said in key


@pytest.mark.parametrize("code", ["de", "fr"])
def test_every_sentence_is_translated_with_its_fields(code):
    def fields(words):
        return {key: re.findall(r"{\w+", str(said)) for key, said in words.items()}

    english, own = notes._WORDS["en"], notes._WORDS[code]
    assert fields(own) | fields({"no_model": english["no_model"]}) == fields(english)
    assert set(own["notes"]) == set(english["notes"])


@pytest.mark.usefixtures("model")
def test_a_stray_language_is_left_out_of_a_booklet_unless_the_language_is_given(library):
    texts = intact(sample("de")) | library
    with pytest.warns(UserWarning, match="'library': It reads as English.*in German.*left out"):
        chosen = pretrained("de").gap(texts, booklet=len(texts) - 1).passages
    assert "library" not in set(chosen["passage_id"])
    assert pretrained("de").gap(texts, booklet=len(texts), language="de", gaps=10)["library"]


def test_another_language_is_gapped_and_printed_with_no_rates(tmp_path):
    tests = pretrained("es").gap(SPANISH, gaps=3)
    assert "La ge[nte] llega de[sde] Toledo y los pue[blos] " in tests["mercado"].passage.marked()
    tests.save(tmp_path / "out.csv", page=tmp_path / "test.html")
    assert pd.read_csv(tmp_path / "out.csv")["error_rate"].isna().all()
    assert "Spanish, for which there is no text model" in text_of(tmp_path / "test-key.html")
    assert "%" not in text_of(tmp_path / "test-key.html")


@pytest.mark.parametrize("order", [{"target": 0.3}, {"booklet": 1}])
def test_another_language_has_no_targets_or_booklets(order):
    with pytest.raises(InputError, match=f"Spanish.*Leave --{next(iter(order))} out"):
        pretrained("es").gap(SPANISH, gaps=3, **order)
