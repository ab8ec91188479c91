"""The likelihood of the crossed model by Laplace's approximation, and its gradient.

    logits = design · weights + Σ_j (slopes · root)_j effects[places_j],   effects ~ N(0, I)

Each answer touches a few effects. Those nested in one grouping, usually the person, are its *own*
and make a block-diagonal part of the information matrix. They are eliminated block by block, which
leaves a dense Schur complement of the *shared* effects alone. So the cost is linear in people.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import linalg, sparse

from lltm.solver import minimise

_BATCH_ANSWERS = 30_000  # what stays in the processor's cache


@dataclass(frozen=True)
class Batch:
    """The answers of some people. A slot is one column of a grouping's slopes.

    Its information is stored as a row for each own effect, with the person's own effects and then
    the shared ones as columns, followed by the square of the shared ones.
    """

    rows: np.ndarray  # (answers,), in the data
    sign: np.ndarray  # (answers,): 1 if right, −1 if wrong
    slopes: np.ndarray  # (slots, answers)
    shape: tuple[int, int]  # people, and own effects for each, padded to the most
    own: slice  # of all effects
    shared: np.ndarray  # which of the shared effects these answers touch
    effects: np.ndarray  # the own and then those shared effects, among all
    places: np.ndarray  # (slots, answers), in ``effects``
    cells: np.ndarray  # (pairs of slots, answers), in the information's upper triangle

    def matrix(self, values: np.ndarray) -> sparse.csr_array:
        """Return the (answers, effects) matrix that has these values in its slots."""
        starts = len(values) * np.arange(len(self.rows) + 1)
        entries = values.T.ravel(), self.places.T.ravel(), starts
        return sparse.csr_array(entries, shape=(len(self.rows), len(self.effects)))


class Layout:
    """Puts the effects in order, with the shared ones last, and the answers in batches.

    ``codes`` has each grouping's (answers,) codes and ``slopes`` its (answers, slots) values.
    """

    def __init__(
        self, correct: np.ndarray, codes: Sequence[np.ndarray], slopes: Sequence[np.ndarray]
    ) -> None:
        widths = [values.shape[1] for values in slopes]
        person, owners = _cheapest_blocks(codes, widths, len(correct))
        filled, self.shared = np.zeros(person.max() + 1, int), 0
        first = []  # each group's first effect, within its block or among the shared ones
        for groups, width, owner in zip(codes, widths, owners, strict=True):
            if owner is None:
                first.append(self.shared + width * np.arange(groups.max() + 1))
                self.shared += width * (groups.max() + 1)
            else:
                first.append(filled[owner] + width * _ranks(owner))
                filled += width * np.bincount(owner, minlength=len(filled))
        # From a large bank, each person sees little. Then small batches touch few shared effects.
        thin = self.shared > 500 and self.shared * len(filled) > 20 * sum(
            width * len(np.unique(groups * len(filled) + person))
            for groups, width, owner in zip(codes, widths, owners, strict=True)
            if owner is None
        )
        split = list(_split(person, filled, thin))
        self.size = sum(len(people) * filled[people].max() for people, _ in split) + self.shared
        self.pairs = np.triu_indices(sum(widths))
        is_own = np.repeat([owner is not None for owner in owners], widths).astype(bool)

        self.batches: list[Batch] = []
        start, block_start = 0, np.zeros_like(filled)
        for people, rows in split:
            count, most = len(people), int(filled[people].max())
            block_start[people] = start + most * np.arange(count)
            own = slice(start, start := start + count * most)
            slots = [
                (firsts[groups[rows]] + slot, values[rows, slot])
                for firsts, groups, values in zip(first, codes, slopes, strict=True)
                for slot in range(values.shape[1])
            ]
            within = np.array([place for place, _ in slots], int).reshape(-1, len(rows))
            shared, touched = np.unique(within[~is_own], return_inverse=True)
            within[~is_own] = touched.reshape(-1, len(rows))
            block = block_start[person[rows]] - own.start
            places = within + np.where(is_own[:, None], block, count * most)
            batch = Batch(
                rows,
                2.0 * correct[rows] - 1,
                np.array([values for _, values in slots]).reshape(-1, len(rows)),
                (count, most),
                own,
                shared,
                np.r_[own, self.size - self.shared + shared].astype(int),
                places,
                _cells(places, within, is_own, (count, most), len(shared)),
            )
            self.batches.append(batch)
        self.places = [  # for each grouping, (groups, slots) among all effects
            (firsts + (self.size - self.shared if owner is None else block_start[owner]))[:, None]
            + np.arange(width)
            for firsts, owner, width in zip(first, owners, widths, strict=True)
        ]


def _cheapest_blocks(
    codes: Sequence[np.ndarray], widths: Sequence[int], answers: int
) -> tuple[np.ndarray, list[np.ndarray | None]]:
    """Return each answer's block, and for each grouping its groups' blocks, or None if shared."""

    def nested(groups: np.ndarray, outer: np.ndarray) -> np.ndarray | None:
        owner = np.zeros(groups.max() + 1, int)
        owner[groups] = outer
        return owner if np.array_equal(owner[groups], outer) else None

    def cost(choice: tuple[np.ndarray, list[np.ndarray | None]]) -> float:
        outer, shared = choice[0], 0.0
        own = np.zeros(outer.max() + 1)
        for groups, width, owner in zip(codes, widths, choice[1], strict=True):
            if owner is None:
                shared += width * (groups.max() + 1)
            else:
                own += width * np.bincount(owner, minlength=len(own))
        return shared**3 + np.sum(own * (own + shared) ** 2)

    # Gaps and sittings lie within passages, even where those are no grouping.
    outers = [*codes, *(_linked(*pair) for pair in combinations(codes, 2) if len(codes) > 2)]
    choices = ((outer, [nested(groups, outer) for groups in codes]) for outer in outers)
    return min(choices, key=cost, default=(np.zeros(answers, int), []))


def _linked(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return the finest grouping that both of these are nested in."""
    size = one.max() + other.max() + 2
    links = sparse.coo_array((np.ones(len(one), bool), (one, one.max() + 1 + other)), (size, size))
    return sparse.csgraph.connected_components(links, directed=False)[1][one]


