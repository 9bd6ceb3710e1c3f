"""The named methods for the interval of one marker, and the choice among them."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._design.cohorts import Cohort
from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.moments import Moments
from rankroc._inference.bootstrap import BootstrapOptions, bootstrap_moments
from rankroc._inference.choice import choose_method, has_influence, is_in_kernel
from rankroc._inference.distributions import normal_quantile
from rankroc._inference.intervals import (
    Bounds,
    bounded,
    interval,
    warn_of_no_width,
    warn_of_one_member,
)
from rankroc._inference.other_variances import VARIANCES, binomial_limits, classical_moments
from rankroc._inference.scales import SCALES, Limits, wilson_limits
from rankroc._inputs.options import Confidence
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._scalars import NAN, where
from rankroc._statistics.definitions import AUC, AtThreshold, Statistic
from rankroc._statistics.delong import fused_moments
from rankroc._statistics.estimation import moments_of
from rankroc._types import Floats
from rankroc._warnings import warn_where


@_core.record
class Request(NamedTuple):
    """What a method is asked for."""

    statistic: Statistic
    cohort: Cohort
    confidence: Confidence
    options: BootstrapOptions | None
    execution: Execution


@_core.record
class Interval(NamedTuple):
    """What it answers."""

    moments: Moments
    limits: Limits
    replicates: Floats | None = None


class IntervalMethod(NamedTuple):
    """Where a method applies, and what it does."""

    applies: Callable[[Statistic, Cohort], bool]
    compute: Callable[[Request], Interval]
    resamples: bool = False


def on_scale(moments: Moments, method: str, bounds: Bounds, confidence: Confidence) -> Limits:
    """Return the limits of one of SCALES."""
    if method == "delong":
        warn_of_no_width(moments.variance == 0)
    return interval(moments, SCALES[method], bounds, confidence)


def _by_influences(method: str, request: Request) -> Interval:
    statistic, cohort, confidence, _, execution = request
    moments = moments_of(statistic, cohort, execution)
    return Interval(moments, on_scale(moments, method, statistic.bounds, confidence))


def _by_other_variance(method: str, request: Request) -> Interval:
    moments = classical_moments(request.cohort.sample, method, request.execution)
    return Interval(moments, on_scale(moments, "delong", (0.0, 1.0), request.confidence))


def _binomial(rounded: bool, request: Request) -> Interval:
    moments = fused_moments(request.cohort, request.execution)
    warn_of_one_member(moments)
    limits = binomial_limits(moments, request.confidence.tail, rounded)
    return Interval(moments, bounded(limits, (0.0, 1.0), request.confidence))


def _wilson(request: Request) -> Interval:
    statistic, cohort, confidence, _, execution = request
    assert isinstance(statistic, AtThreshold)
    plain = fused_moments(cohort, execution)
    hits, size = (
        calls.measure(cohort.sample, total, execution.again())
        for total in statistic._kernel_totals()
    )
    warn_where(size == 0, f"{statistic.name} is 0 / 0, and so NaN")
    size = where(size > 0, size, NAN)
    share = hits / size
    limits = wilson_limits(share, normal_quantile(confidence.tail) ** 2 / size)
    moments = Moments(share, share * (1 - share) / size, NORMAL, plain.sizes)
    return Interval(moments, bounded(limits, statistic.bounds, confidence))


def _bootstrap(bca: bool, strict: bool, request: Request) -> Interval:
    """Take quantiles of the replicates. If `strict`, limits that meet are NaN."""
    statistic, cohort, confidence, options, execution = request
    assert options is not None
    replicates = None if cohort.sample.shape else np.full(options.n_resamples, np.nan)
    moments, (low, high) = bootstrap_moments(
        statistic, cohort, options, execution, confidence.tail, bca, replicates
    )
    flat = (moments.variance == 0) | (low == high)
    if strict:
        warn_where(flat, "nearly all bootstrap replicates are equal, so the limits are NaN")
        warn_where(
            (moments.variance > 0) & (low != low),
            "all replicates lie on one side of the estimate, so the BCa limits are NaN",
        )
        low, high = where(flat, NAN, low), where(flat, NAN, high)
    else:
        warn_of_no_width(flat)
    if replicates is not None:
        replicates.flags.writeable = False
    return Interval(moments, bounded(Limits(low, high), statistic.bounds, confidence), replicates)


def _is_plain_auc(statistic: Statistic, cohort: Cohort) -> bool:
    return isinstance(statistic, AUC) and cohort.is_exchangeable


def _is_plain_proportion(statistic: Statistic, cohort: Cohort) -> bool:
    return (
        isinstance(statistic, AtThreshold)
        and not statistic.ratio.of_rates
        and cohort.is_exchangeable
    )


# The first that applies is the default.
INTERVAL_METHODS: dict[str, IntervalMethod] = {
    **{name: IntervalMethod(has_influence, partial(_by_influences, name)) for name in SCALES},
    "wilson": IntervalMethod(_is_plain_proportion, _wilson),
    "bootstrap": IntervalMethod(is_in_kernel, partial(_bootstrap, False, False), resamples=True),
    "bca": IntervalMethod(is_in_kernel, partial(_bootstrap, True, True), resamples=True),
    **{
        name: IntervalMethod(_is_plain_auc, partial(_by_other_variance, name)) for name in VARIANCES
    },
    "binomial": IntervalMethod(_is_plain_auc, partial(_binomial, True)),
    "binomial-unrounded": IntervalMethod(_is_plain_auc, partial(_binomial, False)),
}
DEFAULT_BOOTSTRAP = IntervalMethod(is_in_kernel, partial(_bootstrap, False, True), resamples=True)


def interval_method(
    method: Any, statistic: Statistic, cohort: Cohort
) -> tuple[str, IntervalMethod]:
    """Resolve the option `method`."""
    name = choose_method(method, INTERVAL_METHODS, statistic, cohort)
    return name, DEFAULT_BOOTSTRAP if (method, name) == (None, "bootstrap") else INTERVAL_METHODS[
        name
    ]
