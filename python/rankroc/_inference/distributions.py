"""Quantiles and p-values of Student's t, which with infinite degrees of freedom is normal."""

from functools import lru_cache

import numpy as np

from rankroc import _core
from rankroc._scalars import INF, in_blocks, special
from rankroc._types import Numbers


@lru_cache(maxsize=64)
def normal_quantile(tail: float) -> float:
    """Return the value that a standard normal exceeds with probability `tail`."""
    return -float(special("ndtri", tail))


def quantile(tail: float, df: Numbers) -> Numbers:
    """As `normal_quantile`, for Student's t."""
    z = normal_quantile(tail)
    if isinstance(df, float):
        return z if df == INF else _core.student_quantile(tail, z, df)
    if df.size < 1000 or not 1e-10 <= tail <= 0.25:
        return _core.student_quantile(tail, z, df)
    curve = _log_quantile_curve(tail)
    result = in_blocks(lambda block: np.exp(curve(1 / np.maximum(block, 4))), df)
    result[df < 4] = _core.student_quantile(tail, z, df[df < 4])
    return result


@lru_cache(maxsize=8)
def _log_quantile_curve(tail: float) -> np.polynomial.Chebyshev:
    """Interpolate in 1 / df, since one quantile costs more than a small AUC and its variance.

    From 4 degrees of freedom up, this is within 1e-13.
    """
    return np.polynomial.Chebyshev.interpolate(
        lambda x: np.log(quantile(tail, 1 / x)), 24, [0, 0.25]
    )


def pvalue(statistic: Numbers, df: Numbers, alternative: str) -> Numbers:
    """Refer a statistic to Student's t."""
    if alternative == "two-sided":
        return _core.student_tails(statistic, df)
    return _core.student_cdf(-statistic if alternative == "greater" else statistic, df)
