"""A study's answers as one table, with what is known of their people, passages and gaps."""

import difflib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import pandas as pd

from ctestlab.errors import InputError
from ctestlab.study import Study
from ctestlab.study.findings import listed

# A feature's name, a function of a gap, or a user's own columns.
Feature: TypeAlias = str | Callable[[Any], Any] | pd.DataFrame | pd.Series

_GAP = ["passage_id", "gap"]
_KEYS = ["person_id", *_GAP, "gap_id", "word", "source_id"]
_WAYS_TO_JOIN = "person_id, passage_id, passage_id and gap, or word"


def answer_frame(
    study: Study,
    features: Iterable[Feature] | Mapping[str, Feature] | Feature,
    first_language: str | None,
    length: str,
) -> pd.DataFrame:
    """Do the work of `ctestlab.Study.to_frame`."""
    if study.totals is not None:
        raise InputError(f"{study.name} has passages' totals, and no answers to single gaps.")
    wanted = _named(features)
    names = [feature for _, feature in wanted if isinstance(feature, str)]
    measured = _measured(study, names, first_language, length)
    frame = _answers(study)
    for name, feature in wanted:
        if isinstance(feature, str):
            table = measured[feature].rename(name).to_frame()
        elif isinstance(feature, pd.DataFrame | pd.Series):
            table = feature.to_frame(name) if isinstance(feature, pd.Series) else feature
        else:
            table = _applied(study, feature, first_language).to_frame(name)
        frame = _joined(frame, table)
    people = _people(study)
    people.columns = [f"person_{name}" if name in frame else name for name in people]
    return frame.join(people, on="person_id")


def _named(features: Any) -> list[tuple[Any, Feature]]:
    if isinstance(features, str | pd.DataFrame | pd.Series) or callable(features):
        features = [features]
    named = []
    for place, feature in (
        features.items() if isinstance(features, Mapping) else enumerate(features)
    ):
        if isinstance(feature, pd.DataFrame):
            name = None
        elif isinstance(feature, str | pd.Series) or callable(feature):
            own = getattr(feature, "name" if isinstance(feature, pd.Series) else "__name__", None)
            name = place if isinstance(place, str) else feature if isinstance(feature, str) else own
            if name in (None, "<lambda>"):
                raise InputError('Name your feature, as in features={"long": lambda gap: …}.')
        else:
            raise InputError(
                f"A feature is a name, a function of a gap, or a table with {_WAYS_TO_JOIN}, "
                f"not a {type(feature).__name__}."
            )
        named.append((name, feature))
    return named


def _answers(study: Study) -> pd.DataFrame:
    gaps = study.gap_errors()[[*_GAP, "word"]]
    gaps.insert(2, "gap_id", gaps["passage_id"] + ":" + gaps["gap"].astype(str))
    frame = study.answers[["person_id", *_GAP]].merge(gaps, "left", _GAP)
    frame["answer"] = study.answers["answer"].array
    frame["correct"] = study.answers["correct"].to_numpy(int)
    if frame["answer"].notna().any():
        frame["not_reached"] = study.not_reached()
    passages = study.passage_info.rename(columns={"cefr": "passage_cefr"})
    frame = frame.join(_known(passages), on="passage_id")
    return frame.drop(columns=["word"] * (not study.passages)).dropna(axis=1, how="all")


def _people(study: Study) -> pd.DataFrame:
    people = _known(study.people.join(study.background))
    for name in people.columns.difference(["cefr", "group", "retest_id", "date"]):
        numbers = pd.to_numeric(people[name], errors="coerce")
        if numbers.count() == people[name].count():
            people[name] = numbers
    return people


def _known(table: pd.DataFrame) -> pd.DataFrame:
    """Make what is unknown missing, so that it does not become a factor's level."""
    return table.mask(table.eq("")).dropna(axis=1, how="all")


