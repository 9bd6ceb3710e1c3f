"""Corrections for many tests."""

import numpy as np

from rankroc._types import Array

ADJUSTMENTS = ("holm", "bonferroni", "bh", "by", "none")


def adjusted(pvalues: Array, method: str) -> Array:
    """Correct p-values for their number. NaN ones count as tests, and stay NaN."""
    count = len(pvalues)
    if method in ("none", "bonferroni"):
        return np.minimum(pvalues * (1 if method == "none" else count), 1)  # type: ignore[no-any-return]
    order = pvalues.argsort()
    ranks, ascending = np.arange(1, count + 1), pvalues[order]
    if method == "holm":
        ascending = np.maximum.accumulate(ascending * ranks[::-1])
    else:
        ascending *= count / ranks * ((1 / ranks).sum() if method == "by" else 1)
        ascending = np.minimum(ascending, np.fmin.accumulate(ascending[::-1])[::-1])
    result = np.empty(count)
    result[order] = np.minimum(ascending, 1)
    return result
