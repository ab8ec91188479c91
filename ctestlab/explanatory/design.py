"""A DataFrame's columns as the arrays of a formula, for the fit and for new rows."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from formulaic import ModelSpec
from formulaic.errors import FormulaicError
from formulaic.formula import SimpleFormula
from formulaic.parser.types import Term

from ctestlab.errors import InputError
from ctestlab.explanatory.formula import FROM_R, columns_of
from ctestlab.study.findings import counted, listed

_MOST_LEVELS = 1000
_WRONG_RIGHT = [
    ("0", "1"),
    ("false", "true"),
    ("no", "yes"),
    ("n", "y"),
    ("wrong", "right"),
    ("incorrect", "correct"),
]


def select(data: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Return these columns, with the rows numbered from 0. A level of the index serves as one."""
    if not isinstance(data, pd.DataFrame):
        raise InputError("The data must be a DataFrame with a row an answer, as study.to_frame().")
    known = [str(name) for name in (*data.columns, *data.index.names) if name is not None]
    for name in columns:
        if name not in known:
            close = difflib.get_close_matches(name, known, 1)
            raise InputError(
                f"The data has no column {name!r}. "
                + (f"Did you mean {close[0]!r}? " if close else "")
                + f"Its columns are {listed(known, 20)}. study.to_frame(features=[…]) adds gap "
                "features, and `backticks` go round a name with spaces."
            )
        if list(data.columns).count(name) > 1:
            raise InputError(f"The data has several columns called {name!r}. Rename or drop one.")
    found = {n: (data[n] if n in data else data.index.get_level_values(n)).array for n in columns}
    frame = pd.DataFrame(found, index=pd.RangeIndex(len(data)), copy=False)
    for name in frame.select_dtypes(["str", "string", "object"]):
        frame[name] = _trimmed(frame[name])
    return frame


def _trimmed(values: pd.Series) -> pd.Series:
    """A spreadsheet's stray space makes no new level, and its empty cell is missing."""
    texts = [value for value in values.unique() if isinstance(value, str)]
    mended = {text: text.strip() or None for text in texts if text != text.strip() or not text}
    return values.replace(mended) if mended else values


def plain(values: pd.Series) -> pd.Series:
    """Make a complete column NumPy's numbers or booleans, or a factor of the levels that occur."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.cat.remove_unused_categories()
    values = values.infer_objects()
    if pd.api.types.is_bool_dtype(values):
        return values.astype(bool)
    if pd.api.types.is_integer_dtype(values):
        return values.astype(np.int64)  # small integers would overflow in products
    if pd.api.types.is_numeric_dtype(values):
        return values.astype(float)
    values = values.astype(str)  # in a dictionary's order, as in R, whatever the capitals
    return values.astype(pd.CategoricalDtype(sorted(values.unique(), key=lambda v: (v.lower(), v))))


def marks(response: Term, frame: pd.DataFrame) -> np.ndarray:
    """Return whether each answer is right."""
    name = response.factors[0].expr
    if name.startswith("cbind("):
        raise InputError("The response must be right or wrong. Give each answer a row of its own.")
    values = frame[name] if name in frame else pd.Series(_matrix([response], frame)[1][:, 0])
    values = values.astype(int) if values.dtype == bool else values
    codes, levels = values.factorize()
    words = [str(level).strip().lower().removesuffix(".0") for level in levels]
    right = next((pair[1] for pair in _WRONG_RIGHT if set(words) <= set(pair)), None)
    if right is None:
        raise InputError(
            f"The response {name} must be 0 or 1, or True or False, but holds {listed(levels)}. "
            f"Say what counts as right, as in I({name} == {levels.tolist()[0]!r})."
        )
    if len(set(words)) == 1:
        raise InputError(f"The response {name} is always {words[0]}: there is nothing to explain.")
    return (np.array(words) == right)[codes]


@dataclass(frozen=True)
class Columns:
    """Some terms as named columns. It remembers the levels, means and knots of the fitted data."""

    spec: ModelSpec
    names: list[str]

    def of(self, frame: pd.DataFrame) -> np.ndarray:
        """Return shape (rows, names) for other rows."""
        matrix = _matrix(self.spec, frame)[1]
        return matrix[:, pd.Index(self.spec.column_names).get_indexer(self.names)]


def columns_for(terms: list[Term], frame: pd.DataFrame) -> tuple[Columns, np.ndarray]:
    """Expand factors, interactions and transforms to shape (rows, columns)."""
    for factor in {factor for term in terms for factor in term.factors}:
        bare = factor.expr in frame
        for name in columns_of([Term([factor])]):
            if factor.expr.startswith(("C(", "factor(")) or (bare and _is_factor(frame[name])):
                _check_factor(frame[name], bare)
    spec, matrix = _matrix(terms, frame)
    for name, values in zip(spec.column_names, matrix.T, strict=True):
        if bad := int(np.sum(~np.isfinite(values))):
            raise InputError(
                f"{name} is infinite or undefined in {counted(bad, 'row')}, as the logarithm of 0 "
                "is, or the scale() of a constant. Mend the values, or change the term."
            )
    return Columns(spec, list(spec.column_names)), matrix


def _is_factor(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype)


def _check_factor(values: pd.Series, bare: bool) -> None:
    name, levels = values.name, pd.Series(values.unique()).astype(str)
    if bare and levels.str.fullmatch(r"\s*-?\d*[.,]\d+\s*").mean() > 0.5:
        odd = levels[pd.to_numeric(levels, errors="coerce").isna()].map(repr)
        raise InputError(
            f"{name} holds numbers as text{f', with {listed(odd)}' * (len(odd) > 0)}. Convert it "
            f"with pd.to_numeric, or write factor({name}) for an effect of each value."
        )
    if len(levels) > _MOST_LEVELS:
        raise InputError(
            f"{name} has {len(levels):,} levels, and a fixed term may have {_MOST_LEVELS:,}. "
            f"Write (1 | {name}) for a random effect."
        )
    if len(levels) == 1:
        raise InputError(f"{name} is always {levels[0]!r}, so it has no effect. Drop the term.")


def _matrix(terms: list[Term] | ModelSpec, frame: pd.DataFrame) -> tuple[ModelSpec, np.ndarray]:
    spec = terms
    if not isinstance(spec, ModelSpec):
        spec = ModelSpec(SimpleFormula(spec), na_action="ignore", output="numpy")
    try:
        with np.errstate(all="ignore"):
            matrix = spec.get_model_matrix(frame, context=FROM_R)
    except (FormulaicError, ValueError) as error:
        raise InputError(
            f"Cannot compute the terms: {error} Formulas know I, factor, relevel, scale, center, "
            "poly, bs, log, sqrt, ifelse and np; add anything else to the data as a column."
        ) from None
    return matrix.model_spec, np.asarray(matrix, float)


def group_codes(frame: pd.DataFrame) -> tuple[np.ndarray, pd.MultiIndex]:
    """Number the rows' combinations from 0, and return those as text, so that 7 matches "7"."""
    grouped = frame.groupby(list(frame), sort=False, observed=True, dropna=False)
    codes = grouped.ngroup().to_numpy()
    first = frame.iloc[np.unique(codes, return_index=True)[1]]
    return codes, pd.MultiIndex.from_frame(first.astype(object).convert_dtypes().astype(str))
