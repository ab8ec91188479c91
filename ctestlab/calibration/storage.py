"""The saved calibration: one JSON file with a format number."""

import json
import math
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ctestlab.calibration.model import (
    Bank,
    Conditions,
    GapWeights,
    Population,
    Scale,
    Sitting,
    TextLink,
    error_rate,
)
from ctestlab.calibration.sittings import sittings_of_format_1
from ctestlab.errors import InputError
from ctestlab.folders import recover
from ctestlab.study.findings import listed
from features.characters import composed, plain_characters
from features.passages import parse_passage

FILE_NAME = "calibration.json"
KIND, FORMAT = "ctestlab calibration", 3
_UNSOLVED = 0.9  # an error rate
_COLUMNS = {"difficulty": float, "se": float, "people": int, "error_rate": float}
GAP_COLUMNS = _COLUMNS | {"unshrunk": float, "unshrunk_se": float}
PASSAGE_COLUMNS = _COLUMNS | {"link_se": float}


def as_record(calibration: Bank) -> dict[str, Any]:
    """Return the calibration as plain lists and dictionaries, in the current format."""
    passages, ids = calibration.passage_table.reset_index(), calibration.passage_table.index
    passages.insert(1, "text", calibration.marked_texts(ids))
    passages["source_id"] = [calibration.sources.get(id_, id_) for id_ in ids]
    passages["seen"] = calibration.exposure.to_numpy()
    passages["by_totals"] = ids.isin(calibration.by_totals)
    return {
        "kind": KIND,
        "format": FORMAT,
        "scale": asdict(calibration.scale),
        "conditions": asdict(calibration.conditions),
        "population": calibration.population._asdict(),
        "text": calibration.text and asdict(calibration.text),
        "gap_weights": calibration.gap_weights and asdict(calibration.gap_weights),
        "passages": passages.to_dict("list"),
        "gaps": calibration.gap_table.reset_index().to_dict("list"),
        "sittings": [sitting._asdict() for sitting in calibration.sittings],
    }


def from_record(record: dict[str, Any]) -> Bank:
    """Undo `as_record`. A damaged record raises a KeyError, TypeError or ValueError."""
    if record["format"] == 1:
        record = _from_format_1(record)
    passages, gaps = pd.DataFrame(record["passages"]), pd.DataFrame(record["gaps"])
    passages = passages.astype({"passage_id": str, "text": str}).set_index("passage_id")
    gaps = gaps.astype({"passage_id": str, "gap": int}).set_index(["passage_id", "gap"])
    by_totals = passages.get("by_totals", np.zeros(len(passages))).astype(bool)  # since format 3
    calibration = Bank(
        passages={str(id_): parse_passage(text) for id_, text in passages["text"].items() if text},
        passage_table=passages[list(PASSAGE_COLUMNS)].astype(PASSAGE_COLUMNS),
        gap_table=gaps[list(GAP_COLUMNS)].astype(GAP_COLUMNS),
        scale=Scale(**record["scale"]),
        text=None if record["text"] is None else TextLink(**record["text"]),
        gap_weights=record["gap_weights"] and GapWeights(**record["gap_weights"]),
        conditions=Conditions(**record["conditions"]),
        population=Population(**record["population"]),
        sources=passages["source_id"].astype(str).to_dict(),
        seen=passages["seen"].astype(int).to_dict(),
        sittings=tuple(Sitting(**sitting) for sitting in record["sittings"]),
        by_totals=frozenset(passages.index[by_totals]),
    )
    _check(calibration)
    return calibration


def _from_format_1(record: dict[str, Any]) -> dict[str, Any]:
    """Format 1 shrank each gap toward its passage's mean, which can be undone closely."""
    passages, gaps = record["passages"], pd.DataFrame(record["gaps"])
    scale, difficulty = Scale(**record["scale"]), gaps["difficulty"].astype(float)
    slope = (error_rate(difficulty + 0.01, scale.sd) - error_rate(difficulty, scale.sd)) / 0.01
    information = gaps["people"] * slope + 1e-6
    departure = difficulty - difficulty.groupby(gaps["passage_id"]).transform("mean")
    gaps["unshrunk"] = difficulty + departure / scale.gap_sd**2 / information
    gaps["unshrunk_se"] = np.sqrt(scale.dispersion / information)
    return record | {
        "conditions": {"language": "en" if record["text"] else None, "first_language": "de"},
        "population": {"mean": 0.0, "sd": scale.sd, "people": max(passages["people"])},
        "gap_weights": None,
        "passages": passages | {"source_id": passages["passage_id"], "seen": passages["people"]},
        "gaps": gaps.to_dict("list"),
        "sittings": [sitting._asdict() for sitting in sittings_of_format_1(gaps)],
    }


