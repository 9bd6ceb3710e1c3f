"""What every interval goes through: its bounds, its sides and its warnings."""

from typing import TypeAlias

import numpy as np

from rankroc._design.moments import Difference, Moments
from rankroc._inference.scales import Limits, Scale
from rankroc._inputs.options import USUAL_CONFIDENCE, Confidence
from rankroc._scalars import INF, absolute, greater, lesser, where
from rankroc._types import Flags
from rankroc._warnings import ONE_MEMBER, warn_where

Bounds: TypeAlias = tuple[float, float]


def interval(moments: Moments, scale: Scale, bounds: Bounds, confidence: Confidence) -> Limits:
    """Return the limits of an estimate."""
    warn_of_one_member(moments)
    return bounded(scale.limits(moments, confidence.tail), bounds, confidence)


def bounded(limits: Limits, bounds: Bounds, confidence: Confidence) -> Limits:
    """Clip limits, and open the side that a one-sided interval leaves free."""
    low, high, (least, greatest) = limits.low, limits.high, bounds
    if type(low) is float and least <= low <= high <= greatest and confidence is USUAL_CONFIDENCE:
        return limits
    low, high = lesser(greater(low, least), greatest), lesser(greater(high, least), greatest)
    if confidence.alternative == "greater":
        high = where(high >= low, greatest, high)
    elif confidence.alternative == "less":
        low = where(high >= low, least, low)
    return Limits(low, high)


def warn_of_one_member(moments: Moments | Difference) -> None:
    """Warn where an estimate has no variance because a class cannot vary."""
    if (unknown := moments.variance != moments.variance) is not False and np.count_nonzero(unknown):
        warn_where(unknown & (absolute(moments.estimate) < INF), ONE_MEMBER)


def warn_of_no_width(flat: Flags) -> None:
    """Warn where a textbook interval has shrunk to a point."""
    warn_where(flat, "the interval has no width, and is not to be trusted")
