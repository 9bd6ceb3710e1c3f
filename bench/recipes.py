"""What an expert writes by hand with numpy and numba, with no input checks."""

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

Array = NDArray[np.generic]
BLOCK = 64


@numba.njit(cache=True)
def _merge(positives: Array, negatives: Array) -> float:
    n = len(negatives)
    below = not_above = twice = 0
    for score in positives:
        while below < n and negatives[below] < score:
            below += 1
        not_above = max(not_above, below)
        while not_above < n and negatives[not_above] == score:
            not_above += 1
        twice += below + not_above
    return twice / (2 * len(positives) * n)


@numba.njit(cache=True)
def _merge_rows(positives: Array, negatives: Array, out: Array) -> None:
    for row in range(len(out)):
        out[row] = _merge(positives[row], negatives[row])


def auc(y: Array, scores: Array) -> float:
    positives, negatives = scores.compress(y), scores.compress(~y)
    positives.sort()
    negatives.sort()
    return _merge(positives, negatives)


def auc_batch(y: Array, scores: Array) -> Array:
    if y.ndim > 1:
        return np.array([auc(*vector) for vector in zip(y, scores, strict=True)])
    out = np.empty(len(scores))
    others = ~y
    for start in range(0, len(scores), BLOCK):
        block = scores[start : start + BLOCK]
        positives, negatives = block.compress(y, axis=1), block.compress(others, axis=1)
        positives.sort()
        negatives.sort()
        _merge_rows(positives, negatives, out[start : start + BLOCK])
    return out


@numba.njit(cache=True)
def _placements(y: Array, scores: Array, order: Array) -> Array:
    """For each row, how many of the other class score lower, ties counting half."""
    out = np.empty(len(y))
    positives_below = negatives_below = start = 0
    while start < len(y):
        stop, positives = start, 0
        while stop < len(y) and scores[order[stop]] == scores[order[start]]:
            positives += y[order[stop]]
            stop += 1
        negatives = stop - start - positives
        of_positive, of_negative = negatives_below + negatives / 2, positives_below + positives / 2
        for row in order[start:stop]:
            out[row] = of_positive if y[row] else of_negative
        positives_below += positives
        negatives_below += negatives
        start = stop
    return out


@numba.njit(cache=True)
def _paired_z(y: Array, first: Array, second: Array) -> float:
    m = y.sum()
    n = len(y) - m
    sum_p = sum_n = square_p = square_n = 0.0
    for row in range(len(y)):
        gap = first[row] - second[row]
        in_positives = gap * y[row]
        in_negatives = gap - in_positives
        sum_p += in_positives
        sum_n += in_negatives
        square_p += in_positives**2
        square_n += in_negatives**2
    variance = (square_p - sum_p**2 / m) / ((m - 1) * m * float(n) ** 2)
    variance += (square_n - sum_n**2 / n) / ((n - 1) * n * float(m) ** 2)
    return sum_p / (m * n) / np.sqrt(variance)


def delong_pvalue(y: Array, a: Array, b: Array) -> float:
    z = _paired_z(y, _placements(y, a, a.argsort()), _placements(y, b, b.argsort()))
    return 2 * ndtr(-abs(z))


@numba.njit(parallel=True, cache=True)
def _replicates(below: Array, not_above: Array, n: int, n_resamples: int) -> Array:
    m = len(below)
    out = np.empty(n_resamples)
    for replicate in numba.prange(n_resamples):
        counts = np.zeros(n + 1, np.int64)
        for _ in range(n):
            counts[np.random.randint(0, n) + 1] += 1  # noqa: NPY002
        for rank in range(n):
            counts[rank + 1] += counts[rank]
        twice = 0
        for _ in range(m):
            drawn = np.random.randint(0, m)  # noqa: NPY002
            twice += counts[below[drawn]] + counts[not_above[drawn]]
        out[replicate] = twice / (2 * m * n)
    return out


def bootstrap_interval(y: Array, scores: Array, n_resamples: int = 2000) -> Array:
    positives, negatives = np.sort(scores.compress(y)), np.sort(scores.compress(~y))
    below = negatives.searchsorted(positives, "left")
    not_above = negatives.searchsorted(positives, "right")
    return np.quantile(_replicates(below, not_above, len(negatives), n_resamples), [0.025, 0.975])
