"""Tests of several linear combinations at once, and corrections for many tests."""

import math

import numpy as np

from rankroc._analyses.covariance import NEGLIGIBLE
from rankroc._analyses.numeric import special
from rankroc._results.warnings import warn
from rankroc._types import Array

ADJUSTMENTS = ("holm", "bonferroni", "bh", "by", "none")


def wald_test(
    estimates: Array, covariance: Array, scale: Array, cluster_df: float
) -> tuple[float, int, float]:
    """Test that all estimates are 0. Return the chi-square, the covariance's rank and the p-value.

    `scale` is the size of each variance before cancellation, against which rounding is judged.
    """
    if not np.isfinite(covariance).all():
        return math.nan, len(estimates), math.nan
    unit = np.sqrt(np.where(scale > NEGLIGIBLE, scale, 1))
    variances, directions = np.linalg.eigh(covariance / unit / unit[:, None])
    along = directions.T @ (estimates / unit)
    varies = variances > 1e-13 * len(estimates)
    rank = int(varies.sum())
    if (abs(along[~varies]) > 1e-5).any() or 0 < cluster_df < rank:
        warn(
            "the markers differ in a way whose estimated variance is 0, so the joint p-value is NaN"
        )
        return math.nan, rank, math.nan
    statistic = float((along[varies] ** 2 / variances[varies]).sum())
    if rank == 0:
        return 0.0, 0, 1.0
    if cluster_df == 0:
        return statistic, rank, special("chdtrc", float(rank), statistic)
    # Hotelling's F, which for one contrast is Student's t squared.
    rest = cluster_df - rank + 1
    return (
        statistic,
        rank,
        special("fdtrc", float(rank), rest, statistic * rest / (rank * cluster_df)),
    )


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
