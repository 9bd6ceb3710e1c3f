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
    margin = quantile(tail, moments.df) * sqrt(moments.variance) / usable
    factor = special("exp2", margin / math.log(2))
    return Limits(usable / factor, usable * factor)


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
    correlation = _correlation(marker)
    if isinstance(ratio, OddsRatio):
        m, n = marker.moments.sizes.effective
        return Limits(*_core.odds_ratio_limits(*tpr, *fpr, correlation, m, n))
    if isinstance(ratio, FScore):
        return _of_f_score(ratio, tpr, fpr, correlation)
    combine = _of_sum if ratio.is_linear else _of_quotient
    return combine(ratio, tpr, fpr, correlation)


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
    low, high = proportion_limits(share, size, variance, df, tail)
    return Limits(low / (low + k * (1 - low)), high / (high + k * (1 - high)))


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
    top, bottom = ratio.numerator, ratio.denominator
    return Limits(*_core.quotient_limits(*a, *b, correlation, top[i], top[j], bottom[i], bottom[j]))


def _of_f_score(ratio: Ratio, tpr: Rate, fpr: Rate, correlation: Numbers) -> Limits:
    """At a given prevalence, F rises with the quotient of TPR and a linear function of FPR."""
    tp, fn, fp, _ = ratio.denominator
    divisor = Rate(fn + fp * fpr.share, fp * fpr.below, fp * fpr.above)
    limits = _of_quotient(ratio._replace(denominator=(tp - fn, 0, 1, 0)), tpr, divisor, correlation)
    return Limits(limits.low, lesser(limits.high, 1.0))
