"""The default tests and intervals of a difference.

Each refers (estimate - value) / sqrt(variance(value)) to Student's t, with a variance that grows as
the value moves away from the estimate. The interval is the values that are not rejected, so the two
never disagree. The arithmetic is in cpp/kernel/inference/pivots.cpp.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from rankroc import _core
from rankroc._core import ANCHOR as ANCHOR
from rankroc._design.moments import Difference, cautious_df
from rankroc._inference.distributions import pvalue, quantile
from rankroc._inference.intervals import bounded
from rankroc._inference.scales import Limits
from rankroc._inference.tests import Conclusion, Outcome, with_margin
from rankroc._inputs.options import Confidence
from rankroc._scalars import NAN
from rankroc._statistics.definitions import Statistic
from rankroc._types import Numbers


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
class Pivot(NamedTuple):
    """At a distance d to one side of the estimate, the variance is variance + slope * d."""

    estimate: Numbers
    df: Numbers
    variance_below: Numbers
    slope_below: Numbers
    variance_above: Numbers
    slope_above: Numbers
    # The variance also grows by this times any excess of |value| over |estimate|.
    far_slope: Numbers

    def statistic(self, value: Numbers) -> Numbers:
        """Return the test statistic for a value."""
        return _core.pivot_statistic(
            self.estimate, self.df, self.variance_below, self.slope_below,
            self.variance_above, self.slope_above, self.far_slope, value,
        )  # fmt: skip

    def limits(self, tail: float) -> Limits:
        """Return the values at which the statistic is critical."""
        low, high = _core.pivot_limits(
            self.estimate, self.df, self.variance_below, self.slope_below,
            self.variance_above, self.slope_above, self.far_slope, quantile(tail, self.df),
        )  # fmt: skip
        return Limits(low, high)


def paired_pivot(difference: Difference) -> Pivot:
    """Return the pivot of two AUCs on the same subjects."""
    sizes = difference.sizes
    (m, n), (positive, negative) = sizes.effective, difference.class_variances or (NAN, NAN)
    fields = _core.paired_pivot(
        difference.estimate, difference.df, difference.a, difference.b, difference.variance,
        m, n, sizes.n_positives, sizes.n_negatives, positive, negative,
    )  # fmt: skip
    return Pivot(*fields)


def mover_pivot(
    difference: Difference, half_widths: Sequence[Sequence[Numbers]], least: Numbers = 0.0
) -> Pivot:
    """Combine the markers' own limits (Zou and Donner, Stat Med 2008; 27: 1693-1702).

    `half_widths` says how far each marker's limits at ANCHOR standard errors lie below and above
    it. On the same subjects, those of the difference lie at least `least` from it.
    """
    estimate, variance, df, _, _, _, _, _, same_subjects, (a, b) = difference
    (below_a, above_a), (below_b, above_b) = half_widths
    fields = _core.mover_pivot(
        estimate, variance, df, same_subjects, least,
        a.variance, cautious_df(a), below_a, above_a,
        b.variance, cautious_df(b), below_b, above_b,
    )  # fmt: skip
    return Pivot(*fields)


def pivot_conclusion(
    pivot: AnyPivot, compared: Statistic, confidence: Confidence, margin: float | None
) -> Conclusion:
    """Return the interval, the test of no difference, and any tests of a margin."""
    least, greatest = compared.bounds
    statistic, df, widest = pivot.statistic(0.0), pivot.df, greatest - least
    limits = bounded(pivot.limits(confidence.tail), (-widest, widest), confidence)
    outcome = Outcome(statistic, df, pvalue(statistic, df, confidence.alternative))
    if margin is None:
        return Conclusion(limits, outcome, None, None)
    above, below = pivot.statistic(-margin), pivot.statistic(margin)
    return with_margin(limits, outcome, above, below, compared.lower_is_better)
