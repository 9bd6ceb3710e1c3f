"""Limits for a binomial proportion."""

import numpy as np

from rankroc._inference.distributions import normal_quantile
from rankroc._inference.scales import Limits, wilson_limits
from rankroc._scalars import NAN, greater, lesser, special, where
from rankroc._types import Numbers

FEW_COUNTS = 16


def wilson(share: Numbers, size: Numbers, tail: float) -> Limits:
    """Return Wilson's score limits."""
    return wilson_limits(share, normal_quantile(tail) ** 2 / size)


def modified_wilson(share: Numbers, size: Numbers, tail: float) -> Limits:
    """Return Wilson's limits, but Poisson's where few subjects have one of the outcomes.

    Brown, Cai and DasGupta, Stat Sci 2001; 16: 101-133.
    """
    low, high = wilson(share, size, tail)
    return Limits(
        lesser(low, _poisson_low(share, size, tail)),
        greater(high, 1 - _poisson_low(1 - share, size, tail)),
    )


def _poisson_low(share: Numbers, size: Numbers, tail: float) -> Numbers:
    """Return the one-sided limit for counts up to 2, or 3 of over 50. For others, return 1."""
    count = share * size
    level = min(2 * tail, 1.0)
    few = (count > 0) & (count < 2.5 + (size > 50))
    if isinstance(count, float):
        return special("gammaincinv", count, level) / size if few else 1.0
    counts, limits = count[few], count * 0 + size
    if len(counts) > FEW_COUNTS:  # A batch repeats them, and each takes over a microsecond.
        counts, places = np.unique(counts, return_inverse=True)
        limits[few] = special("gammaincinv", counts, level)[places]
    elif len(counts):
        limits[few] = special("gammaincinv", counts, level)
    return limits / size


def clopper_pearson(hits: Numbers, size: Numbers, tail: float) -> Limits:
    """Return the limits at which each binomial tail has the given probability."""
    low = special("betaincinv", where(hits > 0, hits, NAN), size - hits + 1, tail)
    high = 1 - special("betaincinv", where(hits < size, size - hits, NAN), hits + 1, tail)
    return Limits(where(hits == 0, 0.0, low), where(hits == size, 1.0, high))
