"""Tango's score test and interval for two proportions of the same subjects.

Stat Med 1998; 17: 891-908. The test of no difference is McNemar's, with no continuity correction.
"""

from typing import NamedTuple

from rankroc._design.moments import NEGLIGIBLE, Difference
from rankroc._inference.distributions import normal_quantile
from rankroc._inference.scales import Limits
from rankroc._scalars import INF, greater, sqrt, where
from rankroc._types import Numbers

HALVINGS = 48


class Tango(NamedTuple):
    """How many subjects only the first marker gets right, only the second, and all there are."""

    first: Numbers
    second: Numbers
    size: Numbers

    @property
    def df(self) -> float:
        """The statistic is referred to the normal distribution."""
        return INF

    def statistic(self, value: Numbers) -> Numbers:
        """Return the score statistic for a difference."""
        first, second, size = self
        gap = first - second - size * value
        # The likeliest share of subjects that only the second gets right solves a quadratic.
        linear = (2 * size - first + second) * value - first - second
        root = sqrt(greater(linear * linear + 8 * size * second * value * (1 - value), 0.0))
        variance = (root - linear) / 2 + size * value * (1 - value)
        return gap / sqrt(greater(variance, NEGLIGIBLE))

    def limits(self, tail: float) -> Limits:
        """Return the differences at which the statistic is critical."""
        critical = normal_quantile(tail)
        swapped = self._replace(first=self.second, second=self.first)
        return Limits(self._low(critical), 0.0 - swapped._low(critical))

    def _low(self, critical: float) -> Numbers:
        step = 1 + (self.first - self.second) / self.size
        low = step * 0 - 1
        for _ in range(HALVINGS):
            step = step / 2
            low = where(self.statistic(low + step) > critical, low + step, low)
        return low


def tango_pivot(difference: Difference, size: Numbers) -> Tango:
    """Recover the discordant counts from a difference and its multinomial variance."""
    gap = size * difference.estimate
    discordant = size * size * difference.variance + gap * difference.estimate
    first, second = ((discordant + sign * gap + 1) // 2 for sign in (1, -1))
    return Tango(first, second, size)
