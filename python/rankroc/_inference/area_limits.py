"""The default limits of partial and smooth areas, and of average precision.

They are the AUC's shrunken Wilson limits, modified near the bounds as for a proportion, and widened
for what a bootstrap cannot see: extreme subjects that the sample lacks, and a smoother's bias.
"""

import math

from rankroc._design.caution import cautious
from rankroc._design.cohorts import Cohort
from rankroc._design.moments import Moments
from rankroc._inference.call_limits import as_if_normal
from rankroc._inference.proportions import modified_wilson
from rankroc._inference.scales import SHRUNKEN, Limits, shrunken_ratio
from rankroc._kernel.execution import Execution
from rankroc._scalars import clip, greater, lesser, special, sqrt, where
from rankroc._statistics.definitions import AveragePrecision, PartialAUC, SmoothAUC, Statistic
from rankroc._statistics.delong import fused_moments
from rankroc._types import Numbers

AREAS = PartialAUC, AveragePrecision, SmoothAUC
# How many extreme subjects a 95% interval allows for, and the tail that this goes with.
UNSEEN, USUAL_TAIL = 1.5, 0.025


def area_limits(
    statistic: Statistic, cohort: Cohort, moments: Moments, tail: float, execution: Execution
) -> Limits:
    """Return the limits of one of AREAS."""
    least, greatest = statistic.bounds
    span, (m, n) = greatest - least, moments.sizes.effective
    m, n = greater(m, 1.0), greater(n, 1.0)
    share = clip((moments.estimate - least) / span, 0.0, 1.0)
    sizes = moments.sizes._replace(effective=statistic._effective_sizes(m, n))
    ratio = shrunken_ratio(Moments(share, moments.variance / span**2, moments.df, sizes))
    low, high = modified_wilson(share, as_if_normal(1 / ratio, moments.df, tail), tail)
    # A sample lacks a Poisson count of mean x with probability exp(-x).
    unseen = UNSEEN * math.log(min(2 * tail, 1.0)) / math.log(2 * USUAL_TAIL)
    down, up = _moved_by(unseen, statistic, share, m, n)
    low = share - sqrt((share - low) ** 2 + down**2)
    high = share + sqrt((high - share) ** 2 + up**2)
    limits = Limits(least + span * low, least + span * high)
    if isinstance(statistic, SmoothAUC) and cohort.design.folds is None:
        return _with_empirical(limits, cohort, tail, execution)
    return limits


def _moved_by(
    unseen: float, statistic: Statistic, share: Numbers, m: Numbers, n: Numbers
) -> tuple[Numbers, Numbers]:
    """Say how far down and up some subjects at the ends of the ranking would move an area."""
    if isinstance(statistic, AveragePrecision):
        # A negative above all positives costs the kth of them 1 / (k + 1) of its precision.
        return unseen * share * sqrt(share) * special("log1p", m) / m, 0.0
    if not isinstance(statistic, PartialAUC):
        return 0.0, 0.0
    start, end = statistic._range()
    if statistic.fpr is None:
        start, end, n = 1 - end, 1 - start, m
    # They shift the curve by this share of the range, unless the sample has others beyond it.
    shift = lesser(unseen / (n * (end - start)), 1.0)
    return share * shift * math.e ** (-n * start), (1 - share) * shift * math.e ** (n * (end - 1))


def _with_empirical(limits: Limits, cohort: Cohort, tail: float, execution: Execution) -> Limits:
    """Go as far from 0.5 as the empirical AUC's limits, and take those if no curve fits.

    Smoothing pulls an area towards 0.5, most of all where the classes barely overlap.
    """
    plain = cautious(fused_moments(cohort, execution.again()), cohort, execution)
    low, high = SHRUNKEN.limits(plain, tail)
    return Limits(
        where((limits.low != limits.low) | ((low < limits.low) & (high < 0.5)), low, limits.low),
        where(
            (limits.high != limits.high) | ((high > limits.high) & (low > 0.5)), high, limits.high
        ),
    )
