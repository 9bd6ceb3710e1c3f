"""Observed against predicted risk, in bins."""

import numpy as np

from rankroc import _core
from rankroc._inference.call_limits import proportion_limits
from rankroc._inference.distributions import normal_quantile
from rankroc._inference.scales import wilson_limits
from rankroc._inputs.options import Confidence
from rankroc._inputs.samples import Sample
from rankroc._kernel.calls import RiskBins
from rankroc._results.risks import CalibrationCurve
from rankroc._scalars import NAN
from rankroc._statistics.calibration import CalibrationMoments
from rankroc._types import Numbers


def binned_curve(
    bins: RiskBins,
    moments: CalibrationMoments,
    subject_weight: Numbers,
    confidence: Confidence,
    sample: Sample,
) -> CalibrationCurve:
    """Return the curve. Under a design, a bin is worth its weight over `subject_weight`."""
    variances = moments.bins
    if not sample.shape and 0 in bins.size.tolist():
        filled = bins.size > 0
        bins = RiskBins._make(field[filled] for field in bins)
        variances = None if variances is None else variances[filled]
    weight = bins.weight
    if sample.shape or variances is not None:
        weight = np.where(weight > 0, weight, NAN)
    observed = bins.positives / weight
    if variances is None:
        low, high = wilson_limits(observed, normal_quantile(confidence.tail) ** 2 / weight)
    else:
        size, df = weight / np.expand_dims(subject_weight, -1), np.expand_dims(moments.df, -1)
        low, high = proportion_limits(observed, size, variances, df, confidence.tail)
    columns = sample.source and sample.source.columns
    with _core.KeepSubnormals():
        predicted = bins.expected / weight
        largest = bins.largest.max(axis=-1) if sample.shape else max([0.0, *bins.largest.tolist()])
    return CalibrationCurve._of(
        {
            "predicted": predicted,
            "observed": observed,
            "low": low,
            "high": high,
            "n": bins.size.astype(np.int64),
            "confidence_level": confidence.level,
            "names": list(columns.names) if columns else None,
            "largest_risk": largest,
            "horizon": sample.censoring and sample.censoring.horizon,
            "method": "wilson" if variances is None else "modified-wilson",
        }
    )