def _measured(
    study: Study, names: list[str], first_language: str | None, length: str
) -> dict[str, pd.Series]:
    """Return each named feature, by gap or by passage."""
    if not names:
        return {}
    from ctestlab import dimensions
    from features import gaps, grammar

    scores = [*dimensions.reference_summary().index, *dimensions.BIBER_NAMES.index]
    of_passages, of_gaps = [*grammar.FEATURES, *scores], gaps.feature_names()
    for name in names:
        if name not in (known := [*of_gaps, *of_passages]):
            close = difflib.get_close_matches(name, known)
            raise InputError(
                f"There is no feature {name!r}. "
                + (f"Similar names: {listed(close)}. " if close else "")
                + "The manual's pages on gap features and on rates list them all. People's "
                "columns come without asking."
            )
    _need_texts(study)
    found: dict[str, pd.Series] = {}
    if asked := [name for name in dict.fromkeys(names) if name in of_gaps]:
        code = study.language.code
        try:
            table = gaps.gap_features(
                study.passages, first_language, asked, length=length, language=code
            )
        except ValueError as error:
            raise InputError(str(error)) from None
        found |= dict(table.items())
    if asked := [name for name in names if name in of_passages]:
        if not study.is_english:
            raise InputError(
                f"{listed(asked)}: rates and dimensions are for English passages only."
            )
        table = dimensions.passage_rates(study.passages, language="en").set_index("passage_id")
        found |= dict(table.items())
    return found


def _applied(study: Study, function: Callable[[Any], Any], first_language: str | None) -> pd.Series:
    from features.gaps.paper.table import gap_sites

    _need_texts(study)
    sites = gap_sites(study.passages, first_language, study.language.code)
    values = [function(site) for site in sites.values()]
    return pd.Series(values, pd.MultiIndex.from_tuples(list(sites), names=_GAP))


def _need_texts(study: Study) -> None:
    if not study.passages:
        raise InputError(
            f"{study.name} has no texts to measure. Give read_study its passages, or give your own "
            f"features as a table with {_WAYS_TO_JOIN}."
        )


def _joined(frame: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Add a table's columns, by the ids that it has in its index or its columns."""
    table = table.reset_index([n for n in table.index.names if n in _KEYS and n not in table])
    keys = [name for name in _KEYS if name in table and name in frame]
    added = listed(map(str, table.columns.difference(keys)))
    if not keys:
        raise InputError(f"To join {added}, their table needs {_WAYS_TO_JOIN}.")
    if "gap" in keys and not {"passage_id", "source_id", "gap_id"} & set(keys):
        raise InputError(f"To join {added} by gap, their table also needs passage_id.")
    if "gap" in keys or "gap_id" in keys:  # then a word is only there for the reader
        table, keys = table.drop(columns="word", errors="ignore"), [k for k in keys if k != "word"]
    if taken := frame.columns.intersection(table.columns.difference(keys)).tolist():
        raise InputError(f"The frame already has {listed(taken)}. Give yours another name.")
    theirs, ours = (_ids(one[keys]) for one in (table.dropna(subset=keys), frame))
    if theirs.has_duplicates:
        twice = dict(zip(keys, theirs[theirs.duplicated()][0], strict=True))
        raise InputError(f"The table of {added} has several rows for {twice}. Keep one.")
    places = theirs.get_indexer(ours)
    if (places < 0).all():
        example = dict(zip(keys, ours[0], strict=True))
        raise InputError(f"No row of {added} matches the study, whose ids are like {example}.")
    values = table.dropna(subset=keys).drop(columns=keys).reset_index(drop=True)
    return frame.join(values.reindex(places).set_axis(frame.index))


def _ids(keys: pd.DataFrame) -> pd.MultiIndex:
    """Ids as text, so that a spreadsheet's 7.0 matches "7", and words in lower case."""
    texts = keys.convert_dtypes().astype(str)
    if "word" in texts:
        texts["word"] = texts["word"].str.strip().str.lower()
    return pd.MultiIndex.from_frame(texts)
