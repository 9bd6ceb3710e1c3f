"""Quantiles and p-values of Student's t, which with infinite degrees of freedom is normal."""

import math
from functools import lru_cache

import numpy as np

from rankroc._scalars import INF, absolute, in_blocks, special
from rankroc._types import Numbers

ROOT_HALF = math.sqrt(0.5)


@lru_cache(maxsize=64)
def normal_quantile(tail: float) -> float:
    """Return the value that a standard normal exceeds with probability `tail`."""
    return -float(special("ndtri", tail))


def quantile(tail: float, df: Numbers) -> Numbers:
    """As `normal_quantile`, for Student's t."""
    if isinstance(df, float):
        return normal_quantile(tail) if df == INF else -special("stdtrit", df, tail)
    if df.size < 1000 or not 1e-10 <= tail <= 0.25:
        return -special("stdtrit", df, tail)
    # One quantile costs scipy more than a small AUC and its variance. From 4 degrees of freedom up
    # its logarithm is so smooth in 1/df that this interpolation is within 1e-13.
    curve = np.polynomial.Chebyshev.interpolate(
        lambda x: np.log(quantile(tail, 1 / x)), 24, [0, 0.25]
    )
    result = in_blocks(lambda block: np.exp(curve(1 / np.maximum(block, 4))), df)
    result[df < 4] = -special("stdtrit", df[df < 4], tail)
    return result


def pvalue(statistic: Numbers, df: Numbers, alternative: str) -> Numbers:
    """Refer a statistic to Student's t."""
    two_sided = alternative == "two-sided"
    point = (
        -absolute(statistic) if two_sided else -statistic if alternative == "greater" else statistic
    )
    if not (df == INF if type(df) is float else np.isinf(df).all()):
        tail = special("stdtr", df, point)
    elif type(point) is float:
        tail = math.erfc(point * -ROOT_HALF) / 2  # A ufunc call takes far longer.
    else:
        tail = special("ndtr", point)
    return 2 * tail if two_sided else tail
