"""The limits of measures at a threshold.

By default a proportion gets Wilson's limits, modified near 0 and 1, and an F score gets those of a
proportion that it rises with. A function of the sensitivity and the specificity combines their
limits by MOVER, and so does a net benefit those of its two shares.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from rankroc import _core
from rankroc._design.cohorts import Cohort
from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.moments import Moments, Sizes
from rankroc._inference.distributions import normal_quantile, quantile
from rankroc._inference.intervals import warn_of_one_member
from rankroc._inference.proportions import clopper_pearson, modified_wilson, wilson
from rankroc._inference.scales import Limits, mover_distance
from rankroc._kernel.execution import Execution
from rankroc._scalars import INF, NAN, clip, greater, lesser, special, sqrt, where
from rankroc._statistics.call_moments import (
    CallMoments,
    as_observed,
    call_moments,
    hits_and_size,
    is_zero_over_zero,
)
from rankroc._statistics.confusion import FScore, OddsRatio, Ratio
from rankroc._statistics.definitions import AtThreshold
from rankroc._statistics.delong import fused_moments
from rankroc._types import Flags, Numbers
from rankroc._warnings import warn_where

PUBLISHED_METHODS = "wilson", "clopper-pearson", "log"


@_core.record
class Rate(NamedTuple):
    """A proportion, and how far its limits lie below and above it."""

    share: Numbers
    below: Numbers
    above: Numbers

    def complement(self) -> "Rate":
        """Return the rate of the other outcome."""
        return Rate(1 - self.share, self.above, self.below)


def call_interval(
    statistic: AtThreshold, cohort: Cohort, tail: float, execution: Execution, method: str | None
) -> tuple[Moments, Limits]:
    """Return a measure with its default limits, or with those of one of PUBLISHED_METHODS."""
    ratio = statistic.ratio
    if ratio.is_proportion and cohort.is_exchangeable:  # It may need only one class counted.
        sizes = fused_moments(cohort, execution).sizes
        hits, size = hits_and_size(ratio, cohort.sample, sizes, execution)
        return _binomial_interval(statistic, hits, size, sizes, tail, method)
    return intervals_from([statistic], [call_moments(ratio, cohort, execution)], tail, [method])[0]


def intervals_from(
    statistics: Sequence[AtThreshold],
    counted: Sequence[CallMoments],
    tail: float,
    methods: Sequence[str | None],
) -> list[tuple[Moments, Limits]]:
    """As `call_interval`, for several measures of the same calls, which have been counted."""
    intervals, rates = [], None
    for statistic, marker, method in zip(statistics, counted, methods, strict=True):
        ratio, sizes = statistic.ratio, marker.moments.sizes
        if ratio.is_proportion and not marker.has_design:
            hits, size = ratio.sums(marker.cells)
            intervals.append(_binomial_interval(statistic, hits, size, sizes, tail, method))
            continue
        moments = as_observed(ratio, marker)
        warn_of_no_calls(statistic, is_zero_over_zero(marker.moments, moments))
        warn_of_one_member(moments)
        if method == "log":
            limits = _log_limits(moments, tail)
        elif ratio.of_rates:
            rates = rates or _positive_rates(ratio, marker, moments.df, tail)
            limits = _of_rates(ratio, *rates, marker)
        else:
            limits = call_limits(ratio, marker, moments.df, tail)
        intervals.append((moments, limits))
    return intervals


def _binomial_interval(
    statistic: AtThreshold,
    hits: Numbers,
    size: Numbers,
    sizes: Sizes,
    tail: float,
    method: str | None,
) -> tuple[Moments, Limits]:
    usable = where(size > 0, size, NAN)
    share = hits / usable
    moments = Moments(share, share * (1 - share) / usable, NORMAL, sizes)
    warn_of_no_calls(statistic, size == 0)
    if method == "wilson":
        return moments, wilson(share, usable, tail)
    if method == "clopper-pearson":
        return moments, clopper_pearson(hits, size, tail)
    return moments, _open_where(size == 0, modified_wilson(share, usable, tail))


def _log_limits(moments: Moments, tail: float) -> Limits:
    """Return Wald's limits on the log scale: Simel's for a likelihood ratio, Woolf's for odds."""
    estimate = moments.estimate
    at_bound = (estimate == 0) | (estimate == INF)
    warn_where(at_bound, "a cell is empty, so the limits on the log scale are NaN")
    usable = where(at_bound, NAN, estimate)
    factor = _exp(quantile(tail, moments.df) * sqrt(moments.variance) / usable)
    return Limits(usable / factor, usable * factor)


def _exp(x: Numbers) -> Numbers:
    return special("exp2", x / math.log(2))


def warn_of_no_calls(statistic: AtThreshold, undefined: Flags) -> None:
    """Warn where the data are usable, but the measure is 0 / 0."""
    if undefined is not False:
        warn_where(undefined, f"{statistic.name} is 0 / 0, and so NaN")


def _open_where(undefined: Flags, limits: Limits) -> Limits:
    return Limits(where(undefined, 0.0, limits.low), where(undefined, 1.0, limits.high))


