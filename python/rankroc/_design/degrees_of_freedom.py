"""Every rule for degrees of freedom, except those of reader studies."""

from collections.abc import Sequence

from rankroc import _core
from rankroc._scalars import INF, NAN, greater, lesser, where
from rankroc._types import Numbers

# For paired markers on independent rows, and for bootstraps of such rows.
NORMAL = INF


def satterthwaite(variances: Sequence[Numbers], dfs: Sequence[Numbers]) -> Numbers:
    """Return (sum of v)^2 / sum of (v^2 / df), which is infinite if all variances are 0."""
    total: Numbers = 0.0
    df: Numbers = INF
    for k, variance in enumerate(variances):  # A sum of some is one more variance with its df.
        total, df = total + variance, _core.satterthwaite(total, df, variance, dfs[k])
    return df


def welch_by_class(variances: Sequence[Numbers], sizes: Sequence[Numbers]) -> Numbers:
    """Combine the classes' parts of one variance."""
    return satterthwaite(variances, [size - 1 for size in sizes])


def welch_by_sample(
    variance_a: Numbers, df_a: Numbers, variance_b: Numbers, df_b: Numbers
) -> Numbers:
    """Combine the variances of two independent samples, as pROC does."""
    return _core.satterthwaite(variance_a, df_a, variance_b, df_b)


def units_less_strata(n_units: Numbers, n_strata: Numbers) -> Numbers:
    """Count as surveys do. Clusters with no strata lie in one."""
    return where(n_units > n_strata, n_units - n_strata, NAN)


def fold_df(n_folds: int, repeats: float) -> float:
    """Count as Nadeau and Bengio do, up to 5 for each repeat: more folds add no subjects."""
    return min(n_folds - 1.0, 5.0 * repeats)


def kish_less_one(positives: Numbers, negatives: Numbers) -> Numbers:
    """Take the class whose clusters are fewest by Kish's count, and at least 1."""
    return greater(lesser(positives, negatives) - 1, 1.0)


def lost_to_weights(kish: Numbers, rows: Numbers) -> Numbers:
    """Return 1 / df = 1 / (kish - 1) - 1 / (rows - 1), which is infinite for equal weights."""
    return _core.lost_to_weights(kish, rows)
