"""Wu and Lee's measures of the spread of predicted risks."""

import math
from typing import Any

from rankroc._analyses.accepts_dask import accepts_dask
from rankroc._analyses.fields import cohort_fields, estimate_fields, horizon_fields, size_fields
from rankroc._analyses.risk.arguments import read_risks
from rankroc._design.caution import cautious
from rankroc._design.censoring import in_subjects
from rankroc._design.cohorts import Cohort
from rankroc._design.design import DesignKeys
from rankroc._design.moments import Moments, Sizes, cautious_df
from rankroc._inference.distributions import quantile
from rankroc._inference.interval_methods import Interval
from rankroc._inference.intervals import warn_of_one_member
from rankroc._inference.scales import Limits
from rankroc._inputs.options import Confidence, optional_flag, read_confidence
from rankroc._kernel import calls
from rankroc._kernel.execution import execution_of
from rankroc._results.base import finish
from rankroc._results.estimates import Estimate
from rankroc._results.risks import SPREAD_NAMES, RiskSpread
from rankroc._scalars import NAN, greater, lesser, sqrt, where
from rankroc._statistics.risk_spread import spread_moments
from rankroc._types import Data, NanPolicy, WeightType


@accepts_dask
def risk_spread(
    y_true: Data,
    y_prob: Data,
    *,
    intervals: bool | None = None,
    confidence_level: float = 0.95,
    pos_label: Any = None,
    sample_weight: Data | None = None,
    weight_type: WeightType | None = None,
    cluster: Data | None = None,
    strata: Data | None = None,
    folds: Data | None = None,
    nan_policy: NanPolicy = "raise",
    axis: int | None = None,
    workers: int | None = None,
    progress: bool | None = None,
) -> RiskSpread:
    """Return Wu and Lee's Gini, Pietra and scaled Brier, for one vector or for each in a batch.

    They measure how far predicted risks spread around the prevalence (PLoS ONE 2014; 9: e91249),
    and not whether the right subjects have the high ones: shuffling the outcomes changes nothing.
    Use them on a calibrated model.

    Parameters
    ----------
    intervals
        Whether to give each measure an interval. By default, only with `cluster` or `strata`.
    y_true, y_prob, confidence_level, pos_label, nan_policy, axis, workers, progress
        As for `calibration`, but both classes are needed.
    sample_weight, weight_type, cluster, strata, folds
        As for `calibration`. Without intervals, weights need no type.

    Returns
    -------
    A `RiskSpread`. For a batch, its numbers are arrays.

    Examples
    --------
    >>> import rankroc
    >>> rankroc.risk_spread([0, 0, 1, 1], [0.1, 0.3, 0.7, 0.9]).gini
    0.7
    """
    keys, execution = DesignKeys(cluster, strata, folds), execution_of(workers, progress)
    confidence = read_confidence(confidence_level)
    has_units = cluster is not None or strata is not None
    if optional_flag(intervals, "intervals") is None:
        intervals = has_units
    elif has_units and not intervals:
        raise ValueError("cluster and strata affect only the intervals; leave out intervals=False")
    # The estimates are the same under both types.
    untyped = weight_type is None and sample_weight is not None and not intervals
    kind = "sampling" if untyped else weight_type
    cohort = read_risks(
        "risk_spread", (y_true, y_prob), sample_weight, kind, keys, pos_label, nan_policy, axis
    )
    sample = cohort.sample
    fields = calls.risk_spread(sample, execution)
    m, n = fields.n_positives, fields.n_negatives
    sizes = in_subjects(Sizes(m, n, fields.n_omitted, (m, n)), sample)
    result = {key: getattr(fields, key) for key in SPREAD_NAMES}
    if intervals or sample.censoring is not None:
        each = spread_moments(cohort, sizes, execution)
    if sample.censoring is not None:  # The kernel has left out the risks of the censored.
        for key, moments in zip(SPREAD_NAMES, each, strict=True):
            result[key] = where(result[key] == result[key], moments.estimate, NAN)
    result |= size_fields(sizes) | horizon_fields(sample)
    if intervals:
        each = [
            one._replace(estimate=result[key], variance=one.variance + 0 * result[key])
            for key, one in zip(SPREAD_NAMES, each, strict=True)
        ]
        warn_of_one_member(each[0])
        sizes, df = each[0].sizes, cautious_df(cautious(each[0], cohort, execution))
        if cohort.design.clustered:  # The clusters' totals have a long tail.
            df = greater(df / 2, 1.0)
        for (key, name), moments in zip(SPREAD_NAMES.items(), each, strict=True):
            result[f"{key}_interval"] = _estimate(name, moments._replace(df=df), confidence, cohort)
    if not untyped:
        result |= cohort_fields(cohort, sizes)
    return finish(RiskSpread._of(result), sample)


def _estimate(name: str, moments: Moments, confidence: Confidence, cohort: Cohort) -> Estimate:
    """Take Student's limits on the log scale."""
    value = moments.estimate
    relative_error = sqrt(moments.variance) / where(value == 0, 1.0, value)
    factor = math.e ** lesser(quantile(confidence.tail, moments.df) * relative_error, 300.0)
    interval = Interval(moments, Limits(value / factor, value * factor))
    fields = estimate_fields(interval, name, "log-t", confidence)
    return finish(Estimate._of(fields | cohort_fields(cohort, moments.sizes)), cohort.sample)
