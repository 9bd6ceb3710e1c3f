"""The default limits of measures at a threshold.

A proportion gets Wilson's limits, modified near 0 and 1. A function of the sensitivity and the
specificity combines their limits by MOVER, and so does a net benefit those of its two shares.
"""

from typing import NamedTuple

import numpy as np

from rankroc._design.cohorts import Cohort
from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.moments import Moments
from rankroc._inference.distributions import normal_quantile, quantile
from rankroc._inference.intervals import warn_of_one_member
from rankroc._inference.scales import Limits, mover_distance, wilson_limits
from rankroc._kernel.execution import Execution
from rankroc._scalars import INF, NAN, clip, greater, lesser, special, sqrt, where
from rankroc._statistics.call_moments import (
    CallMoments,
    as_observed,
    call_moments,
    hits_and_size,
    is_zero_over_zero,
)
from rankroc._statistics.confusion import Ratio
from rankroc._statistics.definitions import AtThreshold
from rankroc._statistics.delong import fused_moments
from rankroc._types import Flags, Numbers
from rankroc._warnings import warn_where


class Rate(NamedTuple):
    """A proportion, and how far its limits lie below and above it."""

    share: Numbers
    below: Numbers
    above: Numbers

    def complement(self) -> "Rate":
        """Return the rate of the other outcome."""
        return Rate(1 - self.share, self.above, self.below)


def binomial_interval(
    statistic: AtThreshold, cohort: Cohort, tail: float, execution: Execution, modified: bool
) -> tuple[Moments, Limits]:
    """Return a proportion of exchangeable rows with Wilson's limits, modified or as published."""
    sizes = fused_moments(cohort, execution).sizes
    hits, size = hits_and_size(statistic.ratio, cohort.sample, sizes, execution)
    usable = where(size > 0, size, NAN)
    share = hits / usable
    moments = Moments(share, share * (1 - share) / usable, NORMAL, sizes)
    warn_of_no_calls(statistic, size == 0)
    if modified:
        return moments, _open_where(size == 0, modified_wilson(share, usable, tail))
    return moments, wilson_limits(share, normal_quantile(tail) ** 2 / usable)


def call_interval(
    statistic: AtThreshold, cohort: Cohort, tail: float, execution: Execution
) -> tuple[Moments, Limits]:
    """Return any measure with its default limits."""
    ratio = statistic.ratio
    if ratio.is_proportion and cohort.is_exchangeable:
        return binomial_interval(statistic, cohort, tail, execution, True)
    marker = call_moments(ratio, cohort, execution)
    moments = as_observed(ratio, marker)
    warn_of_no_calls(statistic, is_zero_over_zero(marker.moments, moments))
    warn_of_one_member(moments)
    return moments, call_limits(ratio, marker, moments.df, tail)


def warn_of_no_calls(statistic: AtThreshold, undefined: Flags) -> None:
    """Warn where the data are usable, but the measure is 0 / 0."""
    if undefined is not False:
        warn_where(undefined, f"{statistic.name} is 0 / 0, and so NaN")


def _open_where(undefined: Flags, limits: Limits) -> Limits:
    return Limits(where(undefined, 0.0, limits.low), where(undefined, 1.0, limits.high))


def call_limits(ratio: Ratio, marker: CallMoments, df: Numbers, tail: float) -> Limits:
    """Return a measure's limits. Those of 0 / 0 are its bounds."""
    if ratio.is_proportion:
        moments, size = marker.moments, denominator_size(ratio, marker)
        variance = moments.variance if marker.has_design else None
        limits = _proportion_limits(
            moments.estimate, where(size > 0, size, NAN), variance, df, tail
        )
        return _open_where(size == 0, limits)
    (tp, fn, fp, tn), variances = marker.cells, marker.rate_variances or (None, None)
    if ratio.of_rates:
        shares, sizes = (tp / (tp + fn), fp / (fp + tn)), marker.moments.sizes.effective
    else:
        total = (tp + fn) + (fp + tn)
        shares, sizes = (tp / total, fp / total), (denominator_size(ratio, marker),) * 2
    rates = []
    for share, size, variance in zip(shares, sizes, variances, strict=False):
        low, high = _proportion_limits(share, size, variance, df, tail)
        rates.append(Rate(share, greater(share - low, 0.0), greater(high - share, 0.0)))
    if not ratio.of_rates:
        return _of_net(ratio, rates[0], rates[1], marker)
    combine = _of_sum if ratio.is_linear else _of_quotient
    return combine(ratio, rates[0], rates[1], _correlation(marker))


def denominator_size(ratio: Ratio, marker: CallMoments) -> Numbers:
    """Return a proportion's denominator, counted in subjects of the class with the heavier ones."""
    total = ratio.sums(marker.cells)[1]
    if not marker.has_design:
        return total
    (positive, negative), terms = marker.subject_weights(), ratio.denominator
    return total / greater(positive * any(terms[:2]), negative * any(terms[2:]))


