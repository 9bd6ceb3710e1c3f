"""Every measure at one threshold, with its interval."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from rankroc._analyses.curves.operating_points import borders
from rankroc._analyses.curves.sorted_marker import SortedMarker
from rankroc._analyses.fields import cohort_fields, estimate_fields
from rankroc._design.cohorts import Cohort
from rankroc._design.moments import Sizes
from rankroc._inference.call_limits import PUBLISHED_METHODS, intervals_from
from rankroc._inference.interval_methods import INTERVAL_METHODS, Interval, interval_method
from rankroc._inference.intervals import bounded
from rankroc._inputs.arrays import as_builtin
from rankroc._inputs.options import Confidence, choice, proportion
from rankroc._inputs.thresholds import count_reaching, read_thresholds
from rankroc._kernel.execution import Execution
from rankroc._results.diagnostic_table import DiagnosticTable
from rankroc._results.estimates import Estimate
from rankroc._results.points import BestThreshold, OperatingPoints
from rankroc._statistics.call_moments import binomial_moments, moments_of_calls
from rankroc._statistics.confusion import MEASURES, check_beta
from rankroc._statistics.definitions import WHOLE_AUC, AtThreshold


def table_at(
    marker: SortedMarker,
    threshold: Any,
    prevalence: float | None,
    beta: float | None,
    method: str | Sequence[str] | None,
    confidence: Confidence,
    execution: Execution,
) -> DiagnosticTable:
    """Estimate every measure from one count of the calls."""
    threshold = _one_threshold(threshold)
    prevalence = None if prevalence is None else proportion(prevalence, "prevalence")
    if beta is not None:
        check_beta("fbeta", beta)
        beta = float(beta)
    statistics = [_moved(one, threshold) for one in _statistics(prevalence, beta)]
    ratios, cohort = [one.ratio for one in statistics], marker.cohort_for(WHOLE_AUC)
    methods = _methods(method, statistics, cohort)
    (place,) = count_reaching(marker.distinct, read_thresholds(threshold).reshape(1), marker.higher)
    place = 0 if marker.is_undefined else place
    counts = _counts(marker, place)
    if cohort.is_exchangeable and not marker.is_undefined:  # The curve holds the counts.
        tp, fn, fp, tn = map(float, counts)
        sizes = Sizes(tp + fn, fp + tn, float(marker.n_omitted), (tp + fn, fp + tn))
        counted = binomial_moments(ratios, (tp, fn, fp, tn), sizes)
    else:
        counted = moments_of_calls(ratios, marker.cohort_for(statistics[0]), execution)
    shared = cohort_fields(cohort, counted[0].moments.sizes) | {"direction": marker.direction}
    intervals = intervals_from(statistics, counted, confidence.tail, methods)
    estimates = {}
    for k, (moments, limits) in enumerate(intervals):
        interval = Interval(moments, bounded(limits, ratios[k].bounds, confidence))
        fields = estimate_fields(interval, statistics[k].name, methods[k], confidence)
        fields.update(shared)
        estimates[statistics[k].measure] = Estimate._of(fields)
    columns = {
        "measure": list(estimates),
        "estimate": np.array([row.estimate for row in estimates.values()]),
        "low": np.array([row.low for row in estimates.values()]),
        "high": np.array([row.high for row in estimates.values()]),
    }
    return DiagnosticTable(
        columns,
        as_builtin(threshold),
        prevalence,
        *counts,
        estimates,
        None if marker.is_undefined else borders(marker, place),
    )


def _counts(marker: SortedMarker, place: int) -> tuple[float, float, float, float]:
    (fp, tp), (n, m) = marker.points[place].tolist(), marker.points[-1].tolist()
    return tp, m - tp, fp, n - fp


def _one_threshold(threshold: Any) -> Any:
    if isinstance(threshold, OperatingPoints | BestThreshold):
        field = "threshold" if isinstance(threshold, OperatingPoints) else "threshold.estimate"
        raise TypeError(f"threshold is a whole {type(threshold).__name__}; pass its .{field}")
    if hasattr(threshold, "to_numpy"):  # A column has names, which one marker does not need.
        threshold = threshold.to_numpy()
    return AtThreshold(threshold, "sensitivity")._thresholds(1)[0]


@lru_cache
def _statistics(prevalence: float | None, beta: float | None) -> list[AtThreshold]:
    """List the table's measures, at a threshold that `_moved` replaces."""
    statistics = [
        AtThreshold(0, name, prevalence=prevalence if ratio.depends_on_prevalence else None)
        for name, ratio in MEASURES.items()
    ]
    if beta is not None:
        statistics.append(AtThreshold(0, "fbeta", prevalence=prevalence, beta=beta))
    return statistics


def _moved(statistic: AtThreshold, threshold: Any) -> AtThreshold:
    """As `dataclasses.replace`, without checking the options or finding the ratio again."""
    moved = object.__new__(AtThreshold)
    vars(moved).update(vars(statistic), threshold=threshold, ratio=statistic.ratio)
    return moved


def _methods(method: Any, statistics: list[AtThreshold], cohort: Cohort) -> list[str]:
    """Give each measure the named method that applies to it, or else its default."""
    names = [] if method is None else method if isinstance(method, list | tuple) else [method]
    chosen: dict[int, str] = {}
    for name in names:
        applies = INTERVAL_METHODS[choice(name, "method", PUBLISHED_METHODS)].applies
        if cohort.design.folds is not None:
            raise ValueError(f"method={name!r} does not allow for folds; leave it out")
        places = [k for k, statistic in enumerate(statistics) if applies(statistic, cohort)]
        if not places:
            raise ValueError(
                f"method={name!r} is for independent subjects, with no censoring, clusters, strata "
                "or sampling weights; leave it out"
            )
        for k in places:
            if chosen.setdefault(k, name) != name:
                raise ValueError(
                    f"methods {chosen[k]!r} and {name!r} are for the same measures; pass one"
                )
    return [interval_method(chosen.get(k), one, cohort)[0] for k, one in enumerate(statistics)]
