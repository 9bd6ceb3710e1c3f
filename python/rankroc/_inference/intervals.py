"""Closed-form limits for one AUC, and the tests that they invert."""

from typing import NamedTuple

import numpy as np

from rankroc._design.degrees_of_freedom import welch_df
from rankroc._inference.distributions import normal_quantile, quantile
from rankroc._scalars import NAN, clip, special, sqrt, where
from rankroc._types import Value

# Each step of the score interval's iteration gains most of a digit.
SCORE_STEPS = 24


class DeLong(NamedTuple):
    """What the kernel gives for each vector."""

    n_positives: Value
    n_negatives: Value
    n_omitted: Value
    auc: Value
    positive_variance: Value
    negative_variance: Value
    null_variance: Value
    # The class sizes, less what unequal sampling weights cost in precision.
    effective_positives: Value
    effective_negatives: Value
    # If positive, the degrees of freedom, and the whole variance is in `positive_variance`.
    cluster_df: Value = 0.0

    @property
    def variance(self) -> Value:
        """DeLong's variance of the AUC."""
        return self.positive_variance + self.negative_variance

    @property
    def df(self) -> Value:
        """The degrees of freedom of that variance."""
        welch = welch_df(
            self.positive_variance,
            self.effective_positives,
            self.negative_variance,
            self.effective_negatives,
        )
        return (
            welch
            if type(self.cluster_df) is float and not self.cluster_df
            else where(self.cluster_df > 0, self.cluster_df, welch)
        )

    def on_logit_scale(self) -> tuple[Value, Value]:
        """Return the logit of the AUC and its standard error; NaN where the variance is 0."""
        auc = where(self.variance > 0, self.auc, NAN)
        return special("logit", auc), sqrt(self.variance) / (auc * (1 - auc))


def delong_limits(found: DeLong, tail: float) -> tuple[Value, Value]:
    """Return the textbook limits, clipped to [0, 1]."""
    reach = quantile(tail, found.cluster_df or None) * sqrt(found.variance)
    return clip(found.auc - reach, 0.0, 1.0), clip(found.auc + reach, 0.0, 1.0)


def logit_limits(found: DeLong, tail: float) -> tuple[Value, Value]:
    """Return Student's limits on the logit scale, or the score limits where the variance is 0."""
    flat = found.variance == 0
    if flat is True:
        return score_limits(found, tail)
    centre, standard_error = found.on_logit_scale()
    reach = quantile(tail, found.df) * standard_error
    low, high = special("expit", centre - reach), special("expit", centre + reach)
    if flat is not False and np.any(flat):
        low[flat], high[flat] = score_limits(
            DeLong(*(field[flat] for field in np.broadcast_arrays(*found))), tail
        )
    return low, high


def score_limits(found: DeLong, tail: float) -> tuple[Value, Value]:
    """Return Newcombe's limits (Stat Med 2006; 25: 559-573)."""
    z = normal_quantile(tail)
    return _score_low(found, found.auc, z), 1 - _score_low(found, 1 - found.auc, z)


def score_variance_factor(found: DeLong, theta: Value) -> Value:
    """Return Newcombe's variance of an AUC that is truly theta, over theta * (1 - theta)."""
    m, n = found.effective_positives, found.effective_negatives
    shape = (1 - theta) / (2 - theta) + theta / (1 + theta)
    return (1 + ((m + n) / 2 - 1) * shape) / where(m * n > 0, m * n, NAN)


def _score_low(found: DeLong, auc: Value, z: float) -> Value:
    # With the slowly varying factor held fixed, the limit is Wilson's.
    theta = auc
    for _ in range(SCORE_STEPS):
        k = z * z * score_variance_factor(found, theta)
        theta = wilson_low(auc, k)
    return theta


def wilson_low(share: Value, k: Value) -> Value:
    """Return the lower root of (x - share)^2 = k x (1 - x), where k is z^2 over the sample size."""
    return share * share / (share + k / 2 + sqrt(k * (share * (1 - share) + k / 4)))
