"""The best threshold, chosen anew in each bootstrap replicate."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rankroc._analyses.curves.operating_points import Criterion, best_points, borders, describe
from rankroc._analyses.curves.sorted_marker import SortedMarker
from rankroc._analyses.curves.threshold_profile import plausible_points
from rankroc._analyses.fields import cohort_fields, estimate_fields
from rankroc._design.caution import cautious
from rankroc._design.moments import Moments
from rankroc._inference.bootstrap import BootstrapOptions, draws_for, widened
from rankroc._inference.distributions import quantile
from rankroc._inference.interval_methods import Interval
from rankroc._inference.intervals import warn_of_one_member
from rankroc._inference.rate_limits import binomial_margins
from rankroc._inference.scales import Limits
from rankroc._inputs.arrays import is_missing
from rankroc._inputs.options import Confidence, choice
from rankroc._inputs.samples import FREQUENCY
from rankroc._inputs.thresholds import count_reaching
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._records import combined
from rankroc._results.estimates import Estimate
from rankroc._results.points import BestThreshold, OperatingPoints
from rankroc._scalars import INF, NAN
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._statistics.delong import fused_moments
from rankroc._types import Array
from rankroc._warnings import warn

METHODS = "profile", "bootstrap"


def resample_best(
    marker: SortedMarker,
    criterion: Criterion,
    method: str | None,
    confidence: Confidence,
    options: BootstrapOptions,
    execution: Execution,
) -> BestThreshold:
    """Choose the threshold in each replicate, and try it on the subjects left out."""
    cohort, best = marker.cohort_for(WHOLE_AUC), best_points(marker, criterion)
    name = METHODS[0] if method is None else choice(method, "method", METHODS)
    plain = fused_moments(cohort, execution.again())
    choices = calls.choices(*draws_for([cohort], options), execution, criterion.kernel)
    warn_of_one_member(plain)
    defined = bool(plain.variance >= 0)
    tail = float(widened(confidence.tail, plain.df))
    common = cohort_fields(cohort, plain.sizes) | {
        "direction": marker.direction,
        "n_resamples": options.n_resamples,
    }

    def estimate(key: str, replicates: Array, limits: Sequence[Any]) -> Estimate:
        numeric = defined and replicates.dtype != object and bool(np.isfinite(replicates).all())
        low, high = limits if defined else (NAN, NAN)
        if low == high and key != "threshold":
            warn(f"nearly all replicates have the same {key}, so its limits are NaN")
            low = high = NAN
        values = getattr(best, key).tolist()
        variance = float(replicates.var(ddof=1)) if numeric else NAN
        interval = Interval(
            Moments(values[len(values) // 2], variance, plain.df, plain.sizes),
            Limits(low, high),
            replicates,
        )
        return Estimate._of(estimate_fields(interval, key.capitalize(), name, confidence) | common)

    if not defined:
        choices = combined([choices], lambda _: np.zeros(2))
    points = choices.point.astype(np.intp)
    replicates = {"sensitivity": choices.tpr.copy(), "specificity": 1 - choices.fpr}
    chosen, place = _middle(marker, best)
    if name == "profile" and defined:
        moments = cautious(plain, cohort, execution)
        span = None if cohort.is_exchangeable else _percentile_points(points, tail)
        ends, rate_limits = _by_profile(marker, place, criterion, moments, confidence.tail, span)
    else:
        ends = np.array(_percentile_points(points, tail))
        rate_limits = [np.quantile(x, [tail, 1 - tail]).tolist() for x in replicates.values()]
    ends = ends[:: -1 if marker.higher else 1]
    limits = [_threshold_at(marker, int(end)) for end in ends]
    threshold = estimate("threshold", marker.thresholds[points], limits)
    vars(threshold)["_borders"] = borders(marker, np.array([place, *ends]))
    sensitivity, specificity = map(estimate, replicates, replicates.values(), rate_limits)
    left_out = np.array([choices.negatives_left_out.sum(), choices.positives_left_out.sum()])
    called = np.array([choices.negatives_called.sum(), choices.positives_called.sum()])
    amounts = called / np.where(left_out > 0, left_out, np.nan) * marker.points[-1]
    out_of_bag = describe(marker, amounts, chosen, criterion.prevalence, place)
    return BestThreshold(
        criterion.name, threshold, sensitivity, specificity, out_of_bag, criterion.beta
    )


def profile_limits(
    marker: SortedMarker,
    criterion: Criterion,
    confidence: Confidence,
    options: BootstrapOptions,
    execution: Execution,
) -> list[list[Any]]:
    """Return the default limits of the threshold, the sensitivity and the specificity.

    They are those of `resample_best`, for less work: exchangeable subjects need no replicates, and
    nothing is tried out of bag.
    """
    cohort, span = marker.cohort_for(WHOLE_AUC), None
    plain = fused_moments(cohort, execution.again())
    warn_of_one_member(plain)
    if not plain.variance >= 0:
        return [[NAN, NAN]] * 3
    if not cohort.is_exchangeable:
        drawn = draws_for([cohort], options)
        points = calls.choices(*drawn, execution, criterion.kernel, out_of_bag=False).point
        span = _percentile_points(points, float(widened(confidence.tail, plain.df)))
    _, place = _middle(marker, best_points(marker, criterion))
    moments = cautious(plain, cohort, execution)
    ends, rate_limits = _by_profile(marker, place, criterion, moments, confidence.tail, span)
    ends = ends[:: -1 if marker.higher else 1]
    return [[_threshold_at(marker, int(end)) for end in ends], *rate_limits]


def _middle(marker: SortedMarker, best: OperatingPoints) -> tuple[Array, Any]:
    """Return the middle one of the best thresholds, and its place on the curve."""
    values = best.threshold.tolist()
    chosen = np.array(values[len(values) // 2], marker.thresholds.dtype)
    return chosen, count_reaching(marker.distinct, chosen.reshape(1), marker.higher)[0]


def _threshold_at(marker: SortedMarker, point: int) -> Any:
    """Return a point's threshold. Past the last point, that of numbers is infinite."""
    if point == len(marker.points) and marker.thresholds.dtype.kind == "f":
        return -INF if marker.higher else INF
    threshold = marker.thresholds.item(min(point, len(marker.points) - 1))
    return NAN if is_missing(threshold) else threshold


