"""The two kinds of evidence: answers, and texts with levels."""

from dataclasses import dataclass, fields, replace

import numpy as np

LEVEL_COUNT = 6


@dataclass(frozen=True)
class Responses:
    """Counts, one row for each item that a person took. An item is a passage or a single gap.

    Attributes:
        person: index of the person, shape (rows,).
        item: index of the item, shape (rows,).
        correct: gaps answered rightly, shape (rows,).
        total: gaps given, shape (rows,).
        ability: each person's outside score in logits, shape (people,); None if unknown.
    """

    person: np.ndarray
    item: np.ndarray
    correct: np.ndarray
    total: np.ndarray
    ability: np.ndarray | None = None

    def __post_init__(self) -> None:
        _make_arrays(self)
        shapes = {column.shape for column in (self.person, self.item, self.correct, self.total)}
        if shapes != {(self.person.size,)}:
            raise ValueError("person, item, correct and total must be vectors of the same length.")
        if any(i.dtype.kind not in "iu" or np.any(i < 0) for i in (self.person, self.item)):
            raise ValueError("person and item are indices: integers from 0 up.")
        if not np.all((self.correct >= 0) & (self.correct <= self.total) & (self.total > 0)):
            raise ValueError("Each row needs 0 <= correct <= total and total > 0.")
        if self.ability is None:
            return
        if self.ability.ndim != 1 or np.any(self.person >= len(self.ability)):
            raise ValueError("ability must be a vector with an entry for each person.")
        if not np.isfinite(self.ability[self.person]).all():
            raise ValueError("Give everyone a finite ability, or pass None to estimate them.")

    @property
    def people(self) -> int:
        """The number of people, counting those whose index has no row."""
        known = self.ability
        return int(self.person.max(initial=-1)) + 1 if known is None else len(known)

    def select(self, rows: np.ndarray) -> "Responses":
        """Keep some rows. People and items keep their indices."""
        return replace(
            self,
            person=self.person[rows],
            item=self.item[rows],
            correct=self.correct[rows],
            total=self.total[rows],
        )


@dataclass(frozen=True)
class Labels:
    """Texts with levels from 0 (A1) to 5 (C2).

    Attributes:
        features: shape (texts, features).
        levels: shape (texts,), or (texts, labels) where a text has several.
    """

    features: np.ndarray
    levels: np.ndarray

    def __post_init__(self) -> None:
        _make_arrays(self)
        if self.features.ndim != 2 or len(self.features) != len(self.levels):
            raise ValueError("features and levels must have one row for each text.")
        if not np.isin(self.levels, range(LEVEL_COUNT)).all():
            raise ValueError(f"Levels are whole numbers from 0 to {LEVEL_COUNT - 1}.")

    def shares(self) -> np.ndarray:
        """Return each level's share of a text's labels, shape (texts, 6): a text counts once."""
        levels = np.column_stack([self.levels]).astype(int)
        return np.eye(LEVEL_COUNT)[levels].mean(axis=1)


def checked(
    features: np.ndarray | None, responses: Responses | None, labels: Labels | None
) -> tuple[np.ndarray, Labels]:
    """Check the inputs, and put empty arrays in place of those that are missing."""
    if responses and not len(responses.item):
        raise ValueError("responses has no rows.")
    if not responses and not (labels and len(labels.levels)):
        raise ValueError("Give responses, labels or both.")
    items = int(responses.item.max()) + 1 if responses else 0
    if features is None:
        features = np.zeros((items, labels.features.shape[1] if labels and not items else 0))
    if (features := np.asarray(features)).ndim != 2:
        raise ValueError(f"features must have shape (items, features), not {features.shape}.")
    labels = labels or Labels(features[:0], np.zeros(0, int))
    if len(features) < items or features.shape[1] != labels.features.shape[1]:
        raise ValueError("features needs a row for each item, and the same columns as the labels.")
    if not (np.isfinite(features).all() and np.isfinite(labels.features).all()):
        raise ValueError("Features must be finite numbers.")
    return features, labels


def _make_arrays(evidence: Responses | Labels) -> None:
    """Take lists and pandas columns as arrays."""
    for field in fields(evidence):
        if (values := getattr(evidence, field.name)) is not None:
            object.__setattr__(evidence, field.name, np.asarray(values))
