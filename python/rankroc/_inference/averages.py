"""What the default interval of a weighted mean of AUCs allows for, beyond their variances."""

import numpy as np

from rankroc import _core
from rankroc._design.moments import Moments
from rankroc._inference.distributions import normal_quantile, quantile
from rankroc._inference.intervals import bounded
from rankroc._inference.scales import SHRUNKEN, Limits
from rankroc._inputs.options import Confidence
from rankroc._scalars import INF, sqrt
from rankroc._types import Floats, Numbers

# Added to the degrees of freedom of a class, so that one or two members do not span all AUCs.
EXTRA_DF = 2
NO_ALLOWANCE = 0.0, 0.0


def residual_variances(aucs: Floats, shares: Floats) -> Floats:
    """Estimate each AUC's variance by its distance from the mean, which needs no second member.

    That also counts true differences, so it errs on the large side. It is NaN for a single AUC.
    """
    remainder = 1 - 2 * shares + shares @ shares
    return (aucs - shares @ aucs) ** 2 / np.where(remainder > 1e-12, remainder, np.nan)


def size_of_mean(shares: Floats, sizes: Floats) -> float:
    """Return how many subjects a mean is worth, from those of each of its terms."""
    return 1 / float(shares**2 @ (1 / np.maximum(sizes, 1)))


def df_of_sum(variances: Floats, dfs: Floats) -> float:
    """Return Satterthwaite's degrees of freedom for a sum of many variances."""
    spread = float(np.sum(variances**2 / np.maximum(dfs, 1)))
    return float(variances.sum()) ** 2 / spread if spread > 0 else INF


def limits_of_mean(
    moments: Moments, allowed: tuple[Numbers, Numbers], confidence: Confidence
) -> Limits:
    """Return the AUC's default limits, each moved outwards by its `allowance`."""
    mean, square = moments.estimate, normal_quantile(confidence.tail) ** 2
    low, high = SHRUNKEN.limits(moments, confidence.tail)
    below = sqrt((mean - low) ** 2 + square * allowed[0])
    above = sqrt((high - mean) ** 2 + square * allowed[1])
    return bounded(Limits(mean - below, mean + above), (0.0, 1.0), confidence)


def allowance(
    aucs: Floats, variances: Floats, m: Floats, n: Floats, shares: Floats
) -> tuple[float, float]:
    """Return the variance to add below and above the mean, for the term that is most in doubt.

    A few subjects can all fall close together, far from their true AUC. Over many terms that evens
    out, but one may stand alone. Its variance is raised towards the one that its own default
    interval implies on that side, with Student's t on the smaller class.
    """
    critical = quantile(0.025, np.maximum(np.minimum(m, n), 1) + EXTRA_DF)
    factors = shares**2 * (1 - shares**2)
    below, above = (
        float(np.max(factors * np.maximum(((limit - aucs) / _core.ANCHOR) ** 2 - variances, 0)))
        for limit in _core.shrunken_limits(aucs, variances, m, n, critical)
    )
    return below, above
