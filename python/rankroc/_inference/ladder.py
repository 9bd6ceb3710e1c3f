"""MOVER at a ladder of levels, for markers whose limits are far from proportional to the level.

A likelihood ratio's lower limit hardly moves once it nears 0, and its upper one may explode. One
pair of limits then says little about another level, and so about a p-value.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from rankroc._inference.distributions import quantile
from rankroc._inference.pivots import ANCHOR
from rankroc._inference.scales import Limits, mover_distance
from rankroc._scalars import absolute, greater, lesser, sqrt, where
from rankroc._types import Numbers

# In standard errors. Two independent markers that each go to one rung are together at the next.
RUNGS = [ANCHOR * 2 ** (k / 2) for k in range(-2, 4)]
Distances: TypeAlias = Sequence[Numbers]  # From an estimate to its limit on one side, by rung.


class Ladder(NamedTuple):
    """A pivot that interpolates between the rungs, and extends the last step."""

    estimate: Numbers
    df: Numbers
    below: Distances
    above: Distances

    def statistic(self, value: Numbers) -> Numbers:
        """Return the test statistic for a value."""
        gap = self.estimate - value
        side = [where(gap > 0, x, y) for x, y in zip(self.below, self.above, strict=True)]
        return where(gap < 0, -1.0, 1.0) * _interpolated(absolute(gap), side, RUNGS)

    def limits(self, tail: float) -> Limits:
        """Return the values at which the statistic is critical."""
        critical = quantile(tail, self.df)
        below, above = (self.below, self.above) if tail < 0.5 else (self.above, self.below)
        down, up = (_interpolated(absolute(critical), RUNGS, side) for side in (below, above))
        sign = 1.0 if tail < 0.5 else -1.0
        return Limits(self.estimate - sign * down, self.estimate + sign * up)


def _interpolated(x: Numbers, xs: Distances, ys: Distances) -> Numbers:
    y = x * ys[0] / xs[0]
    for k in range(1, len(xs)):
        slope = (ys[k] - ys[k - 1]) / (xs[k] - xs[k - 1])
        y = where(x > xs[k - 1], ys[k - 1] + slope * (x - xs[k - 1]), y)
    return y


def combined_side(first: Distances, second: Distances, correlation: Numbers) -> Distances:
    """Take MOVER's distance at each rung, or if it is longer, that of both markers a rung lower.

    The second is longer only where a limit has nearly reached a bound.
    """
    distances = [greater(mover_distance(first[0], second[0], correlation), 1e-15)]
    apart = sqrt(lesser(1 - correlation, 1.0))
    for k in range(1, len(RUNGS)):
        shared = apart * (first[k - 1] + second[k - 1])
        distance = greater(mover_distance(first[k], second[k], correlation), shared)
        distances.append(greater(distance, distances[-1] * 1.0001))
    return distances