def save_calibration(calibration: Bank, folder: Path) -> None:
    """Write the calibration's file into a folder."""
    fields = (
        f"{json.dumps(name)}: {json.dumps(value, ensure_ascii=False, allow_nan=False)}"
        for name, value in as_record(calibration).items()
    )
    (folder / FILE_NAME).write_text("{\n" + ",\n".join(fields) + "\n}\n", encoding="utf-8")


def load_calibration(folder: str | Path) -> Bank:
    """Read the calibration in a folder that `calibrate` wrote, or its file itself."""
    path = Path(folder) / FILE_NAME if Path(folder).is_dir() else Path(folder)
    recover(path.parent)
    remedy = "Give the folder that `ctestlab calibrate` wrote, or calibrate the study again."
    try:
        record = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). {remedy}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: is damaged or is not a calibration. {remedy}") from error
    if not isinstance(record, dict) or record.get("kind") != KIND:
        raise InputError(f"{path}: is not a calibration. {remedy}")
    if record.get("format") not in range(1, FORMAT + 1):
        raise InputError(
            f"{path}: has format {record.get('format')!r}, but this version of ctestlab reads "
            f"formats 1 to {FORMAT}. Upgrade ctestlab, or calibrate the study again."
        )
    try:
        calibration = from_record(record)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: is damaged ({error}). {remedy}") from error
    if record["format"] == 1:
        _warn_of_untypable_keys(calibration, path)
    return calibration


class HasBank(Protocol):
    """A `ctestlab.Calibration`, as the packages below it see one."""

    @property
    def bank(self) -> Bank: ...


def as_bank(source: Bank | HasBank | str | Path) -> Bank:
    """Take a calibration in any form in which a user has one."""
    if isinstance(source, str | Path):
        return load_calibration(source)
    return source if isinstance(source, Bank) else source.bank


def _warn_of_untypable_keys(calibration: Bank, path: Path) -> None:
    """When format 1 was written, ``ffee`` was wrong for ``co[ﬀee]``. Today it is right."""
    gaps = calibration.gap_table
    endings = {
        f"{id_}:{gap}": calibration.passages[id_].gaps[gap - 1].endings[0]
        for id_, gap in gaps.index[gaps["error_rate"] > _UNSOLVED]
    }
    if odd := [place for place, end in endings.items() if plain_characters(end) != composed(end)]:
        warnings.warn(
            f"{path}: the key of {listed(odd)} has a ligature or the like, so right answers were "
            "marked wrong in this calibration. They count now, and such a gap looks harder than "
            "it is. Calibrate that study again, or give --drop-gap PASSAGE:GAP.",
            stacklevel=3,
        )


def _check(calibration: Bank) -> None:
    if calibration.is_pretrained and not calibration.gap_weights:
        raise ValueError("it has neither passages nor weights")
    for table in (calibration.passage_table, calibration.gap_table):
        if table.index.has_duplicates or (table.empty and not calibration.is_pretrained):
            raise ValueError("a passage or gap is missing or listed twice")
        if not (np.isfinite(table.to_numpy(float)).all() and (table["se"] > 0).all()):
            raise ValueError("a number is missing or impossible")
    if not all(0 < value < math.inf for value in asdict(calibration.scale).values()):
        raise ValueError("the scale has an impossible number")
    if not (np.isfinite(calibration.population).all() and min(calibration.population[1:]) > 0):
        raise ValueError("the population has an impossible number")
    if model := calibration.gap_weights:
        predicted = model.prior.predict(np.ones((1, len(model.feature_names))))
        if not np.isfinite([predicted.difficulty, predicted.se]).all():
            raise ValueError("the gap model has an impossible number")
    for passage_id, gap in calibration.gap_table.index:
        passage = calibration.passages.get(passage_id)
        if (
            passage_id not in calibration.passage_table.index
            or gap < 1
            or (passage and gap > len(passage.gaps))
        ):
            raise ValueError(f"passage {passage_id!r} has no gap {gap}")
    if link := calibration.text:
        points, variances = link.on_scale(np.array(link.cutpoints, float).reshape(5))
        if not np.isfinite([*points, *variances, link.residual_sd, link.freedom]).all():
            raise ValueError("the link to the text model has an impossible number")
