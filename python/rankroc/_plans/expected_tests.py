"""The library's own test statistics, on the moments that a planned study can expect."""

from collections.abc import Callable
from typing import TypeAlias

from rankroc._design.degrees_of_freedom import NORMAL
from rankroc._design.moments import Difference, Moments, Sizes, apart
from rankroc._inference.binormal import win_covariance
from rankroc._inference.pivots import mover_pivot, paired_pivot
from rankroc._inference.scales import Scale, shrunken_limits
from rankroc._inputs.options import USUAL_CONFIDENCE
from rankroc._statistics.definitions import WHOLE_AUC
from rankroc._types import Numbers

# What one positive and one negative add to a variance: divide by the class sizes, and sum.
Parts = tuple[float, float]
# From the effect that a study observes and its class sizes: the statistic and its df.
ExpectedTest: TypeAlias = Callable[[float, float, float], tuple[Numbers, Numbers]]


def expected_moments(estimate: Numbers, variance: Parts, m: Numbers, n: Numbers) -> Moments:
    """Return the moments of a study with these class sizes."""
    parts = variance[0] / m, variance[1] / n
    return Moments(estimate, sum(parts), NORMAL, Sizes(m, n, 0.0, (m, n)), parts)


def _observed(auc: float, shift: float, variance: Parts, m: float, n: float) -> Moments:
    """Move an AUC, and its estimated variance with it as for binormal scores."""
    before, after = (win_covariance(x, x, 0.5) for x in (auc, auc + shift))
    growth = after / before if before else 1.0
    return expected_moments(auc + shift, (growth * variance[0], growth * variance[1]), m, n)


def against_value(scale: Scale, auc: float, null: float, variance: Parts) -> ExpectedTest:
    """Test one AUC."""

    def test(gap: float, m: float, n: float) -> tuple[Numbers, Numbers]:
        return scale.pivot(_observed(auc, null + gap - auc, variance, m, n), null)

    return test


def of_same_subjects(a: float, b: float, variance: Parts) -> ExpectedTest:
    """Compare two paired AUCs, given the variance of their difference."""

    def test(gap: float, m: float, n: float) -> tuple[Numbers, Numbers]:
        moments, shift = expected_moments(gap, variance, m, n), (gap - (a - b)) / 2
        pivot = paired_pivot(Difference(*moments, a + shift, b - shift, moments.sizes, True))
        return pivot.statistic(0.0), pivot.df

    return test


def of_two_samples(a: float, b: float, variance_a: Parts, variance_b: Parts) -> ExpectedTest:
    """Compare two independent AUCs."""

    def test(gap: float, m: float, n: float) -> tuple[Numbers, Numbers]:
        # Each AUC makes its own share of the difference's error.
        own = [variance[0] / m + variance[1] / n for variance in (variance_a, variance_b)]
        shift = (gap - (a - b)) / sum(own)
        markers = (
            _observed(a, shift * own[0], variance_a, m, n),
            _observed(b, -shift * own[1], variance_b, m, n),
        )
        half_widths = []
        for moments in markers:
            low, high = shrunken_limits(moments, WHOLE_AUC.bounds, USUAL_CONFIDENCE.tail)
            half_widths.append((moments.estimate - low, high - moments.estimate))
        pivot = mover_pivot(apart(*markers), half_widths)
        return pivot.statistic(0.0), pivot.df

    return test
