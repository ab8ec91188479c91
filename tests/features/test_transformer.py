import subprocess
import sys

import pytest
import torch
from numpy.testing import assert_allclose

from features.transformer import FromLibrary, PlainBert, load_transformer

CPU = torch.device("cpu")
TEXTS = ["Ça va? She didn’t pay €3.50 for the  NAÏVE <mask> [MASK] 猫.", " tea", ""]


@pytest.mark.parametrize(
    ("name", "layer", "masked"),
    [("intfloat/e5-small-v2", "middle", False), ("FacebookAI/roberta-base", "last", True)],
)
def test_a_plain_bert_agrees_with_the_library(name, layer, masked):
    theirs = FromLibrary(name, CPU, layer, masked)
    ours = load_transformer(name, CPU, layer, masked)
    assert isinstance(ours, PlainBert)
    assert ours.window == theirs.window
    if masked:
        assert ours.pieces(TEXTS) == theirs.pieces(TEXTS)
        assert (ours.start, ours.end, ours.mask) == (theirs.start, theirs.end, theirs.mask)
        rows = [[ours.start, *row, ours.mask, ours.end] for row in ours.pieces(TEXTS)]
        scores = torch.cat(ours.mask_scores(rows, [1] * 3))
        assert len(scores) == len(TEXTS)
        assert_allclose(scores, torch.cat(theirs.mask_scores(rows, [1] * 3)), atol=1e-3)
    else:
        rows = ours.tokens(TEXTS)
        assert rows == theirs.tokens(TEXTS)
        assert_allclose(ours.states(rows), theirs.states(rows), atol=1e-4)

    code = "import sys, features.transformer as t; "
    code += f"t.load_transformer({name!r}, 'cpu'); sys.exit('transformers' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
