"""The pooled AUC of many groups, and the test that their AUCs are equal."""

from typing import NamedTuple

import numpy as np

from rankroc import _core
from rankroc._design.covariance import unbiased
from rankroc._design.moments import Moments, Sizes, rounded_to_zero
from rankroc._inference.averages import (
    NO_ALLOWANCE,
    allowance,
    df_of_sum,
    residual_variances,
    size_of_mean,
)
from rankroc._scalars import INF, NAN, special
from rankroc._statistics.group_links import Links
from rankroc._types import Array, Floats

WEIGHTINGS = ("pairs", "rows", "equal")


class Groups(NamedTuple):
    """One model's figures in each group. A variance that is not known is NaN."""

    auc: Floats
    n_positives: Floats
    n_negatives: Floats
    positive_weight: Floats
    negative_weight: Floats
    m: Floats  # How many independent subjects each class is worth.
    n: Floats
    variance: Floats
    corrected_variance: Floats  # Right on average in the smallest groups too.
    df: Floats

    def only(self, kept: Array) -> "Groups":
        """Keep some groups."""
        return self if kept.all() else Groups._make(field[kept] for field in self)


def shares_of(groups: Groups, weighting: str) -> Floats:
    """Return the groups' weights, which sum to 1."""
    positives, negatives = groups.positive_weight, groups.negative_weight
    if weighting == "pairs":  # The product of two large weights could overflow.
        weights = positives / positives.max(initial=0) * (negatives / negatives.max(initial=0))
    else:
        weights = positives + negatives if weighting == "rows" else np.ones(len(positives))
    return np.asarray(weights / weights.sum())


def pooled_moments(
    every: Groups, links: Links | None, weighting: str, random: bool
) -> tuple[Moments, tuple[float, float]]:
    """Return the moments of the weighted mean of the AUCs that are defined, and its allowance."""
    used = every.auc == every.auc
    groups = every.only(used)
    if not used.any():
        return Moments(NAN, NAN, INF, Sizes(0.0, 0.0, 0.0, (NAN, NAN))), NO_ALLOWANCE
    shares = shares_of(groups, weighting)
    variances, kish = residual_variances(groups.auc, shares), 1 / float(shares @ shares)
    m, n = size_of_mean(shares, groups.m), size_of_mean(shares, groups.n)
    if random:
        variance, extra, df = float(shares**2 @ variances), NO_ALLOWANCE, max(kish - 1, 1.0)
    else:
        known = groups.variance == groups.variance
        variances = np.where(known, np.fmax(groups.variance, groups.corrected_variance), variances)
        parts = shares**2 * variances
        variance = float(parts.sum())
        extra = allowance(groups.auc, variances, groups.m, groups.n, shares)
        df = df_of_sum(parts, np.where(known, groups.df, 1.0))
    if links is not None:
        weights = np.zeros(len(used))
        weights[used] = shares
        between = _between_groups(links, weights)
        if between > 0:  # Centring a small group on its own AUC hides some of what it shares.
            weights[used] *= np.sqrt(unbiased(np.maximum(np.minimum(groups.m, groups.n), 2)))
            between = max(between, _between_groups(links, weights))
        variance += max(between, 0) if random else between
        df, m, n = min(df, links.df), min(m, links.positives), min(n, links.negatives)
    sizes = Sizes(float(groups.n_positives.sum()), float(groups.n_negatives.sum()), 0.0, (m, n))
    mean = min(float(shares @ groups.auc), 1.0)
    return Moments(mean, rounded_to_zero(variance), df, sizes), extra


def _between_groups(links: Links, weights: Floats) -> float:
    """Return what the covariances of different groups add to the variance of a weighted sum."""
    totals = links.matrix()
    return float(((weights @ totals) ** 2 - weights**2 @ totals.power(2)) @ links.signs)


class Spread(NamedTuple):
    """An F test of how far the groups' AUCs lie apart."""

    statistic: float
    df: float
    denominator_df: float
    pvalue: float
    n_groups: int


def heterogeneity_of(every: Groups, links: Links | None) -> Spread:
    """Refer the weighted squares about the mean to their expectation under equal AUCs.

    The weights depend on the sizes alone, since an AUC and its estimated variance move together.
    The degrees of freedom match two moments, as in Box's approximation.
    """
    used = np.isfinite(every.auc + every.variance + every.corrected_variance)
    groups, count = every.only(used), int(np.count_nonzero(used))
    if count < 2:
        return Spread(NAN, NAN, NAN, NAN, count)
    weights = 1 / (1 / groups.m + 1 / groups.n)
    weights /= weights.sum()
    mean = float(weights @ groups.auc)
    squares, own = float(weights @ (groups.auc - mean) ** 2), weights * (1 - weights)
    # The variances that the groups' default tests would take at the common AUC.
    ratios = _core.shrunken_ratio(groups.auc, groups.variance, groups.m, groups.n)
    at_mean = np.asarray(ratios) * max(mean * (1 - mean), 0)
    variances = np.maximum(groups.variance, at_mean)
    # With C the covariance and w the weights: C @ w, and the sum of w_g w_h C_gh^2.
    product, norm = variances * weights, float(np.sum((variances * weights) ** 2))
    between, shared_df = 0.0, INF
    if links is not None:
        shared_product, shared_norm = _shared_terms(links, used, weights)
        product, norm = product + shared_product, norm + shared_norm
        between, shared_df = float(weights @ shared_product), links.df
    trace = float(own @ variances) - between
    trace_of_square = norm - 2 * float(weights @ product**2) + float(weights @ product) ** 2
    df = min(max(trace**2 / trace_of_square, 1.0), count - 1.0) if trace_of_square > 0 else 1.0
    own_dfs = np.minimum(groups.df, np.minimum(groups.m, groups.n) - 1)
    denominator_df = min(df_of_sum(own * variances, own_dfs), shared_df)
    # A few small groups may show no variance by chance. Over many, any bias would add up.
    expected = max(float(own @ groups.corrected_variance) - between, 0)
    expected += max(float(own @ at_mean) - between - expected, 0) / df
    if squares < 1e-28:
        return Spread(0.0, df, denominator_df, 1.0, count)
    statistic = squares / expected if expected > 0 else INF
    pvalue = (
        special("chdtrc", df, df * statistic)
        if denominator_df == INF
        else special("fdtrc", df, denominator_df, statistic)
    )
    return Spread(statistic, df, denominator_df, pvalue, count)


def _shared_terms(links: Links, used: Array, weights: Floats) -> tuple[Floats, float]:
    """Return C @ w and the sum of w_g w_h C_gh^2, where C has 0 on its diagonal."""
    totals, signs = links.matrix()[np.flatnonzero(used)], links.signs
    diagonal = totals.power(2) @ signs
    product = totals @ (signs * (weights @ totals)) - diagonal * weights
    totals.data *= np.sqrt(weights).repeat(np.diff(totals.indptr))
    # The same sum comes from pairs of groups or from pairs of columns. Take the fewer products.
    by_group, by_column = np.diff(totals.indptr), np.bincount(totals.indices)
    if np.sum(by_column**2.0) < np.sum(by_group**2.0):
        signed = totals.copy()
        signed.data *= signs[signed.indices]
        norm = (signed @ totals.T).power(2).sum()
    else:
        norm = signs @ ((totals.T @ totals).power(2) @ signs)
    return product, float(norm - np.sum((diagonal * weights) ** 2))
