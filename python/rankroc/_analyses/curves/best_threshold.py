"""The best threshold, chosen anew in each bootstrap replicate."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rankroc._analyses.curves.operating_points import Criterion, best_points, borders, describe
from rankroc._analyses.curves.sorted_marker import SortedMarker
from rankroc._analyses.fields import cohort_fields, estimate_fields
from rankroc._design.moments import Moments
from rankroc._inference.bootstrap import BootstrapOptions, draws_for, widened
from rankroc._inference.interval_methods import Interval
from rankroc._inference.intervals import warn_of_one_member
from rankroc._inference.scales import Limits
from rankroc._inputs.arrays import is_missing
from rankroc._inputs.options import Confidence
from rankroc._inputs.thresholds import count_reaching
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._records import combined
from rankroc._results.estimates import Estimate
from rankroc._results.points import BestThreshold
from rankroc._scalars import NAN
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._statistics.delong import fused_moments
from rankroc._types import Array
from rankroc._warnings import warn


def resample_best(
    marker: SortedMarker,
    criterion: Criterion,
    confidence: Confidence,
    options: BootstrapOptions,
    execution: Execution,
) -> BestThreshold:
    """Choose the threshold in each replicate, and try it on the subjects left out."""
    cohort, best = marker.cohort_for(WHOLE_AUC), best_points(marker, criterion)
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
        return Estimate._of(
            estimate_fields(interval, key.capitalize(), "bootstrap", confidence) | common
        )

    if not defined:
        choices = combined([choices], lambda _: np.zeros(2))
    points = choices.point.astype(np.intp)
    # The limits are observed scores, rounded outwards.
    ends = np.array(
        [np.quantile(points, tail, method="lower"), np.quantile(points, 1 - tail, method="higher")]
    )
    ends = ends[:: -1 if marker.higher else 1]
    limits = [
        NAN if is_missing(end) else end for end in marker.thresholds[ends.astype(np.intp)].tolist()
    ]
    threshold = estimate("threshold", marker.thresholds[points], limits)
    chosen = np.array(threshold.estimate, marker.thresholds.dtype)
    (place,) = count_reaching(marker.distinct, chosen.reshape(1), marker.higher)
    vars(threshold)["_borders"] = borders(marker, np.array([place, *ends]))
    sensitivity, specificity = (
        estimate(key, rates, np.quantile(rates, [tail, 1 - tail]).tolist())
        for key, rates in (("sensitivity", choices.tpr.copy()), ("specificity", 1 - choices.fpr))
    )
    left_out = np.array([choices.negatives_left_out.sum(), choices.positives_left_out.sum()])
    called = np.array([choices.negatives_called.sum(), choices.positives_called.sum()])
    amounts = called / np.where(left_out > 0, left_out, np.nan) * marker.points[-1]
    out_of_bag = describe(marker, amounts, chosen, criterion.prevalence, place)
    return BestThreshold(criterion.name, threshold, sensitivity, specificity, out_of_bag)
