"""A continuity correction for differences of counts, which spares the test of no difference."""

from typing import NamedTuple

from rankroc._inference.pivots import AnyPivot
from rankroc._inference.scales import Limits
from rankroc._scalars import absolute, greater, lesser, where
from rankroc._types import Numbers

# The correction is at most this share of the value that is tested.
GROWTH = 0.125


class Corrected(NamedTuple):
    """A pivot that moves the value tested towards the estimate, by up to `most`."""

    pivot: AnyPivot
    estimate: Numbers
    most: Numbers

    @property
    def df(self) -> Numbers:
        """The degrees of freedom of the statistic."""
        return self.pivot.df

    def statistic(self, value: Numbers) -> Numbers:
        """Return the test statistic for a value."""
        shift = lesser(GROWTH * absolute(value), self.most)
        return self.pivot.statistic(greater(value - shift, lesser(value + shift, self.estimate)))

    def limits(self, tail: float) -> Limits:
        """Return the values at which the statistic is critical."""
        low, high = self.pivot.limits(tail)
        return Limits(self._low(low), 0.0 - self._low(0.0 - high))

    def _low(self, low: Numbers) -> Numbers:
        return greater(low - self.most, low / where(low > 0, 1 + GROWTH, 1 - GROWTH))
