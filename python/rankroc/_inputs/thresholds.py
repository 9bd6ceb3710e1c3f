"""Compares scores with thresholds.

A threshold is rounded to the scores' floating type first, as numpy rounds a Python float, so that
6.1 meets a float32 score of 6.1. All else is exact.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from numbers import Real
from typing import Any

import numpy as np

from rankroc._inputs.adapters import read_values
from rankroc._inputs.arrays import Values, as_builtin, either, if_any, is_missing, keeps_subnormals
from rankroc._inputs.read_sample import with_markers
from rankroc._inputs.samples import Sample
from rankroc._types import Array, Data

MOST_DIGITS = 17  # Enough for any float64.


def read_thresholds(given: Data) -> Array:
    """Return one threshold or many as an array of their shape, rounding none."""
    single = (
        np.isscalar(given) or isinstance(given, Real | Decimal) or getattr(given, "ndim", 1) == 0
    )
    data, mask, levels, *_ = read_values([given] if single else given, "threshold")
    if levels is not None:
        data = np.fromiter([*levels, None], object)[data]
    if mask is not None:
        data = np.where(mask, np.array(None), data)
    return data.reshape(()) if single else data.copy()


def missing_thresholds(thresholds: Array) -> Array:
    """Mark NaN and None."""
    if thresholds.dtype == object:
        return np.fromiter(map(is_missing, thresholds), bool, len(thresholds))
    return np.asarray(thresholds != thresholds)


@keeps_subnormals
def reaches(scores: Values, threshold: Any, higher: bool) -> Array:
    """Mark the scores that are called positive."""
    bound, attainable = _cut_offs(scores, read_thresholds(threshold).reshape(1), higher)
    if not attainable[0]:
        return np.zeros(scores.data.shape, bool)
    return np.asarray(scores.data >= bound if higher else scores.data <= bound)


@keeps_subnormals
def count_reaching(distinct: Values, thresholds: Array, higher: bool) -> Array:
    """Count the distinct scores, most positive first, that reach each threshold."""
    data = distinct.data
    bounds, attainable = _cut_offs(distinct, thresholds, higher)
    if higher:
        return np.where(attainable, len(data) - data[::-1].searchsorted(bounds, "left"), 0)
    return np.where(attainable, data.searchsorted(bounds, "right"), 0)


def _cut_offs(scores: Values, thresholds: Array, higher: bool) -> tuple[Array, Array]:
    """Return the last value of the scores' type that meets each threshold, and if there is one."""
    dtype = scores.data.dtype.newbyteorder("=")
    if scores.levels is not None or thresholds.dtype.kind not in "iuf" or thresholds.itemsize > 8:
        numbers = _on_scale_of(scores, list(map(as_builtin, thresholds.tolist())), higher)
        thresholds = np.fromiter(numbers, object, len(thresholds))
    if dtype.kind == "f":
        return _float_cut_offs(thresholds, dtype, scores.epsilon, higher)
    return _integer_cut_offs(thresholds, dtype, higher)


def _on_scale_of(scores: Values, thresholds: list[Any], higher: bool) -> list[Any]:
    """Put thresholds on the scale of the data, which may be positions in the scores' levels."""
    numbers: list[Any] = []
    categories = {level: k for k, level in enumerate(scores.levels or ())} if scores.ordered else {}
    for threshold in thresholds:
        if is_missing(threshold):
            numbers.append(math.nan)
        elif scores.ordered:
            if threshold not in categories:
                raise ValueError(f"threshold is {threshold!r}; pass one of the scores' categories")
            numbers.append(categories[threshold])
        elif not isinstance(threshold, Real | Decimal):
            raise TypeError(f"threshold is {threshold!r}; pass a number")
        elif scores.levels is None:
            numbers.append(threshold)
        else:
            numbers.append(_position_among(scores.levels, threshold, higher))
    return numbers


def _position_among(ascending: Any, threshold: Any, higher: bool) -> int:
    """Find the last exact number that meets a threshold.

    A float that equals none of them stands for those that round to it, as 0.1 does for 1/10.
    """
    first, stop = (
        find(ascending, threshold, key=as_builtin) for find in (bisect_left, bisect_right)
    )
    if first == stop and isinstance(threshold, float):
        first, stop = (
            find(ascending, threshold, key=_float) for find in (bisect_left, bisect_right)
        )
    return first if higher else stop - 1


