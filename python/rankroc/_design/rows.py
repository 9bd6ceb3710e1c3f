"""Which rows of a sample count, class by class."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from rankroc._inputs.arrays import take
from rankroc._inputs.samples import FREQUENCY, Sample, with_nan_masked
from rankroc._types import Array, Floats


class RowsByClass(NamedTuple):
    """The places of the rows in use, sorted by class, positives first. Censored rows may follow."""

    places: Array
    classes: list[slice]  # Each class's part of `places`.
    frequencies: Floats | None  # Of those rows, if each stands for several subjects.


def rows_by_class(sample: Sample) -> RowsByClass:
    """List the rows of one vector, or of vectors that share their subjects."""
    used, positive = rows_in_use(sample), positive_rows(sample)
    return in_classes(
        [(used & positive).nonzero()[0], (used & ~positive).nonzero()[0]],
        sample.weights if sample.weight_type == FREQUENCY else None,
    )


def in_classes(members: list[Array], frequencies: Array | None) -> RowsByClass:
    """Join each class's rows."""
    places = np.concatenate(members, dtype=np.uint32, casting="unsafe")
    ends = list(accumulate(map(len, members)))
    return RowsByClass(
        places,
        list(map(slice, [0, *ends[:-1]], ends)),
        None if frequencies is None else take(frequencies, places).astype(np.float64),
    )


def rows_in_use(sample: Sample) -> Array:
    """Mark the rows that count, in one vector or in vectors that share their subjects."""
    if not sample.shape:
        sample = with_nan_masked(sample)
    used: Array = sample.labels == sample.labels
    for mask in (sample.label_mask, sample.score_mask):
        if isinstance(mask, np.ndarray) and mask.ndim == 1:
            used &= ~mask
    return used if sample.weights is None else used & (sample.weights > 0)


def rows_observed(sample: Sample) -> Array:
    """As `rows_in_use`, and also those that are censored by a horizon, whose units count too."""
    if sample.censoring is not None:
        sample = sample._replace(weights=sample.censoring.counted)
    return rows_in_use(sample)


def positive_rows(sample: Sample) -> Array:
    """Mark the rows whose label is the positive one."""
    positive = 1 if sample.positive_label is None else sample.positive_label[0]
    # Against the integer 1, numpy would first widen booleans to 64 bits.
    return np.asarray(sample.labels == (True if positive == 1 else positive))
