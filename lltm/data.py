"""The two kinds of evidence: people's answers, and passages labelled with levels."""

from dataclasses import dataclass, replace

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
        if len({len(self.person), len(self.item), len(self.correct), len(self.total)}) > 1:
            raise ValueError("person, item, correct and total must have the same length.")
        if np.any(self.person < 0) or np.any(self.item < 0):
            raise ValueError("person and item are indices and cannot be negative.")
        if not np.all((self.correct >= 0) & (self.correct <= self.total) & (self.total > 0)):
            raise ValueError("Each row needs 0 <= correct <= total and total > 0.")
        if self.ability is not None and not np.isfinite(self.ability[self.person]).all():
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
        if len(self.features) != len(self.levels):
            raise ValueError("features and levels must have one row for each text.")
        if not np.isin(self.levels, range(LEVEL_COUNT)).all():
            raise ValueError(f"Levels are whole numbers from 0 to {LEVEL_COUNT - 1}.")

    def shares(self) -> np.ndarray:
        """Return each level's share of a text's labels, shape (texts, 6): a text counts once."""
        levels = np.column_stack([self.levels]).astype(int)
        return np.eye(LEVEL_COUNT)[levels].mean(axis=1)
