"""The thresholds that the data cannot tell from the best one.

Two thresholds differ only in the subjects between them. If both were equally good, a known share of
those would be positive, and a binomial likelihood ratio tests that share.
"""

import numpy as np

from rankroc._analyses.curves.operating_points import F_SCORES, Criterion
from rankroc._scalars import BLOCK, special
from rankroc._types import Array, Floats

# The deviance's cut-off, over the square of the critical value. The deviance is not chi-square,
# since the data chose the best point, so these come from simulation: see docs/methods.md.
CUT_OFFS = {"youden": 0.8, "accuracy": 0.8, "topleft": 1.0, "f1": 0.8, "fbeta": 0.8}


def plausible_points(
    points: Array, best: int, criterion: Criterion, sizes: tuple[float, float], critical: float
) -> tuple[int, int]:
    """Return the first and the last such point of a curve. `sizes` has the negatives first."""
    totals = points[-1].astype(float)
    costs = np.array(criterion.costs) * (1 if criterion.kernel.of_rates else totals / totals.max())
    if criterion.name in F_SCORES:
        # The loss is divided by the true positives, so losing one also costs the loss itself.
        fpr, tpr = points[best] / totals
        costs[1] += (costs[0] * fpr + costs[1] * (1 - tpr)) / tpr
    first = last = best
    limit, steps = CUT_OFFS[criterion.name] * critical**2, np.array(sizes) / totals
    for start in range(0, len(points), BLOCK):
        near = np.arange(start, min(start + BLOCK, len(points)))
        if criterion.name != "topleft":
            block = points[start : start + BLOCK]
            near = near[_may_pass(block, points[best], steps, costs / sizes, limit)]
        rates = points[near] / totals
        deviance = _deviance(rates, points[best] / totals, costs, criterion, np.array(sizes))
        kept = near[deviance <= limit]
        first, last = int(kept.min(initial=first)), int(kept.max(initial=last))
    return first, last


def _may_pass(points: Array, best: Array, steps: Floats, costs: Floats, limit: float) -> Array:
    """Screen points cheaply. By Pinsker's inequality, deviance >= 4 * excess^2 / count."""
    negatives, positives = ((points[:, k] - float(best[k])) * steps[k] for k in (0, 1))
    shares = costs / costs.sum()
    excess = negatives * shares[0] - positives * shares[1]
    return np.asarray(3.9 * excess**2 <= limit * abs(negatives + positives))


def _deviance(
    rates: Floats, best: Floats, costs: Floats, criterion: Criterion, sizes: Floats
) -> Floats:
    """Test each point against the best. The last axis is the class, negatives first."""
    between, per_subject = abs(rates - best) * sizes, costs / sizes
    doubt: Floats | float = 0.0
    if criterion.name == "topleft":
        # A squared error rate grows in proportion to itself, so each cost is now an estimate.
        errors = abs((rates + best) / 2 - [0, 1]) * sizes + 0.5
        per_subject, doubt = per_subject * errors / sizes, (1 / errors).sum(axis=1)
    shares = per_subject[..., ::-1] / per_subject.sum(axis=-1, keepdims=True)
    count = between.sum(axis=1)
    deviance = 2 * special("rel_entr", between, count[:, None] * shares).sum(axis=1)
    return np.asarray(deviance / (1 + count * shares.prod(axis=-1) * doubt))
