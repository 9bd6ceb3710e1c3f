"""Every measure at one threshold, with its interval."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rankroc._analyses.curves.operating_points import points_at
from rankroc._analyses.curves.sorted_marker import SortedMarker
from rankroc._analyses.fields import cohort_fields, estimate_fields
from rankroc._design.cohorts import Cohort
from rankroc._inference.call_limits import PUBLISHED_METHODS, interval_from
from rankroc._inference.interval_methods import INTERVAL_METHODS, Interval, interval_method
from rankroc._inference.intervals import bounded
from rankroc._inputs.options import Confidence, choice
from rankroc._kernel.execution import Execution
from rankroc._results.diagnostic_table import DiagnosticTable
from rankroc._results.estimates import Estimate
from rankroc._statistics.call_moments import moments_of_calls
from rankroc._statistics.confusion import MEASURES
from rankroc._statistics.definitions import AtThreshold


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
    statistics = _statistics(threshold, prevalence, beta)
    cohort = marker.cohort_for(statistics[0])
    point = points_at(marker, {"threshold": statistics[0]._thresholds(1)[0]}, prevalence, True)
    methods = _methods(method, statistics, cohort)
    counted = moments_of_calls([one.ratio for one in statistics], cohort, execution)
    shared = cohort_fields(cohort, counted[0].moments.sizes) | {"direction": marker.direction}
    estimates = {}
    for statistic, name, calls in zip(statistics, methods, counted, strict=True):
        moments, limits = interval_from(statistic, calls, confidence.tail, name)
        interval = Interval(moments, bounded(limits, statistic.bounds, confidence))
        fields = estimate_fields(interval, statistic.name, name, confidence)
        estimates[statistic.measure] = Estimate._of(fields | shared)
    columns = {"measure": list(estimates)} | {
        key: np.array([getattr(row, key) for row in estimates.values()])
        for key in ("estimate", "low", "high")
    }
    counts = point.tp, point.fn, point.fp, point.tn
    return DiagnosticTable(columns, point.threshold, prevalence, *counts, estimates, point)


def _statistics(threshold: Any, prevalence: float | None, beta: float | None) -> list[AtThreshold]:
    statistics = [
        AtThreshold(threshold, name, prevalence=prevalence if ratio.depends_on_prevalence else None)
        for name, ratio in MEASURES.items()
    ]
    if beta is not None:
        statistics.append(AtThreshold(threshold, "fbeta", prevalence=prevalence, beta=beta))
    return statistics


def _methods(method: Any, statistics: list[AtThreshold], cohort: Cohort) -> list[str]:
    """Give each measure the first named method that applies to it, or else its default."""
    names = [] if method is None else method if isinstance(method, list | tuple) else [method]
    chosen: list[str | None] = [None] * len(statistics)
    for name in reversed(names):
        applies = INTERVAL_METHODS[choice(name, "method", PUBLISHED_METHODS)].applies
        places = [k for k, statistic in enumerate(statistics) if applies(statistic, cohort)]
        if not places:
            raise ValueError(
                f"method={name!r} is for independent subjects, with no clusters, strata, folds or "
                "sampling weights; leave it out"
            )
        for k in places:
            chosen[k] = name
    return [
        interval_method(name, statistic, cohort)[0]
        for name, statistic in zip(chosen, statistics, strict=True)
    ]
