"""Quantiles and p-values of Student's t, which with infinite degrees of freedom is normal."""

from functools import lru_cache

from rankroc import _core
from rankroc._scalars import INF, special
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
    return _core.student_quantiles(tail, z, df)


def pvalue(statistic: Numbers, df: Numbers, alternative: str) -> Numbers:
    """Refer a statistic to Student's t."""
    if alternative == "two-sided":
        return _core.student_tails(statistic, df)
    return _core.student_cdf(-statistic if alternative == "greater" else statistic, df)
