"""Slow and obvious implementations that share no code with rankroc."""

import itertools

import numpy as np
from scipy import optimize, special, stats


def wins(y, x):
    """Positives by negatives: 1 for a win, 0.5 for a tie."""
    y, x = np.asarray(y, bool), np.asarray(x)
    return (x[y, None] > x[~y]) + 0.5 * (x[y, None] == x[~y])


def auc_by_pairs(y, x):
    table = wins(y, x)
    return table.sum() / table.size


def components(y, x):
    """By binary search, so that long vectors can be checked too."""
    y, x = np.asarray(y, bool), np.asarray(x)
    positives, negatives = np.sort(x[y]), np.sort(x[~y])
    below = negatives.searchsorted(x[y], "left") + negatives.searchsorted(x[y], "right")
    above = positives.searchsorted(x[~y], "left") + positives.searchsorted(x[~y], "right")
    return below / (2 * len(negatives)), 1 - above / (2 * len(positives))


def auc_by_search(y, x):
    y, x = np.asarray(y, bool), np.asarray(x)
    negatives = np.sort(x[~y])
    twice = sum(int(negatives.searchsorted(x[y], side).sum()) for side in ("left", "right"))
    return twice / (2 * int(y.sum()) * len(negatives))


def variance_parts(y, a, b=None):
    """Each class's part of the variance of one AUC, or of a paired difference."""
    parts = components(y, a)
    if b is not None:
        parts = [first - second for first, second in zip(parts, components(y, b), strict=True)]
    return [part.var(ddof=1) / len(part) for part in parts]


def logit_interval(y, x, level=0.95):
    auc, (a, b) = auc_by_pairs(y, x), variance_parts(y, x)
    m, n = wins(y, x).shape
    df = (a + b) ** 2 / (a**2 / (m - 1) + b**2 / (n - 1))
    reach = stats.t.ppf((1 + level) / 2, df) * np.sqrt(a + b) / (auc * (1 - auc))
    return special.expit(special.logit(auc) + np.array([-reach, reach]))


def score_interval(auc, m, n, level=0.95):
    z = stats.norm.ppf((1 + level) / 2)

    def gap(t):
        shape = (1 - t) / (2 - t) + t / (1 + t)
        return (t - auc) ** 2 - z**2 * t * (1 - t) * (1 + ((m + n) / 2 - 1) * shape) / (m * n)

    low = optimize.brentq(gap, 0, auc - 1e-9, xtol=1e-14) if auc > 0 else 0
    high = optimize.brentq(gap, auc + 1e-9, 1, xtol=1e-14) if auc < 1 else 1
    return low, high


def shrunken_ratio(auc, variance, m, n):
    k = 4 * (min(m, n) - 1)
    return (k * variance + 1 / m + 1 / n) / (k * auc * (1 - auc) + 2)


def shrunken_wilson(auc, variance, m, n, level=0.95, df=np.inf):
    """The roots of (t - auc)^2 = c t (1 - t)."""
    c = stats.t.ppf((1 + level) / 2, df) ** 2 * shrunken_ratio(auc, variance, m, n)
    return np.sort(np.roots([1 + c, -2 * auc - c, auc**2]))


def ranks(x):
    return np.unique(x, return_inverse=True)[1]


def partial_auc(y, x, low, high):
    """Adds up the part of each segment of the curve that lies between two false positive rates."""
    points = [(0, 0), *(((x[~y] >= t).mean(), (x[y] >= t).mean()) for t in np.unique(x)[::-1])]
    area = 0
    for (x0, y0), (x1, y1) in itertools.pairwise(points):
        start, stop = max(x0, low), min(x1, high)
        if start < stop:
            area += (stop - start) * np.interp((start + stop) / 2, [x0, x1], [y0, y1])
    return area


def weighted_auc(y, x, w):
    y = np.asarray(y, bool)
    return w[y] @ wins(y, x) @ w[~y] / (w[y].sum() * w[~y].sum())


def linearised(y, x, w):
    """What each row adds to the error of a weighted AUC."""
    table, auc, values = wins(y, x), weighted_auc(y, x, w), np.zeros(len(y))
    values[y] = table @ w[~y] / w[~y].sum() - auc
    values[~y] = w[y] @ table / w[y].sum() - auc
    return values * w / np.where(y, w[y].sum(), w[~y].sum())


def survey_covariance(values, clusters, strata):
    """Of the totals of some rows of values, where clusters are drawn within strata."""
    values, covariance = np.atleast_2d(values), 0
    for stratum in np.unique(strata):
        own = np.unique(clusters[strata == stratum])
        totals = [values[:, (strata == stratum) & (clusters == key)].sum(axis=1) for key in own]
        covariance += len(own) * np.atleast_2d(np.cov(totals, rowvar=False))
    return covariance
