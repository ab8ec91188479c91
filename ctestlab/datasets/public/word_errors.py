"""Error rates of gapped words in five bands of proficiency, without their texts."""

import json

import pandas as pd

from ctestlab.datasets.registry import Dataset


def load_word_errors() -> pd.DataFrame:
    """Return ``word``, ``band`` (0 is the weakest, 4 the strongest) and ``error_rate``."""
    rows = [
        (word, band, rate)
        for band in range(5)
        for word, rate in json.loads(DATASET.file(f"prof_{band}.json").read_bytes()).items()
        if word != "overall_error_rate"
    ]
    return pd.DataFrame(rows, columns=["word", "band", "error_rate"])


DATASET = Dataset(
    name="word-errors",
    title="Word errors",
    contents="error rates of 891 gapped words in five bands of proficiency",
    credit="Lee, Meyer and Gurevych (2020)",
    licence="Apache 2.0",
    people="real",
    repository="UKPLab/acl2020-empowering-active-learning",
    commit="13159f2a7ce10aa78d8fea84e321f63bbe903d39",
    folder="learner_models",
    files={
        "prof_0.json": ("513aa59eedb0c0f5808751e406a3753e25e442198055b2cadab14c07d9ca2ba6"),
        "prof_1.json": ("a2a56b06a8b55abfe39605578b9716899c001b048d704f7b2824ba65fba4e2f0"),
        "prof_2.json": ("1ac16e99e72bafb3556fc720c980e8bfa042d3d3d1bcb6d69c5aa482f39eaac5"),
        "prof_3.json": ("5331bb2d7f5b5ff537e5c67d807d333028c5a638216694d5caab36a2d43fc55f"),
        "prof_4.json": ("1bf273b27fc02c6a98eb2b66811105014ee0791bcc01b0ea88f312a28626327e"),
    },
    load=load_word_errors,
)
