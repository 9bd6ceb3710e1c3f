"""Compares scores with a threshold, exactly."""

import math
from bisect import bisect_left, bisect_right
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from rankroc._inputs.prepare import with_markers
from rankroc._inputs.sample import Sample
from rankroc._inputs.values import Values, as_builtin, either, is_missing
from rankroc._types import Array


def reaches(scores: Values, threshold: Any, higher: bool) -> Array:
    """Mark the scores that are called positive. A missing threshold calls none."""
    data, bound = scores.data, as_builtin(threshold)
    if is_missing(bound):
        return np.zeros(data.shape, bool)
    if scores.ordered:
        assert scores.levels is not None
        if bound not in scores.levels:
            raise ValueError(f"threshold is {threshold!r}; pass one of the scores' categories")
        bound = list(scores.levels).index(bound)
    elif not isinstance(bound, Real | Decimal):
        raise TypeError(f"threshold is {threshold!r}; pass a number")
    elif scores.levels is not None:
        search = bisect_left if higher else bisect_right
        bound = search(scores.levels, bound, key=as_builtin) - (not higher)
    if data.dtype.kind == "f":
        nearest = float(bound)
        if nearest != bound and (nearest < bound) == higher:
            nearest = math.nextafter(nearest, math.inf if higher else -math.inf)
        bound = np.array([nearest])  # A scalar would be rounded to the scores' type.
    elif abs(bound) != math.inf:
        data = data.view(np.uint8) if data.dtype == bool else data
        bound = math.ceil(bound) if higher else math.floor(bound)
    return np.asarray(data >= bound if higher else data <= bound)


def count_reaching(distinct: Values, thresholds: Array, higher: bool) -> Array:
    """Count the distinct scores, most positive first, that reach each threshold."""
    data = distinct.data
    if data.dtype.kind == "f" and thresholds.dtype == np.float64:
        if higher:
            return len(data) - data[::-1].searchsorted(thresholds, "left")
        return np.where(np.isnan(thresholds), 0, data.searchsorted(thresholds, "right"))

    def count(threshold: Any) -> int:
        def falls_short(g: int) -> bool:
            return not reaches(distinct._replace(data=data[g : g + 1]), threshold, higher)[0]

        return bisect_left(range(len(data)), True, key=falls_short)

    return np.array([count(threshold) for threshold in thresholds], np.intp)


def dichotomised(sample: Sample, threshold: Any) -> Sample:
    """Replace one marker's scores by two tie groups: called positive, and not."""

    def split(scores: Values) -> Values:
        absent = np.isnan(scores.data) if scores.data.dtype.kind == "f" else None
        mask = either(scores.mask, absent if absent is not None and absent.any() else None)
        return Values(~reaches(scores, threshold, sample.higher[0]), mask)

    source = sample.described()
    given = source.arguments[sample.names[1]]
    marker = split(given) if isinstance(given, Values) else list(map(split, given))
    return with_markers(sample, [marker])._replace(higher=(False,), groups=(2,), source=source)
