import pytest

from ctestlab.datasets import load_corpus, load_labelled, load_study, registry


@pytest.mark.parametrize(
    ("load", "read"),
    [
        (lambda: load_study("public"), {"lee2019"}),
        (lambda: load_labelled("public"), {"cefr-sp"}),
        (lambda: load_corpus("public", 5), {"clear"}),
        (lambda: (load_labelled("sample"), load_corpus("sample", 5)), set()),
    ],
)
def test_a_loader_fetches_only_what_it_reads(public_data, monkeypatch, load, read):
    fetched, fetch = set(), registry.public_file

    def public_file(name, pin):
        fetched.add(name.partition("/")[0])
        return fetch(name, pin)

    monkeypatch.setattr(registry, "public_file", public_file)
    load()
    assert fetched == read


def test_a_studys_corpus_has_each_text_once_and_the_sample_stands_in_for_its_labels(tmp_path):
    (tmp_path / "passages.csv").write_text(
        "passage_id,text\na,Here it is. We ma[de] it.\nb,Here it is. We made i[t].\n"
    )
    (tmp_path / "answers.csv").write_text("person_id,passage_id,gap,answer\np,a,1,de\n")
    corpus, labelled = load_corpus(str(tmp_path), 5), load_labelled(str(tmp_path))
    assert corpus.texts.to_dict() == {"a": "Here it is. We made it."}
    assert (corpus.kind, corpus.difficulty, labelled.kind) == ("own", None, "sample")
    assert "it has 0" in labelled.source
