"""The default limits of one class's rate where the other class's rate is fixed.

It has two errors: its class is a sample, and so is the other class, which places the threshold.
The first has Agresti and Coull's margins. The second is read off the curve, at the sample rates
that the true threshold is likely to have. docs/methods.md says where the constants come from.
"""

from typing import TypeAlias

import numpy as np

from rankroc._design.cohorts import Cohort
from rankroc._design.moments import NEGLIGIBLE, Moments
from rankroc._inference.distributions import quantile
from rankroc._inference.scales import Limits
from rankroc._kernel import calls
from rankroc._kernel.execution import Execution
from rankroc._scalars import clip, greater, lesser, like, sqrt, where
from rankroc._statistics.definitions import SensitivityAt, SpecificityAt, Statistic
from rankroc._types import Floats, Numbers

RATE_METHOD = "binomial-ranks"
# What the data say of ties, and of a design's effect, is weighed against so many subjects.
TIE_DOUBT, DESIGN_DOUBT = 10.0, 5.0
# A margin that runs to 0 or 1 does so at a lower level too. A comparison shrinks 95% margins by up
# to (1.96 / 1.645)^2 for a one-sided 5% test, so such a margin is made that much longer.
OVERSHOOT = 1.42
# How far limits lie below and above an estimate.
Margins: TypeAlias = tuple[Numbers, Numbers]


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
    """Lengthen a margin that takes up nearly all its room before 0 or 1, as OVERSHOOT says."""
    nearness = clip(5 * margin / greater(room, NEGLIGIBLE) - 4, 0.0, 1.0)
    return greater(margin, lesser(margin, room) * (1 + (OVERSHOOT - 1) * nearness))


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
    size = size / (1 - _share_relieved(estimate, relief, size))
    relieved = _share_relieved(rate, fixed_relief, fixed_size)
    slope = relief / where(fixed_relief > 0, fixed_relief, 1.0)
    error = sqrt(rate * (1 - rate) / fixed_size)

    def threshold_margins(*criticals: Numbers) -> list[Numbers]:
        """Return the margins below and above that the threshold gives, at each critical value."""
        ends = [end for z in criticals for end in _sample_rates(rate, error, fixed_size, z)]
        inside = np.fmin(np.fmax(np.array([like(estimate, end) for end in ends]), 0), 1)
        heights, margins = read(inside)[0], []
        for k, z in enumerate(criticals):
            # A threshold beyond all the sample's scores could be anywhere.
            down = where(ends[2 * k] > 0, estimate - heights[2 * k], OVERSHOOT * estimate)
            up = where(
                ends[2 * k + 1] < 1, heights[2 * k + 1] - estimate, OVERSHOOT * (1 - estimate)
            )
            for gap in (down, up):
                # Ties relieve only what lies on the straight stretch of the estimate's own group.
                margins.append(sqrt(gap**2 - relieved * lesser(gap, slope * z * error) ** 2))
        return margins

    critical = quantile(tail, moments.df)
    if not cohort.is_exchangeable:
        # The design's effect is the bootstrap's variance over the one that the sizes predict. It
        # may fall far below 1 only if many subjects of each class lie on both sides.
        spread = estimate * (1 - estimate)
        predicted = spread / size + (sum(threshold_margins(2.0)) / 4) ** 2
        effect = (moments.variance + size**-2) / (predicted + size**-2)
        evidence = lesser(size * spread, fixed_size * rate * (1 - rate))
        critical = critical * sqrt(greater(effect, DESIGN_DOUBT / (DESIGN_DOUBT + evidence)))
    own = binomial_margins(estimate, size, critical)
    margins = threshold_margins(critical, 0.6 * critical)
    # The errors add in squares, unless the curve bends: then 0.6 of one and 0.8 of the other, which
    # is as likely, may come to more.
    below, above = (
        greater(sqrt(own[k] ** 2 + margins[k] ** 2), 0.8 * own[k] + margins[k + 2]) for k in (0, 1)
    )
    # Every curve has a TPR of 1 at an FPR of 1, and an FPR of 0 at a TPR of 0.
    scale = where(rate == (0 if along_positives else 1), 0.0, 1.0)
    scale = where(moments.variance >= 0, scale, np.nan)
    return Limits(estimate - scale * below, estimate + scale * above)


def _share_relieved(rate: Numbers, relief: Numbers, size: Numbers) -> Numbers:
    """Return the share of a rate's variance that interpolation removes, shrunk towards 0."""
    return relief / (rate * (1 - rate) + TIE_DOUBT / size)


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
