"""Arithmetic that serves a float and an array alike, without numpy's cost on a float.

Undefined values are made NaN before a division, so that neither kind raises or warns.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from rankroc._types import Array, Value

NAN, INF = math.nan, math.inf
BLOCK = 1 << 15


def where(condition: Value, if_true: Value, if_false: Value) -> Value:
    """As numpy.where."""
    if type(condition) is bool:
        return if_true if condition else if_false
    return np.where(condition, if_true, if_false)


def sqrt(value: Value) -> Value:
    """As numpy.sqrt."""
    return math.sqrt(value) if type(value) is float else np.sqrt(value)


def clip(value: Value, low: float, high: float) -> Value:
    """As numpy.clip."""
    if type(value) is float:
        return low if value < low else high if value > high else value
    return np.clip(value, low, high)


def filled(like: Value, constant: float) -> Value:
    """Return the constant in the shape of `like`."""
    return constant if type(like) is float else np.full(like.shape, constant)


@cache
def _function(name: str) -> Any:
    import scipy.special

    return getattr(scipy.special, name)


def special(name: str, *arguments: Value) -> Value:
    """Call a function of scipy.special."""
    for argument in arguments:
        if type(argument) is not float:
            break
    else:
        return float(_function(name)(*arguments))
    small = all(np.size(argument) <= BLOCK for argument in arguments)
    return _function(name)(*arguments) if small else in_blocks(_function(name), *arguments)


def in_blocks(function: Callable[..., Any], *arguments: Value) -> Array:
    """Apply an elementwise function a block at a time, which stays in cache and hears Ctrl-C."""
    arrays = np.broadcast_arrays(*arguments)
    result = np.empty(arrays[0].size)
    columns = [array.reshape(-1) for array in arrays]
    for start in range(0, result.size, BLOCK):
        result[start : start + BLOCK] = function(
            *(column[start : start + BLOCK] for column in columns)
        )
    return result.reshape(arrays[0].shape)


def counts(values: Value) -> Value:
    """Turn the kernel's floats into integers."""
    return int(values) if type(values) is float else values.astype(np.int64)
