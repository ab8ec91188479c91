"""Right and wrong answers to five C-test passages in booklets, without the texts."""

from dataclasses import replace

import pandas as pd

from ctestlab.datasets.registry import Dataset
from ctestlab.study import Study, read_study


def load_tam_ctest() -> Study:
    """Return 933 people's marks for passages A to E, of 20 gaps each. ``group`` is their sex."""
    wide = read_frames()["data1"]
    ids = wide["idstud"].astype(int).astype(str)
    marks = wide.drop(columns=["idstud", "female"]).set_axis(ids).stack().dropna()
    person, column = (marks.index.get_level_values(level) for level in range(2))
    answers = pd.DataFrame(  # B107 is the seventh gap of passage B
        {
            "person_id": person,
            "passage_id": column.str[0],
            "gap": column.str[2:].astype(int),
            "correct": marks.to_numpy(int),
        }
    ).sort_values(["passage_id", "person_id", "gap"])
    people = pd.DataFrame({"person_id": ids, "group": wide["female"].map({0: "male", 1: "female"})})
    study = read_study(answers, people=people)
    return replace(study, name="the C-test data of the R package TAM", kind="public", notes=())


def read_frames() -> dict[str, pd.DataFrame]:
    """Return the marks (``data1``), the passages' totals (``data2``) and the gaps (``ITEM``)."""
    import rdata  # it loads xarray

    return rdata.read_rda(DATASET.file("data.ctest2.rda"))["data.ctest2"]


DATASET = Dataset(
    name="tam-ctest",
    title="TAM's C-test",
    contents="933 people's right and wrong answers to 100 gaps in five passages, without the texts",
    credit="Robitzsch, Kiefer and Wu, data.ctest2 in the R package TAM",
    licence="GPL 2 or later",
    people="real",
    repository="cran/TAM",
    commit="ca84c6e6f8c0f4313811a40e59dbe43e6db9eac6",
    folder="data",
    files={"data.ctest2.rda": "646e7a3702998e878dee08bfdc41659afefaaf4900302dac122a5c5859b397ac"},
    load=load_tam_ctest,
)
