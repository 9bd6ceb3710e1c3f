"""The smooth calibration curve, and the distances of the risks from it."""

from typing import Any

import numpy as np

from rankroc import _core
from rankroc._design.cohorts import Cohort
from rankroc._inference.distributions import normal_quantile
from rankroc._inference.spline_band import band_at
from rankroc._inputs.options import Confidence, optional_flag
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._results.smooth_calibration import SmoothCalibration

# From 0 to 1 in steps that are shortest at the ends, where risks pile up.
STEPS = (1 - np.cos(np.linspace(0, np.pi, 101))) / 2
NOT_SMOOTHED = dict.fromkeys(("smooth", "ici", "e50", "e90"))


def smooth_fields(
    cohort: Cohort, wanted: bool | None, confidence: Confidence, execution: Execution
) -> dict[str, Any]:
    """Return the fields of a `Calibration` that come from the smooth curve."""
    sample = cohort.sample
    columns = sample.source and sample.source.columns
    if optional_flag(wanted, "smooth") is None:
        wanted = bool(columns) or not sample.shape
    if not wanted:
        return NOT_SMOOTHED
    fit = calls.smooth_calibration(sample, execution.again())
    lowest, highest = fit.lowest, fit.highest
    if sample.shape:
        lowest, highest = np.expand_dims(lowest, -1), np.expand_dims(highest, -1)
    with _core.KeepSubnormals():
        predicted = np.minimum(lowest + (highest - lowest) * STEPS, highest)
    spline = (
        fit.knots,
        fit.coefficients,
        [fit.inverse_information],
        normal_quantile(confidence.tail),
    )
    observed, low, high = band_at(predicted, *spline)
    curve = {
        "predicted": predicted,
        "observed": observed,
        "low": low,
        "high": high,
        "confidence_level": confidence.level,
        "knots": fit.knots if sample.shape else fit.knots[fit.knots == fit.knots],
        "histogram": fit.histogram,
        "largest_risk": fit.largest,
        "names": list(columns.names) if columns else None,
        "_spline": spline,
        "_range": (lowest, highest),
    }
    return {"smooth": SmoothCalibration._of(curve), "ici": fit.ici, "e50": fit.e50, "e90": fit.e90}
