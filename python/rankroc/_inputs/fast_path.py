"""Recognises clean, common inputs at little cost. Whatever is in doubt takes the general path."""

from typing import Any

import numpy as np

from rankroc import _core
from rankroc._types import Array, Data

_POLARS_NUMBERS = {"Float64", "Float32", "Boolean", "Int64", "Int32", "Int8", "UInt8"}


def plain_vectors(given: tuple[Data, ...]) -> tuple[Array, ...] | None:
    """Return arrays for lists of numbers, and for columns with no nulls and no index in dispute."""
    unwrapped, index = [], None
    for value in given:
        kind = type(value)
        if kind is np.ndarray:
            array = value
        elif kind is list or kind is tuple:
            array = _core.plain_list(value)
        elif kind.__name__ != "Series":
            return None
        elif kind.__module__.startswith("pandas"):
            if not (index is None or (own := value.index) is index or own.equals(index)):
                return None
            array, index = value.values, value.index
        elif kind.__module__.startswith("polars") and str(value.dtype) in _POLARS_NUMBERS:
            array = None if value.has_nulls() else value.to_numpy()
        else:
            return None
        if type(array) is not np.ndarray:
            return None
        unwrapped.append(array)
    return tuple(unwrapped)


def plain_batch(labels: Any, scores: Any, axis: Any) -> Array | None:
    """Return a matrix of numbers with its subjects last, if shared labels make that certain."""
    if type(scores) is not np.ndarray or scores.ndim != 2 or 1 in scores.shape or not scores.size:
        return None
    if axis is None:
        last = scores.shape[0] != scores.shape[1]
    elif type(axis) is int and -2 <= axis <= 1:
        last, scores = True, scores if axis % 2 else scores.T
    else:
        return None
    return scores if last and _core.plain_rows(labels, scores[0]) else None
