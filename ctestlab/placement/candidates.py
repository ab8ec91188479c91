"""A calibration's passages, or new ones on its scale, ready to be chosen from."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ctestlab.calibration.forecasting import forecast
from ctestlab.calibration.gap_model import ready_to_predict
from ctestlab.calibration.model import Bank
from ctestlab.calibration.revisions import same_gaps
from ctestlab.errors import InputError
from ctestlab.placement.pool import Pool
from ctestlab.study import ReadOptions
from ctestlab.study.findings import listed
from ctestlab.study.reading import Texts, read_passage_bank
from features.passages import Passage
from lltm.adaptive import flattening


@dataclass(frozen=True)
class Candidates:
    """``passages``, the rows of ``about`` and those of the ``pool`` are in one order.

    Attributes:
        about: by ``passage_id``: ``source_id``, whether it is ``piloted``, how many have ``seen``
            it, and ``source``, a number shared by passages with one ``source_id`` or one text.
    """

    passages: Mapping[str, Passage]
    about: pd.DataFrame
    pool: Pool


def gather_candidates(
    calibration: Bank,
    unpiloted: Texts | None = None,
    reading: ReadOptions | None = None,
) -> Candidates:
    """Gather the calibrated passages, and any gapped ones that are to be predicted from text."""
    if calibration.is_pretrained:
        raise InputError("The shipped weights have no passages to choose. Calibrate a study first.")
    saved, scale = calibration.passage_table, calibration.scale
    if textless := [id_ for id_ in saved.index if id_ not in calibration.passages]:
        raise InputError(
            f"The calibration lacks the text of {listed(textless)}, so it cannot make a test. "
            "Calibrate the study with its passages."
        )
    new, sources = _new_passages(calibration, unpiloted, reading)
    passages = {id_: calibration.passages[id_] for id_ in saved.index} | new
    gaps = calibration.gap_table[["difficulty", "se"]].assign(slope=1.0)
    doubts = saved[["link_se"]].assign(passage_se=saved["se"])
    if new:
        predicted, more = _predicted(calibration, new, reading.language if reading else None)
        gaps, doubts = pd.concat([gaps, predicted]), pd.concat([doubts, more])
    width = max(len(passage.gaps) for passage in passages.values())
    places = pd.MultiIndex.from_product([list(passages), range(1, width + 1)])
    difficulty, se, slope = gaps.reindex(places).to_numpy().T.reshape(3, len(passages), width)
    by_name = {name: own.fillna(0).to_numpy() for name, own in doubts.loc[list(passages)].items()}
    pool = Pool(difficulty, slope, scale.dispersion, scale.prior_sd, gap_se=se, **by_name)

    about = pd.DataFrame(index=pd.Index(list(passages), name="passage_id"))
    about["source_id"] = [sources.get(id_) or calibration.sources.get(id_, id_) for id_ in passages]
    about["source"] = _related(about["source_id"], pd.Series([p.text for p in passages.values()]))
    about["piloted"] = ~about.index.isin(list(new))
    about["seen"] = calibration.exposure.reindex(about.index, fill_value=0)
    return Candidates(passages, about, pool)


def _new_passages(
    calibration: Bank, source: Texts | None, reading: ReadOptions | None
) -> tuple[dict[str, Passage], dict[str, str]]:
    """Return those that the calibration lacks, and their sources."""
    if source is None:
        return {}, {}
    read, saved = read_passage_bank(source, reading), calibration.passages
    given = read.passages
    new = {id_: passage for id_, passage in given.items() if id_ not in saved}
    if clashes := [id_ for id_ in given if id_ in saved and not same_gaps(given[id_], saved[id_])]:
        raise InputError(
            f"The calibration has another text or other gaps under the id of {listed(clashes)}. "
            "Give each unpiloted passage a new id."
        )
    if intact := [id_ for id_, passage in new.items() if not passage.gaps]:
        raise InputError(f"There are no gaps in {listed(intact)}. Add them with `ctestlab gap`.")
    return new, {id_: read.info[id_].get("source_id", "") for id_ in new}


def _predicted(
    calibration: Bank, passages: Mapping[str, Passage], language: str | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A gap's own doubt flattens its curve, as in `score`; the other doubts go by passage."""
    found = forecast(ready_to_predict(calibration, passages, language), passages)
    gaps, known = found.gaps, found.gaps["piloted"]
    slope = flattening(found.residual_sd * ~known)

    def by_passage(values: np.ndarray | pd.Series) -> pd.DataFrame:
        return pd.DataFrame(values, gaps.index).groupby(level="passage_id", sort=False).mean()

    doubts = {
        "link_se": np.sqrt(by_passage(gaps["link_se"] ** 2)["link_se"]),
        "model_se": np.sqrt(np.square(by_passage(found.loadings)).sum(axis=1)),
        "shared_sd": by_passage(found.passage_sd)[0],
    }
    return gaps[["difficulty"]].assign(se=gaps["se"] * known, slope=slope), pd.DataFrame(doubts)


def _related(*labels: pd.Series) -> np.ndarray:
    """Number the sets of rows that any of the labels ties together."""
    rows = np.arange(len(labels[0]))
    ties = sparse.hstack(
        [sparse.coo_array((rows + 1, (rows, own.factorize()[0]))) for own in labels]
    )
    return connected_components(ties @ ties.T)[1]
