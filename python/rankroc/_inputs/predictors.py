"""The predictors and labels of a batch of regressions."""

from typing import Any, NoReturn

import numpy as np

from rankroc._inputs.adapters import adopted, read_values
from rankroc._inputs.frames import column_names
from rankroc._inputs.options import within_limit
from rankroc._inputs.read_sample import make_sample
from rankroc._inputs.samples import Sample
from rankroc._types import Array, Data

MOST_PREDICTORS = 500


def read_predictors(given: Data) -> Array:
    """Return X as an array of (..., rows, predictors) that the kernel reads."""
    values = read_values(adopted(given, "X"), "X")
    data = values.data
    if values.mask is not None:
        refuse_not_finite()
    if data.ndim < 2:
        raise ValueError(
            f"X has shape {data.shape}; pass (studies, rows, predictors), or (rows, predictors) "
            "for one study. One predictor is X[..., None]"
        )
    if data.shape[-2] == 0:
        raise ValueError(f"X has shape {data.shape}, with no rows; pass at least one")
    within_limit(data.shape[-2], "X")
    is_text = data.dtype == object and any(isinstance(x, str | bytes) for x in data.flat)
    if is_text or values.levels is not None or data.dtype.kind not in "biufO":
        raise TypeError("X must hold real numbers; code each category as columns of 0 and 1")
    if data.dtype.kind in "biuf" and data.itemsize <= 8:
        return data
    try:
        return data.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        raise TypeError("X must hold real numbers, none missing; pass an array of floats") from None


def predictor_names(given: Data) -> tuple[str, ...] | None:
    """Return the names of a data frame's columns, or None for any other X."""
    columns = column_names(given, "X")
    return None if columns is None else tuple(map(str, columns.names))


def read_regressions(y_true: Data, given: Data, pos_label: Any) -> tuple[Sample, Array]:
    """Return the labels as a sample with the batch's shape, and the predictors."""
    predictors = read_predictors(given)
    *_, rows, count = predictors.shape
    y_true = adopted(y_true, "y_true")
    shape = getattr(y_true, "shape", None) or read_values(y_true, "y_true").data.shape
    if shape[-1] != rows and shape != (rows, 1):
        raise ValueError(
            f"y_true has shape {tuple(shape)} and X has shape {predictors.shape}; pass X as "
            "(studies, rows, predictors), and y_true as (rows,) or (studies, rows). "
            "One predictor is X[..., None]"
        )
    if count > MOST_PREDICTORS:
        raise ValueError(f"X has {count:,} predictors; pass at most {MOST_PREDICTORS}")
    # A sample needs scores, of which only the shape is used.
    data = y_true, np.broadcast_to(False, predictors.shape[:-1])
    names, axis = ("y_true", "X", "sample_weight"), None if hasattr(y_true, "columns") else -1
    sample = make_sample(names, data, None, pos_label, "higher", "propagate", axis, {"X": given})
    return sample, predictors


def refuse_not_finite() -> NoReturn:
    """Raise the error for a predictor that is missing or infinite."""
    raise ValueError("X has missing or infinite values; drop those rows, or fill them in first")
