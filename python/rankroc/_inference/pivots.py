"""The default tests and intervals of a difference.

Each refers (estimate - value) / sqrt(variance(value)) to Student's t, with a variance that grows as
the value moves away from the estimate. The interval is the values that are not rejected, so the two
never disagree. docs/methods.md says where the constants come from.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from rankroc import _core
from rankroc._design.degrees_of_freedom import satterthwaite
from rankroc._design.moments import NEGLIGIBLE, Difference, Sizes, cautious_df, small_sample_df
from rankroc._inference.distributions import pvalue, quantile
from rankroc._inference.intervals import Bounds, bounded
from rankroc._inference.scales import Limits, mover_distance
from rankroc._inference.tests import Conclusion, Outcome, with_margin
from rankroc._inputs.options import Confidence
from rankroc._scalars import absolute, clip, greater, lesser, sqrt, where
from rankroc._types import Numbers

# The limits of each marker that `mover_pivot` takes are at this many standard errors.
ANCHOR = 1.959963984540054
# The 95% limits of two paired AUCs' difference lie at least this times 1 / m + 1 / n from it.
LEAST_DISTANCE = 0.7


class AnyPivot(Protocol):
    """A test of any difference, and the interval that inverts it."""

    @property
    def df(self) -> Numbers:
        """The degrees of freedom of the statistic."""

    def statistic(self, value: Numbers) -> Numbers:
        """Return the test statistic for a value."""

    def limits(self, tail: float) -> Limits:
        """Return the values at which the statistic is critical."""


@_core.record
class PivotSide(NamedTuple):
    """At a distance d to one side of the estimate, the variance is variance + slope * d."""

    variance: Numbers
    slope: Numbers


@_core.record
class Pivot(NamedTuple):
    """All that the default inference on a difference needs."""

    estimate: Numbers
    df: Numbers
    below: PivotSide
    above: PivotSide
    far_slope: (
        Numbers  # The variance also grows by this times any excess of |value| over |estimate|.
    )

    def statistic(self, value: Numbers) -> Numbers:
        """Return the test statistic for a value."""
        gap, below, above = self.estimate - value, self.below, self.above
        variance = where(
            gap > 0, below.variance + below.slope * gap, above.variance - above.slope * gap
        )
        if type(value) is not float or value:
            variance = variance + self.far_slope * greater(
                absolute(value) - absolute(self.estimate), 0.0
            )
        return gap / sqrt(where(variance == 0, NEGLIGIBLE, variance))

    def limits(self, tail: float) -> Limits:
        """Return the values at which the statistic is critical."""
        critical, estimate, far = quantile(tail, self.df), self.estimate, self.far_slope
        square = critical * critical
        down = _distance(square, self.below, far, greater(2 * estimate, 0.0))
        return Limits(
            estimate - down,
            estimate + _distance(square, self.above, far, greater(-2 * estimate, 0.0)),
        )


def _distance(square: Numbers, side: PivotSide, far_slope: Numbers, far: Numbers) -> Numbers:
    """Solve d^2 = square * (variance + slope * d + far_slope * max(0, d - far))."""
    variance, half = square * side.variance, square * side.slope / 2
    near = half + sqrt(half * half + variance)
    extra = where(near > far, square * far_slope, 0.0)
    half = half + extra / 2
    return half + sqrt(half * half + variance - extra * far)


def paired_slopes(
    a: Numbers, b: Numbers, variance: Numbers, sizes: Sizes
) -> tuple[Numbers, Numbers]:
    """Return the slope and the far slope for two AUCs on the same subjects.

    Near 0 or 1 an AUC's error comes from a few misranked subjects, whom a sample may lack. The
    slope allows for them where the data cannot rule them out, most of all in the smaller of two
    unequal classes. The far slope lets the variance grow with the size of the difference.
    """
    m, n = sizes.effective
    m, n = greater(m, 1.0), greater(n, 1.0)
    extremity, inverse_size = absolute(a - 0.5) + absolute(b - 0.5), 1 / m + 1 / n
    weight = 2 * (lesser(m, n) - 1)
    doubt_a, doubt_b = 1 / (weight * a * (1 - a) + 1), 1 / (weight * b * (1 - b) + 1)
    doubt = greater(doubt_a, doubt_b)
    slope = extremity * doubt * (0.75 * absolute(1 / m - 1 / n) + inverse_size / 16)
    far_slope = greater(extremity * inverse_size / 4 - slope, 0.0)
    # Heavy rows and clusters move an AUC further than the count of rows suggests.
    excess = (
        inverse_size - 1 / greater(sizes.n_positives, 1.0) - 1 / greater(sizes.n_negatives, 1.0)
    )
    slope = greater(slope, extremity * doubt * excess / 2)
    least = inverse_size * greater(LEAST_DISTANCE, 1.6 * absolute(doubt_a - doubt_b))
    return greater(slope, slope_to_keep(least, variance)), far_slope


def slope_to_keep(distance: Numbers, variance: Numbers) -> Numbers:
    """Return the slope that keeps 95% limits about a distance away, however small the variance.

    Markers that agree on every subject may differ on the next.
    """
    return distance / 4 - variance / distance


def paired_pivot(difference: Difference) -> Pivot:
    """Return the pivot of two AUCs on the same subjects."""
    slope, far_slope = paired_slopes(
        difference.a, difference.b, difference.variance, difference.sizes
    )
    side = PivotSide(difference.variance, slope)
    return Pivot(difference.estimate, small_sample_df(difference), side, side, far_slope)


def side_through(distance: Numbers, variance: Numbers) -> PivotSide:
    """Return the side whose limit at ANCHOR standard errors lies at a distance."""
    at_limit = (distance / ANCHOR) ** 2
    start = where(variance < at_limit, variance, at_limit)
    return PivotSide(start, (at_limit - start) / where(distance > 0, distance, 1.0))


def mover_pivot(difference: Difference, half_widths: Sequence[Sequence[Numbers]]) -> Pivot:
    """Combine the markers' own limits (Zou and Donner, Stat Med 2008; 27: 1693-1702).

    `half_widths` says how far each marker's limits lie below and above it.
    """
    (a, b), ((below_a, above_a), (below_b, above_b)) = difference.markers, half_widths
    product = sqrt(a.variance * b.variance)
    covariance = (a.variance + b.variance - difference.variance) / 2
    correlation = where(
        product > 0, clip(covariance / where(product > 0, product, 1.0), -1.0, 1.0), 0.0
    )

    def side(x: Numbers, y: Numbers) -> PivotSide:
        return side_through(mover_distance(x, y, correlation), difference.variance)

    df_a, df_b = cautious_df(a), cautious_df(b)
    df = where(
        difference.same_subjects, df_a, satterthwaite((a.variance, b.variance), (df_a, df_b))
    )
    return Pivot(
        difference.estimate,
        lesser(df, difference.df),
        side(below_a, above_b),
        side(above_a, below_b),
        0.0,
    )


def pivot_conclusion(
    pivot: AnyPivot, bounds: Bounds, confidence: Confidence, margin: float | None
) -> Conclusion:
    """Return the interval, the test of no difference, and any tests of a margin."""
    statistic, widest = pivot.statistic(0.0), bounds[1] - bounds[0]
    limits = bounded(pivot.limits(confidence.tail), (-widest, widest), confidence)
    outcome = Outcome(statistic, pivot.df, pvalue(statistic, pivot.df, confidence.alternative))
    if margin is None:
        return Conclusion(limits, outcome)
    return with_margin(limits, outcome, pivot.statistic(-margin), pivot.statistic(margin))
