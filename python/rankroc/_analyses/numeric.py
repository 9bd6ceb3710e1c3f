"""Arithmetic that serves a float and an array alike, without numpy's cost on a float.

Undefined values are made NaN before a division, so that neither kind raises or warns.
"""

import math
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, TypeVar

import numpy as np

from rankroc._inputs.sample import Sample
from rankroc._results.base import Result
from rankroc._types import Array, Value

R = TypeVar("R", bound=Result)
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
    return _function(name)(*arguments) if small else _in_blocks(_function(name), *arguments)


def _in_blocks(function: Callable[..., Any], *arguments: Value) -> Array:
    """Apply an elementwise function a block at a time, which stays in cache and hears Ctrl-C."""
    arrays = np.broadcast_arrays(*arguments)
    result = np.empty(arrays[0].size)
    columns = [array.reshape(-1) for array in arrays]
    for start in range(0, result.size, BLOCK):
        result[start : start + BLOCK] = function(
            *(column[start : start + BLOCK] for column in columns)
        )
    return result.reshape(arrays[0].shape)


@lru_cache(maxsize=64)
def normal_quantile(tail: float) -> float:
    """Return the value that a standard normal exceeds with probability `tail`."""
    return -float(special("ndtri", tail))


def quantile(tail: float, df: Value | None) -> Value:
    """As normal_quantile, for Student's t if there are degrees of freedom."""
    if df is None:
        return normal_quantile(tail)
    if type(df) is float or df.size < 1000 or not 1e-10 <= tail <= 0.25:
        return -special("stdtrit", df, tail)
    # One quantile costs scipy more than a small AUC and its variance. From 4 degrees of freedom up
    # its logarithm is so smooth in 1/df that this interpolation is within 1e-13.
    curve = np.polynomial.Chebyshev.interpolate(
        lambda x: np.log(quantile(tail, 1 / x)), 24, [0, 0.25]
    )
    result = _in_blocks(lambda block: np.exp(curve(1 / np.maximum(block, 4))), df)
    result[df < 4] = -special("stdtrit", df[df < 4], tail)
    return result


def pvalue(statistic: Value, df: Value | None, alternative: str) -> Value:
    """Refer a statistic to the normal distribution, or to Student's t."""
    two_sided = alternative == "two-sided"
    point = -abs(statistic) if two_sided else -statistic if alternative == "greater" else statistic
    if df is None and type(point) is float:
        tail: Value = math.erfc(point * -math.sqrt(0.5)) / 2  # A ufunc call takes far longer.
    else:
        tail = special("ndtr", point) if df is None else special("stdtr", df, point)
    return 2 * tail if two_sided else tail


def welch_df(variance_a: Value, size_a: Value, variance_b: Value, size_b: Value) -> Value:
    """Return Satterthwaite's degrees of freedom for a sum of two variances; infinite if it is 0."""
    total = variance_a + variance_b
    share = variance_a / where(total > 0, total, NAN)
    spread = share * share / where(size_a > 2, size_a - 1, 1.0)
    spread += (1 - share) * (1 - share) / where(size_b > 2, size_b - 1, 1.0)
    return where(total == 0, INF, 1 / spread)


def counts(values: Value) -> Value:
    """Turn the kernel's floats into integers."""
    return int(values) if type(values) is float else values.astype(np.int64)


def labelled(values: Value, sample: Sample) -> Value:
    """Label a batch's values by column, if they came from a data frame."""
    source = sample.source
    return values if source is None or source.columns is None else source.columns.attach(values)


def finish(result: R, sample: Sample) -> R:
    """Label each per-vector field of a new result."""
    if sample.source is not None and sample.source.columns is not None:
        vars(result).update(
            {key: labelled(getattr(result, key), sample) for key in result._vector_fields()}
        )
    return result
