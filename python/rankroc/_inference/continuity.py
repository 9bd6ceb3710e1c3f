"""Corrections of a difference for discreteness or bias."""

from typing import NamedTuple

from rankroc._design.moments import Difference
from rankroc._inference.area_limits import AREAS
from rankroc._inference.pivots import AnyPivot, Pivot
from rankroc._inference.scales import Limits
from rankroc._scalars import absolute, greater, lesser, special, sqrt, where
from rankroc._statistics.definitions import (
    AveragePrecision,
    PartialAUC,
    RowMean,
    SensitivityAt,
    SpecificityAt,
    Statistic,
)
from rankroc._types import Numbers

# The correction is at most this share of the value that is tested.
GROWTH = 0.25
# The share of two biased estimates' covariance that a comparison does not count on.
DISCOUNT = 0.15
# How much of average precision's bias a comparison allows for. It comes from simulation.
BIAS_SHARE = 0.75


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
    """Widen a difference whose terms' biases or skews cancel only if the markers are alike."""
    if isinstance(statistic, SensitivityAt | SpecificityAt):
        return _discounted(pivot, difference, greater(_doubt(statistic, difference), DISCOUNT))
    if isinstance(statistic, RowMean):  # Unlike models may differ most in rare subjects.
        subjects = lesser(*(sum(sizes[:2]) for sizes in (difference.sizes, difference.sizes_b)))
        return Corrected(pivot, difference.estimate, 0.5 / greater(subjects, 1.0))
    if not isinstance(statistic, AREAS):
        return pivot
    a, b = (
        lesser(*statistic._effective_sizes(sizes.n_positives, sizes.n_negatives))
        for sizes in (difference.sizes, difference.sizes_b)
    )
    subjects = 0.5 if isinstance(statistic, PartialAUC) else 1.0
    span = statistic.bounds[1] - statistic.bounds[0]
    most = subjects * span / greater(lesser(a, b), 1.0)
    pivot = _discounted(pivot, difference, DISCOUNT)
    if isinstance(statistic, AveragePrecision):
        pivot = _widened(pivot, _precision_bias(difference) ** 2)
    return Corrected(pivot, difference.estimate, most)


def _precision_bias(difference: Difference) -> Numbers:
    """Return about how far the biases of two average precisions may differ.

    The kth positive counts itself, which raises its precision by up to 1 / k unless it is tied.
    """
    m = greater(lesser(difference.sizes.n_positives, difference.sizes_b.n_positives), 1.0)
    shortfall = greater(1 - (difference.a + difference.b) / 2, 0.0)
    return BIAS_SHARE * sqrt(shortfall) * special("log1p", m) / m


def _discounted(pivot: Pivot, difference: Difference, share: Numbers) -> Pivot:
    """Give back a share of what the markers' covariance takes from the variance."""
    a, b = difference.markers
    return _widened(pivot, share * greater(a.variance + b.variance - difference.variance, 0.0))


def _widened(pivot: Pivot, extra: Numbers) -> Pivot:
    return pivot._replace(
        variance_below=pivot.variance_below + extra, variance_above=pivot.variance_above + extra
    )


def _doubt(statistic: SensitivityAt | SpecificityAt, difference: Difference) -> Numbers:
    """Return a larger discount where few subjects place both thresholds, and may agree by luck."""
    a, b = difference.sizes, difference.sizes_b
    if isinstance(statistic, SensitivityAt):
        rate, size = float(statistic.specificity), lesser(a.n_negatives, b.n_negatives)
    else:
        rate, size = float(statistic.sensitivity), lesser(a.n_positives, b.n_positives)
    return 1 / (1 + sqrt(size * rate * (1 - rate)))
