"""The median of any number of values, in bounded memory and whatever their order."""

import math
from typing import NamedTuple

import numpy as np

from rankroc._scalars import NAN
from rankroc._types import Array, Floats

# Values keep 10 significant bits of their 53, so each moves by less than 0.1%.
DROPPED_BITS = 43
# The standard deviation of that rounding, at most, as a share of the value.
ROUNDING = 2.0 ** (DROPPED_BITS - 52) / math.sqrt(12)


class Histogram(NamedTuple):
    """Distinct rounded values, rising, and how often each came."""

    values: Floats
    counts: Array

    def merged(self, other: "Histogram") -> "Histogram":
        """Pool two sets of values."""
        values = np.union1d(self.values, other.values)
        counts = np.zeros(len(values), np.int64)
        for one in (self, other):
            counts[values.searchsorted(one.values)] += one.counts
        return Histogram(values, counts)

    def median(self) -> tuple[float, float]:
        """Return the lower median and its standard error, with the rounding's included.

        The number of values below the true median is binomial, with a standard deviation of
        sqrt(n) / 2. So the values that many ranks to either side lie one standard error away.
        """
        n = int(self.counts.sum())
        if not n:
            return NAN, NAN
        ranks = np.clip(n / 2 + math.sqrt(n) / 2 * np.array([-1, 0, 1]), 1, n)
        below, median, above = self.values[self.counts.cumsum().searchsorted(ranks)].tolist()
        return median, math.hypot((above - below) / 2, ROUNDING * median) if n > 1 else NAN


def histogram_of(values: Floats) -> Histogram:
    """Round and count the values that are not NaN."""
    bits = values[~np.isnan(values)].view(np.int64)
    rounded = (bits + (1 << DROPPED_BITS - 1)) >> DROPPED_BITS << DROPPED_BITS
    return Histogram(*np.unique(rounded.view(np.float64), return_counts=True))
