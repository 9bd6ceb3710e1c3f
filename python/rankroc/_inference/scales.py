"""The scales on which an estimate is taken to be normal. Each gives a test and its interval."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rankroc import _core
from rankroc._core import mover_distance as mover_distance
from rankroc._design.moments import Moments, small_sample_df
from rankroc._inference.distributions import normal_quantile, quantile
from rankroc._records import pick
from rankroc._scalars import INF, NAN, clip, special, sqrt, where
from rankroc._types import Numbers

# Each step of the score interval's iteration gains most of a digit.
SCORE_STEPS = 24


@_core.record
class Limits(NamedTuple):
    """The ends of an interval."""

    low: Numbers
    high: Numbers


class Scale(NamedTuple):
    """An interval and the test that it inverts."""

    # From the moments and the probability beyond each limit.
    limits: Callable[[Moments, float], Limits]
    # From the moments and the null value: the test statistic and its degrees of freedom.
    pivot: Callable[[Moments, float], tuple[Numbers, Numbers]]


def wald_limits(moments: Moments, tail: float) -> Limits:
    """Return estimate -/+ t * standard error."""
    half_width = quantile(tail, moments.df) * sqrt(moments.variance)
    return Limits(moments.estimate - half_width, moments.estimate + half_width)


def _wald_pivot(moments: Moments, null: float) -> tuple[Numbers, Numbers]:
    variance = where(moments.variance > 0, moments.variance, NAN)
    return (moments.estimate - null) / sqrt(variance), moments.df


def wilson_limits(share: Numbers, k: Numbers) -> Limits:
    """Solve (x - share)^2 = k x (1 - x), where k is z^2 over the sample size."""
    return Limits(*_core.wilson_limits(share, k))


def _newcombe_ratio(moments: Moments, auc: Numbers) -> Numbers:
    """Return Newcombe's variance of a true AUC, over auc * (1 - auc).

    With more than two classes it is that of the two smallest.
    """
    effective = moments.sizes.effective
    m, n = effective if len(effective) == 2 else sorted(map(float, effective))[:2]
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return (1 + ((m + n) / 2 - 1) * shape) / where(m * n > 0, m * n, NAN)


def _newcombe_limits(moments: Moments, tail: float) -> Limits:
    """Return Newcombe's limits (Stat Med 2006; 25: 559-573)."""
    z = normal_quantile(tail)

    def low(auc: Numbers) -> Numbers:
        # With the slowly varying ratio held fixed, the limit is Wilson's.
        limit = auc
        for _ in range(SCORE_STEPS):
            limit, _ = _core.wilson_limits(auc, z * z * _newcombe_ratio(moments, limit))
        return limit

    return Limits(low(moments.estimate), 1 - low(1 - moments.estimate))


def _newcombe_pivot(moments: Moments, null: float) -> tuple[Numbers, Numbers]:
    return (moments.estimate - null) / sqrt(null * (1 - null) * _newcombe_ratio(moments, null)), INF


def _on_logit_scale(moments: Moments) -> tuple[Numbers, Numbers]:
    """Return the estimate's logit and its standard error, which are NaN if the variance is 0."""
    estimate = where(moments.variance > 0, moments.estimate, NAN)
    return special("logit", estimate), sqrt(moments.variance) / (estimate * (1 - estimate))


def _logit_limits(moments: Moments, tail: float) -> Limits:
    """Return Student's limits on the logit scale, or Newcombe's where the variance is 0."""
    flat = moments.variance == 0
    if flat is True:
        return _newcombe_limits(moments, tail)
    centre, standard_error = _on_logit_scale(moments)
    half_width = quantile(tail, small_sample_df(moments)) * standard_error
    low, high = special("expit", centre - half_width), special("expit", centre + half_width)
    if isinstance(flat, np.ndarray) and flat.any():
        np.asarray(low)[flat], np.asarray(high)[flat] = _newcombe_limits(pick(moments, flat), tail)
    return Limits(low, high)


def _logit_pivot(moments: Moments, null: float) -> tuple[Numbers, Numbers]:
    centre, standard_error = _on_logit_scale(moments)
    flat, (by_newcombe, _) = moments.variance == 0, _newcombe_pivot(moments, null)
    statistic = where(flat, by_newcombe, (centre - math.log(null / (1 - null))) / standard_error)
    return statistic, where(flat, INF, small_sample_df(moments))


def shrunken_ratio(moments: Moments) -> Numbers:
    """Return variance / (estimate * (1 - estimate)), shrunk towards (1 / m + 1 / n) / 2.

    That is about its value as the classes cease to overlap, where the data say little of it.
    """
    return _core.shrunken_ratio(moments.estimate, moments.variance, *moments.sizes.effective)


def _shrunken_limits(moments: Moments, tail: float) -> Limits:
    estimate, variance, df, sizes, _ = moments
    m, n = sizes.effective
    return Limits(*_core.shrunken_limits(estimate, variance, m, n, quantile(tail, df)))


def _shrunken_pivot(moments: Moments, null: float) -> tuple[Numbers, Numbers]:
    m, n = moments.sizes.effective
    return _core.shrunken_statistic(moments.estimate, moments.variance, m, n, null), moments.df


def shrunken_limits(moments: Moments, bounds: tuple[float, float], tail: float) -> Limits:
    """Return the shrunken Wilson limits of a statistic that has any finite bounds."""
    least, span = bounds[0], bounds[1] - bounds[0]
    if bounds == (0.0, 1.0):
        return _shrunken_limits(moments, tail)
    share = clip((moments.estimate - least) / span, 0.0, 1.0)
    low, high = _shrunken_limits(
        moments._replace(estimate=share, variance=moments.variance / span**2), tail
    )
    return Limits(least + span * low, least + span * high)


SHRUNKEN = Scale(_shrunken_limits, _shrunken_pivot)
IDENTITY = Scale(wald_limits, _wald_pivot)
NEWCOMBE = Scale(_newcombe_limits, _newcombe_pivot)
LOGIT = Scale(_logit_limits, _logit_pivot)
SCALES = {"logit": LOGIT, "delong": IDENTITY, "score": NEWCOMBE}


def method_used(method: str, moments: Moments) -> str:
    """Name the fallback, if one vector needed it."""
    return "score" if method == "logit" and (moments.variance == 0) is True else method
