"""How hard English words are to type from a hint in one's first language."""

import pandas as pd

from ctestlab.datasets.registry import Dataset

_COLUMNS = {
    "item_id": "item",
    "en_target_word": "word",
    "en_target_pos": "word_class",
    "L1_source_word": "hint",
    "L1_context": "context",
}


def load_kvl() -> pd.DataFrame:
    """Return a row for each ``item`` and ``first_language``, with the English ``word``, its
    ``word_class``, the ``hint`` and ``context`` in that language, and ``difficulty`` in logits.

    ``held_out`` marks the makers' development part.
    """
    read = [pd.read_csv(DATASET.file(name), keep_default_na=False) for name in DATASET.files]
    table = pd.concat(read, keys=list(DATASET.files), names=["file"]).reset_index()
    return table.rename(columns=_COLUMNS)[list(_COLUMNS.values())].assign(
        first_language=table["L1"].replace("cn", "zh"),
        difficulty=-table["GLMM_score"],
        held_out=table["file"].str.endswith("_dev.csv"),
    )


DATASET = Dataset(
    name="kvl",
    title="Knowledge-based Vocabulary Lists",
    contents="difficulties of 6,768 English words for speakers of Spanish, German and Mandarin",
    credit="Schmitt and others, for the British Council, as split for the BEA 2026 shared task",
    licence="none stated, so for research only",
    people="real",
    repository="britishcouncil/bea2026st",
    commit="71010c7209f6b00ff29017a810fade9d78fe9578",
    folder="data",
    files={
        "train/es/kvl_shared_task_es_train.csv": (
            "d1146be38911138bdeba6ae8161bad32d00e3a3a5f9ade6dd6786d346c4d5636"
        ),
        "train/de/kvl_shared_task_de_train.csv": (
            "ad35a4c0d9f0868c785fba2db1f3fc10490de8fd6da488296c6a5b09e4874a86"
        ),
        "train/cn/kvl_shared_task_cn_train.csv": (
            "2f768a2557f3774051beb28478231381983d93163fff154bc302262f9c42f155"
        ),
        "dev/es/kvl_shared_task_es_dev.csv": (
            "44414cc1f751d1b95cd6352ee0a539a93be09bf93f67027f4ae721be7b74d058"
        ),
        "dev/de/kvl_shared_task_de_dev.csv": (
            "9a2c3d871fd48baba19c6142400b6d8b22c7a8a19b5695b0d154a8254835cc70"
        ),
        "dev/cn/kvl_shared_task_cn_dev.csv": (
            "d4a8d885e814d687e66e172bbe662598767d6430bf20f873967ecb3a3842aac7"
        ),
    },
    load=load_kvl,
)