def call_limits(ratio: Ratio, marker: CallMoments, df: Numbers, tail: float) -> Limits:
    """Return a measure's limits. Those of 0 / 0 are its bounds."""
    if isinstance(ratio, FScore) and not ratio.of_rates:
        return _f_score_limits(ratio, marker, df, tail)
    if ratio.is_proportion:
        moments, size = marker.moments, denominator_size(ratio, marker)
        variance = moments.variance if marker.has_design else None
        limits = proportion_limits(moments.estimate, where(size > 0, size, NAN), variance, df, tail)
        return _open_where(size == 0, limits)
    combine = _of_rates if ratio.of_rates else _of_net
    return combine(ratio, *_positive_rates(ratio, marker, df, tail), marker)


def _positive_rates(
    ratio: Ratio, marker: CallMoments, df: Numbers, tail: float
) -> tuple[Rate, Rate]:
    """Return the true and the false positives, as shares of their class or else of all subjects."""
    (tp, fn, fp, tn), variances = marker.cells, marker.rate_variances or (None, None)
    if ratio.of_rates:
        shares, sizes = (tp / (tp + fn), fp / (fp + tn)), marker.moments.sizes.effective
    else:
        total = (tp + fn) + (fp + tn)
        shares, sizes = (tp / total, fp / total), (denominator_size(ratio, marker),) * 2
    rates = []
    for share, size, variance in zip(shares, sizes, variances, strict=False):
        low, high = proportion_limits(share, size, variance, df, tail)
        rates.append(Rate(share, greater(share - low, 0.0), greater(high - share, 0.0)))
    return rates[0], rates[1]


def _of_rates(ratio: Ratio, tpr: Rate, fpr: Rate, marker: CallMoments) -> Limits:
    if isinstance(ratio, OddsRatio):
        return _of_odds(tpr, fpr, marker.moments.sizes, _correlation(marker))
    if isinstance(ratio, FScore):
        return _of_f_score(ratio, tpr, fpr, _correlation(marker))
    combine = _of_sum if ratio.is_linear else _of_quotient
    return combine(ratio, tpr, fpr, _correlation(marker))


def denominator_size(ratio: Ratio, marker: CallMoments) -> Numbers:
    """Return a proportion's denominator, counted in subjects of the class with the heavier ones."""
    total = ratio.sums(marker.cells)[1]
    if not marker.has_design:
        return total
    (positive, negative), terms = marker.subject_weights(), ratio.denominator
    return total / greater(positive * any(terms[:2]), negative * any(terms[2:]))


def _f_score_limits(ratio: Ratio, marker: CallMoments, df: Numbers, tail: float) -> Limits:
    """Transform the limits of J = k F / (1 - F + k F), where k is the heavier error's weight.

    For F1 that is TP / (TP + FN + FP), a binomial proportion.
    """
    k, (score, variance) = max(ratio.denominator[1:3]), marker.moments[:2]
    divisor = 1 - score + k * score
    share, variance = k * score / divisor, variance * (k / divisor**2) ** 2
    size = denominator_size(ratio, marker) * divisor / k
    limits = proportion_limits(share, size, variance, df, tail)
    return Limits(*(end / (end + k * (1 - end)) for end in limits))


def proportion_limits(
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


def _of_f_score(ratio: Ratio, tpr: Rate, fpr: Rate, correlation: Numbers) -> Limits:
    """At a given prevalence, F rises with the quotient of TPR and a linear function of FPR."""
    tp, fn, fp, _ = ratio.denominator
    divisor = Rate(fn + fp * fpr.share, fp * fpr.below, fp * fpr.above)
    limits = _of_quotient(ratio._replace(denominator=(tp - fn, 0, 1, 0)), tpr, divisor, correlation)
    return Limits(limits.low, lesser(limits.high, 1.0))


def _of_odds(tpr: Rate, fpr: Rate, sizes: Sizes, correlation: Numbers) -> Limits:
    """Combine the limits of the two rates as log odds."""
    m, n = sizes.effective
    low = _odds_ratio_low(tpr, fpr, m, n, correlation)
    inverse = _odds_ratio_low(fpr, tpr, n, m, correlation)
    return Limits(low, where(inverse == 0, INF, 1 / where(inverse == 0, 1.0, inverse)))


def _odds_ratio_low(a: Rate, b: Rate, m: Numbers, n: Numbers, correlation: Numbers) -> Numbers:
    """Return the lower limit of the odds of a over those of b, for classes of m and n."""
    is_zero = (a.share - a.below <= 0) | (b.share + b.above >= 1)
    (x, x_below), (y, y_below) = _log_odds(a, m), _log_odds(b.complement(), n)
    return where(is_zero, 0.0, _exp(x + y - mover_distance(x_below, y_below, correlation)))


def _log_odds(rate: Rate, size: Numbers) -> tuple[Numbers, Numbers]:
    """Return finite log odds, at most those with half a subject against, and their margin below."""
    low = rate.share - rate.below
    low = where(low <= 0, NAN, lesser(low, 1 - 1e-16))
    centre = special("logit", greater(lesser(rate.share, 1 - 0.5 / greater(size, 1.0)), low))
    return centre, centre - special("logit", low)


def _quotient_low(a: Rate, b: Rate, correlation: Numbers) -> Numbers:
    """Find the q at which MOVER's lower limit of a - q * b is 0.

    Donner and Zou, Stat Methods Med Res 2012; 21: 347-359.
    """
    constant, square = a.share**2 - a.below**2, b.share**2 - b.above**2
    half = a.share * b.share - correlation * a.below * b.above
    divisor = half + sqrt(greater(half * half - constant * square, 0.0))
    return constant / where(divisor <= 0, INF, divisor)
