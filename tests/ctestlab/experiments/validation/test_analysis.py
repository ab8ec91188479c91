import html
import re

from ctestlab.dimensions.matching import paper_structure
from ctestlab.experiments.validation.analysis import Method, analyse, load_corpus, replicate
from ctestlab.experiments.validation.description import highlight


def test_thirty_passages_are_projected_and_told_so():
    analysis = analyse(load_corpus("sample", 30), Method())
    assert list(analysis.scores) == ["D1", "D2", "D3", "D4", "D5", "D6"]
    assert re.search("not 30.*projected onto the six reference", analysis.remarks[0])


def test_enough_passages_get_factors_of_their_own():
    analysis = analyse(load_corpus("sample", 160), Method(factors=3))
    assert list(analysis.scores) == ["F1", "F2", "F3"]
    assert analysis.fate["nn_all"] == "exact sum"


def test_highlighting_marks_the_matches_and_keeps_text_as_text():
    text = "We saw the <script>alert(1)</script> & she didn’t."
    marked = highlight(text, {"pro_1": 1, "contract": -1, "word_length": 1})
    assert re.findall("<mark[^>]*>(.*?)</mark>", marked) == ["We", "n’t"]
    assert "<script" not in marked
    assert html.unescape(re.sub("</?mark[^>]*>", "", marked)) == text


def test_a_replication_keeps_the_papers_variables_but_no_sum_or_overlap():
    again = replicate(analyse(load_corpus("sample", 160), Method(factors=2)))
    assert list(again.scores) == ["P1", "P2"]
    assert set(paper_structure().index) ^ set(again.factored_rates) == {"nn_all", "th_vb"}
    assert replicate(analyse(load_corpus("sample", 30), Method())) is None