def _float(number: Any) -> float:
    """Round to a float, but never to 0 or infinity."""
    size = abs(as_builtin(number))
    if size in (0, math.inf):
        return float(number)
    size = min(max(size, math.ulp(0.0)), math.nextafter(math.inf, 0))
    return float(size) if number > 0 else -float(size)


def _float_cut_offs(
    thresholds: Array, dtype: np.dtype[Any], epsilon: float | None, higher: bool
) -> tuple[Array, Array]:
    if thresholds.dtype == object:
        thresholds = np.array([math.nan if t != t else _float(t) for t in thresholds])
    wanted = rounded = thresholds.astype(np.float64, copy=False)
    if dtype != np.float64:
        with np.errstate(over="ignore", under="ignore", invalid="ignore"):
            if epsilon is not None:
                fraction, exponent = np.frexp(wanted)
                rounded = np.ldexp(np.rint(fraction * (2 / epsilon)) * (epsilon / 2), exponent)
            rounded = rounded.astype(dtype)
            # A threshold that the type cannot hold keeps its side of 0 or of infinity.
            passed = (rounded < wanted if higher else rounded > wanted) & (
                (rounded == 0) | np.isinf(rounded)
            )
            rounded[passed] = np.nextafter(
                rounded[passed], dtype.type(np.inf if higher else -np.inf)
            )
    return rounded, wanted == wanted


def _integer_cut_offs(thresholds: Array, dtype: np.dtype[Any], higher: bool) -> tuple[Array, Array]:
    low, high = (
        (0, 1) if dtype.kind == "b" else (int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))
    )
    if thresholds.dtype != object and (abs(thresholds.astype(np.float64)) < 2**52).all():
        whole = (np.ceil if higher else np.floor)(thresholds.astype(np.float64))
    else:
        unmet, inwards = (high + 1, math.ceil) if higher else (low - 1, math.floor)
        limited = (unmet if t != t else min(max(t, low - 1), high + 1) for t in thresholds.tolist())
        whole = np.fromiter(map(inwards, limited), object, len(thresholds))
    attainable = whole <= high if higher else whole >= low
    return np.minimum(np.maximum(whole, low), high).astype(dtype), attainable


@keeps_subnormals
def shortest_text(threshold: Any, borders: Array | None, higher: bool, digits: int = 6) -> str:
    """Spell a threshold with as few digits as leave it between the same two scores.

    Without those `borders`, it has all its digits.
    """
    if not isinstance(threshold, float):
        return str(threshold)
    exact = Decimal(repr(float(threshold)))
    roundings = ROUND_HALF_EVEN, ROUND_FLOOR if higher else ROUND_CEILING
    if borders is not None and exact.is_finite():
        calls = reaches(Values(borders), threshold, higher)
        for context in (Context(n, way) for n in range(digits, MOST_DIGITS) for way in roundings):
            short = float(context.create_decimal(exact))
            if np.array_equal(reaches(Values(borders), short, higher), calls):
                return repr(short).removesuffix(".0")
    return repr(float(threshold)).removesuffix(".0")


def dichotomised(sample: Sample, thresholds: Sequence[Any]) -> Sample:
    """Replace each marker's scores by two tie groups: called positive, and not."""

    def split(scores: Values, k: int) -> Values:
        absent = if_any(np.isnan(scores.data)) if scores.data.dtype.kind == "f" else None
        return Values(
            ~reaches(scores, thresholds[k], sample.higher[k]), either(scores.mask, absent)
        )

    source, count = sample.described(), len(thresholds)
    markers: list[Values | list[Values]] = []
    for k in range(count):
        given = source.arguments[sample.names[1 + k]]
        markers.append(
            split(given, k) if isinstance(given, Values) else [split(c, k) for c in given]
        )
    return with_markers(sample, markers)._replace(
        higher=(False,) * count, groups=(2,) * count, source=source
    )
