"""One fit at the paper's size, beside the paper's recipe."""

from functools import partial

import numpy as np

import lltm
from benchmarks import workloads
from benchmarks.measuring import duration, require, table, timed, timed_by_turns, verdict
from lltm.metrics import row_losses

_TIMED_EPOCHS, _HELD_OUT, _TARGET = 5, 10_000, 400
_PLAIN = lltm.Settings(weight_sd=0.1, residual_sd=0, discrimination_sd=0, dispersion=1)


def report() -> str:
    vectors, sessions = workloads.bank(extra_sessions=_HELD_OUT)
    kept = sessions.person < workloads.PAPER_SESSIONS
    training, held_out = sessions.select(kept), sessions.select(~kept)
    # The recipe has no intercept. An encoder's vectors have a large mean that serves as one.
    recipe = partial(lltm.fit_paper_recipe, np.c_[vectors, np.ones(len(vectors))], training, None)
    recipe(lltm.PaperRecipe(epochs=1))  # loads the optimiser
    (few, started), (plain_seconds, plain), (seconds, default) = timed_by_turns(
        lambda: recipe(lltm.PaperRecipe(_TIMED_EPOCHS)),
        lambda: lltm.fit(vectors, training, settings=_PLAIN),
        lambda: lltm.fit(vectors, training),
    )
    peer = few / _TIMED_EPOCHS * lltm.PaperRecipe.epochs
    whole, finished = timed(lambda: recipe(lltm.PaperRecipe(batch_size=len(kept))), rounds=1)

    def loss(fit: lltm.Fit) -> float:
        return row_losses(fit.items.logit(held_out), held_out).sum() / held_out.total.sum()

    def row(name: str, taken: float, fit: lltm.Fit, target: str = "") -> dict[str, str]:
        return {
            "fit": name,
            "time": duration(taken),
            "times as fast": f"{peer / taken:,.0f}",
            "held-out cross-entropy": f"{loss(fit):.4f}",
            "target": target and verdict(target, peer / taken >= _TARGET),
        }

    require(default.converged and plain.converged, "Our fit has not converged.")
    require(loss(default) <= min(loss(started), loss(finished)), "Our fit predicts worse.")
    rows = table(
        row("the recipe, in batches of 1,024", peer, started),
        row("the recipe, all rows in one batch", whole, finished),
        row("ours: the plain LLTM with a given penalty", plain_seconds, plain),
        row("ours by default: residuals, penalties chosen", seconds, default, f"{_TARGET} times"),
    )
    return f"""{rows}

{workloads.PAPER_SESSIONS:,} simulated adaptive sessions on {len(vectors):,} passages, with
{vectors.shape[1]} simulated features. Cross-entropy is in nats a gap, on {_HELD_OUT:,} further
sessions. The recipe is `lltm.fit_paper_recipe`, in float64, and the paper gives no batch size.

The first row ran {_TIMED_EPOCHS} epochs, at {duration(few / _TIMED_EPOCHS)} each. Its time is
scaled to 1,000 epochs, and its cross-entropy is that after {_TIMED_EPOCHS}. The second row ran all
1,000. It shows what the recipe's model can reach, and that most of the first row's time is the
cost of small batches. The other three rows are medians of five, taken by turns, since a shared
machine's speed drifts by a third. The default fit spends most of its time on
choosing the penalties, which the recipe does not do."""
