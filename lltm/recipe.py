"""The training recipe of McCarthy et al. (2021), appendix B, exactly as far as it is stated."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from lltm import tensors
from lltm.data import LEVEL_COUNT, Labels, Responses, checked
from lltm.results import Fit, Items
from lltm.tensors import placed

_LIKELIHOODS = {"binomial": tensors.binomial, "continuous": tensors.continuous_bernoulli}


@dataclass(frozen=True)
class PaperRecipe:
    """The defaults are the paper's. Its features are XLM-RoBERTa's first token, unscaled.

    The paper gives no batch size. It prints ±√k for the starting weights, which we read as
    ±1/√k. ``ratio`` is 8 for 1v8, and ``"continuous"`` is the likelihood of its appendix A.
    """

    epochs: int = 1000
    learning_rate: float = 0.01
    ratio: float = 8
    batch_size: int = 1024
    likelihood: Literal["binomial", "continuous"] = "binomial"
    seed: int = 0

    def __post_init__(self) -> None:
        if self.likelihood not in _LIKELIHOODS:
            raise ValueError("likelihood must be 'binomial' or 'continuous'.")
        if self.batch_size < 1 or self.epochs < 0:
            raise ValueError("batch_size must be at least 1, and epochs cannot be negative.")


def fit_paper_recipe(
    features: np.ndarray,
    responses: Responses | None = None,
    labels: Labels | None = None,
    recipe: PaperRecipe | None = None,
) -> Fit:
    """Fit by AdamW, with linear discrimination and no intercept, penalty or residual.

    ``features`` has shape (items, features). Without outside scores, each ability is a free
    parameter, as in the paper's Table C.1. With labels alone, discrimination is 1.
    """
    features, _ = checked(features, responses, labels)
    recipe = recipe or PaperRecipe()
    generator = torch.Generator().manual_seed(recipe.seed)
    phi, width = placed(features), features.shape[1]
    start = (2 * torch.rand(2, width, generator=generator, dtype=phi.dtype) - 1) / width**0.5
    weights, head = start.to(phi).requires_grad_(), phi.new_zeros(LEVEL_COUNT, requires_grad=True)
    learned = [weights, head]
    rows = len(responses.item) if responses else 0
    texts = len(labels.levels) if labels else 0
    if responses:
        person, item = placed(responses.person, int), placed(responses.item, int)
        correct, total = placed(responses.correct), placed(responses.total)
        if responses.ability is None:
            # From their scores: from zero, they may as well come out with higher meaning weaker.
            right, gaps = (
                phi.new_zeros(responses.people).index_add_(0, person, x) for x in (correct, total)
            )
            ability = ((right + 1) / (gaps + 2)).logit().requires_grad_()
            learned.append(ability)
        else:
            ability = placed(responses.ability)
    if labels:
        label_phi, shares = placed(labels.features), placed(labels.shares())
    optimiser = torch.optim.AdamW(learned, lr=recipe.learning_rate, weight_decay=0)
    for row, text in _batches(rows, texts, recipe, generator):
        loss = phi.new_zeros(())
        if len(row):
            if len(row) < len(phi):
                difficulty, discrimination = weights @ phi[item[row]].T
            else:  # the same, but quicker where a batch meets each item several times
                difficulty, discrimination = (weights @ phi.T).index_select(1, item[row])
            logit = discrimination * (ability[person[row]] - difficulty)
            answers = _LIKELIHOODS[recipe.likelihood](logit, correct[row], total[row])
            outcomes = total[row].sum() if recipe.likelihood == "binomial" else len(row)
            loss = loss - recipe.ratio * answers / outcomes
        if len(text):
            logit = label_phi[text] @ weights[0]
            levels = tensors.level_log_probabilities(logit, tensors.cutpoints(head))
            loss = loss - (shares[text] * levels).sum() / len(text)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    v, w = weights.numpy(force=True)
    fitted = Fit(
        items=Items(*np.zeros((3, 0))),
        difficulty_weights=np.r_[0, v],
        discrimination_weights=np.r_[0, w] if responses else np.r_[1, np.zeros(width)],
        weight_covariance=np.full((1 + width, 1 + width), np.nan),
        residual_sd=0.0,
        cutpoints=tensors.cutpoints(head).numpy(force=True) * (1 if labels else np.nan),
        level_slope=1.0,
        dispersion=1.0,
        converged=False,
        link="linear",
    )
    return replace(fitted, items=fitted.predict(features))


def _batches(
    rows: int, texts: int, recipe: PaperRecipe, generator: torch.Generator
) -> Iterator[tuple[Tensor, Tensor]]:
    """Deal the answers and the labelled texts into the same number of batches each epoch."""
    count = -(-max(rows, texts) // recipe.batch_size)
    for _ in range(recipe.epochs):
        answers, labels = (torch.randperm(n, generator=generator) for n in (rows, texts))
        yield from zip(answers.tensor_split(count), labels.tensor_split(count), strict=True)
