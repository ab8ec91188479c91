import re

from bs4 import BeautifulSoup

import ctestlab

TEXT = "We saw the stone bridge & <script>it</script> was built in May."


def test_each_feature_has_its_colour_and_a_shared_word_has_both():
    found = ctestlab.concordance(TEXT, ["nn_common", "nn_premod", "pro_1"])
    legend, passage = BeautifulSoup(found._repr_html_(), "html.parser").select("p")

    def colours(part):
        return {mark.text: re.findall(r"#\w{6}", mark["style"]) for mark in part.select("mark")}

    (noun,), (before_noun,), (pronoun,) = colours(legend).values()
    assert len({noun, before_noun, pronoun}) == 3
    marks = colours(passage)
    assert [marks["We"], marks["stone"], marks["bridge"]] == [
        [pronoun],
        [noun, before_noun],
        [noun],
    ]
    for number in passage.select("sup"):
        number.decompose()
    assert passage.text == TEXT


def test_the_matches_are_what_the_rates_count():
    texts, features = [TEXT, "She was seen at home by us."], ["prep", "passive_by", "pro_1"]
    counts = ctestlab.passage_rates(texts, counts=True)[features].sum()
    matches = ctestlab.concordance(texts, features).matches
    assert matches["feature"].value_counts().to_dict() == counts.to_dict()
