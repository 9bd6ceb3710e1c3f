"""A batch, taken a few vectors at a time so that numpy's temporaries stay in cache."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from rankroc._inputs.samples import RAISE, Operand, Sample
from rankroc._types import Array, Floats

BLOCK = 1 << 15  # In scores.


def blocks_of(sample: Sample) -> Iterator[tuple[slice, Sample]]:
    """Cut a batch, laid flat, into batches with one axis. What all vectors share stays shared.

    With a censored outcome, a block's vectors share one horizon and one vector of weights.
    """
    shape, step = sample.shape or (1,), max(1, BLOCK // sample.rows)
    count, censoring = math.prod(shape), sample.censoring
    run = max(1, count if censoring is None else _vectors_sharing(sample.weights, shape))

    def whole(operand: Operand) -> Operand:
        if isinstance(operand, tuple) or operand.ndim == 1 or operand.shape[:-1] == shape:
            return operand
        return np.broadcast_to(operand, (*shape, sample.rows))

    keys = "labels", "weights", "label_mask", "score_mask"
    given = {key: whole(x) for key in keys if (x := getattr(sample, key)) is not None}
    markers, shared = list(map(whole, sample.scores)), () if censoring is None else keys[:2]
    for first in range(0, count, run):
        for start in range(first, first + run, step):
            stop = min(start + step, first + run)
            one = tuple(map(int, np.unravel_index(start, shape)))
            index = one if stop == start + 1 else np.unravel_index(np.arange(start, stop), shape)
            block = sample._replace(
                shape=(stop - start,),
                scores=tuple(_part(scores, index) for scores in markers),
                censoring=censoring and censoring.of_vector(one, shape),
                **{key: _part(x, one if key in shared else index) for key, x in given.items()},  # type: ignore[arg-type]
            )
            yield slice(start, stop), block


def _part(operand: Operand, index: tuple[Any, ...]) -> Array:
    """Take one vector by its index, or several by arrays of indices."""
    if isinstance(operand, tuple):
        return np.array([operand[k % len(operand)] for k in np.ravel(index[-1])])
    return operand if operand.ndim == 1 else operand[index]


def _vectors_sharing(weights: Array | None, shape: tuple[int, ...]) -> int:
    """Count the vectors in a row that have the same weights by broadcasting."""
    own = () if weights is None else weights.shape[:-1]
    varying = [k - len(own) + len(shape) for k, length in enumerate(own) if length > 1]
    return math.prod(shape[1 + max(varying, default=-1) :])


def weights_in_use(block: Sample) -> Floats | None:
    """Return the weights, with 0 for each row that lacks anything. None stands for all 1."""
    if block.nan_policy == RAISE:
        return None if block.weights is None else block.weights.astype(np.float64, copy=False)
    used = block.labels == block.labels
    for scores in block.scores:
        used = used & (scores == scores)
    for mask in (block.label_mask, block.score_mask):
        used = used if mask is None else used & ~np.asarray(mask)
    weights = 1.0 if block.weights is None else block.weights.astype(np.float64, copy=False)
    return np.where(used & (weights > 0), weights, 0.0)
