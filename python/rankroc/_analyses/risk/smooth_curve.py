"""The smooth calibration curve, and the distances of the risks from it."""

from typing import Any

import numpy as np

from rankroc._inputs.options import optional_flag
from rankroc._inputs.samples import Sample
from rankroc._kernel import calls
from rankroc._kernel.calls import SplineFit
from rankroc._results.smooth_calibration import SmoothCalibration
from rankroc._scalars import like
from rankroc._types import Floats, Numbers

NOT_SMOOTHED = dict.fromkeys(("smooth", "ici", "e50", "e90"))


def is_smoothed(wanted: bool | None, sample: Sample) -> bool:
    """Return whether to fit the curve. By default, only a batch in an array goes without."""
    if optional_flag(wanted, "smooth") is None:
        return not sample.shape or bool(sample.source and sample.source.columns)
    return bool(wanted)


def smooth_fields(
    fit: SplineFit | None,
    sandwich: Floats | None,
    sample: Sample,
    subject_weight: Numbers,
    level: float,
    quantile: Numbers,
) -> dict[str, Any]:
    """Return the fields of a `Calibration` that come from the smooth curve.

    A sandwich variance is too small where few events lie near a point. So under a design, none is
    taken to be less than that of independent subjects who each weigh `subject_weight`.
    """
    if fit is None:
        return NOT_SMOOTHED
    columns = sample.source and sample.source.columns
    knots, covariances, quantile = fit.knots, fit.inverse_information, like(fit.ici, quantile)
    if sandwich is not None:
        least = covariances * np.asarray(subject_weight)[..., None, None, None]
        covariances = np.concatenate([least, sandwich], axis=-3)
    band = calls.spline_band(knots, fit.coefficients, fit.range, covariances, quantile)
    curve = {
        "predicted": band[0],
        "observed": band[1],
        "low": band[2],
        "high": band[3],
        "confidence_level": level,
        "knots": knots if sample.shape else knots[knots == knots],
        "histogram": fit.histogram,
        "largest_risk": fit.largest,
        "names": list(columns.names) if columns else None,
        "horizon": sample.censoring and sample.censoring.horizon,
        "_knots": knots,
        "_coefficients": fit.coefficients,
        "_range": fit.range,
        "_covariances": covariances,
        "_quantile": quantile,
    }
    return {"smooth": SmoothCalibration._of(curve), "ici": fit.ici, "e50": fit.e50, "e90": fit.e90}
