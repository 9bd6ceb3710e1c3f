"""The named methods for the interval of one marker, and the choice among them."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rankroc import _core
from rankroc._design.caution import cautious
from rankroc._design.cohorts import Cohort
from rankroc._design.moments import Moments, cautious_df
from rankroc._inference.area_limits import AREAS, area_limits
from rankroc._inference.bootstrap import BootstrapOptions, bootstrap_moments
from rankroc._inference.call_limits import call_interval, call_limits
from rankroc._inference.choice import (
    FOLD_METHOD,
    choose_method,
    for_folds,
    is_in_kernel,
)
from rankroc._inference.intervals import (
    Bounds,
    bounded,
    interval,
    warn_of_no_width,
    warn_of_one_member,
)
from rankroc._inference.other_variances import VARIANCES, binomial_limits, classical_moments
from rankroc._inference.rate_limits import RATE_METHOD, is_at_fixed_rate, limits_at_fixed_rate
from rankroc._inference.scales import SCALES, Limits, shrunken_limits, wald_limits
from rankroc._inputs.options import Confidence
from rankroc._kernel.execution import Execution
from rankroc._scalars import INF, NAN, where
from rankroc._statistics.call_moments import call_moments
from rankroc._statistics.concordance import Concordance
from rankroc._statistics.definitions import AUC, WHOLE_AUC, AtThreshold, Statistic
from rankroc._statistics.delong import fused_moments
from rankroc._statistics.estimation import moments_of
from rankroc._statistics.folds import fold_moments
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
    # A default also gives limits from moments that a comparison has found.
    limits: Callable[[Request, Moments], Limits] | None = None

    @property
    def is_default(self) -> bool:
        """Whether it is one of those that hold their level in small studies."""
        return self.limits is not None


def default_moments(request: Request) -> tuple[Moments, Floats | None]:
    """Return cautious moments from folds, influences or the bootstrap, and any replicates."""
    statistic, cohort, options = request.statistic, request.cohort, request.options
    execution, replicates = request.execution, None
    if cohort.design.folds is not None:
        moments = fold_moments(statistic, cohort, execution)
    elif options is None:
        moments = moments_of(statistic, cohort, execution)
        warn_of_one_member(moments)
    else:
        replicates = None if cohort.sample.shape else np.full(options.n_resamples, np.nan)
        moments, _ = bootstrap_moments(statistic, cohort, options, execution, replicates=replicates)
        if replicates is not None:
            replicates.flags.writeable = False
    return cautious(moments, cohort, execution), replicates


def from_moments(
    applies: Callable[[Statistic, Cohort], bool],
    limits: Callable[[Request, Moments], Limits],
    resamples: bool = True,
) -> IntervalMethod:
    """Make a default method of a rule for limits."""

    def compute(request: Request) -> Interval:
        moments, replicates = default_moments(request)
        ends = bounded(limits(request, moments), request.statistic.bounds, request.confidence)
        return Interval(moments, ends, replicates)

    return IntervalMethod(applies, compute, resamples, limits)


def _shrunken(request: Request, moments: Moments) -> Limits:
    bounds, tail = request.statistic.bounds, request.confidence.tail
    if bounds[1] - bounds[0] == INF:
        return wald_limits(moments, tail)
    if request.statistic is not WHOLE_AUC:
        effective = request.statistic._effective_sizes(*moments.sizes.effective)
        moments = moments._replace(sizes=moments.sizes._replace(effective=effective))
    return shrunken_limits(moments, bounds, tail)


def _at_fixed_rate(request: Request, moments: Moments) -> Limits:
    statistic, cohort, confidence, _, execution = request
    return limits_at_fixed_rate(statistic, cohort, moments, confidence.tail, execution)


def _area_limits(request: Request, moments: Moments) -> Limits:
    statistic, cohort, confidence, _, execution = request
    return area_limits(statistic, cohort, moments, confidence.tail, execution)


def _area_limits_by_t(request: Request, moments: Moments) -> Limits:
    """Take Student's t on the smaller class, as a comparison does for itself."""
    return _area_limits(request, moments._replace(df=cautious_df(moments)))


def _is_area(statistic: Statistic, cohort: Cohort) -> bool:
    return isinstance(statistic, AREAS)


def _is_bounded(statistic: Statistic, cohort: Cohort) -> bool:
    return statistic is WHOLE_AUC or statistic.has_influence or statistic.bounds[1] < INF


def _has_folds(statistic: Statistic, cohort: Cohort) -> bool:
    return cohort.design.folds is not None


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


def _at_threshold(method: str | None, request: Request) -> Interval:
    statistic, cohort, confidence, _, execution = request
    assert isinstance(statistic, AtThreshold)
    moments, limits = call_interval(statistic, cohort, confidence.tail, execution, method)
    return Interval(moments, bounded(limits, statistic.bounds, confidence))


def _threshold_limits(request: Request, moments: Moments) -> Limits:
    statistic, cohort, confidence, _, execution = request
    assert isinstance(statistic, AtThreshold)
    marker = call_moments(statistic.ratio, cohort, execution)
    return call_limits(statistic.ratio, marker, moments.df, confidence.tail)