def _percentile_points(points: Array, tail: float) -> tuple[int, int]:
    """Round outwards, so that the limits are observed scores."""
    first = np.quantile(points, tail, method="lower")
    return int(first), int(np.quantile(points, 1 - tail, method="higher"))


def _by_profile(
    marker: SortedMarker,
    best: int,
    criterion: Criterion,
    moments: Moments,
    tail: float,
    at_least: tuple[int, int] | None,
) -> tuple[Array, list[list[float]]]:
    """Return the points at the threshold's limits, and the limits of sensitivity and specificity.

    The test takes subjects for independent, so other designs keep `at_least` the bootstrap's range.
    """
    m, n = (max(1.0, float(size)) for size in moments.sizes.effective)
    critical = float(quantile(tail, moments.df))
    first, last = plausible_points(marker.points, best, criterion, (n, m), critical)
    if at_least is not None:
        first, last = min(first, at_least[0]), max(last, at_least[1])
    fpr, tpr = (marker.points[[first, best, last]] / marker.points[-1]).T
    limits = []
    for (least, rate, greatest), size in ((tpr, m), (1 - fpr[::-1], n)):
        below, above = binomial_margins(rate, size, critical)
        low, high = rate - np.hypot(below, rate - least), rate + np.hypot(above, greatest - rate)
        limits.append(np.clip([low, high], 0, 1).tolist())
    return np.array([first, last + _is_untied(marker, last)]), limits


def _is_untied(marker: SortedMarker, group: int) -> bool:
    """Whether a score is one subject's, so that the best threshold may lie anywhere up to it.

    Past the last score, that one decides: the population may then have scores beyond it.
    """
    group = min(group, len(marker.points) - 2)
    if marker.cohort.sample.weight_type == FREQUENCY:
        return bool(marker.points[group + 1].sum() - marker.points[group].sum() == 1)
    return int((marker.subjects.used & (marker.subjects.groups == group)).sum()) == 1
