"""The smooth calibration curve."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from rankroc._kernel import calls
from rankroc._results import text
from rankroc._results.base import VectorResult, with_names
from rankroc._types import Array, Data, Floats, Numbers, Value


@dataclass(frozen=True, repr=False, eq=False)
class SmoothCalibration(VectorResult):
    """Observed against predicted risk, as a smooth curve with a pointwise band.

    It is the logistic regression of the outcome on a restricted cubic spline of the predicted log
    odds. Risks of exactly 0 or 1 are left out. A batch has its vectors on the leading axes of each
    field, with NaN where no curve fits.

    Attributes
    ----------
    predicted, observed
        101 risks from the lowest to the highest, closer together at the ends, and the curve there.
    low, high, confidence_level
        Limits for the curve at each of those risks, from Wald's on the log odds.
    knots
        The spline's knots, in log odds. A batch has five for each vector, with NaN for those not
        used. Two knots make the curve a line in log odds.
    histogram, largest_risk
        The negatives and then the positives in 50 equal steps from 0 to the largest risk. With
        weights, their weight; sampling weights are scaled to a mean of 1.
    names
        The column names of a data frame, or None.
    horizon
        For a `Survival`, its horizon or a tuple of them.
    """

    predicted: Array
    observed: Array
    low: Array
    high: Array
    confidence_level: float
    knots: Array
    histogram: Array
    largest_risk: Value
    names: list[Any] | None
    # The arguments of `calls.spline_band`.
    _knots: Floats
    _coefficients: Floats
    _range: Floats
    _covariances: Floats
    _quantile: Numbers
    horizon: Any = None

    shown: ClassVar = ("predicted", "observed", "low", "high")
    per_vector: ClassVar = shown

    def at(self, risks: Data) -> Self:
        """Return the curve and its band at other predicted risks, above 0 and below 1.

        They are NaN outside the range of the risks that the curve was fitted to.
        """
        try:
            given = np.atleast_1d(np.asarray(risks, np.float64))
        except (TypeError, ValueError):
            raise TypeError("risks must be a number or a list of numbers") from None
        if given.ndim > 1 or not ((given > 0) & (given < 1)).all():
            raise ValueError("risks must be a number or a flat list, all above 0 and below 1")
        fit = self._knots, self._coefficients, self._range, self._covariances, self._quantile
        points = calls.spline_band(*fit, given)
        return self._of(vars(self) | dict(zip(self.shown, points, strict=True)))

    def to_dict(self) -> dict[str, Any]:
        """Return a row for each point. A batch's have their vector's `name`."""
        columns = super().to_dict()
        if self.predicted.ndim == 1:
            return columns
        vectors = np.arange(self.predicted.size) // self.predicted.shape[-1]
        return with_names(columns, vectors, self.names, self.predicted.shape[:-1])

    def _title(self) -> str:
        level = text.level(self.confidence_level, "two-sided")
        notes = filter(None, ["spline", text.horizon(self.horizon)])
        return f"Smooth calibration curve with pointwise {level} ({'; '.join(notes)})"
