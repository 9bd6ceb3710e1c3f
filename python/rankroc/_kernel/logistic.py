"""Many logistic regressions at once."""

import numpy as np

from rankroc import _core
from rankroc._core import FitStatus
from rankroc._inputs.predictors import refuse_not_finite
from rankroc._inputs.samples import Sample
from rankroc._kernel.execution import Execution, run
from rankroc._kernel.threads import thread_count
from rankroc._types import Array, Floats

__all__ = ["FitStatus", "fit", "risks"]


def fit(sample: Sample, predictors: Array, execution: Execution) -> tuple[Floats, Array]:
    """Return each study's coefficients and its `FitStatus`."""
    columns = _columns(predictors)
    coefficients, statuses = run(
        _core.logistic, sample, execution, columns, lenient=True, heavy=True
    )
    if np.any(statuses == FitStatus.MISSING_LABEL):
        raise ValueError("y_true has missing values (NaN, None or masked); drop those rows first")
    if np.any(statuses == FitStatus.NOT_FINITE):
        refuse_not_finite()
    return coefficients, statuses


def risks(coefficients: Floats, predictors: Array, workers: int | None) -> Floats:
    """Return each study's predicted risks. The coefficients have the batch's whole shape."""
    team, rows = (thread_count(workers), None), predictors.shape[-2]
    values = _core.logistic_risks(team, coefficients, _columns(predictors), rows)
    if values is None:
        refuse_not_finite()
    return values


def _columns(predictors: Array) -> list[Array]:
    return [predictors[..., k] for k in range(predictors.shape[-1])]