def _proportion_limits(
    share: Numbers, size: Numbers, variance: Numbers | None, df: Numbers, tail: float
) -> Limits:
    """Under a design, take the size that the variance implies, shrunk towards the given one."""
    if variance is not None:
        weight = 4 * greater(size - 1, 0.0)
        size = (weight * share * (1 - share) + 2) / (weight * variance + 2 / size)
        size = as_if_normal(size, df, tail)
    return modified_wilson(share, size, tail)


def as_if_normal(size: Numbers, df: Numbers, tail: float) -> Numbers:
    """Lower a size, so that the normal quantile gives the width of Student's."""
    return size if tail == 0.5 else size * (normal_quantile(tail) / quantile(tail, df)) ** 2


def modified_wilson(share: Numbers, size: Numbers, tail: float) -> Limits:
    """Return Wilson's limits, but Poisson's where few subjects have one of the outcomes.

    Brown, Cai and DasGupta, Stat Sci 2001; 16: 101-133.
    """
    low, high = wilson_limits(share, normal_quantile(tail) ** 2 / size)
    return Limits(
        lesser(low, _poisson_low(share, size, tail)),
        greater(high, 1 - _poisson_low(1 - share, size, tail)),
    )


def _poisson_low(share: Numbers, size: Numbers, tail: float) -> Numbers:
    """Return the one-sided limit for counts up to 2, or 3 of over 50. For others, return 1."""
    count = share * size
    level = min(2 * tail, 1.0)
    few = (count > 0) & (count < 2.5 + (size > 50))
    if isinstance(count, float):
        return special("gammaincinv", count, level) / size if few else 1.0
    distinct, places = np.unique(count[few], return_inverse=True)
    limits = count * 0 + size
    limits[few] = special("gammaincinv", distinct, level)[places]
    return limits / size


def _correlation(marker: CallMoments) -> Numbers:
    """Return that of the true and the false positive rate, which clusters and strata may link."""
    if not marker.rate_variances:
        return 0.0
    a, b, of_gap = marker.rate_variances
    product = sqrt(a * b)
    return clip((a + b - of_gap) / where(product > 0, 2 * product, INF), -1.0, 1.0)


def _of_sum(ratio: Ratio, tpr: Rate, fpr: Rate, correlation: Numbers) -> Limits:
    """Return Newcombe's limits for a weighted difference (Stat Med 1998; 17: 873-890)."""
    tp, fn, fp, tn = ratio.numerator
    up, down, total = tp - fn, tn - fp, ratio.denominator[0] + ratio.denominator[2]
    centre = fn + tn + up * tpr.share - down * fpr.share
    return Limits(
        (centre - mover_distance(up * tpr.below, down * fpr.above, correlation)) / total,
        (centre + mover_distance(up * tpr.above, down * fpr.below, correlation)) / total,
    )


def _of_net(ratio: Ratio, true: Rate, false: Rate, marker: CallMoments) -> Limits:
    """As `_of_sum` for two shares of all subjects. One that grows leaves less for the other."""
    if marker.has_design:
        correlation = _correlation(marker)
    else:
        rest = (1 - true.share) * (1 - false.share)
        correlation = 0.0 - sqrt(lesser(true.share * false.share / where(rest > 0, rest, INF), 1.0))
    cost = -ratio.numerator[2]
    centre = true.share - cost * false.share
    return Limits(
        centre - mover_distance(true.below, cost * false.above, correlation),
        centre + mover_distance(true.above, cost * false.below, correlation),
    )


def _of_quotient(ratio: Ratio, tpr: Rate, fpr: Rate, correlation: Numbers) -> Limits:
    """Transform the limits of the likelihood ratio that the measure depends on."""
    i, j = (0, 2) if ratio.numerator[0] else (1, 3)
    a, b = (tpr, fpr) if i == 0 else (tpr.complement(), fpr.complement())
    ends = []
    for x, y in ((_quotient_low(a, b, correlation), 1.0), (1.0, _quotient_low(b, a, correlation))):
        top, bottom = (
            terms[i] * x + terms[j] * y for terms in (ratio.numerator, ratio.denominator)
        )
        ends.append(where(bottom == 0, INF, top / where(bottom == 0, 1.0, bottom)))
    return Limits(lesser(ends[0], ends[1]), greater(ends[0], ends[1]))


def _quotient_low(a: Rate, b: Rate, correlation: Numbers) -> Numbers:
    """Find the q at which MOVER's lower limit of a - q * b is 0.

    Donner and Zou, Stat Methods Med Res 2012; 21: 347-359.
    """
    constant, square = a.share**2 - a.below**2, b.share**2 - b.above**2
    half = a.share * b.share - correlation * a.below * b.above
    divisor = half + sqrt(greater(half * half - constant * square, 0.0))
    return constant / where(divisor <= 0, INF, divisor)
