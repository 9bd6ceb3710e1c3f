"""The default limits of one class's rate where the other class's rate is fixed.

It has two errors: its class is a sample, and so is the other class, which places the threshold.
The first has Agresti and Coull's margins. The second is read off the curve, at the sample rates
that the true threshold is likely to have. docs/methods.md says where the constants come from.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from rankroc._design.cohorts import Cohort
from rankroc._design.moments import NEGLIGIBLE, Moments
from rankroc._inference.distributions import quantile
from rankroc._inference.scales import Limits
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._scalars import absolute, clip, greater, lesser, like, sqrt, where
from rankroc._statistics.definitions import SensitivityAt, SpecificityAt, Statistic
from rankroc._types import Floats, Numbers

RATE_METHOD = "binomial-ranks"
# What the data say of ties, and of a design's effect, is weighed against so many subjects.
TIE_DOUBT, DESIGN_DOUBT = 10.0, 5.0
# A margin that runs to 0 or 1 does so at a lower level too. A comparison shrinks 95% margins by up
# to (1.96 / 1.645)^2 for a one-sided 5% test, so such a margin is made that much longer.
OVERSHOOT = 1.42
# In a comparison it is longer still, since an estimate at a bound can err in only one direction.
COMPARED_OVERSHOOT = 1.8
# A curve that leaves a straight line by less than this is on it.
STRAIGHT = 1e-9
# How far limits lie below and above an estimate.
Margins: TypeAlias = tuple[Numbers, Numbers]


class Move(NamedTuple):
    """What follows for the estimate when its threshold moves to one side."""

    margin: Numbers
    relief: Numbers  # The least that ties take from its own class's variance on the way.
    shortfall: Numbers  # How much less it changes than along its own tie group's straight line.


def is_at_fixed_rate(statistic: Statistic, cohort: Cohort) -> bool:
    """Whether these limits suit a statistic."""
    return isinstance(statistic, SensitivityAt | SpecificityAt)


def limits_at_fixed_rate(
    statistic: Statistic, cohort: Cohort, moments: Moments, tail: float, execution: Execution
) -> Limits:
    """Return the limits of `SensitivityAt` or `SpecificityAt`."""
    if (shape := getattr(moments.estimate, "shape", ())) != cohort.sample.shape:
        cohort = cohort._replace(sample=cohort.sample._replace(shape=shape))  # Beside a batch.
    if isinstance(statistic, SensitivityAt):
        fpr = 1 - float(statistic.specificity)
        return other_rate_limits(cohort, False, fpr, moments, tail, execution)
    assert isinstance(statistic, SpecificityAt)
    of_fpr, tpr = moments._replace(estimate=1 - moments.estimate), float(statistic.sensitivity)
    low, high = other_rate_limits(cohort, True, tpr, of_fpr, tail, execution)
    return Limits(1 - high, 1 - low)


def for_comparison(margin: Numbers, room: Numbers) -> Numbers:
    """Lengthen a margin that takes up nearly all its room before 0 or 1."""
    nearness = clip(5 * margin / greater(room, NEGLIGIBLE) - 4, 0.0, 1.0)
    return greater(margin, lesser(margin, room) * (1 + (COMPARED_OVERSHOOT - 1) * nearness))


def other_rate_limits(
    cohort: Cohort,
    along_positives: bool,
    rate: Numbers,
    moments: Moments,
    tail: float,
    execution: Execution,
) -> Limits:
    """Return limits for the TPR at a fixed FPR or, `along_positives`, for the FPR at a fixed TPR.

    `moments` are cautious, and hold an estimate for each vector, or for each rate of one vector.
    The limits may lie beyond 0 and 1.
    """
    estimate, quiet = moments.estimate, execution.again()
    sizes = [greater(size, 1.0) for size in moments.sizes.effective]
    size, fixed_size = sizes[::-1] if along_positives else sizes

    def read(rates: Floats) -> list[list[float]] | list[Floats]:
        fields = calls.rates_at(cohort.sample, along_positives, rates, quiet)
        return list(fields) if isinstance(estimate, np.ndarray) else [x.tolist() for x in fields]

    _, (fixed_relief,), (relief,) = read(np.full((1, *np.shape(estimate)), rate))
    slope = relief / where(fixed_relief > 0, fixed_relief, 1.0)
    error = sqrt(rate * (1 - rate) / fixed_size)

    def moves(*criticals: Numbers) -> list[Move]:
        """Move the threshold down and then up, by each critical value."""
        ends = [end for z in criticals for end in _sample_rates(rate, error, fixed_size, z)]
        inside = np.fmin(np.fmax(np.array([like(estimate, end) for end in ends]), 0), 1)
        (heights, reliefs, _), each = read(inside), []
        for k, end in enumerate(ends):
            gap = absolute(heights[k] - estimate)
            shortfall = slope * absolute(clip(end, 0.0, 1.0) - rate) - gap
            # The truth may lie as near to a corner as this end, and there ties relieve nothing.
            least = where(absolute(shortfall) < STRAIGHT, lesser(fixed_relief, reliefs[k]), 0.0)
            relieved = _share_relieved(rate, least, fixed_size)
            margin = sqrt(gap**2 - relieved * lesser(gap, slope * criticals[k // 2] * error) ** 2)
            # A threshold beyond all the sample's scores could be anywhere.
            is_inside, room = (end < 1, 1 - estimate) if k % 2 else (end > 0, estimate)
            each.append(Move(where(is_inside, margin, OVERSHOOT * room), slope * least, shortfall))
        return each

    critical = quantile(tail, moments.df)
    if not cohort.is_exchangeable:
        # The design's effect is the bootstrap's variance over the one that the sizes predict. It
        # may fall far below 1 only if many subjects of each class lie on both sides.
        spread, raised = estimate * (1 - estimate), _raised(size, estimate, relief)
        predicted = spread / raised + (sum(move.margin for move in moves(2.0)) / 4) ** 2
        effect = (moments.variance + raised**-2) / (predicted + raised**-2)
        evidence = lesser(raised * spread, fixed_size * rate * (1 - rate))
        critical = critical * sqrt(greater(effect, DESIGN_DOUBT / (DESIGN_DOUBT + evidence)))
    # At a corner, the threshold's error moves the estimate the same way whatever its sign. So
    # a tied curve's margins gain what it flattens by within twice their range.
    tied = lesser(3 * _share_relieved(rate, fixed_relief, fixed_size), 1.0)
    all_moves, margins = moves(0.6 * critical, critical, 2 * critical), []
    for side in (0, 1):
        part, whole, double = all_moves[side::2]
        own = binomial_margins(estimate, _raised(size, estimate, whole.relief), critical)[side]
        # The errors add in squares, unless the curve bends: then 0.6 of one and 0.8 of the other,
        # which is as likely, may come to more.
        margin = greater(sqrt(own**2 + whole.margin**2), 0.8 * own + part.margin)
        margins.append(margin + tied * greater(double.shortfall, 0.0))
    below, above = margins
    # Every curve has a TPR of 1 at an FPR of 1, and an FPR of 0 at a TPR of 0.
    scale = where(rate == (0 if along_positives else 1), 0.0, 1.0)
    scale = where(moments.variance >= 0, scale, np.nan)
    return Limits(estimate - scale * below, estimate + scale * above)


def _share_relieved(rate: Numbers, relief: Numbers, size: Numbers) -> Numbers:
    """Return the share of a rate's variance that interpolation removes, shrunk towards 0."""
    return relief / (rate * (1 - rate) + TIE_DOUBT / size)


def _raised(size: Numbers, rate: Numbers, relief: Numbers) -> Numbers:
    """Return the size of an untied sample whose rate varies as little."""
    return size / (1 - _share_relieved(rate, relief, size))


def _sample_rates(rate: Numbers, error: Numbers, size: Numbers, critical: Numbers) -> Limits:
    """Return the likely range of a sample rate, with Cornish and Fisher's term in its long tail."""
    skew = greater(critical * critical - 1, 0.0) * (1 - 2 * rate) / (6 * size)
    shift = critical * error
    return Limits(rate - shift + lesser(skew, 0.0), rate + shift + greater(skew, 0.0))


def binomial_margins(rate: Numbers, size: Numbers, critical: Numbers) -> Margins:
    """Return those of Agresti and Coull's interval (Am Stat 1998; 52: 119-126)."""
    k = critical * critical / size
    centre = (rate + k / 2) / (1 + k)
    half_width = sqrt(k * centre * (1 - centre) / (1 + k))
    return rate - greater(centre - half_width, 0.0), lesser(centre + half_width, 1.0) - rate
