"""A correction for discreteness or bias, which spares the test of no difference."""

from typing import NamedTuple

from rankroc._design.moments import Difference
from rankroc._inference.area_limits import AREAS
from rankroc._inference.pivots import AnyPivot, Pivot
from rankroc._inference.scales import Limits
from rankroc._scalars import absolute, greater, lesser, where
from rankroc._statistics.definitions import PartialAUC, Statistic
from rankroc._types import Numbers

# The correction is at most this share of the value that is tested.
GROWTH = 0.25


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


def allowing_for_bias(statistic: Statistic, difference: Difference, pivot: Pivot) -> AnyPivot:
    """Widen a difference of two areas, whose biases cancel only if the markers are alike."""
    if not isinstance(statistic, AREAS):
        return pivot
    a, b = (
        lesser(*statistic._effective_sizes(sizes.n_positives, sizes.n_negatives))
        for sizes in (difference.sizes, difference.sizes_b)
    )
    subjects = 0.5 if isinstance(statistic, PartialAUC) else 1.0
    span = statistic.bounds[1] - statistic.bounds[0]
    return Corrected(pivot, difference.estimate, subjects * span / greater(lesser(a, b), 1.0))