def _ranks(owner: np.ndarray) -> np.ndarray:
    """Number the groups from 0 within each of their blocks."""
    order = np.argsort(owner, kind="stable")
    return (np.arange(len(owner)) - np.searchsorted(owner[order], owner[order]))[np.argsort(order)]


def _split(
    person: np.ndarray, own: np.ndarray, thin: bool
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield each batch's people and rows. Blocks of like size go together, to need less padding."""
    people, answers = np.argsort(own, kind="stable"), np.bincount(person)
    rows = np.argsort(np.argsort(people)[person], kind="stable")
    ends = np.r_[0, np.cumsum(answers[people])]
    step = 16 if thin else int(np.ceil(_BATCH_ANSWERS / answers.mean()))
    for start in range(0, len(people), step):
        stop = min(start + step, len(people))
        yield people[start:stop], rows[ends[start] : ends[stop]]


def _cells(
    places: np.ndarray, within: np.ndarray, is_own: np.ndarray, shape: tuple[int, int], shared: int
) -> np.ndarray:
    """Return where each pair of an answer's slots lies in its batch's information."""
    (people, most), width = shape, shape[1] + shared
    cells = []
    for one, other in zip(*np.triu_indices(len(places)), strict=True):
        row, column = (other, one) if is_own[other] and not is_own[one] else (one, other)
        if is_own[row]:
            cells.append(places[row] * width + within[column] + (0 if is_own[column] else most))
        else:
            cells.append(people * most * width + within[row] * shared + within[column])
    return np.array(cells, int).reshape(-1, places.shape[1])


class Information:
    """The effects' information matrix [[own, cross], [crossᵀ, shared]], factorised.

    ``values`` are each batch's (slots, answers), and ``variances`` its answers' p (1 − p).
    """

    def __init__(
        self, layout: Layout, values: Sequence[np.ndarray], variances: Sequence[np.ndarray]
    ) -> None:
        self.layout, self.log_determinant = layout, 0.0
        self.blocks = []  # for each batch own⁻¹, and own⁻¹ · cross
        schur, (one, other) = np.eye(layout.shared), layout.pairs
        for batch, value, variance in zip(layout.batches, values, variances, strict=True):
            (people, most), touched = batch.shape, len(batch.shared)
            end = people * most * (most + touched)
            products = (value * variance)[one] * value[other]
            sums = np.bincount(batch.cells.ravel(), products.ravel(), end + touched**2)
            upper, cross = np.split(sums[:end].reshape(people, most, most + touched), [most], 2)
            own = _mirrored(upper) + np.eye(most)
            inverse = np.linalg.inv(own)
            solved = inverse @ cross
            explained = np.tensordot(cross, solved, ([0, 1], [0, 1]))
            direct = _mirrored(sums[end:].reshape(touched, touched))
            schur[np.ix_(batch.shared, batch.shared)] += direct - explained
            self.log_determinant += np.linalg.slogdet(own)[1].sum()
            self.blocks.append((inverse, solved))
        self.factor = linalg.cho_factor(schur, check_finite=False)
        self.log_determinant += 2 * np.log(self.factor[0].diagonal()).sum()

    def solve(self, vectors: np.ndarray) -> np.ndarray:
        """Divide one vector (effects,) or several (effects, k) by the information."""
        result = (vectors if vectors.ndim == 2 else vectors[:, None]).copy()
        shared, count = result[self.layout.size - self.layout.shared :], result.shape[1]
        parts = [
            (batch.shared, result[batch.own], inverse, solved.reshape(len(result[batch.own]), -1))
            for batch, (inverse, solved) in zip(self.layout.batches, self.blocks, strict=True)
            if inverse.size
        ]
        for touched, own, _, solved in parts:
            shared[touched] -= solved.T @ own
        shared[:] = linalg.cho_solve(self.factor, shared, check_finite=False)
        for touched, own, inverse, solved in parts:
            alone = inverse @ own.reshape(len(inverse), -1, count)
            own[:] = alone.reshape(own.shape) - solved @ shared[touched]
        return result.reshape(vectors.shape)

    def covariances(self) -> Iterator[np.ndarray]:
        """Yield for each batch the inverse at its ``cells``, shape (pairs of slots, answers)."""
        whole = linalg.cho_solve(self.factor, np.eye(self.layout.shared), check_finite=False)
        for batch, (inverse, solved) in zip(self.layout.batches, self.blocks, strict=True):
            shared = whole[np.ix_(batch.shared, batch.shared)]
            cross = -np.tensordot(solved, shared, 1)
            own = inverse - cross @ solved.mT
            yield np.r_[np.concatenate([own, cross], axis=2).ravel(), shared.ravel()][batch.cells]


def _mirrored(upper: np.ndarray) -> np.ndarray:
    return upper + np.triu(upper, 1).mT


class Mode:
    """The most likely effects, given each batch's ``offsets`` (design · weights) and the root.

    The search goes on from the ``last`` mode.
    """

    def __init__(
        self, layout: Layout, offsets: Sequence[np.ndarray], root: np.ndarray, last: "Mode | None"
    ) -> None:
        self.layout, self.offsets, self.root = layout, offsets, root
        self.values = [root.T @ batch.slopes for batch in layout.batches]
        self.matrices = [b.matrix(v) for b, v in zip(layout.batches, self.values, strict=True)]
        self._guess: Information | None
        start, self._guess = self._forecast(last) if last else (np.zeros(layout.size), None)
        self.effects, _, self.converged = minimise(self, start, 1e-9, 80)
        self._loss, self._gradient = self.evaluate(self.effects)
        self.information = self.curvature(self.effects)

    def _forecast(self, last: "Mode") -> tuple[np.ndarray, Information]:
        """Take Newton's step from the last logits, which move far less than the effects do."""
        information, pull = last.information, np.zeros(self.layout.size)
        if not np.array_equal(self.root, last.root):
            information = Information(self.layout, self.values, last.variances)
        for n, batch in enumerate(self.layout.batches):
            to_make_up = (
                last.offsets[n] - self.offsets[n] + last.matrices[n] @ last.effects[batch.effects]
            )
            pull[batch.effects] += (
                last.variances[n] * to_make_up + last.residuals[n]
            ) @ self.matrices[n]
        return information.solve(pull), information

    def evaluate(self, effects: np.ndarray) -> tuple[float, np.ndarray]:
        """Return −log posterior and its gradient, and keep the answers' ``residuals`` y − p."""
        loss, gradient, self.residuals = effects @ effects / 2, effects.copy(), []
        for batch, matrix, offset in zip(
            self.layout.batches, self.matrices, self.offsets, strict=True
        ):
            lead = batch.sign * (offset + matrix @ effects[batch.effects])
            surprise = 1 + np.exp(-np.maximum(lead, -700))  # 1 / the chance of the given answer
            loss += np.log(surprise).sum()
            self.residuals.append(batch.sign * (1 - 1 / surprise))
            gradient[batch.effects] -= self.residuals[-1] @ matrix
        return float(loss), gradient

    def curvature(self, effects: np.ndarray) -> Information:
        """Return the guess once, and after that the information at the effects last evaluated."""
        guess, self._guess = self._guess, None
        self.variances = [size * (1 - size) for size in map(np.abs, self.residuals)]
        return guess or Information(self.layout, self.values, self.variances)

    def laplace(self) -> tuple[float, np.ndarray, list[np.ndarray]]:
        """Return −log likelihood, and its gradient in the root and in each batch's offsets."""
        batches, (one, other) = self.layout.batches, self.layout.pairs
        slots = len(self.values[0])
        pair = np.zeros((slots, slots), int)
        pair[one, other] = pair[other, one] = np.arange(len(one))
        # The determinant depends on the logits, and they on the mode, which moves as well.
        pulls, pulled, by_root = [], np.zeros(self.layout.size), np.zeros((slots, slots))
        for number, covariance in enumerate(self.information.covariances()):
            batch, values, variance = batches[number], self.values[number], self.variances[number]
            spread = np.einsum("jkn,kn->jn", covariance[pair], values) * variance
            pulls.append((spread * values).sum(axis=0) * (self.residuals[number] - batch.sign / 2))
            pulled[batch.effects] += pulls[-1] @ self.matrices[number]
            by_root += batch.slopes @ spread.T
        # What is left of the mode's own gradient corrects for the search's last, untaken step.
        shift, by_offsets = self.information.solve(pulled + self._gradient), []
        for number, batch in enumerate(batches):
            residual, moved = self.residuals[number], shift[batch.effects]
            drag = self.variances[number] * (self.matrices[number] @ moved)
            by_offsets.append(pulls[number] - residual - drag)
            by_values = by_offsets[-1] * self.effects[batch.effects][batch.places]
            by_root += batch.slopes @ (by_values + residual * moved[batch.places]).T
        loss = self._loss + self.information.log_determinant / 2 - self._gradient @ shift
        return float(loss), by_root, by_offsets

    def weight_information(self, designs: Sequence[np.ndarray]) -> np.ndarray:
        """Return the information about the weights of each batch's (answers, features)."""
        direct, through = 0.0, np.zeros((self.layout.size, designs[0].shape[1]))
        for batch, design, matrix, variance in zip(
            self.layout.batches, designs, self.matrices, self.variances, strict=True
        ):
            weighted = design * variance[:, None]
            direct += design.T @ weighted
            through[batch.effects] += matrix.T @ weighted
        return direct - through.T @ self.information.solve(through)