def _bootstrap(bca: bool, request: Request) -> Interval:
    """Take quantiles of the replicates. BCa's limits are NaN where they meet."""
    statistic, cohort, confidence, options, execution = request
    assert options is not None
    replicates = None if cohort.sample.shape else np.full(options.n_resamples, np.nan)
    moments, (low, high) = bootstrap_moments(
        statistic, cohort, options, execution, confidence.tail, bca, replicates
    )
    flat = (moments.variance == 0) | (low == high)
    if bca:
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


def _has_scale(method: str, statistic: Statistic, cohort: Cohort) -> bool:
    """Say where one of SCALES applies. The other two rest on Newcombe's variance of an AUC."""
    return statistic.has_influence and (method == "delong" or not statistic.depends_on_prevalence)


def _is_plain_auc(statistic: Statistic, cohort: Cohort) -> bool:
    return isinstance(statistic, AUC) and cohort.is_exchangeable


def _is_of_one_proportion(statistic: Statistic, cohort: Cohort) -> bool:
    """Say that it is a proportion, or an F score that rises with one."""
    return isinstance(statistic, AtThreshold) and not _is_of_two_rates(statistic, cohort)


def _is_plain_proportion(statistic: Statistic, cohort: Cohort) -> bool:
    is_proportion = isinstance(statistic, AtThreshold) and statistic.ratio.is_proportion
    return is_proportion and cohort.is_exchangeable


def _is_unbounded_ratio(statistic: Statistic, cohort: Cohort) -> bool:
    return isinstance(statistic, AtThreshold) and statistic.bounds[1] == INF


def _is_of_two_rates(statistic: Statistic, cohort: Cohort) -> bool:
    return isinstance(statistic, AtThreshold) and (
        statistic.ratio.of_rates or statistic.ratio.is_net
    )


_AT_THRESHOLD = IntervalMethod(
    _is_of_one_proportion, partial(_at_threshold, None), limits=_threshold_limits
)
_OF_AREA = from_moments(_is_area, _area_limits_by_t)._replace(limits=_area_limits)
# The first that applies is the default.
INTERVAL_METHODS: dict[str, IntervalMethod] = {
    FOLD_METHOD: from_moments(_has_folds, _shrunken, resamples=False),
    "modified-wilson": _AT_THRESHOLD,
    "mover-wilson": _AT_THRESHOLD._replace(applies=_is_of_two_rates),
    "wilson": IntervalMethod(_is_plain_proportion, partial(_at_threshold, "wilson")),
    "clopper-pearson": IntervalMethod(
        _is_plain_proportion, partial(_at_threshold, "clopper-pearson")
    ),
    "log": IntervalMethod(_is_unbounded_ratio, partial(_at_threshold, "log")),
    RATE_METHOD: from_moments(is_at_fixed_rate, _at_fixed_rate),
    "widened-wilson": _OF_AREA,
    "shrunken-wilson": from_moments(_is_bounded, _shrunken),
    **{
        name: IntervalMethod(partial(_has_scale, name), partial(_by_influences, name))
        for name in SCALES
    },
    "bootstrap": IntervalMethod(is_in_kernel, partial(_bootstrap, False), resamples=True),
    "bca": IntervalMethod(is_in_kernel, partial(_bootstrap, True), resamples=True),
    **{
        name: IntervalMethod(_is_plain_auc, partial(_by_other_variance, name)) for name in VARIANCES
    },
    "binomial": IntervalMethod(_is_plain_auc, partial(_binomial, True)),
    "binomial-unrounded": IntervalMethod(_is_plain_auc, partial(_binomial, False)),
}


def interval_method(
    method: Any, statistic: Statistic, cohort: Cohort
) -> tuple[str, IntervalMethod]:
    """Resolve the option `method`."""
    if cohort.design.folds is not None:
        name = for_folds(method, INTERVAL_METHODS)
        if isinstance(statistic, AtThreshold):
            return name, _AT_THRESHOLD
        if isinstance(statistic, AREAS):
            return name, _OF_AREA._replace(resamples=False)
    elif method is None and (statistic is WHOLE_AUC or type(statistic) is Concordance):
        name = "shrunken-wilson"  # The commonest calls are spared the search.
    elif method is None and isinstance(statistic, AtThreshold):
        name = "mover-wilson" if _is_of_two_rates(statistic, cohort) else "modified-wilson"
    else:
        name = choose_method(method, INTERVAL_METHODS, statistic, cohort)
    return name, INTERVAL_METHODS[name]


def default_limits(request: Request, moments: Moments) -> Limits:
    """Return a marker's default limits, given its cautious moments."""
    limits = interval_method(None, request.statistic, request.cohort)[1].limits or _shrunken
    if limits is _at_fixed_rate:  # How far they pass the bounds matters to a comparison.
        return limits(request, moments)
    return bounded(limits(request, moments), request.statistic.bounds, request.confidence)
