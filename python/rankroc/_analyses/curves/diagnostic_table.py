"""Every measure at one threshold, with its interval."""

from typing import Any

import numpy as np

from rankroc._analyses.curves.operating_points import points_at
from rankroc._analyses.curves.sorted_marker import SortedMarker
from rankroc._analyses.marker.interval import interval_of
from rankroc._inference.bootstrap import DEFAULT_RESAMPLES
from rankroc._inputs.options import Confidence
from rankroc._kernel.execution import Execution
from rankroc._results.diagnostic_table import DiagnosticTable
from rankroc._statistics.confusion import MEASURES
from rankroc._statistics.definitions import AtThreshold


def table_at(
    marker: SortedMarker,
    threshold: Any,
    prevalence: float | None,
    method: str | None,
    confidence: Confidence,
    execution: Execution,
) -> DiagnosticTable:
    """Estimate every measure. A named method serves those that are plain proportions."""
    point = points_at(marker, threshold, None, None, prevalence, True)
    cohort = marker.cohort_for(AtThreshold(threshold, "sensitivity"))
    estimates = {}
    for measure, ratio in MEASURES.items():
        known = prevalence if ratio.depends_on_prevalence else None
        statistic = AtThreshold(threshold, measure, prevalence=known)
        named = None if statistic.ratio.of_rates else method
        draws = DEFAULT_RESAMPLES, None, None
        estimates[measure] = interval_of(
            cohort, marker.direction, statistic, named, confidence, draws, execution
        )
        vars(estimates[measure])["name"] = ratio.words
    columns = {"measure": list(estimates)} | {
        key: np.array([getattr(row, key) for row in estimates.values()])
        for key in ("estimate", "low", "high")
    }
    counts = point.tp, point.fn, point.fp, point.tn
    return DiagnosticTable(columns, point.threshold, prevalence, *counts, estimates, point)
