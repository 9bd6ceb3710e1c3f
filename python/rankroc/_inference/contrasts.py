"""Tests of several linear combinations at once, and corrections for many tests."""

import math

import numpy as np

from rankroc._inference.covariance import NEGLIGIBLE
from rankroc._scalars import special
from rankroc._types import Array
from rankroc._warnings import warn

FEW_CONTRASTS = 5


def wald_test(
    estimates: Array, covariance: Array, scale: Array, df: float, clustered: bool
) -> tuple[float, int, float, str]:
    """Test that all estimates are 0. Return the chi-square, its rank, the p-value and its source.

    `scale` is the size of each variance before cancellation, against which rounding is judged. `df`
    is that of the covariance.
    """
    if not np.isfinite(covariance).all():
        return math.nan, len(estimates), math.nan, "chi-square"
    unit = np.sqrt(np.where(scale > NEGLIGIBLE, scale, 1))
    variances, directions = np.linalg.eigh(covariance / unit / unit[:, None])
    along = directions.T @ (estimates / unit)
    varies = variances > 1e-13 * len(estimates)
    rank = int(varies.sum())
    rest = df - rank + 1
    if (abs(along[~varies]) > 1e-5).any() or rest <= 0:
        cause = "the markers differ but the estimated variance is 0"
        if rest <= 1 < rank:
            cause = f"there are too few {'clusters' if clustered else 'subjects'} for the contrasts"
        warn(f"{cause}, so the joint p-value is NaN")
        return math.nan, rank, math.nan, "chi-square"
    statistic = float((along[varies] ** 2 / variances[varies]).sum())
    if rank == 0:
        return 0.0, 0, 1.0, "chi-square"

    def hotelling(value: float) -> float:
        return special("fdtrc", float(rank), rest, value * rest / (rank * df))  # type: ignore[no-any-return]

    # The chi-square reference, which other programs print, fails with many contrasts per subject.
    if df < math.inf and (
        clustered
        or (rank > FEW_CONTRASTS and hotelling(special("chdtri", float(rank), 0.05)) > 0.06)
    ):
        return statistic, rank, hotelling(statistic), "Hotelling"
    return statistic, rank, special("chdtrc", float(rank), statistic), "chi-square"
